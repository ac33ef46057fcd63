// Whether a delimited table has its samples in rows or in columns. Its shape says nothing, since a table can have
// fewer genes than samples; the evidence is tried from the strongest to the weakest.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

#include "bitflock/data/dataset.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/measurements.hpp"
#include "bitflock/io/roles.hpp"
#include "bitflock/io/table.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

struct Orientation {
  SamplesIn samples_in;
  std::string evidence;
};

// The first or last column of a table without a header, if it alone of the two holds codes and its neighbour does not.
inline std::optional<std::size_t> find_code_column(const Grid& grid, const Roles& roles) {
  const Places values = roles.columns(Role::values);
  if (!grid.names().empty() || values.empty()) return std::nullopt;
  const bool first = roles.holds_codes(values.front());
  if (values.size() == 1) return first ? std::optional(values[0]) : std::nullopt;
  if (first == roles.holds_codes(values.back())) return std::nullopt;
  if (values.size() > 2 && roles.holds_codes(values[first ? 1 : values.size() - 2])) return std::nullopt;
  return first ? values.front() : values.back();
}

// Whether a row's name and values mark it as a fact about the samples, such as "class,0,0,1,1".
inline bool is_code_row(const Grid& grid, const Roles& roles, std::size_t row, const Places& columns) {
  if (roles.row_names().empty()) return false;
  const Heading kind = heading_kind(roles.row_names()[row]);
  if (kind != Heading::label && kind != Heading::category && kind != Heading::nuisance) return false;
  const bool could_be_gene = roles.row_names()[row].size() <= 3;  // SET, Y
  return kind == Heading::label || (!could_be_gene && looks_like_classes(grid.row_text(row, columns)));
}

class OrientationFinder {
 public:
  OrientationFinder(const Grid& grid, const Strings& names, const Roles& roles, const ReadOptions& options,
                    const IdIndex* sheet)
      : grid_(grid),
        names_(names),
        roles_(roles),
        options_(options),
        sheet_(sheet),
        values_(roles.columns(Role::values)),
        headings_(gather(grid.names(), values_)) {}

  std::optional<Orientation> find() const {
    if (options_.samples_in) return Orientation{*options_.samples_in, "as given"};
    if (values_.empty()) return Orientation{SamplesIn::rows, "the table has no measurements"};
    for (const auto rule : {&OrientationFinder::by_model, &OrientationFinder::by_calls, &OrientationFinder::by_sheet,
                            &OrientationFinder::by_given_names, &OrientationFinder::by_labels,
                            &OrientationFinder::by_kinds, &OrientationFinder::by_names}) {
      if (std::optional<Orientation> found = (this->*rule)()) return found;
    }
    return std::nullopt;
  }

 private:
  // The side with more evidence for holding the samples, if there is one.
  template <class T>
  static std::optional<Orientation> weigh(T rows, T columns, std::string evidence) {
    if (rows == columns) return std::nullopt;
    return Orientation{rows > columns ? SamplesIn::rows : SamplesIn::columns, std::move(evidence)};
  }

  std::size_t value_rows() const { return roles_.rows().size() - roles_.text_rows().size(); }

  std::optional<Orientation> by_model() const {
    if (!options_.expected) return std::nullopt;
    if (!options_.expected->names.empty()) {
      return weigh(roles_.count_expected(headings_), roles_.count_expected(roles_.row_names()),
                   "by the model's features");
    }
    const std::size_t count = options_.expected->count;
    const auto fit = [&](std::size_t size) { return size == count ? 2 : static_cast<int>(size == count + 1); };
    return weigh(fit(values_.size()), fit(value_rows()), "by the model's number of features");
  }

  std::optional<Orientation> by_calls() const {
    return weigh(false, 2 * roles_.columns(Role::calls).size() > values_.size(),
                 "each has a column of detection calls");
  }

  std::optional<Orientation> by_sheet() const {
    if (sheet_ == nullptr) return std::nullopt;
    const auto share = [&](const Strings& names) {
      const IdMatch match = sheet_->match(names);
      return match.convincing ? static_cast<double>(match.names) / static_cast<double>(names.size()) : 0;
    };
    const double rows = share(roles_.row_names());
    const double columns = share(headings_);
    if (rows != columns) return weigh(rows, columns, "by the ids in the sample sheet");
    // Ids that do not match are an error, which is clearest if the names alone settle the orientation.
    if (!sheet_->empty() && rows != 1 && !headings_.empty() && !roles_.row_names().empty()) return std::nullopt;
    const std::size_t count = sheet_->rows();
    return weigh(value_rows() == count, values_.size() == count, "by the number of labels");
  }

