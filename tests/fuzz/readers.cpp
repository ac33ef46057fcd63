// Runs the readers on a fuzzer's input.
#include "fuzz/readers.hpp"

#include <array>
#include <cstdlib>
#include <string>

#include "bitflock/io.hpp"
#include "support/memory_files.hpp"

namespace bf = bitflock;

namespace {

template <class Action>
void allowing_refusal(Action action) {
  try {
    action();
  } catch (const bf::DataError& error) {
    const std::string_view message = error.what();
    if (!message.starts_with("data") && !message.starts_with("sheet")) std::abort();  // every refusal names its file
  }
}

}  // namespace

bool fuzz_reader(std::string_view format, std::string_view input) {
  static constexpr std::array formats{"delimited", "gct", "res", "cls", "arff", "libsvm", "geo", "orange", "plink"};
  const std::size_t split = input.find('\f');
  const std::string text(input.substr(0, split));
  const std::string sheet(split == std::string_view::npos ? input : input.substr(split + 1));
  const bf::ReadOptions plain{.max_cells = 20'000, .open = test::MemoryFiles{{{"data", text}, {"sheet", sheet}}}};

  bool wanted = false;
  allowing_refusal([&] {
    bf::detail::Lines lines("data", plain);
    wanted = formats.at(static_cast<std::size_t>(bf::detail::find_format(lines))) == format;
  });
  if (!wanted) return false;

  const auto read = [&](bf::ReadOptions options) {
    options.max_cells = plain.max_cells;
    options.open = plain.open;
    allowing_refusal([&] { bf::inspect_dataset("data", options); });
  };
  read({.require_labels = true});
  read({.labels = "sheet"});
  read({.labels = "sheet",
        .classes = {"A", "dead"},
        .where = {{"batch", "1"}},
        .batch = "batch",
        .covariates = {"time"}});
  read({.labels = "sheet", .columns = "Intensity"});
  read({.label = "g1", .group = "g2", .exclude = {"s1"}});
  read({.exclude = {"1"}, .samples_in = bf::SamplesIn::columns, .cls_codes = bf::ClsCodes::index});
  read({.expected = bf::ExpectedFeatures{{"g1", "g2"}, 3}});
  read({.expected = bf::ExpectedFeatures{.count = 2}});
  allowing_refusal([&] { bf::read_folds("data", {"s1", "s2"}, plain); });
  return true;
}
