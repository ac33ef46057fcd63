// Datasets, select_features and models. The library's work is done without the GIL.
#include <nanobind/eigen/dense.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>

#include <stdexcept>
#include <tuple>
#include <variant>

#include "binding.hpp"
#include "bitflock/select/select_features.hpp"
#include "bitflock/select/select_panel.hpp"

namespace python {
namespace {

using Labels = std::variant<std::vector<long long>, std::vector<std::string>>;
using Cells = nb::ndarray<const double, nb::ndim<2>, nb::device::cpu>;

Eigen::MatrixXd to_matrix(const Cells& cells) {
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Eigen::MatrixXd, 0, Stride>(cells.data(), cells.shape(0), cells.shape(1),
                                                      Stride(cells.stride(1), cells.stride(0)));
}

void make_dataset(bf::Dataset* place, const Cells& cells, const nb::kwargs& annotations) {
  Keywords keywords{annotations};
  bf::Dataset data = [&] {
    const nb::gil_scoped_release released;
    return bf::Dataset{to_matrix(cells)};
  }();
  data.set_feature_names(keywords.get<std::vector<std::string>>("feature_names"));
  data.set_sample_names(keywords.get<std::vector<std::string>>("sample_names"));
  const auto annotate = [&](const char* name, auto set) {
    if (const auto labels = keywords.get<std::optional<Labels>>(name)) std::visit(set, *labels);
  };
  annotate("labels", [&](const auto& labels) { data.set_labels(labels); });
  annotate("groups", [&](const auto& groups) { data.set_groups(groups); });
  annotate("batches", [&](const auto& batches) { data.set_batches(batches); });
  if (keywords.get<bool>("independent")) data.set_independent();

  using Covariate = std::tuple<std::string, std::vector<double>, std::vector<std::string>>;
  std::vector<bf::Covariate> covariates;
  for (const auto& [name, numbers, categories] : keywords.get<std::vector<Covariate>>("covariates")) {
    covariates.push_back({name, numbers, categories});
  }
  data.set_covariates(std::move(covariates));
  keywords.require_all_read();
  new (place) bf::Dataset{std::move(data)};
}

bf::Transform transform_named(const std::string& name) {
  if (name == "blend") return bf::Transform::blend;
  if (name == "rank") return bf::Transform::rank;
  if (name == "z-score") return bf::Transform::z_score;
  throw std::invalid_argument("transform '" + name + "' is not one of blend rank z-score");
}

bf::PanelSvm::Kernel kernel_named(const std::string& name) {
  if (name == "linear") return bf::PanelSvm::Kernel::linear;
  if (name == "rbf") return bf::PanelSvm::Kernel::rbf;
  throw std::invalid_argument("kernel '" + name + "' is not one of linear rbf");
}

bf::SelectOptions read_options(const bf::Dataset& data, const nb::dict& given) {
  Keywords keywords{given};
  bf::SelectOptions options;
  keywords("max_features", options.max_features)("required", options.required)("forbidden", options.forbidden);
  keywords("fold_count", options.fold_count)("repeats", options.repeats)("baselines", options.baselines);
  keywords("permutations", options.permutations)("sizes", options.sizes);
  keywords("evaluations", options.evaluations)("seed", options.seed)("threads", options.threads);
  keywords("counts", options.counts)("C", options.svm.c)("gamma", options.svm.gamma);
  options.method = bf::method_named(keywords.get<std::string>("method", "auto"));
  options.transform = transform_named(keywords.get<std::string>("transform", "blend"));
  options.svm.kernel = kernel_named(keywords.get<std::string>("kernel", "linear"));
  for (const auto& repeat : keywords.get<std::vector<std::vector<int>>>("folds")) options.folds.emplace_back(repeat);
  if (!data.batches().empty()) options.folds = {bf::batch_folds(data)};
  options.progress = [function = keywords.get<nb::handle>("progress", nb::none())](double fraction) {
    const nb::gil_scoped_acquire gil;
    check_signals();
    if (!function.is_none()) function(fraction);
  };
  keywords.require_all_read();
  return options;
}

// `classes` is the array of Python's labels, by class code.
nb::object to_python(const bf::HeldOut& held_out, nb::handle classes) {
  const auto pair = [](bf::Interval interval) { return nb::make_tuple(interval.low, interval.high); };
  const auto array = nb::module_::import_("numpy").attr("array");
  const std::optional<bf::Curves> curves = held_out.auc ? held_out.curves(1) : std::nullopt;
  const nb::object none = nb::none();
  return result_class("HeldOut")(
      "accuracy"_a = held_out.accuracy, "accuracy_interval"_a = pair(held_out.accuracy_interval),
      "balanced_accuracy"_a = held_out.balanced_accuracy,
      "balanced_accuracy_interval"_a = pair(held_out.balanced_accuracy_interval), "macro_f1"_a = held_out.macro_f1,
      "auc"_a = held_out.auc, "auc_interval"_a = curves ? pair(curves->auc_interval) : none, "brier"_a = held_out.brier,
      "brier_interval"_a = held_out.brier ? pair(held_out.brier_interval) : none,
      "recall"_a = to_array(held_out.recall), "precision"_a = to_array(held_out.precision),
      "confusion"_a = held_out.confusion, "predictions"_a = classes.attr("take")(held_out.predictions),
      "probabilities"_a = held_out.probabilities.empty() ? none : array(held_out.probabilities));
}

nb::dict to_python(const bf::Baselines& baselines, nb::handle classes) {
  nb::dict named;
  named["majority"] = to_python(baselines.majority, classes);
  named["all_features"] = to_python(baselines.all_features, classes);
  named["ftest"] = to_python(baselines.ftest, classes);
  if (baselines.covariates) named["covariates"] = to_python(*baselines.covariates, classes);
  return named;
}

nb::list features_of(const bf::Selection& selection, nb::handle classes) {
  nb::list features;
  for (std::size_t k = 0; k < selection.features.size(); ++k) {
    const bf::SelectedFeature& feature = selection.features[k];
    const bf::FeatureEffect& effect = selection.effects[k];
    const auto rival = [](const auto& one) { return std::pair{one.index, one.correlation}; };
    features.append(result_class("Feature")(
        "index"_a = feature.index, "name"_a = feature.name, "frequency"_a = feature.frequency, "effect"_a = effect.size,
        "highest_in"_a = classes.attr("item")(effect.highest_in), "rivals"_a = to_list(effect.rivals, rival)));
  }
  return features;
}

nb::object select_features(const bf::Dataset& data, nb::handle classes, const nb::dict& keywords) {
  const bf::SelectOptions options = read_options(data, keywords);
  bf::Selection selection = [&] {
    const nb::gil_scoped_release released;
    return bf::select_features(data, options);
  }();
  nb::dict by_size;
  for (const auto& [size, held_out] : selection.by_size) by_size[nb::int_(size)] = to_python(held_out, classes);
  const auto fold_of_each_sample = [](const bf::Folds& folds) { return folds.fold_of_each_sample(); };
  const auto& baselines = selection.baselines;
  return result_class("Selection")(
      "features"_a = features_of(selection, classes), "held_out"_a = to_python(selection.held_out, classes),
      "baselines"_a = baselines ? to_python(*baselines, classes) : nb::dict(), "stability"_a = selection.stability,
      "p_value"_a = selection.p_value,
      "gain_p_value"_a = baselines && baselines->gain ? baselines->gain->p : std::nullopt, "by_size"_a = by_size,
      "search_score"_a = selection.search_score, "route"_a = to_string(selection.route),
      "frequencies"_a = to_array(selection.frequencies),
      "folds"_a = nb::module_::import_("numpy").attr("column_stack")(to_list(selection.folds, fold_of_each_sample)),
      "fold_panels"_a = selection.fold_panels, "notes"_a = to_list(selection.notes, in_python_terms),
      "model"_a = nb::module_::import_("bitflock._model").attr("Model")(std::move(selection.model), classes));
}

std::vector<std::size_t> select_panel(const bf::Dataset& data, const nb::dict& keywords) {
  const bf::SelectOptions options = read_options(data, keywords);
  const nb::gil_scoped_release released;
  return bf::select_panel(data, options).features;
}

nb::object predict(const bf::Model& model, const bf::Dataset& data, bool align, nb::handle classes) {
  bf::Predictions predictions = [&] {
    const nb::gil_scoped_release released;
    return model.predict_in_full(data, {.align = align});
  }();
  const nb::module_ numpy = nb::module_::import_("numpy");
  const nb::object codes = to_array(predictions.classes);
  const nb::object calls = numpy.attr("ma").attr("array")(
      classes.attr("take")(codes, "mode"_a = "clip"), "mask"_a = numpy.attr("equal")(codes, bf::Predictions::no_call));
  return result_class("Predictions")(
      "classes"_a = calls, "probabilities"_a = std::move(predictions.probabilities),
      "scores"_a = std::move(predictions.scores), "missing"_a = numpy.attr("array")(predictions.missing, "int"),
      "in_training"_a = numpy.attr("array")(predictions.in_training, "bool"),
      "withheld"_a = to_list(predictions.withheld, [](bf::Withheld reason) { return to_string(reason); }));
}

}  // namespace

void bind_selection(nb::module_& module) {
  nb::class_<bf::Dataset>(module, "Dataset").def("__init__", make_dataset);
  nb::class_<bf::Model>(module, "Model")
      .def_static("load", &bf::Model::load)
      .def("save", &bf::Model::save)
      .def("predict", predict)
      .def_prop_ro("class_names", &bf::Model::class_names)
      .def_prop_ro("calibration_slope", &bf::Model::calibration_slope)
      .def_prop_ro("input_names",
                   [](const bf::Model& model) {
                     return to_list(model.inputs(), [](const bf::ModelInput& input) { return input.name; });
                   })
      .def("__getstate__",
           [](const bf::Model& model) {
             const std::string bytes = model.to_bytes();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__", [](bf::Model* place, const nb::bytes& bytes) {
        new (place) bf::Model{bf::Model::from_bytes({bytes.c_str(), bytes.size()})};
      });
  module.def("select_features", select_features).def("select_panel", select_panel);
}

}  // namespace python
