// The fitted panel: it predicts new samples, and can be saved.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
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
#include "bitflock/model/alignment.hpp"
#include "bitflock/model/format1.hpp"
#include "bitflock/model/known_samples.hpp"
#include "bitflock/model/panel_input.hpp"
#include "bitflock/select/pipeline.hpp"
#include "bitflock/select/predictions.hpp"
#include "bitflock/select/study.hpp"

namespace bitflock {

// One input of a model's classifier: a feature of the panel, or a column of a covariate.
struct ModelInput {
  std::string name{};
  std::optional<std::size_t> index{};  // among the training data's features; none for a covariate
  std::string description{};
  bool count = false;             // it is turned into log counts per million first
  std::vector<double> typical{};  // each class's median in the training data; none in a model of format 1
  TransformFormula transform{};
};

// Predicting throws DataError for data that lacks the panel, or that is on another scale than the training data.
// Unless it is aligned, a sample's result does not depend on the others that come with it.
class Model {
 public:
  static constexpr std::uint64_t format_version = 2;

  Model() = default;

  // select_features makes these.
  Model(const detail::Study& study, const Pipeline& pipeline, const Panel& panel, detail::Calibration calibration)
      : class_names_(study.data.class_names()), covariates_(study.covariates), calibration_(std::move(calibration)) {
    const Dataset values = study.data.columns(panel.features);
    const Dataset inputs = values.beside(covariates_(values));
    input_ = detail::PanelInput::of(study.given, panel.features, study.counted, values);
    transform_ = pipeline.transform.fit(inputs.x());
    classifier_ = pipeline.classifier_for(panel)(transform(values), values.labels());
    known_ = detail::KnownSamples{study.given, values};
    for (const auto& cells : inputs.x().colwise()) {
      std::vector<double>& medians = typical_.emplace_back();
      for (const auto& members : detail::by_class(cells, inputs))
        medians.push_back(detail::quantile(detail::sorted_present(members), 0.5));
    }
  }

  // The name of each sample's class, which is empty for a sample that gets no call. A bare matrix must have the
  // training data's columns.
  std::vector<std::string> predict(const Dataset& data, const PredictOptions& options = {}) const {
    std::vector<std::string> names;
    names.reserve(data.samples());
    for (const int label : call(data, panel_values(data, options), options).classes) {
      names.push_back(label == Predictions::no_call ? "" : class_names_[label]);
    }
    return names;
  }
  std::vector<std::string> predict(const Eigen::MatrixXd& x) const { return predict(Dataset{x}); }

  Predictions predict_in_full(const Dataset& data, const PredictOptions& options = {}) const {
    const Dataset values = panel_values(data, options);
    Predictions result = call(data, values, options);
    result.probabilities = calibration_(result.scores);
    result.in_training = known_.among(data, values);
    return result;
  }

  // The cells as the classifier sees them: a column for each feature of Selection::features, and then any covariates'.
  Eigen::MatrixXd transformed(const Dataset& data) const { return transform(panel_values(data, {})); }

  // What those columns are.
  std::vector<ModelInput> inputs() const {
    std::vector<ModelInput> all;
    for (std::size_t j = 0; j < input_.panel.size(); ++j) {
      const std::size_t index = input_.needed.place(input_.panel[j]).index;
      all.push_back({input_names().empty() ? detail::concatenate("#", index) : input_names()[input_.panel[j]], index,
                     input_.marks.empty() ? "" : input_.marks[j].description, input_.is_count(j)});
    }
    for (const std::string& name : covariates_.column_names()) all.push_back({name});
    for (std::size_t j = 0; j < all.size(); ++j) {
      if (!typical_.empty()) all[j].typical = typical_[j];
      all[j].transform = built_in_transform().formula(j);
    }
    return all;
  }

  // A class's probability is in proportion to exp(slope x its score + its offset).
  double calibration_slope() const { return calibration_.slope(); }
  const Eigen::VectorXd& calibration_offsets() const { return calibration_.offsets(); }

  const std::vector<std::string>& class_names() const { return class_names_; }
  // The features that it looks for in new data: any counts, and the panel. Empty if they had no names.
  const std::vector<std::string>& input_names() const { return input_.needed.names(); }
  std::size_t training_features() const { return input_.needed.width(); }
  bool counts() const { return library_features() > 0; }                 // whether it takes log counts per million
  std::size_t library_features() const { return input_.shares.size(); }  // the first so many inputs add up to a library
  std::vector<std::string> covariate_names() const { return covariates_.names(); }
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
    built_in_transform();
    archive(class_names_, input_, covariates_, std::get<FittedTransform>(transform_), classifier_, calibration_, known_,
            typical_);
    if (archive.reading()) require_consistent();
  }

 private:
  static constexpr std::string_view kind = "model";

  void read_format1(Archive& archive) {
    detail::FeatureMatch needed;
    std::vector<std::size_t> panel_of_counts;
    SvmModel svm;
    archive(class_names_, needed, panel_of_counts, std::get<FittedTransform>(transform_), svm, calibration_, known_);
    input_ = detail::input_of_format1(std::move(needed), std::move(panel_of_counts), built_in_transform());
    svm.precedence.clear();  // it took the highest score where the pairs' votes went in a circle
    classifier_ = FittedClassifier{std::move(svm)};
    require_consistent();
  }

  void require_consistent() const {
    const std::size_t inputs = input_.panel.size() + covariates_.column_names().size();
    Archive::require(class_names_.size() >= 2 && calibration_.classes() == class_names_.size() && input_.consistent());
    Archive::require(built_in_transform().features() == inputs && (typical_.empty() || typical_.size() == inputs));
    for (const std::vector<double>& medians : typical_) Archive::require(medians.size() == class_names_.size());
    Archive::require(classifier_.fits(inputs, class_names_.size()));
  }

  const FittedTransform& built_in_transform() const {
    detail::require_option(transform_.index() == 0,
                           "only a model with a built-in transform can be saved, described or aligned to");
    return std::get<FittedTransform>(transform_);
  }

  Eigen::MatrixXd transform(const Dataset& values) const {
    const Dataset inputs = values.beside(covariates_(values));
    return std::visit([&](const auto& fitted) { return fitted(inputs.x()); }, transform_);
  }

  Dataset panel_values(const Dataset& data, const PredictOptions& options) const {
    if (class_names_.empty()) throw DataError("the model has not been fitted");
    const Dataset values = input_.values(data, options.align);
    return options.align ? detail::aligned(values, built_in_transform()) : values;
  }

  Predictions call(const Dataset& data, const Dataset& values, const PredictOptions& options) const {
    const std::vector<bool> far = options.align ? std::vector<bool>(data.samples()) : input_.outliers(data, values);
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
  detail::CovariateCoding covariates_;
  AnyTransform::Fitted transform_;
  FittedClassifier classifier_;
  detail::Calibration calibration_;
  detail::KnownSamples known_;
  std::vector<std::vector<double>> typical_;  // of each input, each class's median
};

}  // namespace bitflock
