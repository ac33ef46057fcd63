// The options for selecting features that select and compare share.
#include "select_options.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <charconv>
#include <cstdint>
#include <iostream>
#include <stdexcept>

#include "bitflock/io/text.hpp"
#include "bitflock/select/presets.hpp"
#include "data_options.hpp"
#include "text.hpp"

namespace cli {

namespace bf = bitflock;

namespace {

// Every feature that has one of the names. The name as typed wins over one in another letter case.
std::vector<std::size_t> features_named(const bf::Dataset& data, const std::vector<std::string>& names,
                                        const std::string& option) {
  std::vector<std::size_t> features;
  if (names.empty()) return features;
  std::vector<std::string> all(data.features());
  for (std::size_t j = 0; j < all.size(); ++j) all[j] = data.feature_name(j);
  for (const std::string& name : names) {
    const auto found = bf::find_name(all, bf::trimmed(name));
    if (found.empty()) throw std::invalid_argument(option + ": the data has no feature " + bf::in_quotes(name));
    features.insert(features.end(), found.begin(), found.end());
  }
  return features;
}

void draw_progress(double fraction) {
  constexpr std::size_t width = 30;
  const auto done = static_cast<std::size_t>(fraction * width);
  const std::string bar = '[' + std::string(done, '#') + std::string(width - done, '.') + "] " + percent(fraction, 0);
  std::cerr << '\r' << (fraction < 1 ? bar : std::string(bar.size(), ' ') + '\r') << std::flush;
}

}  // namespace

CLI::Validator at_least(std::size_t least) {
  const auto check = [least](std::string& text) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || number < least) {
      return "'" + text + "' is not a whole number of " + std::to_string(least) + " or more";
    }
    text = std::to_string(number);  // CLI11 would read a leading zero as octal
    return std::string();
  };
  return {check, ""};
}

void SelectionOptions::add_to(CLI::App& command) {
  const auto add = [&](const char* group, const char* name, const char* type, auto& value, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->group(group);
  };
  const char* group = "The panel";
  add(group, "--max-features", "K", options_.max_features, "At most K features; without it, the data decides")
      ->transform(at_least(1));
  add(group, "--require", "NAME,...", required_, "Features that the panel must hold")
      ->delimiter(',')
      ->allow_extra_args(false);
  add(group, "--forbid", "NAME,...", forbidden_, "Features that it must not hold")
      ->delimiter(',')
      ->allow_extra_args(false);
  add(group, "--evaluations", "N", options_.evaluations, "The budget of each search (3000)")->transform(at_least(1));

  group = "Held-out testing";
  CLI::Option* folds =
      add(group, "--folds", "FILE", folds_, "Your own folds: a row for each sample, a column for each repeat");
  add(group, "--fold-count", "N", options_.fold_count, "Folds in each repeat (10)")
      ->transform(at_least(2))
      ->excludes(folds);
  add(group, "--repeats", "N", options_.repeats, "Times the folds are drawn (3)")
      ->transform(at_least(1))
      ->excludes(folds);
  fold_options_ = {folds, command.get_option("--fold-count"), command.get_option("--repeats")};

  group = "The classifier";
  CLI::Option* counts = command.add_flag_callback(
      "--counts", [this] { options_.counts = true; },
      "Take log counts per million first, as is done for evident counts");
  command.add_flag_callback(
             "--no-counts", [this] { options_.counts = false; }, "The cells are not counts")
      ->excludes(counts->group(group))
      ->group(group);
  add(group, "--transform", "", transform_, "How each feature is scaled (blend: half rank, half z-score)")
      ->transform(CLI::IsMember({"blend", "rank", "z-score"}, CLI::ignore_case));
  add(group, "--kernel", "", kernel_, "The SVM's kernel (linear, unless method auto finds rbf clearly better)")
      ->transform(CLI::IsMember({"linear", "rbf"}, CLI::ignore_case));
  add(group, "--cost,--c,--C", "C", options_.svm.c, "The SVM's C (linear: 0.5 / panel size; rbf: 1)");
  add(group, "--gamma", "G", options_.svm.gamma, "The RBF kernel's gamma (1 / panel size)");

  group = "Running";
  add(group, "--seed", "N", options_.seed, "Equal seeds give equal results, on any number of threads (1)")
      ->transform(at_least(0));
  add(group, "--threads", "N", options_.threads, "Threads to use (one for each core)")->transform(at_least(0));
}

bf::Method SelectionOptions::method_named(const std::string& name) const {
  const bf::Method method = bf::method_named(name);
  return method == bf::Method::automatic && kernel_ == "linear" ? bf::Method::linear : method;
}

bf::SelectOptions SelectionOptions::resolve(const bf::Dataset& data, bool by_batch) const {
  bf::SelectOptions options = options_;
  for (const CLI::Option* option : fold_options_) {
    if (by_batch && option->count() > 0)
      throw std::invalid_argument("--batch makes the folds, so it excludes " + option->get_name());
  }
  if (by_batch) options.folds = {bf::batch_folds(data)};
  if (!folds_.empty()) {
    try {
      for (const auto& repeat : read_folds(folds_, data)) options.folds.emplace_back(repeat);
    } catch (const std::invalid_argument& error) {
      throw bf::DataError(folds_ + ": " + error.what());
    }
  }
  options.required = features_named(data, required_, "--require");
  options.forbidden = features_named(data, forbidden_, "--forbid");
  if (kernel_ == "rbf") options.svm.kernel = bf::PanelSvm::Kernel::rbf;
  if (transform_ != "blend") options.transform = transform_ == "rank" ? bf::Transform::rank : bf::Transform::z_score;
  if (isatty(2) != 0) options.progress = draw_progress;
  return options;
}

}  // namespace cli
