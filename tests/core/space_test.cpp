#include "bitflock/core/space.hpp"

#include <unordered_set>

#include "support/catch.hpp"

namespace bf = bitflock;

TEST_CASE("a malformed space is refused by the field's name") {
  CHECK_ERROR("bits", bf::Domain{bf::Space{}});
  CHECK_ERROR("max_size must be at least 1", bf::Domain{{.bits = 5, .max_size = 0}});
  CHECK_ERROR("min_size exceeds max_size", bf::Domain{{.bits = 5, .min_size = 3, .max_size = 2}});
  CHECK_ERROR("min_size", bf::Domain{{.bits = 5, .min_size = 5, .forbidden = {1}}});
  CHECK_ERROR("required", bf::Domain{{.bits = 5, .required = {5}}});
  CHECK_ERROR("required holds more", bf::Domain{{.bits = 5, .max_size = 1, .required = {0, 1}}});
  CHECK_ERROR("forbidden", bf::Domain{{.bits = 5, .forbidden = {9}}});
  CHECK_ERROR("bit 2 is required and forbidden", bf::Domain{{.bits = 5, .required = {2}, .forbidden = {2}}});
  CHECK_ERROR("prior", bf::Domain{{.bits = 2, .prior = {1}}});
  CHECK_ERROR("prior", bf::Domain{{.bits = 2, .prior = {1, -1}}});
  CHECK_ERROR("prior", bf::Domain{{.bits = 2, .prior = {0, 0}}});
}

TEST_CASE("malformed groups are refused by their number") {
  CHECK_ERROR("one_of[0] holds an index", bf::Domain{{.bits = 5, .one_of = {{4, 5}}}});
  CHECK_ERROR("one_of[1] repeats", bf::Domain{{.bits = 5, .one_of = {{0, 1}, {1, 2}}}});
  CHECK_ERROR("one_of[1] holds no bit", bf::Domain{{.bits = 5, .one_of = {{0, 1}, {}}}});
  CHECK_ERROR("one_of[0] holds no bit", bf::Domain{{.bits = 5, .forbidden = {0, 1}, .one_of = {{0, 1}}}});
  CHECK_ERROR("more than one required", bf::Domain{{.bits = 5, .required = {0, 1}, .one_of = {{0, 1}}}});
  CHECK_ERROR("min_size", bf::Domain{{.bits = 5, .min_size = 4, .one_of = {{0, 1}}}});
}

TEST_CASE("a domain with groups holds the masks that its space describes, and its moves reach just those") {
  const bf::Space space{.bits = 12,
                        .min_size = 1,
                        .max_size = 2,
                        .required = {10},
                        .forbidden = {2, 4},
                        .one_of = {{0, 2, 5, 7}, {8, 9}, {10, 11}}};
  const bf::Domain domain{space};
  std::unordered_set<bf::Mask> described;
  for (std::uint64_t word = 0; word < 4096; ++word) {
    bf::Mask mask(12);
    mask.assign_words({&word, 1});
    const int size = mask[1] + mask[3] + mask[6];
    const bool fits = size >= 1 && size <= 2 && mask[10] && !mask[11] && !mask[2] && !mask[4] &&
                      mask[0] + mask[5] + mask[7] == 1 && mask[8] != mask[9];
    REQUIRE(domain.contains(mask) == fits);
    if (fits) described.insert(mask);
  }
  bf::Stream random{1};
  std::unordered_set<bf::Mask> drawn;
  std::unordered_set<bf::Mask> walked;
  std::unordered_set<bf::Mask> repaired;
  bf::Mask mask = domain.random_mask(random);
  for (int step = 0; step < 2000; ++step) {
    drawn.insert(domain.random_mask(random));
    domain.mutate(mask, random);
    walked.insert(mask);
    bf::Mask broken = step % 2 == 0 ? domain.allowed() : domain.required();
    domain.repair(broken, random);
    domain.mutate_each(broken, 0.3, random);
    repaired.insert(broken);
  }
  CHECK((drawn == described && walked == described && repaired == described));
}

TEST_CASE("a cap above the width is no limit") { CHECK(bf::Domain{{.bits = 5, .max_size = 50}}.max_size() == 5); }

TEST_CASE("free bits are drawn in proportion to the prior") {
  bf::Stream random{GENERATE(1U, 2U, 3U)};
  bf::Space space{.bits = 12, .forbidden = {4}};
  double total = 0;
  for (std::size_t bit = 0; bit < 12; ++bit) {
    space.prior.push_back(bit == 7 ? 0 : std::exp(random.normal()));
    total += bit == 4 ? 0 : space.prior.back();
  }
  const bf::Domain domain{space};
  std::vector<double> shares(12);
  for (int i = 0; i < 50000; ++i) shares[domain.pick_zero(domain.required(), random)] += 1 / 50000.0;
  for (std::size_t bit = 0; bit < 12; ++bit) {
    CHECK(shares[bit] == Approx(bit == 4 ? 0 : space.prior[bit] / total).margin(0.01));
  }
}

TEST_CASE("a dense random mask has its size, and favours no bit") {
  const bf::Domain domain{{.bits = 100, .required = {0}, .forbidden = {99}}};
  bf::Stream random{1};
  std::vector<double> shares(100);
  for (int i = 0; i < 4000; ++i) {
    const bf::Mask mask = domain.random_mask(31, random);
    REQUIRE((mask.count() == 31 && domain.contains(mask)));
    for (const std::size_t bit : mask.ones()) shares[bit] += 1 / 4000.0;
  }
  for (std::size_t bit = 1; bit < 99; ++bit) CHECK(shares[bit] == Approx(30 / 98.0).margin(0.03));
}

TEST_CASE("mutation flips each bit at its rate") {
  const bf::Domain domain{{.bits = 100000}};
  bf::Stream random{1};
  bf::Mask mask(100000);
  domain.mutate_each(mask, 0.05, random);
  CHECK(static_cast<double>(mask.count()) == Approx(5000).margin(250));
}
