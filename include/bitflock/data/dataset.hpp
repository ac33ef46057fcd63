// A table of samples and features, with optional class labels, names and groups.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/core/error.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/data/indexing.hpp"
#include "bitflock/data/matrix.hpp"

namespace bitflock {

namespace detail {
template <class R>
using ItemOf = std::iter_value_t<decltype(std::ranges::begin(std::declval<R&>()))>;
}

// One value a sample, such as its class or its patient: whole numbers or text.
template <class R>
concept LabelRange = std::integral<detail::ItemOf<R>> || std::convertible_to<detail::ItemOf<R>, std::string>;

namespace detail {

// Labels as codes 0, 1, ... in the sorted order of their values, so the order of the samples never matters.
struct Coding {
  std::vector<int> codes{};
  std::vector<std::string> names{};
};

template <LabelRange R>
Coding encode(const R& labels) {
  using Value = std::conditional_t<std::integral<ItemOf<R>>, long long, std::string>;
  std::map<Value, int> code_of;
  std::vector<const int*> codes;
  if constexpr (requires { std::size(labels); }) codes.reserve(static_cast<std::size_t>(std::size(labels)));
  for (const auto& label : labels) codes.push_back(&code_of[static_cast<const Value&>(label)]);
  Coding coding;
  for (auto& [value, code] : code_of) {
    code = static_cast<int>(coding.names.size());
    if constexpr (std::integral<Value>) {
      coding.names.push_back(std::to_string(value));
    } else {
      coding.names.push_back(value);
    }
  }
  coding.codes.reserve(codes.size());
  for (const int* code : codes) coding.codes.push_back(*code);
  return coding;
}

// The number of samples with each class code.
inline std::vector<std::size_t> class_counts(std::span<const int> labels, std::size_t classes = 0) {
  std::vector<std::size_t> counts(classes);
  for (const int label : labels) {
    const auto code = static_cast<std::size_t>(label);
    if (code >= counts.size()) counts.resize(code + 1);
    ++counts[code];
  }
  return counts;
}

}  // namespace detail

// A fact about each sample that every model gets, such as age or sex. One of the two lists is enough.
struct Covariate {
  std::string name{};
  std::vector<double> numbers{};          // NaN where one is missing
  std::vector<std::string> categories{};  // empty where one is missing; `numbers` come first if both are given
};

// One sample a row; NaN marks a missing cell. The cells never change, so copies share them and are cheap.
class Dataset {
 public:
  // Samples without labels, to predict on.
  explicit Dataset(Eigen::MatrixXd x) : x_(std::make_shared<const Eigen::MatrixXd>(std::move(x))) { require_finite(); }

  template <LabelRange R = std::vector<int>>
  Dataset(Eigen::MatrixXd x, const R& labels) : Dataset(std::move(x)) {
    set_labels(labels);
  }

  // From a matrix of another number type, such as float or int.
  template <class Matrix, LabelRange R = std::vector<int>>
    requires(!std::same_as<typename Matrix::Scalar, double>)
  Dataset(const Eigen::MatrixBase<Matrix>& x, const R& labels) : Dataset(x.template cast<double>(), labels) {}

  template <LabelRange R = std::vector<int>>
  Dataset& set_labels(const R& labels) {
    detail::Coding coding = detail::encode(labels);
    require_count("labels", coding.codes.size(), samples(), "samples");
    labels_ = std::move(coding);
    return *this;
  }

  // Samples of one group, such as one patient's biopsies, are never split between training and testing. `source` is
  // the name of the column that they came from.
  template <LabelRange R = std::vector<int>>
  Dataset& set_groups(const R& groups, std::string source = {}) {
    detail::Coding coding = detail::encode(groups);
    require_count("groups", coding.codes.size(), samples(), "samples");
    groups_ = std::move(coding);
    groups_from_ = std::move(source);
    units_.clear();
    return *this;
  }

  // The batch, site or cohort of each sample. `source` is the name of the column that they came from.
  template <LabelRange R = std::vector<int>>
  Dataset& set_batches(const R& batches, std::string source = "batch") {
    detail::Coding coding = detail::encode(batches);
    require_count("batches", coding.codes.size(), samples(), "samples");
    batches_ = std::move(coding);
    batches_from_ = std::move(source);
    return *this;
  }

