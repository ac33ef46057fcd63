// The parts that the reports share.
#include "page.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "charts.hpp"

namespace cli {
namespace {

constexpr const char* page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1f23; background: #fff; max-width: 860px; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.6em; } h2 { font-size: 1.2em; margin-top: 2em; border-bottom: 1px solid #ddd; break-after: avoid; }
h1, p, pre, .calls td, .checksums td, tr > :first-child { overflow-wrap: anywhere; } p { white-space: pre-line; } pre { white-space: pre-wrap; }
h2 + p { break-after: avoid; } .finding { font-size: 1.1em; }
.note { background: #fff6dd; padding: .4em .8em; } .table { overflow-x: auto; margin: 1em 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .93em; } tr, svg { break-inside: avoid; }
th, td { padding: .2em .6em; text-align: right; border-bottom: 1px solid #e8e8e8; white-space: nowrap; }
th, tr > :first-child, .panel td, .calls td, .checksums td { white-space: normal; } tr > :first-child { text-align: left; min-width: 7em; }
.panel td:nth-child(3), .panel td:last-child { overflow-wrap: anywhere; min-width: 6em; } .panel tr > :last-child { text-align: left; }
.panel td:first-child { min-width: 12em; }
.checksums td + td { font-family: monospace; } .dense th, .dense td { padding: .2em .3em; } .dense { font-size: .85em; }
svg { width: 100%; font-size: 12px; } rect { shape-rendering: crispEdges; }
@media print { body { font-size: 11px; margin: 0; } .table { overflow: visible; } .note { print-color-adjust: exact; } }
</style>
)";

// Many classes get numbers, so that the confusion matrix fits the page.
std::string class_table(const Figures& figures) {
  constexpr std::size_t most_named = 4;
  Rows rows = figures.class_rows();
  const std::size_t count = figures.classes.size();
  if (count <= most_named) return html_table(rows);
  for (std::size_t c = 0, row = 1; c < count; ++c) {
    rows.front()[rows.front().size() - count + c] = (c == 0 ? "called " : "") + std::to_string(c + 1);
    if (row < rows.size() && rows[row].front() == figures.classes[c])
      rows[row++].front().insert(0, std::to_string(c + 1) + ". ");
  }
  return html_table(rows, "dense");
}

// Joins the bins that lie in the same tenth.
Curve calibration_curve(const std::vector<bitflock::Curves::Bin>& bins) {
  std::map<double, Eigen::Array3d> tenths;
  double total = 0;
  for (const auto& [predicted, observed, count] : bins) {
    Eigen::Array3d& sums =
        tenths.try_emplace(std::max(std::ceil(10 * predicted), 1.0), Eigen::Array3d::Zero()).first->second;
    sums += static_cast<double>(count) * Eigen::Array3d{predicted, observed, 1};
    total += static_cast<double>(count);
  }
  Curve curve;
  for (const auto& [tenth, sums] : tenths) {
    curve.add(sums[0] / sums[2], sums[1] / sums[2]);
    curve.weights.push_back(sums[2] / total);
  }
  return curve;
}

}  // namespace

std::string page_top(const std::string& title, const std::string& finding, const std::vector<std::string>& notes) {
  std::string html = page_head + element("title", title) + element("h1", title);
  html += "<p class='finding'>" + html_text(finding) + "</p>\n";
  for (const std::string& text : notes) html += "<p class='note'>Note: " + html_text(text) + ".</p>\n";
  return html;
}

std::string element(const std::string& tag, std::string_view text) {
  return "<" + tag + ">" + html_text(text) + "</" + tag + ">\n";
}

std::string paragraph(const std::string& text) {
  std::string html = "<p>";
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) html += html_text(line) + "\n";
  return html + "</p>\n";
}

std::string html_table(const Rows& rows, const std::string& style) {
  std::string html = "<div class='table " + style + "'><table><thead>";
  for (const auto& row : rows) {
    html += &row == rows.data() + 1 ? "<tbody><tr>" : "<tr>";
    for (const std::string& cell : row) html += element(&row == &rows.front() ? "th" : "td", cell);
  }
  return html + "</table></div>\n";
}

std::string figures_sections(const Figures& figures) {
  std::string html = class_table(figures);
  const auto all = figures.curves();
  if (all.empty()) return html + paragraph(figures.brier_sentence());

  std::vector<Square> squares{{"ROC", "false positive rate", "sensitivity", true},
                              {"Precision-recall", "recall", "precision", false},
                              {"Calibration", "predicted probability", "observed share", true}};
  const bool pooled = all.size() > 3;  // each class then has too few samples for a calibration curve of its own
  std::vector<bitflock::Curves::Bin> bins;
  for (const auto& [name, curves] : all) {
    Curve& roc = squares[0].curves.emplace_back(Curve{name, {0}, {0}});
    Curve& precision = squares[1].curves.emplace_back(Curve{name, {0}, {curves.points.front().precision}});
    for (const bitflock::Curves::Point& point : curves.points) {
      roc.add(point.false_positive_rate, point.sensitivity);
      precision.add(precision.x.back(), point.precision);
      precision.add(point.sensitivity, point.precision);
    }
    bins.insert(bins.end(), curves.calibration.begin(), curves.calibration.end());
    if (!pooled) squares[2].curves.push_back(calibration_curve(curves.calibration));
  }
  if (pooled)
    squares[2] = {
        "Calibration, all classes", "predicted probability", "observed share", true, {calibration_curve(bins)}};
  return html + element("h2", "Probabilities") + square_charts(squares) + html_table(figures.curve_rows()) +
         paragraph(figures.brier_sentence());
}

}  // namespace cli
