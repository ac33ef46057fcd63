// The results of select as JSON.
#include "bitflock/select/presets.hpp"
#include "findings.hpp"

namespace cli {

namespace bf = bitflock;

namespace {

Json settings_json(const Findings& findings) {
  const bf::SelectOptions& options = findings.options;
  const bf::PanelSvm& svm = findings.selection.svm;
  Json json{{"method", to_string(options.method)},
            {"max_features", options.max_features ? Json(*options.max_features) : Json()},
            {"required", options.required},
            {"forbidden", options.forbidden},
            {"covariates", findings.selection.model.covariate_names()},
            {"counts", findings.selection.model.counts()},
            {"transform", to_string(options.transform)},
            {"kernel", svm.gamma ? "rbf" : "linear"},
            {"c", *svm.c},
            {"repeats", findings.selection.folds.size()},
            {"folds", findings.selection.folds.front().count()},
            {"permutations", options.permutations},
            {"seed", options.seed}};
  if (svm.gamma) json["gamma"] = *svm.gamma;
  if (options.evaluations) json["evaluations"] = *options.evaluations;
  return json;
}

Json predictions_json(const Findings& findings) {
  const bf::Dataset& data = findings.data;
  const bf::HeldOut& held_out = findings.selection.held_out;
  Json samples = Json::array();
  for (std::size_t i = 0; i < data.samples(); ++i) {
    Json& sample =
        samples.emplace_back(Json{{"sample", data.sample_name(i)}, {"class", data.class_names()[data.labels()[i]]}});
    for (const auto& repeat : held_out.predictions) sample["predicted"].push_back(data.class_names()[repeat[i]]);
    for (const bf::Folds& repeat : findings.selection.folds) sample["fold"].push_back(repeat.fold_of_each_sample()[i]);
    for (const Eigen::MatrixXd& repeat : held_out.probabilities) {
      Json& by_class = sample["probabilities"].emplace_back();
      for (std::size_t c = 0; c < data.classes(); ++c) by_class[data.class_names()[c]] = repeat(i, c);
    }
  }
  return samples;
}

Json feature_json(const Findings& findings, std::size_t index) {
  const bf::Dataset& data = findings.data;
  Json feature{
      {"index", index}, {"name", data.feature_name(index)}, {"frequency", findings.selection.frequencies[index]}};
  if (!data.feature_descriptions().empty()) feature["description"] = data.feature_descriptions()[index];
  return feature;
}

Json effects_json(const Findings& findings) {
  const bf::Dataset& data = findings.data;
  Json effects = Json::array();
  for (std::size_t k = 0; k < findings.selection.features.size(); ++k) {
    const bf::FeatureEffect& effect = findings.selection.effects[k];
    Json rivals = Json::array();
    for (const auto& [index, correlation] : effect.rivals) {
      rivals.push_back({{"index", index}, {"name", data.feature_name(index)}, {"correlation", correlation}});
    }
    effects.push_back({{"name", findings.selection.features[k].name},
                       {"highest_in", data.class_names()[effect.highest_in]},
                       {"effect", effect.size},
                       {"rivals", std::move(rivals)}});
  }
  return effects;
}

}  // namespace

Json Findings::json() const {
  const auto brief = [&](const bf::HeldOut& result) { return Figures{result, data.class_names(), positive}.json(); };
  const bf::Baselines& baselines = *selection.baselines;
  Json json;
  for (const std::size_t index : selection.features) json["features"].push_back(feature_json(*this, index));
  json["effects"] = effects_json(*this);
  json["search_score"] = selection.search_score;
  json["held_out"] = figures().json(true);
  json["units"] = selection.units;
  json["stability"] = selection.stability;
  json["route"] = {{"name", to_string(selection.route)}, {"agreement", selection.route_agreement}};
  if (selection.p_value) json["p_value"] = *selection.p_value;
  json["baselines"] = {{"majority", brief(baselines.majority)},
                       {"all_features", brief(baselines.all_features)},
                       {"ftest", brief(baselines.ftest)}};
  if (baselines.batch) json["baselines"]["batch"] = brief(*baselines.batch);
  if (baselines.covariates) json["baselines"]["covariates"] = brief(*baselines.covariates);
  if (const auto& gain = baselines.gain) {
    json["gain_over_covariates"] = {
        {"difference", gain->difference}, {"margin", gain->margin}, {"p", gain->p ? Json(*gain->p) : Json()}};
  }
  for (const auto& [name, result] : batches()) {
    json["by_batch"].push_back({{"batch", name},
                                {"samples", result->confusion.sum()},
                                {"accuracy", result->accuracy},
                                {"balanced_accuracy", result->balanced_accuracy}});
    if (result->auc) json["by_batch"].back()["auc"] = *result->auc;
  }
  for (const auto& [size, result] : selection.by_size)
    json["by_size"].push_back({{"max_features", size}, {"held_out", brief(result)}});
  json["settings"] = settings_json(*this);
  json["notes"] = selection.notes;
  for (const std::size_t index : by_frequency()) json["frequencies"].push_back(feature_json(*this, index));
  json["predictions"] = predictions_json(*this);
  return json;
}

}  // namespace cli
