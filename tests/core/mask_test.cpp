#include "bitflock/core/mask.hpp"

#include <set>
#include <unordered_set>

#include "bitflock/core/archive.hpp"
#include "support/catch.hpp"

namespace bf = bitflock;

TEST_CASE("a mask agrees with std::set as it fills and empties") {
  const std::size_t size = GENERATE(1, 64, 65, 512, 513, 2048, 2049, 7129);
  bf::Stream random{size};
  bf::Mask mask(size);
  bf::Mask before = mask;
  std::set<std::size_t> model;
  std::vector<std::size_t> changed;
  for (int step = 0; step < 800; ++step) {
    const bool fill = step < 300 || model.empty();
    const std::size_t bit = fill ? random.below(size) : mask.nth_one(random.below(mask.count()));
    const bool changes = fill ? model.insert(bit).second : model.erase(bit) == 1;
    mask.set(bit, fill);
    const bf::Mask rebuilt(size, model);  // often stored the other way
    mask.differences(before, changed);
    bf::Mask loaded;
    bf::from_bytes(bf::to_bytes(mask), loaded);
    REQUIRE((mask[bit] == fill && mask.count() == model.size() && mask == rebuilt && mask == loaded));
    REQUIRE(mask.indices() == std::vector<std::size_t>(model.begin(), model.end()));
    REQUIRE(mask.fingerprint() == rebuilt.fingerprint());
    REQUIRE(changed == std::vector<std::size_t>(changes ? 1 : 0, bit));
    REQUIRE((mask == before) != changes);
    REQUIRE(mask.count_common(before) == std::min(mask.count(), before.count()));
    before = rebuilt;
  }
}

TEST_CASE("bools are flags, and numbers are indices") {
  const bf::Mask expected(6, {1, 4, 5});
  CHECK(bf::Mask(6, std::vector<bool>{false, true, false, false, true, true}) == expected);
  CHECK(bf::Mask(6, std::array{false, true, false, false, true, true}) == expected);
  CHECK(bf::Mask(6, {false, true, false, false, true, true}) == expected);
  CHECK(bf::Mask(6, std::vector{5, 1, 4, 4}) == expected);
  CHECK(bf::Mask(2, {0, 1}).count() == 2);
  CHECK_ERROR("got 2 bools for a mask of 6 bits", bf::Mask(6, std::vector<bool>{true, true}));
  CHECK_ERROR("give the mask bools", bf::Mask(6, std::vector<std::uint8_t>{0, 1, 0, 0, 1, 1}));
  CHECK_ERROR("give the mask bools", bf::Mask(6, {0, 1, 0, 0, 1, 1}));
}

TEST_CASE("masks that differ have different hashes") {
  std::unordered_set<std::size_t> hashes;
  for (std::size_t a = 0; a < 200; ++a) {
    for (std::size_t b = 0; b <= a; ++b) hashes.insert(std::hash<bf::Mask>{}(bf::Mask(200, {a, b})));
  }
  CHECK(hashes.size() == 200 * 201 / 2);
}

TEST_CASE("a mask converts to words and text, and refuses bits past its end") {
  bf::Mask mask(70);
  mask.assign_words(std::vector<std::uint64_t>{5, ~std::uint64_t{31}});
  CHECK(to_string(mask) == "{0, 2, 69}");
  CHECK_ERROR("bit 70 is outside a mask of 70 bits", mask.set(70));
  CHECK_ERROR("outside", mask.reset(70));
  CHECK_ERROR("at most", bf::Mask(std::size_t{1} << 31));
}
