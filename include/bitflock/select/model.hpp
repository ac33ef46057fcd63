// The fitted panel: it predicts new samples, and can be saved.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/atomic_file.hpp"
#include "bitflock/core/attributes.hpp"
#include "bitflock/core/envelope.hpp"
#include "bitflock/data/counts.hpp"
#include "bitflock/learn/calibration.hpp"
#include "bitflock/learn/transform.hpp"
#include "bitflock/select/feature_match.hpp"
#include "bitflock/select/known_samples.hpp"
#include "bitflock/select/panel_classifier.hpp"

namespace bitflock {

struct Predictions {
  // Indices into Model::class_names(). This is the rule that the held-out figures describe. It weighs the classes
  // equally, so near the boundary it may name a rare class whose probability is below that of a common one.
  std::vector<int> classes{};
  // A row for each sample, a column for each class. Calibrated on held-out predictions, for samples that come in the
  // training data's mix of classes.
  Eigen::MatrixXd probabilities{};
  Eigen::MatrixXd scores{};            // in the same shape: each class's SVM margin over its nearest rival
  std::vector<std::size_t> missing{};  // of each sample, the panel's cells that had to be filled in
  std::vector<bool> in_training{};     // whether the sample's values are those of a training sample
};

// Each sample is predicted alone: its result does not depend on the others that come with it.
class Model {
 public:
  static constexpr std::uint64_t format_version = 1;

  Model() = default;

  // select_features makes these, and then calibrates them. `training` is the data as the user gave it.
  BITFLOCK_LAZY
  Model(const Dataset& training, std::span<const std::size_t> panel, const SelectOptions& options)
      : class_names_(training.class_names()) {
    if (options.counts) panel_of_counts_.assign(panel.begin(), panel.end());
    inputs_ = options.counts ? detail::FeatureMatch{training, detail::first_indices(training.features())}
                             : detail::FeatureMatch{training, panel};
    const Dataset values = panel_values(training);
    transform_ = FittedTransform{values.x(), options.transform};
    svm_ = detail::fit_svm(options.svm, transform_(values.x()), training.labels());
    known_ = detail::KnownSamples{training, values};
  }

  void calibrate(detail::Calibration calibration) { calibration_ = std::move(calibration); }

  // The name of each sample's class. A bare matrix must have the training data's columns.
  std::vector<std::string> predict(const Dataset& data) const {
    std::vector<std::string> names;
    names.reserve(data.samples());
    const auto add_names = [&](std::size_t /*first*/, const FoldPrediction& batch) {
      for (const int label : batch.classes) names.push_back(class_names_[label]);
    };
    if (panel_of_counts_.empty()) {
      classify(data.x(), find_inputs(data), add_names);
    } else {
      classify(panel_values(data).x(), detail::first_indices(panel_of_counts_.size()), add_names);
    }
    return names;
  }
  std::vector<std::string> predict(const Eigen::MatrixXd& x) const { return predict(Dataset{x}); }

  Predictions predict_in_full(const Dataset& data) const {
    const Dataset values = panel_values(data);
    Predictions result{.scores = detail::fresh_matrix(data.samples(), class_names_.size()),
                       .missing = std::vector<std::size_t>(data.samples()),
                       .in_training = known_.among(data, values)};
    classify(values.x(), detail::first_indices(values.features()), [&](std::size_t first, const FoldPrediction& batch) {
      result.classes.insert(result.classes.end(), batch.classes.begin(), batch.classes.end());
      for (std::size_t c = 0; c < class_names_.size(); ++c) {
        std::copy_n(detail::column_of(batch.scores, c), batch.classes.size(),
                    detail::column_of(result.scores, c) + first);
      }
    });
    result.probabilities = calibration_(result.scores);
    for (std::size_t j = 0; j < values.features(); ++j) {
      for (std::size_t i = 0; i < values.samples(); ++i) result.missing[i] += std::isnan(values.x()(i, j)) ? 1 : 0;
    }
    return result;
  }

  // The panel's cells as the classifier sees them, a column for each feature of Selection::features.
  Eigen::MatrixXd transformed(const Dataset& data) const { return transform_(panel_values(data).x()); }

  const std::vector<std::string>& class_names() const { return class_names_; }
  // The features that new data must have: the panel, or all of them for counts. Empty if they had no names.
  const std::vector<std::string>& input_names() const { return inputs_.names(); }
  std::size_t training_features() const { return inputs_.width(); }
  const SvmModel& svm() const { return svm_; }

  // Replaces the file atomically.
  void save(const std::filesystem::path& path) const { write_atomically(path, to_bytes()); }
  std::string to_bytes() const { return seal(kind, format_version, bitflock::to_bytes(*this)); }

  // Both throw DataError for a file that is damaged, of another kind, or from a newer bitflock.
  static Model load(const std::filesystem::path& path) {
    try {
      return from_bytes(read_bytes(path));
    } catch (const DataError& error) {
      throw DataError(path.string() + ": " + error.what());
    }
  }
  static Model from_bytes(std::string_view bytes) {
    Model model;
    bitflock::from_bytes(unseal(kind, format_version, bytes), model);
    return model;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(class_names_, inputs_, panel_of_counts_, transform_, svm_, calibration_, known_);
    if (archive.reading()) {
      const std::size_t classes = class_names_.size();
      Archive::require(classes >= 2 && calibration_.classes() == classes && svm_.classes.size() == classes);
      for (std::size_t c = 0; c < classes; ++c) Archive::require(std::cmp_equal(svm_.classes[c], c));
      for (const std::size_t input : panel_of_counts_) Archive::require(input < inputs_.size());
      Archive::require(transform_.features() == (panel_of_counts_.empty() ? inputs_.size() : panel_of_counts_.size()));
    }
  }

 private:
  static constexpr std::string_view kind = "model";

  std::vector<std::size_t> find_inputs(const Dataset& data) const {
    if (class_names_.empty()) throw DataError("the model has not been fitted");
    return inputs_.find(data);
  }

  Dataset panel_values(const Dataset& data) const {
    const Dataset inputs = data.columns(find_inputs(data));
    return panel_of_counts_.empty() ? inputs : log_counts_per_million(inputs).columns(panel_of_counts_);
  }

  // Calls take(first row, verdicts) for one batch of rows after another, so that each stays in cache through all steps.
  template <class Take>
  void classify(const Eigen::MatrixXd& x, std::span<const std::size_t> panel, const Take& take) const {
    const std::size_t batch = transform_.best_batch();
    Eigen::MatrixXd z;
    for (std::size_t first = 0; first < detail::row_count(x); first += batch) {
      const std::size_t count = std::min(batch, detail::row_count(x) - first);
      z.resize(static_cast<Eigen::Index>(count), static_cast<Eigen::Index>(panel.size()));
      for (std::size_t k = 0; k < panel.size(); ++k) {
        transform_.apply(k, {detail::column_of(x, panel[k]) + first, count}, detail::column_of(z, k));
      }
      take(first, detail::classify(svm_, z, class_names_.size()));
    }
  }

  std::vector<std::string> class_names_;
  detail::FeatureMatch inputs_;
  std::vector<std::size_t> panel_of_counts_;  // for counts, whose library size needs every feature; otherwise empty
  FittedTransform transform_;
  SvmModel svm_;
  detail::Calibration calibration_;
  detail::KnownSamples known_;
};

}  // namespace bitflock
