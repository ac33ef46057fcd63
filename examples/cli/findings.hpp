// The results of select in each of their forms: the summary, the JSON and the HTML report.
#pragma once

#include <string>

#include "bitflock/select/options.hpp"
#include "bitflock/select/selection.hpp"
#include "figures.hpp"
#include "provenance.hpp"

namespace cli {

struct Findings {
  std::string source;  // the data file's name, without its folder
  const bitflock::Dataset& data;
  const bitflock::SelectOptions& options;
  const bitflock::Selection& selection;
  std::optional<std::size_t> positive;
  bool by_batch;  // whether the folds are the batches

  std::string summary() const;
  Json json() const;
  std::string report(const Provenance& provenance) const;

  // For the report: the finding in three sentences, and a paragraph for a paper's methods.
  std::string finding() const;
  std::string methods() const;

  // The parts that the summary and the report share.
  std::string data_sentence() const;
  std::string svm_words() const;
  std::string settings_sentence() const;
  std::string testing_sentence() const;
  std::string trust_sentence() const;
  std::string feature_label(std::size_t index) const;  // its name, and any description
  Rows panel_rows() const;
  Rows held_out_rows() const;
  Rows size_rows() const;
  Rows batch_rows() const;
  Figures figures() const { return {selection.held_out, data.class_names(), positive}; }

  // The panel's results and the baselines', by name.
  std::vector<std::pair<std::string, const bitflock::HeldOut*>> contenders() const;
  // The results of each batch that was held out, by name.
  std::vector<std::pair<std::string, const bitflock::Metrics*>> batches() const;
  // Every feature that some fold chose, most often chosen first.
  std::vector<std::size_t> by_frequency() const;
};

}  // namespace cli
