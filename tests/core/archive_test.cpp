#include "bitflock/core/archive.hpp"

#include <Eigen/Core>

#include "bitflock/core/atomic_file.hpp"
#include "bitflock/core/envelope.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace bf = bitflock;

namespace {

struct Everything {
  int number = 0;
  float real = 0;
  std::vector<std::string> words{};
  std::optional<bf::Mask> mask{};
  std::pair<std::vector<bool>, double> choice{};
  Eigen::MatrixXd matrix{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(number, real, words, mask, choice, matrix);
  }
};

Everything everything() {
  return {
      -3, 0.5F, {"a", ""}, bf::Mask(5000, {7, 4999}), {{true, false}, -1e300}, Eigen::MatrixXd{{1, 2, 3}, {4, 5, 6}}};
}

}  // namespace

TEST_CASE("values come back from an archive as they went in") {
  const Everything original = everything();
  Everything copy;
  bf::from_bytes(bf::to_bytes(original), copy);
  CHECK((copy.number == -3 && copy.real == 0.5F && copy.words == original.words && copy.mask == original.mask));
  CHECK((copy.choice == original.choice && copy.matrix == original.matrix));
  CHECK(bf::to_bytes(258) == std::string("\2\1\0\0\0\0\0\0", 8));
}

TEST_CASE("a reader refuses cut-off bytes and absurd sizes") {
  const std::string bytes = bf::to_bytes(everything());
  Everything copy;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    REQUIRE_THROWS_AS(bf::from_bytes(bytes.substr(0, size), copy), bf::DataError);
  }
  CHECK_ERROR("damaged", bf::from_bytes(bytes + 'x', copy));
  CHECK_ERROR("damaged", bf::from_bytes(bf::to_bytes(1LL << 40), copy.number));
  CHECK_ERROR("damaged", bf::from_bytes(bf::to_bytes(1LL << 40), copy.words));
  CHECK_ERROR("damaged", bf::from_bytes(bf::to_bytes(1 << 30, 1 << 30), copy.matrix));
}

TEST_CASE("a seal refuses another kind, another version and any changed byte") {
  const std::string sealed = bf::seal("model", 2, "some payload");
  CHECK(bf::unseal("model", 2, sealed) == "some payload");
  CHECK_ERROR("not a bitflock checkpoint", bf::unseal("checkpoint", 2, sealed));
  CHECK_ERROR("version 2, newer", bf::unseal("model", 1, sealed));
  for (std::size_t i = 0; i < sealed.size(); ++i) {
    std::string damaged = sealed;
    damaged[i] ^= 1;
    REQUIRE_THROWS_AS(bf::unseal("model", 2, damaged), bf::DataError);
    REQUIRE_THROWS_AS(bf::unseal("model", 2, sealed.substr(0, i)), bf::DataError);
  }
}

TEST_CASE("an atomic write replaces a file and leaves nothing else behind") {
  const test::ScratchFolder folder;
  bf::require_writable(folder / "a");
  CHECK(std::filesystem::is_empty(folder / ""));
  bf::write_atomically(folder / "a", "old");
  bf::write_atomically(folder / "a", "new");
  CHECK(bf::read_bytes(folder / "a") == "new");
  CHECK(std::distance(std::filesystem::directory_iterator{folder / ""}, {}) == 1);
  CHECK_ERROR("cannot write", bf::require_writable(folder / "missing/a"));
  CHECK_ERROR("cannot write", bf::require_writable(folder / ""));
  CHECK_ERROR("cannot read", bf::read_bytes(folder / "b"));
}
