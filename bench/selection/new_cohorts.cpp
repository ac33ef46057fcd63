// How a model's check of new data treats sound cohorts and unsound ones.
//   bench_new_cohorts [SPLITS]    on each table in the folders microarray and wide below BITFLOCK_DATA
// Each table is split in half at random, and a default model of one half is given the other.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bitflock/io/read_dataset.hpp"
#include "bitflock/select/select_features.hpp"

namespace bf = bitflock;
namespace fs = std::filesystem;

namespace {

// How many samples get no call; nothing for a refusal.
std::optional<std::ptrdiff_t> uncalled(const bf::Model& model, const bf::Dataset& data) {
  try {
    const std::vector<std::string> calls = model.predict(data);
    return std::count(calls.begin(), calls.end(), "");
  } catch (const bf::DataError&) {
    return std::nullopt;
  }
}

struct Tally {
  int cohorts = 0;
  int refused = 0;
  std::size_t samples = 0;
  std::ptrdiff_t without_call = 0;

  void add(const bf::Model& model, const bf::Dataset& data) {
    const auto count = uncalled(model, data);
    cohorts += 1;
    refused += count ? 0 : 1;
    samples += data.samples();
    without_call += count.value_or(0);
  }
};

// Balanced accuracy on a cohort as it is, and aligned after each feature got a gain and an offset, or was
// exponentiated.
Eigen::Array3d aligned_scores(const bf::Model& model, const bf::Dataset& data) {
  const auto score = [&](const Eigen::ArrayXXd& x, bool align) {
    const bf::Dataset cohort = data.with_values(x.matrix());
    return 100 * bf::assess(model.predict_in_full(cohort, {.align = align}), cohort.labels(), cohort).balanced_accuracy;
  };
  Eigen::ArrayXXd rescaled = data.x().array();
  bf::Stream stream{1};
  for (auto column : rescaled.colwise()) column = (column * std::exp(stream.normal())) + (100 * stream.normal());
  const Eigen::ArrayXXd z = bf::FittedTransform{data.x(), bf::Transform::z_score}(data.x()).array();
  return {score(data.x().array(), false), score(rescaled, true), score(z.exp(), true)};
}

struct Tallies {
  Tally halves, one_class, doubled_and_raised, z_scores, zeros;

  void add(const bf::Model& model, const bf::Dataset& data) {
    halves.add(model, data);
    for (int label = 0; label < static_cast<int>(data.classes()); ++label) {
      std::vector<std::size_t> rows;
      for (std::size_t i = 0; i < data.samples(); ++i) {
        if (data.labels()[i] == label) rows.push_back(i);
      }
      one_class.add(model, data.rows(rows));
    }
    const Eigen::MatrixXd z = bf::FittedTransform{data.x(), bf::Transform::z_score}(data.x());
    const double top = data.x().array().isNaN().select(0, data.x()).maxCoeff();
    doubled_and_raised.add(model, data.with_values((2 * data.x().array()) + (top / 10)));
    z_scores.add(model, data.with_values(z));
    zeros.add(model, data.with_values(0 * z));
  }

  void print(const std::string& name) const {
    std::printf("%-24s %td/%zu\t", name.c_str(), halves.without_call, halves.samples);
    for (const Tally& tally : {halves, one_class, doubled_and_raised, z_scores, zeros}) {
      std::printf("\t%d/%d", tally.refused, tally.cohorts);
    }
    std::puts("");
    std::fflush(stdout);
  }
};

}  // namespace

int main(int argc, char** argv) {
  const char* root = std::getenv("BITFLOCK_DATA");
  if (root == nullptr) {
    std::puts("skipped: BITFLOCK_DATA is not set");
    return 0;
  }
  const std::uint64_t splits = argc > 1 ? std::stoul(argv[1]) : 5;
  std::vector<fs::path> tables;
  for (const char* folder : {"microarray", "wide"}) {
    for (fs::path path : fs::directory_iterator(fs::path(root) / folder)) {
      if (path.stem().extension() == ".folds") tables.push_back(path.replace_extension().replace_extension(".csv"));
    }
  }
  std::sort(tables.begin(), tables.end());

  std::printf("%-24s no call\trefused: halves, one class, rescaled, z-scores, zeros\n", "");
  Tallies all;
  Eigen::Array3d aligned = Eigen::Array3d::Zero();
  double cohorts_aligned = 0;
  for (const fs::path& path : tables) {
    const bf::Dataset data = bf::read_dataset(path);
    Tallies own;
    for (std::uint64_t seed = 1; seed <= splits; ++seed) {
      const bf::Split split = bf::stratified_split(data, 0.5, seed);
      // The outer folds only calibrate the probabilities.
      const bf::Model model =
          bf::select_features(data.rows(split.train), {.fold_count = 2, .repeats = 1, .baselines = false}).model;
      for (Tallies* tallies : {&own, &all}) tallies->add(model, data.rows(split.test));
      if (path.parent_path().filename() != "microarray" || path.stem() == "leukemia3") continue;
      aligned += aligned_scores(model, data.rows(split.test));
      cohorts_aligned += 1;
    }
    own.print(path.stem().string());
  }
  all.print("all");
  aligned /= cohorts_aligned;
  std::printf(
      "\nbalanced accuracy on the suite: untouched %.1f; aligned after rescaling %.1f, after exponentiating %.1f\n",
      aligned[0], aligned[1], aligned[2]);
}
