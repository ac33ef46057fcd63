// Delimited tables, as R, pandas and spreadsheets write them, with samples in rows or in columns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bitflock/data/dataset.hpp"
#include "bitflock/io/body.hpp"
#include "bitflock/io/column_checks.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/heading.hpp"
#include "bitflock/io/measurements.hpp"
#include "bitflock/io/orientation.hpp"
#include "bitflock/io/roles.hpp"
#include "bitflock/io/study.hpp"
#include "bitflock/io/table.hpp"

namespace bitflock::detail {

class DelimitedReader {
 public:
  // `sheet` has the ids of the table's sample sheet, or is null. With `all_text`, every cell keeps its spelling.
  DelimitedReader(Lines& lines, const ReadOptions& options, const IdIndex* sheet, bool all_text)
      : lines_(lines),
        options_(options),
        sheet_(sheet),
        top_(read_table_top(lines, options, sheet, all_text)),
        names_(column_names(top_)),
        given_(mark_given(names_, options)),
        grid_(read_body(lines, top_, names_, options, all_text)),
        roles_(grid_, names_, options, sheet) {
    table_.format = "table with " + separator_name(top_);
    if (top_.follows_title) table_.notes.push_back("the text above line " + std::to_string(top_.line) + " was skipped");
    if (roles_.rows().size() < grid_.rows()) {
      table_.notes.push_back("the summary row on line " + std::to_string(grid_.line(grid_.rows() - 1)) +
                             " was skipped");
    }
    const Strings first = top_.has_row_names ? grid_.column_text(0, roles_.rows()) : Strings{};
    if (looks_like_classes(first) && !looks_like_repeated_ids(first)) {
      lines.fail(top_.line, "the header has " + counted(top_.columns - 1, "field") + ", but the rows have " +
                                std::to_string(top_.columns));
    }
  }

  Table read_data() && {
    const std::optional<Orientation> found = OrientationFinder(grid_, names_, roles_, options_, sheet_).find();
    if (!found) fail_orientation();
    table_.samples_in = found->samples_in;
    table_.evidence = found->evidence;
    found->samples_in == SamplesIn::rows ? take_rows() : take_columns();
    return std::move(table_);
  }

  // Every column as an annotation.
  Table read_sheet() && {
    table_.sample_names = roles_.row_names();
    for (std::size_t column = 0; column < grid_.columns(); ++column) {
      if (roles_[column] != Role::blank) annotate_column(column);
    }
    std::vector<Annotation>& columns = table_.annotations;
    if (columns.size() == 1 && !names_an_id(heading_kind(columns[0].name))) {
      columns[0].kind = Annotation::Kind::label;
      table_.sample_names.clear();
    } else if (columns.size() > 1 && table_.sample_names.empty() && all_distinct(columns[0].values) &&
               roles_.heading(0) == Heading::other) {
      columns[0].kind = Annotation::Kind::identifier;
      table_.sample_names = columns[0].values;
    }
    table_.x.resize(static_cast<Eigen::Index>(roles_.rows().size()), 0);
    return std::move(table_);
  }

 private:
  void annotate_column(std::size_t column, Annotation::Kind kind = Annotation::Kind::fact) {
    Annotation annotation{names_[column], grid_.column_text(column, roles_.rows()), kind};
    annotation.lines = gather(grid_.line_numbers(), roles_.rows());
    const bool distinct_text = roles_[column] == Role::text && roles_.heading(column) == Heading::other &&
                               roles_.rows().size() > 2 && all_distinct(annotation.values);
    if (column == roles_.name_column() || roles_[column] == Role::id || distinct_text) {
      annotation.kind = Annotation::Kind::identifier;
    } else if (roles_[column] == Role::row_number || roles_[column] == Role::tally) {
      annotation.kind = Annotation::Kind::aside;
    }
    table_.annotations.push_back(std::move(annotation));
  }

  void require_annotation(std::size_t column) const {
    if (roles_[column] == Role::text && !given_[column]) require_plain_text(grid_, roles_, column);
  }

  void require_heading(std::size_t column) const {
    if (!names_[column].empty()) return;
    lines_.fail(top_.line, column, "the column has numbers but no heading; is the header shifted against the rows?");
  }

  // The text columns that nothing accounts for: not the user, and not their being the names or the evident class.
  Places loose_text_columns() const {
    Places texts = roles_.columns(Role::text);
    const std::vector<bool> explained =
        mark_given(names_, {.label = options_.label, .group = options_.group, .exclude = options_.exclude});
    std::erase_if(texts, [&](std::size_t column) {
      const StudyRole role = study_role(names_[column]);
      const bool clinical = same_but_for_case(names_[column], "site");  // which may be a tumour's
      return explained[column] || column == roles_.name_column() || roles_.heading(column) == Heading::label ||
             role == StudyRole::subject || (role == StudyRole::processing && !clinical);
    });
    bool has_class = sheet_ != nullptr || !options_.label.empty();
    for (std::size_t column = 0; column < grid_.columns(); ++column)
      has_class = has_class || roles_.heading(column) == Heading::label;
    return (texts.size() == 1 && !has_class) || options_.expected ? Places{} : texts;
  }