  std::optional<Orientation> by_given_names() const {
    for (const std::string& name : named_annotations(options_)) {
      const Places columns = find_name(names_, name);
      const bool heads_row = !columns.empty() && columns[0] == roles_.name_column() && looks_like_classes(headings_);
      const bool in_row = heads_row || !find_name(roles_.row_names(), name).empty();
      if (auto found = weigh(!columns.empty() && !heads_row, in_row, "by where " + in_quotes(name) + " is"))
        return found;
    }
    return std::nullopt;
  }

  std::optional<Orientation> by_labels() const {
    const std::string evidence = "by where the labels are";
    for (std::size_t column = 0; column < grid_.columns(); ++column) {
      if (roles_.heading(column) == Heading::label && column != roles_.name_column()) return weigh(1, 0, evidence);
    }
    if (!has_class_column() && looks_like_classes(headings_)) return weigh(0, 1, evidence);
    for (const std::size_t row : roles_.rows()) {
      if (is_code_row(grid_, roles_, row, values_)) return weigh(0, 1, evidence);
    }
    if (has_class_column()) return std::nullopt;
    for (const std::size_t row : roles_.text_rows()) {
      if (looks_like_classes(grid_.row_text(row, values_))) return weigh(0, 1, evidence);
    }
    return weigh(sheet_ == nullptr && find_code_column(grid_, roles_), false, "by the column of class codes");
  }

  // Whether a column of repeating values could be the class. With `named`, its heading must suggest that too.
  bool has_class_column(bool named = false) const {
    for (std::size_t column = 0; column < grid_.columns(); ++column) {
      const Heading kind = roles_.heading(column);
      if (named && kind != Heading::category) continue;
      if (roles_[column] == Role::text && kind != Heading::feature_note) {
        if (looks_like_classes(grid_.column_text(column, roles_.rows()))) return true;
      } else if (kind == Heading::category && roles_.holds_codes(column)) {
        return true;
      }
    }
    return false;
  }

  Heading heading_of_names() const {
    const std::optional<std::size_t> column = roles_.name_column();
    return column ? roles_.heading(*column) : Heading::other;
  }

  std::optional<Orientation> by_kinds() const {
    if (heading_of_names() == Heading::sample_id || has_class_column(true)) return std::nullopt;
    return weigh(false, !options_.columns.empty() || !several_kinds(headings_).empty(),
                 "each has several kinds of column");
  }

  std::optional<Orientation> by_names() const {
    if (const Heading kind = heading_of_names(); kind == Heading::feature_id || kind == Heading::sample_id) {
      return weigh(kind == Heading::sample_id, kind == Heading::feature_id,
                   "by the heading " + in_quotes(names_[*roles_.name_column()]));
    }
    const int across = feature_likeness(headings_, true);
    int down = feature_likeness(roles_.row_names(), false);
    for (std::size_t column = 0; column < grid_.columns(); ++column) {
      if (roles_.heading(column) == Heading::feature_id && roles_[column] == Role::id) down = likeness::accession;
    }
    // Repeating text beside rows that look like genes may as well be their biotype as the samples' class.
    const bool classes = has_class_column(down >= likeness::gene_symbol && across < likeness::gene_symbol);
    if (classes) down += likeness::sample_name;
    if (!classes && down == likeness::gene_symbol && has_class_column()) return std::nullopt;
    // The shape never decides, but a guess must be well founded to make thousands of samples of a few features.
    const std::size_t samples = across > down ? value_rows() : values_.size();
    const bool lopsided = samples > 1000 && samples > 10 * (across > down ? values_.size() : value_rows());
    const bool named = !roles_.row_names().empty() && !numbers_rows(roles_.row_names());
    if (std::abs(across - down) < (lopsided && named ? 4 : 2)) return std::nullopt;
    return weigh(across, down, classes ? "by the names and the labels" : "by the look of the names");
  }

  const Grid& grid_;
  const Strings& names_;
  const Roles& roles_;
  const ReadOptions& options_;
  const IdIndex* sheet_;
  Places values_;
  Strings headings_;  // of values_; empty without a header
};

}  // namespace bitflock::detail
