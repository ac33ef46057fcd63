// The libFuzzer target for the model file. Inputs are payloads, sealed here so that they pass the checksum.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "bitflock/select/select_features.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

// Positive cells, which also serve as counts.
const bf::Dataset& training_data(std::size_t classes) {
  const auto make = [](std::size_t count) {
    const bf::Dataset data = test::simulate({.samples = 9, .features = 4, .classes = count, .planted = 3});
    return data.with_values((data.x().array() + 3).exp().round());
  };
  static const std::vector<bf::Dataset> sets{make(2), make(3)};
  return sets[classes - 2];
}

const std::vector<std::string>& real_payloads() {
  static const std::vector<std::string> payloads = [] {
    std::vector<std::string> all;
    for (const std::size_t classes : {2, 3}) {
      bf::SelectOptions options{.max_features = 2, .method = bf::Method::ftest};
      options.counts = classes == 3;
      all.push_back(bf::to_bytes(bf::select_features(training_data(classes), options).model));
    }
    return all;
  }();
  return payloads;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

// Real models stand in for seed files, which would go stale with each change of the format.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  const std::string& payload = real_payloads()[seed % real_payloads().size()];
  if (size < 32 && payload.size() <= max_size) size = payload.copy(reinterpret_cast<char*>(data), max_size);
  return LLVMFuzzerMutate(data, size, max_size);
}

// A model that loads must also predict.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    const bf::Model model = bf::Model::from_bytes(bf::seal("model", bf::Model::format_version, {data, size}));
    model.predict_in_full(training_data(2));
    model.predict(training_data(2).x());
  } catch (const bf::DataError&) {
    return 0;
  }
  return 0;
}
