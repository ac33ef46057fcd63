// The fitted panel: it predicts new samples, and can be saved.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/core/atomic_file.hpp"
#include "bitflock/core/envelope.hpp"
#include "bitflock/learn/calibration.hpp"
#include "bitflock/model/format1.hpp"
#include "bitflock/model/known_samples.hpp"
#include "bitflock/model/panel_input.hpp"
#include "bitflock/select/pipeline.hpp"
#include "bitflock/select/study.hpp"

namespace bitflock {

// Why a sample has no call.
enum class Withheld : std::uint8_t { no, no_values, far_from_training };

constexpr std::string_view to_string(Withheld reason) {
  if (reason == Withheld::no) return "";
  return reason == Withheld::no_values ? "all of the panel's cells are missing" : "far outside the training range";
}

struct Predictions {
  static constexpr int no_call = -1;

  // Indices into Model::class_names(), or no_call. This is the rule that the held-out figures describe. It weighs the
  // classes equally, so near the boundary it may name a rare class whose probability is below that of a common one.
  std::vector<int> classes{};
  // A row for each sample, NaN without a call, and a column for each class. Calibrated on held-out predictions, for
  // samples that come in the training data's mix of classes.
  Eigen::MatrixXd probabilities{};
  Eigen::MatrixXd scores{};            // in the same shape: each class's lead over its nearest rival
  std::vector<std::size_t> missing{};  // of each sample, the panel's cells that had to be filled in
  std::vector<bool> in_training{};     // whether the sample's values are those of a training sample
  std::vector<Withheld> withheld{};
};

// Predicting throws DataError for data that lacks the panel, or that is on another scale than the training data.
// Otherwise a sample's result does not depend on the others that come with it.
class Model {
 public:
  static constexpr std::uint64_t format_version = 2;

  Model() = default;

  // select_features makes these.
  Model(const detail::Study& study, const Pipeline& pipeline, const Panel& panel, detail::Calibration calibration)
      : class_names_(study.data.class_names()),
        input_(detail::PanelInput::of(study.given, panel.features, study.counted)),
        calibration_(std::move(calibration)) {
    const Dataset values = study.data.columns(panel.features);
    transform_ = pipeline.transform.fit(values.x());
    classifier_ = pipeline.classifier_for(panel)(transform(values), values.labels());
    known_ = detail::KnownSamples{study.given, values};
  }

  // The name of each sample's class, which is empty for a sample that gets no call. A bare matrix must have the
  // training data's columns.
  std::vector<std::string> predict(const Dataset& data) const {
    std::vector<std::string> names;
    names.reserve(data.samples());
    for (const int label : call(data, panel_values(data)).classes) {
      names.push_back(label == Predictions::no_call ? "" : class_names_[label]);
    }
    return names;
  }
  std::vector<std::string> predict(const Eigen::MatrixXd& x) const { return predict(Dataset{x}); }

  Predictions predict_in_full(const Dataset& data) const {
    const Dataset values = panel_values(data);
    Predictions result = call(data, values);
    result.probabilities = calibration_(result.scores);
    result.in_training = known_.among(data, values);
    return result;
  }

  // The panel's cells as the classifier sees them, a column for each feature of Selection::features.
  Eigen::MatrixXd transformed(const Dataset& data) const { return transform(panel_values(data)); }

  const std::vector<std::string>& class_names() const { return class_names_; }
  // The features that new data must have: the panel, and all counts. Empty if they had no names.
  const std::vector<std::string>& input_names() const { return input_.needed.names(); }
  std::size_t training_features() const { return input_.needed.width(); }
  bool counts() const { return input_.counts > 0; }  // whether it takes log counts per million
  const FittedClassifier& classifier() const { return classifier_; }
  const SvmModel& svm() const {
    if (classifier_.svm() == nullptr) throw std::logic_error("the model's classifier is not an SVM");
    return *classifier_.svm();
  }

  // Replaces the file atomically. Both throw std::invalid_argument for a transform or classifier of the caller's own.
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
    Archive reader{unseal(kind, format_version, bytes)};
    Model model;
    if (sealed_version(kind, bytes) == 1) {
      model.read_format1(reader);
    } else {
      reader(model);
    }
    Archive::require(reader.at_end());
    return model;
  }

  void serialize(Archive& archive) {
    detail::require_option(transform_.index() == 0, "only a built-in transform can be saved");
    archive(class_names_, input_, std::get<FittedTransform>(transform_), classifier_, calibration_, known_);
    if (archive.reading()) require_consistent();
  }

 private:
  static constexpr std::string_view kind = "model";

  void read_format1(Archive& archive) {
    archive(class_names_);
    input_ = detail::read_format1_input(archive);
    SvmModel svm;
    archive(std::get<FittedTransform>(transform_), svm, calibration_, known_);
    svm.precedence.clear();  // it took the highest score where the pairs' votes went in a circle
    classifier_ = FittedClassifier{std::move(svm)};
    require_consistent();
  }

  void require_consistent() const {
    Archive::require(class_names_.size() >= 2 && calibration_.classes() == class_names_.size());
    Archive::require(std::get<FittedTransform>(transform_).features() == input_.panel.size());
  }

  Eigen::MatrixXd transform(const Dataset& values) const {
    return std::visit([&](const auto& fitted) { return fitted(values.x()); }, transform_);
  }

  Dataset panel_values(const Dataset& data) const {
    if (class_names_.empty()) throw DataError("the model has not been fitted");
    return input_.values(data);
  }

  Predictions call(const Dataset& data, const Dataset& values) const {
    const std::vector<bool> far = input_.outliers(data, values);
    Predictions result{.scores = classifier_.scores(transform(values), class_names_.size()),
                       .missing = std::vector<std::size_t>(data.samples()),
                       .withheld = std::vector<Withheld>(data.samples())};
    result.classes = highest_scoring(result.scores);
    for (const auto& cells : values.x().colwise()) {
      for (std::size_t i = 0; i < data.samples(); ++i) result.missing[i] += std::isnan(cells[i]) ? 1 : 0;
    }
    for (std::size_t i = 0; i < data.samples(); ++i) {
      if (far[i]) result.withheld[i] = Withheld::far_from_training;
      if (result.missing[i] == values.features()) result.withheld[i] = Withheld::no_values;
      if (result.withheld[i] == Withheld::no) continue;
      result.classes[i] = Predictions::no_call;
      result.scores.row(i).setConstant(NAN);
    }
    return result;
  }

  std::vector<std::string> class_names_;
  detail::PanelInput input_;
  AnyTransform::Fitted transform_;
  FittedClassifier classifier_;
  detail::Calibration calibration_;
  detail::KnownSamples known_;
};

}  // namespace bitflock
