// The inspect command: what the readers understood of a file, and what to check before trusting a result on it.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bitflock/io/text.hpp"
#include "commands.hpp"
#include "data_options.hpp"
#include "inspect_model.hpp"
#include "output.hpp"

namespace cli {
namespace {

namespace bf = bitflock;
using bf::listed;

struct Survey {
  std::size_t missing = 0;
  std::optional<double> mean;  // of the cells present
  std::vector<std::string> constant_features;
  std::vector<std::string> empty_features;
  std::vector<std::vector<std::string>> duplicate_samples;
};

std::vector<std::vector<std::string>> find_duplicates(const bf::Dataset& data) {
  std::vector<std::vector<std::string>> duplicates;
  if (data.features() == 0) return duplicates;
  const auto cell_before = [](double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
  const auto row_before = [&](Eigen::Index a, Eigen::Index b) {
    const auto first = data.x().row(a);
    const auto second = data.x().row(b);
    return std::lexicographical_compare(first.begin(), first.end(), second.begin(), second.end(), cell_before);
  };
  std::map<Eigen::Index, std::size_t, decltype(row_before)> set_of{row_before};
  for (Eigen::Index sample = 0; sample < data.x().rows(); ++sample) {
    const auto [entry, first] = set_of.try_emplace(sample, duplicates.size());
    (first ? duplicates.emplace_back() : duplicates[entry->second]).push_back(data.sample_name(sample));
  }
  std::erase_if(duplicates, [](const auto& names) { return names.size() < 2; });
  return duplicates;
}

Survey survey_of(const bf::Dataset& data) {
  Survey survey{.missing = static_cast<std::size_t>(data.x().array().isNaN().count()),
                .duplicate_samples = find_duplicates(data)};
  const auto present = static_cast<double>(data.x().size() - survey.missing);
  // Scaling by a power of two is exact, and keeps the sum of huge values finite.
  const double scale = std::exp2(-std::ceil(std::log2(present + 1)));
  double sum = 0;
  for (std::size_t feature = 0; feature < data.features(); ++feature) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    double column_sum = 0;
    for (const double value : data.x().col(feature)) {
      if (std::isnan(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
      column_sum += scale * value;
    }
    sum += column_sum;
    if (low > high) survey.empty_features.push_back(data.feature_name(feature));
    if (low == high) survey.constant_features.push_back(data.feature_name(feature));
  }
  if (present > 0) survey.mean = sum / present / scale;
  return survey;
}

const char* side_name(bf::SamplesIn side) { return side == bf::SamplesIn::rows ? "rows" : "columns"; }

Json inspection_json(const bf::Reading& reading, const Survey& survey) {
  const bf::Dataset& data = reading.data;
  const std::vector<std::size_t> counts = data.class_counts();
  nlohmann::json classes = Json::object();  // sorted, as the classes are, and quick to fill
  for (std::size_t code = 0; code < counts.size(); ++code) classes[data.class_names()[code]] = counts[code];
  Json left_out = Json::array();
  for (const auto& [sample, reason] : reading.left_out) left_out.push_back({{"sample", sample}, {"reason", reason}});
  return {{"format", reading.format},
          {"samples_in", side_name(reading.samples_in)},
          {"samples", data.samples()},
          {"features", data.features()},
          {"described", !data.feature_descriptions().empty()},
          {"labels_from", data.labelled() ? Json(reading.labels_from) : Json()},
          {"classes", classes},
          {"groups", data.group_names().size()},
          {"groups_from", data.groups().empty() ? Json() : Json(data.groups_from())},
          {"missing", survey.missing},
          {"mean", survey.mean ? Json(*survey.mean) : Json()},
          {"constant_features", survey.constant_features},
          {"empty_features", survey.empty_features},
          {"duplicate_samples", survey.duplicate_samples},
          {"left_out", left_out},
          {"ignored", reading.ignored},
          {"notes", reading.notes}};
}

std::string count_and_names(std::size_t count, const std::vector<std::string>& names) {
  if (count == 0) return "none";
  return std::to_string(count) + (names.empty() ? ", unnamed" : ": " + listed(names, 4));
}

std::string class_summary(const bf::Dataset& data) {
  if (!data.labelled()) return "none; to train, name them with --label NAME or give --labels FILE";
  constexpr std::size_t shown = 20;
  const std::vector<std::size_t> counts = data.class_counts();
  std::string text;
  for (std::size_t code = 0; code < std::min(counts.size(), shown); ++code) {
    text += (code > 0 ? ", " : "") + data.class_names()[code] + " (" + std::to_string(counts[code]) + ")";
  }
  return counts.size() > shown ? text + " and " + std::to_string(counts.size() - shown) + " more" : text;
}

std::string duplicate_summary(const std::vector<std::vector<std::string>>& duplicates) {
  constexpr std::size_t shown = 4;
  std::string text = duplicates.empty() ? "none" : bf::counted(duplicates.size(), "set") + " of identical samples: ";
  for (std::size_t i = 0; i < std::min(duplicates.size(), shown); ++i)
    text += (i > 0 ? "; " : "") + listed(duplicates[i], 3);
  return duplicates.size() > shown ? text + "; ..." : text;
}

void print_inspection(const bf::Reading& reading, const Survey& survey) {
  const bf::Dataset& data = reading.data;
  const auto heading = [](const char* name) -> std::ostream& {
    return std::cout << std::left << std::setw(19) << name;
  };
  const auto row = [&](const char* name, const std::string& text) { heading(name) << printable(text) << '\n'; };
  const auto names_row = [&](const char* name, const std::vector<std::string>& names) {
    row(name, count_and_names(names.size(), names));
  };
  row("Format", reading.format);
  row("Orientation", "samples in " + std::string(side_name(reading.samples_in)) +
                         (reading.evidence.empty() ? "" : " (" + reading.evidence + ")"));
  row("Samples", count_and_names(data.samples(), data.sample_names()));
  row("Features", count_and_names(data.features(), data.feature_names()));
  if (!data.feature_descriptions().empty()) row("Described as", listed(data.feature_descriptions(), 4));
  row("Classes", class_summary(data));
  if (data.labelled()) row("Classes from", reading.labels_from);
  if (!data.groups().empty()) {
    names_row("Groups", data.group_names());
    row("Groups from", bf::in_quotes(data.groups_from()));
  }
  if (!data.batches().empty())
    row("Batches", count_and_names(data.batch_names().size(), data.batch_names()) + ", from " +
                       bf::in_quotes(data.batches_from()));
  row("Missing cells", std::to_string(survey.missing));
  if (survey.mean) heading("Mean") << *survey.mean << '\n';
  names_row("Constant features", survey.constant_features);
  if (!survey.empty_features.empty()) names_row("Empty features", survey.empty_features);
  row("Duplicates", duplicate_summary(survey.duplicate_samples));
  row("Ignored", reading.ignored.empty() ? "none" : listed(reading.ignored, 30));
}

struct Inspect {
  DataOptions data;
  JsonOutput json;

  void run() const {
    check_outputs({json.path()}, data.inputs());
    if (is_model_file(data.path())) return inspect_model(data.path(), json);
    const bf::Reading reading = data.inspect();
    for (const std::string& text : reading.notes) note(data.path() + ": " + text);
    const Survey survey = survey_of(reading.data);
    json.write(inspection_json(reading, survey));
    if (!json.takes_stdout()) print_inspection(reading, survey);
  }
};

}  // namespace

void add_inspect(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("inspect", "Show how a data file is understood, or what a saved model holds");
  const auto inspect = std::make_shared<Inspect>();
  inspect->data.add_to(command);
  inspect->data.add_group_to(command);
  inspect->json.add_to(command);
  command.footer(
      R"(Run this first on a new file, with the options that you will give to select. Check that the samples and
features are the right way round, and that nothing you need is ignored. The file needs no labels.

Examples:
  bitflock inspect data.csv
  bitflock inspect expression.gct --labels classes.cls
  bitflock inspect counts.tsv.gz --labels samples.csv --label condition
  bitflock inspect patients.csv --exclude age,weight --json -
  bitflock inspect panel.model)");
  command.callback([inspect] { inspect->run(); });
}

}  // namespace cli