  Dataset& set_covariates(std::vector<Covariate> covariates) {
    for (const auto& [name, numbers, categories] : covariates) {
      if (!numbers.empty()) require_count("numbers of a covariate", numbers.size(), samples(), "samples");
      if (numbers.empty() || !categories.empty())
        require_count("categories of a covariate", categories.size(), samples(), "samples");
    }
    covariates_ = std::move(covariates);
    return *this;
  }

  // Settles which samples belong together, so that no later step looks for repeated ids or copies. See units.hpp.
  Dataset& set_units(std::vector<std::size_t> unit_of_each_sample) {
    require_count("units", unit_of_each_sample.size(), samples(), "samples");
    units_ = std::move(unit_of_each_sample);
    return *this;
  }

  // Declares that no two samples belong together, whatever their groups, ids or likeness.
  Dataset& set_independent() {
    groups_ = {};
    groups_from_.clear();
    return set_units(detail::first_indices(samples()));
  }

  Dataset& set_feature_names(std::vector<std::string> names) {
    if (!names.empty()) require_count("feature names", names.size(), features(), "features");
    feature_names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
    return *this;
  }

  // Text to show beside each feature's name, such as a probe's gene symbol.
  Dataset& set_feature_descriptions(std::vector<std::string> texts) {
    if (!texts.empty()) require_count("feature descriptions", texts.size(), features(), "features");
    feature_descriptions_ = std::make_shared<const std::vector<std::string>>(std::move(texts));
    return *this;
  }

  Dataset& set_sample_names(std::vector<std::string> names) {
    if (!names.empty()) require_count("sample names", names.size(), samples(), "samples");
    sample_names_ = std::move(names);
    return *this;
  }

  const Eigen::MatrixXd& x() const { return *x_; }
  std::size_t samples() const { return static_cast<std::size_t>(x_->rows()); }
  std::size_t features() const { return static_cast<std::size_t>(x_->cols()); }

  bool labelled() const { return !labels_.codes.empty(); }
  std::size_t classes() const { return labels_.names.size(); }
  const std::vector<int>& labels() const { return labels_.codes; }  // indices into class_names()
  const std::vector<std::string>& class_names() const { return labels_.names; }
  std::vector<std::size_t> class_counts() const { return detail::class_counts(labels(), classes()); }

  // Each of these is empty if it was not given.
  const std::vector<int>& groups() const { return groups_.codes; }  // indices into group_names()
  const std::vector<std::string>& group_names() const { return groups_.names; }
  const std::string& groups_from() const { return groups_from_; }
  const std::vector<int>& batches() const { return batches_.codes; }  // indices into batch_names()
  const std::vector<std::string>& batch_names() const { return batches_.names; }
  const std::string& batches_from() const { return batches_from_; }
  const std::vector<Covariate>& covariates() const { return covariates_; }
  const std::vector<std::size_t>& units() const { return units_; }
  const std::vector<std::string>& feature_names() const { return *feature_names_; }
  const std::vector<std::string>& feature_descriptions() const { return *feature_descriptions_; }
  const std::vector<std::string>& sample_names() const { return sample_names_; }

  // Names to show. An unnamed feature shows its index, and an unnamed sample its number counted from 1.
  std::string feature_name(std::size_t index) const {
    return feature_names().empty() ? detail::concatenate("#", index) : feature_names()[index];
  }
  std::string sample_name(std::size_t index) const {
    return sample_names_.empty() ? detail::concatenate(index + 1) : sample_names_[index];
  }

  // The given samples. Class and group codes keep their meaning, even if a class is left without samples.
  Dataset rows(std::span<const std::size_t> indices) const {
    require_below(indices, samples(), "sample");
    return rows(indices, detail::rows_of(x(), indices));
  }