  void require_one_block(Places values) const {
    std::erase_if(values, [&](std::size_t column) { return study_role(names_[column]) != StudyRole::none; });
    std::optional<Strays> strays = find_strays(values, loose_text_columns());
    if (!strays) return;
    std::erase_if(strays->numeric, [&](std::size_t column) { return is_feature_name(names_[column]); });
    if (!strays->numeric.empty()) lines_.fail(top_.line, strays->numeric[0], strays->message(names_));
  }

  bool is_fact_column(std::size_t column) const {
    const Heading kind = roles_.heading(column);
    if (given_[column] || kind == Heading::label) return true;
    const bool category = kind == Heading::category && !roles_.is_expected(column);
    return category && (options_.expected ? !options_.expected->names.empty() : roles_.holds_codes(column));
  }

  void take_rows() {
    std::optional<std::size_t> codes;
    const bool label_elsewhere =
        (!options_.label.empty() && sheet_ == nullptr) ||
        std::ranges::any_of(roles_.columns(Role::text), [&](std::size_t c) { return c != roles_.name_column(); });
    const std::size_t width = roles_.columns(Role::values).size();
    const bool all_features = options_.expected && options_.expected->count == width;
    if (!label_elsewhere && !all_features) codes = find_code_column(grid_, roles_);

    Places features;
    for (std::size_t column = 0; column < grid_.columns(); ++column) {
      if (roles_[column] == Role::blank) continue;
      if (roles_[column] == Role::values && column != codes && !is_fact_column(column)) {
        require_heading(column);
        features.push_back(column);
      } else {
        require_annotation(column);
        annotate_column(column, column == codes ? Annotation::Kind::label : Annotation::Kind::fact);
      }
    }
    for (const std::size_t row : roles_.text_rows()) {
      const auto text = std::find_if(features.begin(), features.end(), [&](auto c) { return grid_.is_text(row, c); });
      if (text == features.end() || resembles_number(grid_.text(row, *text))) continue;
      grid_.fail(row, *text,
                 in_quotes(grid_.text(row, *text)) +
                     " is not a number, like most of this row; remove any row of units or repeated headings");
    }
    if (options_.columns.empty()) require_one_block(features);
    table_.x = grid_.matrix(roles_.rows(), features, SamplesIn::rows);
    table_.feature_names = gather(top_.names, features);
    table_.sample_names = roles_.row_names();
  }

  // A named column without values is a sample in a file to predict on, where it must not vanish from the results.
  bool is_empty_sample(std::size_t column) const {
    const bool for_training = options_.require_labels || (sheet_ != nullptr && !options_.expected);
    const auto has_numbers = [&](std::size_t c) { return c < grid_.columns() && grid_.numbers_in_column(c) > 0; };
    const bool by_samples = has_numbers(column + 1) || std::ranges::any_of(places(1, column), has_numbers);
    return !for_training && by_samples && !grid_.names().empty() && find_name(names_, names_[column]).size() == 1;
  }

  // Marks the columns that --columns picks, or else those that the sheet names. Empty if neither says anything.
  std::vector<bool> named_columns() const {
    std::vector<bool> named;
    if (!options_.columns.empty()) {
      for (const std::string& sample : picked_samples(names_, options_.columns, lines_.name()))
        named.push_back(!sample.empty());
      return named;
    }
    const Places numeric = roles_.columns(Role::values);
    const IdMatch match = sheet_ != nullptr ? sheet_->match(top_.names) : IdMatch{};
    const bool in_sheet = sheet_ != nullptr && sheet_->match(gather(top_.names, numeric)).convincing;
    if (const Strings kinds = several_kinds(gather(top_.names, numeric));
        !kinds.empty() && (!in_sheet || match.by_word > 0)) {
      lines_.fail(top_.line,
                  "each sample has several kinds of column: " + listed(kinds, 20) + ". Choose one with --columns TEXT");
    }
    for (std::size_t column = 0; in_sheet && column < names_.size(); ++column)
      named.push_back(match.rows[column] != nullptr);
    return named;
  }

