// The results of predict in each of their forms: the summary, the CSV, the JSON and the HTML report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bitflock/select/model.hpp"
#include "figures.hpp"
#include "provenance.hpp"

namespace cli {

class Verdicts {
 public:
  Verdicts(const bitflock::Model& model, const bitflock::Dataset& data, bitflock::PredictOptions options,
           std::optional<std::size_t> positive);

  std::string summary() const;
  std::string csv() const;
  Json json() const;
  // `source` is the data file's name.
  std::string report(const std::string& source, const Provenance& provenance) const;
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  bool called(std::size_t sample) const { return predictions_.withheld[sample] == bitflock::Withheld::no; }
  Figures figures() const { return {*assessment_, model_.class_names(), positive_}; }

  void add_notes();
  void assess();
  std::string remark(std::size_t sample) const;
  Rows rows() const;
  std::string accuracy_sentence() const;
  std::string methods() const;

  const bitflock::Model& model_;
  const bitflock::Dataset& data_;
  bitflock::PredictOptions options_;
  std::optional<std::size_t> positive_;
  bitflock::Predictions predictions_;
  std::optional<bitflock::Assessment> assessment_;  // if the data has labels that the model knows
  std::vector<std::string> notes_;
};

}  // namespace cli