  // The given samples with other cell values, such as transformed ones.
  Dataset rows(std::span<const std::size_t> indices, Eigen::MatrixXd values) const {
    require_below(indices, samples(), "sample");
    Dataset part = *this;
    part.labels_.codes = detail::gather(labels_.codes, indices);
    part.groups_.codes = detail::gather(groups_.codes, indices);
    part.batches_.codes = detail::gather(batches_.codes, indices);
    for (auto& [name, numbers, categories] : part.covariates_) {
      numbers = detail::gather(numbers, indices);
      categories = detail::gather(categories, indices);
    }
    part.units_ = detail::gather(units_, indices);
    part.sample_names_ = detail::gather(sample_names_, indices);
    part.replace_values(std::move(values), indices.size());
    return part;
  }

  // The given features, in the given order.
  Dataset columns(std::span<const std::size_t> indices) const {
    require_below(indices, features(), "feature");
    if (indices.size() == features() && std::ranges::equal(indices, detail::first_indices(features()))) return *this;
    Dataset part = *this;
    part.x_ = std::make_shared<const Eigen::MatrixXd>(detail::columns_of(x(), indices));
    part.set_feature_descriptions(detail::gather(feature_descriptions(), indices));
    return part.set_feature_names(detail::gather(feature_names(), indices));
  }

  // The same samples with the features of `more` after their own.
  Dataset beside(const Dataset& more) const {
    if (more.features() == 0) return *this;
    require_count("rows", more.samples(), samples(), "samples");
    Eigen::MatrixXd both(x().rows(), x().cols() + more.x().cols());
    both.leftCols(x().cols()) = x();
    both.rightCols(more.x().cols()) = more.x();
    std::vector<std::string> names;
    for (const Dataset* part : {this, &more}) {
      for (std::size_t j = 0; j < part->features(); ++j) names.push_back(part->feature_name(j));
    }
    Dataset wider = *this;
    wider.x_ = std::make_shared<const Eigen::MatrixXd>(std::move(both));
    return wider.set_feature_descriptions({}).set_feature_names(std::move(names));
  }

  // The same samples and features with other cell values, such as transformed ones.
  Dataset with_values(Eigen::MatrixXd x) const {
    Dataset changed = *this;
    changed.replace_values(std::move(x), samples());
    return changed;
  }

 private:
  void replace_values(Eigen::MatrixXd x, std::size_t rows) {
    require_count("rows", static_cast<std::size_t>(x.rows()), rows, "samples");
    require_count("columns", static_cast<std::size_t>(x.cols()), features(), "features");
    x_ = std::make_shared<const Eigen::MatrixXd>(std::move(x));
    require_finite();
  }

  static void require_count(const char* given_name, std::size_t given, std::size_t wanted, const char* wanted_name) {
    if (given == wanted) return;
    throw DataError(detail::concatenate("there are ", given, " ", given_name, " for ", wanted, " ", wanted_name,
                                        " (a Dataset has one sample a row)"));
  }

  static void require_below(std::span<const std::size_t> indices, std::size_t end, const char* name) {
    for (const std::size_t index : indices) {
      if (index >= end) throw std::out_of_range(detail::concatenate(name, " ", index, " of ", end));
    }
  }

  void require_finite() const {
    if (std::isfinite(x().sum())) return;
    const auto cells = x().reshaped();
    const auto place = static_cast<std::size_t>(
        std::find_if(cells.begin(), cells.end(), [](double cell) { return std::isinf(cell); }) - cells.begin());
    if (std::cmp_equal(place, cells.size())) return;
    throw DataError(detail::concatenate("feature ", feature_name(place / samples()), " is infinite in sample ",
                                        sample_name(place % samples()), "; use NaN for a missing cell"));
  }

  std::shared_ptr<const Eigen::MatrixXd> x_;
  std::shared_ptr<const std::vector<std::string>> feature_names_ = std::make_shared<const std::vector<std::string>>();
  std::shared_ptr<const std::vector<std::string>> feature_descriptions_ = feature_names_;
  std::vector<std::string> sample_names_;
  detail::Coding labels_;
  detail::Coding groups_;
  std::string groups_from_;
  detail::Coding batches_;
  std::string batches_from_;
  std::vector<Covariate> covariates_;
  std::vector<std::size_t> units_;
};

}  // namespace bitflock