  // The columns that hold samples. The others go on the list of ignored ones.
  Places sample_columns() {
    const std::vector<bool> named = named_columns();
    Places samples;
    Strings unnamed;
    Strings excluded;
    for (std::size_t column = 0; column < grid_.columns(); ++column) {
      const Role role = roles_[column];
      const std::string_view kind = measurement_kind(names_[column]);  // a heading that is only a kind names no sample
      const bool describes =
          roles_.heading(column) == Heading::feature_note || (!kind.empty() && kind == names_[column]);
      // A column that is named as a sample is one, so any text among its numbers is an error.
      const bool insisted = !named.empty() && named[column] && grid_.numbers_in_column(column) > 0 && role != Role::id;
      const bool numeric =
          !given_[column] && (insisted || (role == Role::values && !describes &&
                                           (grid_.numbers_in_column(column) > 0 || is_empty_sample(column))));
      if (column == roles_.name_column() || role == Role::blank || role == Role::calls) {
        table_.name_headings.push_back(names_[column]);
      } else if (numeric && (named.empty() || named[column] || names_[column].empty())) {
        require_heading(column);
        samples.push_back(column);
      } else {
        if (named.empty() || named[column]) require_annotation(column);
        if (numeric && options_.columns.empty()) unnamed.push_back(names_[column]);
        if (role == Role::values && given_[column] && !describes) excluded.push_back(names_[column]);
        table_.ignored.push_back(names_[column]);
      }
    }
    table_.record_left_out(unnamed, "numeric column", "not in the sample sheet");
    table_.record_left_out(excluded, "numeric column", "excluded");
    const std::size_t calls = roles_.columns(Role::calls).size();
    if (calls > 0) table_.ignored.push_back(counted(calls, "column") + " of detection calls");
    if (named.empty() && (sheet_ == nullptr || sheet_->empty())) require_one_block(samples);
    return samples;
  }

  void take_columns() {
    const Places samples = sample_columns();
    const Strings& row_names = roles_.row_names();
    const std::vector<bool> given = mark_given(row_names, options_);
    Strings headings = gather(top_.names, samples);
    const bool labels_on_top = looks_like_classes(headings) && (sheet_ == nullptr || sheet_->empty());
    if (labels_on_top) {
      const std::string name = roles_.name_column() ? names_[*roles_.name_column()] : "";
      const bool named = heading_kind(name) != Heading::counter && !names_an_id(heading_kind(name));
      table_.annotations.push_back({named ? name : "header", std::move(headings)});
    } else {
      table_.sample_names = std::move(headings);
    }

    Places features;
    for (const std::size_t row : roles_.rows()) {
      const bool text = std::binary_search(roles_.text_rows().begin(), roles_.text_rows().end(), row) &&
                        std::ranges::none_of(grid_.row_text(row, samples), resembles_number);
      if (!text && (given.empty() || !given[row]) && !is_code_row(grid_, roles_, row, samples)) {
        features.push_back(row);
        continue;
      }
      Annotation annotation{row_names.empty() ? "line " + std::to_string(grid_.line(row)) : row_names[row],
                            grid_.row_text(row, samples)};
      if (text && table_.sample_names.empty() && all_distinct(annotation.values)) {
        annotation.kind = Annotation::Kind::identifier;
        table_.sample_names = annotation.values;
      }
      table_.annotations.push_back(std::move(annotation));
    }
    table_.x = grid_.matrix(features, samples, SamplesIn::columns);
    table_.feature_names = gather(row_names, features);
    Places texts = roles_.columns(Role::text);
    for (const std::size_t column : roles_.columns(Role::id)) texts.push_back(column);
    table_.descriptions = find_descriptions(grid_, texts, features, table_.feature_names);
  }

  [[noreturn]] void fail_orientation() const {
    const std::string shape =
        counted(roles_.rows().size(), "row") + " and " + counted(roles_.columns(Role::values).size(), "numeric column");
    if (sheet_ != nullptr && !sheet_->empty() && !top_.names.empty() && !roles_.row_names().empty() &&
        !sheet_->match(roles_.row_names()).convincing) {
      lines_.fail("the ids do not match those in " + options_.labels.string() + ", which are " +
                  listed(sheet_->ids(), 4) + ". The columns here are " +
                  listed(gather(names_, roles_.columns(Role::values)), 4) + ", and the rows are " +
                  listed(roles_.row_names(), 4));
    }
    if (sheet_ != nullptr && sheet_->rows() != roles_.rows().size()) {
      lines_.fail("the table has " + shape + ", and neither side matches the " + counted(sheet_->rows(), "label") +
                  " in " + options_.labels.string() + ", by id or by count");
    }
    lines_.fail("it is ambiguous which way round this table of " + shape +
                " lies, since neither labels nor names show where the samples are. Say so with --samples-in rows or "
                "--samples-in columns, name the class column with --label (its number, if there is no header), or give "
                "a sample sheet with --labels");
  }

  Lines& lines_;
  const ReadOptions& options_;
  const IdIndex* sheet_;
  TableTop top_;
  Strings names_;
  std::vector<bool> given_;
  Grid grid_;
  Roles roles_;
  Table table_;
};

}  // namespace bitflock::detail
