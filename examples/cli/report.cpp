// The results of select as one HTML page.
#include <algorithm>
#include <numeric>

#include "bitflock/data/thinning.hpp"
#include "charts.hpp"
#include "findings.hpp"
#include "page.hpp"

namespace cli {
namespace {

namespace bf = bitflock;

std::string held_out_section(const Findings& findings) {
  std::vector<Bar> bars;
  for (const auto& [name, result] : findings.contenders()) {
    bars.push_back({name, result->balanced_accuracy, bars.empty(), result->balanced_accuracy_interval});
  }
  return element("h2", "Held-out results") +
         element("p", findings.testing_sentence() + " Bars show balanced accuracy, and lines its 95% interval.") +
         bar_chart(bars) + html_table(findings.held_out_rows()) +
         (findings.by_batch ? html_table(findings.batch_rows()) : "") + paragraph(findings.trust_sentence()) +
         figures_sections(findings.figures());
}

std::string size_section(const Findings& findings) {
  std::vector<Bar> bars;
  bars.reserve(findings.selection.by_size.size());
  for (const auto& [size, result] : findings.selection.by_size) {
    bars.push_back(
        {"at most " + std::to_string(size), result.balanced_accuracy, true, result.balanced_accuracy_interval});
  }
  return bars.empty() ? "" : element("h2", "Held-out balanced accuracy against panel size") + bar_chart(bars);
}

std::string frequency_section(const Findings& findings) {
  const auto& panel = findings.selection.features;
  std::vector<std::size_t> shown = findings.by_frequency();
  shown.resize(std::min(shown.size(), std::clamp<std::size_t>(2 * panel.size(), 10, 60)));
  std::vector<Bar> bars;
  for (const std::size_t index : shown) {
    const bool in_panel = std::find(panel.begin(), panel.end(), index) != panel.end();
    bars.push_back({findings.feature_label(index), findings.selection.frequencies[index], in_panel});
  }
  return element("h2", "Selection frequencies") +
         element("p", "The features that the folds chose most often. Those of the panel are blue.") + bar_chart(bars);
}

std::string heat_map_section(const Findings& findings) {
  constexpr std::size_t most_features = 60;
  constexpr std::size_t most_samples = 300;
  const bf::Dataset& data = findings.data;
  const std::vector<std::size_t> samples = bf::thin_rows(
      data, indices_below(data.samples()),
      data.samples() <= most_samples ? most_samples : std::max<std::size_t>(most_samples / data.classes(), 1));
  const bf::Dataset shown = data.rows(samples);
  const std::vector<std::size_t> counts = shown.class_counts();
  std::vector<Band> bands;
  bands.reserve(counts.size());
  for (std::size_t c = 0; c < counts.size(); ++c) bands.push_back({data.class_names()[c], counts[c]});

  // Features that are highest in the same class stand together.
  const std::vector<bf::FeatureEffect>& effects = findings.selection.effects;
  std::vector<std::size_t> order = indices_below(std::min(effects.size(), most_features));
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair{effects[a].highest_in, a} < std::pair{effects[b].highest_in, b};
  });
  std::vector<std::string> names;
  names.reserve(order.size());
  for (const std::size_t k : order) names.push_back(findings.feature_label(findings.selection.features[k]));

  std::string caption = "A column for each sample, by class. Red is above the feature's average, and blue below it.";
  if (samples.size() < data.samples() || order.size() < effects.size()) {
    caption +=
        " Shown are " + std::to_string(order.size()) + " features and " + std::to_string(samples.size()) + " samples.";
  }
  return element("h2", "Heat map of the panel") + element("p", caption) +
         heat_map(bf::Dataset{findings.selection.model.transformed(shown)}.columns(order).x().transpose(), names,
                  bands);
}

std::string convergence_section(const bf::SearchTrace& search) {
  std::vector<Curve> curves;
  const auto add = [&](std::string label, const std::vector<double>& history, std::size_t first) {
    if (history.empty()) return;
    Curve& curve = curves.emplace_back(Curve{std::move(label), std::vector<double>(history.size()), history});
    std::iota(curve.x.begin(), curve.x.end(), static_cast<double>(first + 1));
  };
  for (std::size_t k = 0; k < search.clans.size(); ++k) add("clan " + std::to_string(k + 1), search.clans[k], 0);
  add("united clan", search.united, search.history.size() - search.united.size());
  if (curves.empty()) add("best", search.history, 0);
  if (curves.empty()) return {};
  return element("h2", "Convergence") +
         element("p", "The best search score so far, in the search on all samples: " +
                          std::to_string(search.evaluations) + " evaluations among " +
                          std::to_string(search.candidates) + " candidate features. It is not an accuracy.") +
         line_chart(curves, "iteration");
}

}  // namespace

std::string Findings::report(const Provenance& provenance) const {
  return page_top("Feature panel for " + source, finding(), selection.notes) + element("h2", "The panel") +
         paragraph(
             printable(data_sentence()) + "\n" + settings_sentence() +
             "\nThe effect is the gap between the highest and the lowest class, in standard deviations. A close rival "
             "is shown with its correlation, and could stand in for the feature.") +
         html_table(panel_rows(), "panel") + held_out_section(*this) + size_section(*this) + frequency_section(*this) +
         heat_map_section(*this) + convergence_section(selection.search) + provenance.html(methods()) + "</html>\n";
}

}  // namespace cli
