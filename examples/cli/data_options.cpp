// Reading the data for every command. This is the one source file that compiles the readers.
#include "data_options.hpp"

#include <utility>

#include "bitflock/io.hpp"
#include "bitflock/io/gzip.hpp"
#include "output.hpp"

namespace cli {

namespace bf = bitflock;

namespace {

void add_list(CLI::App& command, const std::string& name, std::vector<std::string>& list, const std::string& help) {
  command.add_option(name, list, help)
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->group("Reading the data");
}

// "a, b," as the user meant it.
std::vector<std::string> tidied(const std::vector<std::string>& list) {
  std::vector<std::string> names;
  for (const std::string& name : list) {
    if (const std::string_view bare = bf::trimmed(name); !bare.empty()) names.emplace_back(bare);
  }
  return names;
}

}  // namespace

void DataOptions::add_to(CLI::App& command) {
  const std::string group = "Reading the data";
  command
      .add_option("DATA", path_,
                  "A table, or a GCT, RES, ARFF, LIBSVM, PLINK or GEO series matrix file; may be gzipped")
      ->type_name("FILE")
      ->required();
  command.add_option("--labels", labels_, "A sample sheet, CLS file or GEO series matrix that gives the classes")
      ->type_name("FILE")
      ->group(group);
  command.add_option("--label", label_, "The column, row or tag of the class (without a header, the column's number)")
      ->type_name("NAME")
      ->group(group);
  add_list(command, "--exclude", exclude_, "Columns or rows to leave out, such as clinical notes or a bad sample");
  add_list(command, "--classes", classes_, "Use only the samples of these classes");
  command.add_option("--where", where_, "Use only the samples with this value; repeat it for more names or values")
      ->check([](const std::string& text) {
        const std::size_t equals = text.find('=');
        return std::string(equals == 0 || equals == std::string::npos ? "write it as NAME=VALUE" : "");
      })
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false)
      ->group(group);
  command
      .add_option("--columns", columns_, "Read only the columns whose headings hold this text, such as 'LFQ intensity'")
      ->type_name("TEXT")
      ->group(group);
  command.add_option("--samples-in", samples_in_, "Which way round a table lies, where nothing in it shows that")
      ->transform(CLI::IsMember({"rows", "columns"}, CLI::ignore_case))
      ->type_name("")
      ->group(group);
  command
      .add_option("--cls-codes", cls_codes_,
                  "Whether a CLS file's codes index its names or take them in turn, if that matters")
      ->transform(CLI::IsMember({"index", "appearance"}, CLI::ignore_case))
      ->type_name("")
      ->group(group);
}

void DataOptions::add_group_to(CLI::App& command) {
  command
      .add_option("--group", group_, "The column, row or tag that marks samples to keep together, such as a patient's")
      ->type_name("NAME")
      ->group("Reading the data");
  command.add_flag("--no-groups", no_groups_, "The samples are independent, even if patients or ids repeat")
      ->excludes("--group")
      ->group("Reading the data");
  command.add_option("--batch", batch_, "The column, row or tag of the batches, sites or cohorts to hold out whole")
      ->type_name("NAME")
      ->group("Reading the data");
  add_list(command, "--covariates", covariates_, "Columns, rows or tags that every model gets, such as age and sex");
}

bf::ReadOptions DataOptions::options() const {
  bf::ReadOptions options{.labels = labels_, .label = label_, .group = group_, .open = bf::open_gzip};
  options.no_groups = no_groups_;
  options.columns = columns_;
  options.exclude = tidied(exclude_);
  options.classes = tidied(classes_);
  options.batch = batch_;
  options.covariates = tidied(covariates_);
  for (const std::string_view condition : where_) {
    const std::size_t equals = condition.find('=');
    options.where.push_back({std::string(bf::trimmed(condition.substr(0, equals))),
                             std::string(bf::trimmed(condition.substr(equals + 1)))});
  }
  if (!samples_in_.empty()) options.samples_in = samples_in_ == "rows" ? bf::SamplesIn::rows : bf::SamplesIn::columns;
  if (!cls_codes_.empty()) options.cls_codes = cls_codes_ == "index" ? bf::ClsCodes::index : bf::ClsCodes::appearance;
  return options;
}

bf::Reading DataOptions::read(const bf::ReadOptions& options) const {
  bf::Reading reading = bf::inspect_dataset(path_, options);
  for (const std::string& text : reading.notes) note(path_ + ": " + text);
  if (!reading.ignored.empty()) note(path_ + ": not used as features: " + bf::listed(reading.ignored));
  // Without a heading like "class" or the user's word, the choice of the class was the reader's.
  if (reading.data.labelled() && label_.empty() && reading.labels_from != "'class'")
    note("the classes are from " + reading.labels_from);
  return reading;
}

bf::Reading DataOptions::read_for_training() const {
  bf::ReadOptions training = options();
  training.require_labels = true;
  return read(training);
}

bf::Reading DataOptions::read_for_prediction(bf::ExpectedFeatures expected) const {
  bf::ReadOptions prediction = options();
  prediction.expected = std::move(expected);
  return read(prediction);
}

bf::Reading DataOptions::inspect() const { return bf::inspect_dataset(path_, options()); }

std::vector<std::vector<std::size_t>> read_folds(const std::string& path, const bf::Dataset& data) {
  std::vector<std::vector<std::size_t>> folds = bf::read_folds(path, data.sample_names(), {.open = bf::open_gzip});
  if (folds[0].size() != data.samples()) {
    throw bf::DataError(path + ": there are folds for " + bf::counted(folds[0].size(), "sample") +
                        ", but the data has " + std::to_string(data.samples()));
  }
  return folds;
}

}  // namespace cli
