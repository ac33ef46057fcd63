// The results of select in prose: the finding, and a paragraph for a paper's methods.
#include <algorithm>

#include "bitflock/io/text.hpp"
#include "bitflock/select/presets.hpp"
#include "findings.hpp"

namespace cli {
namespace {

namespace bf = bitflock;
using bf::counted;

std::string joined(const std::vector<std::string>& names) {
  std::string text;
  for (std::size_t k = 0; k < names.size(); ++k)
    text += (k == 0 ? "" : k + 1 < names.size() ? ", " : " and ") + names[k];
  return text;
}

std::string transform_words(bf::Transform transform) {
  if (transform == bf::Transform::z_score) return "standardised";
  return transform == bf::Transform::rank ? "replaced by their standardised ranks"
                                          : "transformed to a blend of ranks and clipped z-scores";
}

}  // namespace

std::string Findings::finding() const {
  const bf::HeldOut& result = selection.held_out;
  const bool predicts = result.balanced_accuracy_interval.low > 1 / static_cast<double>(data.classes());
  const std::string classes = data.classes() == 2 ? data.class_names()[0] + " from " + data.class_names()[1]
                                                  : std::to_string(data.classes()) + " classes apart";
  std::string text =
      "A panel of " + counted(selection.features.size(), "feature") + " out of " + std::to_string(data.features());
  if (!data.covariates().empty()) text += ", with " + joined(selection.model.covariate_names()) + ",";
  text +=
      (predicts ? " tells " : " is not shown to tell ") + classes + " in " + counted(data.samples(), "sample") + ". ";
  text += std::string("On held-out ") + (by_batch ? "batches" : "samples") + " the method has a balanced accuracy of " +
          percent(result.balanced_accuracy) + " (95% interval " + range_of(result.balanced_accuracy_interval) + ")";
  if (result.auc) text += " and an AUC of " + fixed(*result.auc, 2);

  const bf::Baselines& baselines = *selection.baselines;
  std::vector<std::string> rivals{"chance is " + percent(1 / static_cast<double>(data.classes())),
                                  "all the features score " + percent(baselines.all_features.balanced_accuracy)};
  if (baselines.covariates)
    rivals.push_back("the covariates alone " + percent(baselines.covariates->balanced_accuracy));
  if (baselines.batch) rivals.push_back("the batch alone " + percent(baselines.batch->balanced_accuracy));
  return text + ". For comparison, " + joined(rivals) + ".";
}

std::string Findings::methods() const {
  std::string text = "Features were selected with bitflock " BITFLOCK_VERSION " (method " +
                     std::string(to_string(options.method)) + ", seed " + std::to_string(options.seed) + ") on " +
                     data_sentence() + " ";
  if (selection.model.counts()) text += "Counts were converted to log2(1 + counts per million) within each sample. ";
  text += "Values were " + transform_words(options.transform) + ", and any missing ones set to the mean. ";
  text += options.max_features ? "The panel was limited to " + counted(*options.max_features, "feature")
                               : "The size of the panel was chosen from the training samples";
  if (!data.covariates().empty())
    text += ", and every model also included " + joined(selection.model.covariate_names());
  text += ". Samples were classified by a support vector machine with equal class weights (in the final model: " +
          svm_words() + "). ";
  text += by_batch
              ? "Performance was estimated by holding out each of the " +
                    std::to_string(selection.folds.front().count()) + " values of " + data.batches_from() + " in turn"
              : "Performance was estimated by " + counted(selection.folds.size(), "repeat") + " of " +
                    (options.folds.empty() ? "stratified " : "") + std::to_string(selection.folds.front().count()) +
                    "-fold cross-validation";
  if (selection.units < data.samples()) text += ", with related samples never on both sides of a split";
  text +=
      ". The transform, the selection and the classifier were refitted on the training samples of each fold. "
      "Probabilities came from "
      "Platt scaling fitted to the held-out scores of the other folds. Predictions were pooled over folds and repeats, "
      "and 95% "
      "intervals are score intervals on the number of independent samples, widened for the dependence between folds.";
  if (selection.baselines->gain)
    text += " The gain over the covariates alone was tested with Nadeau and Bengio's corrected t-test.";
  if (selection.p_value)
    text += " The p-value comes from repeating the whole procedure on " + counted(options.permutations, "permutation") +
            " of the labels.";
  return text;
}

}  // namespace cli
