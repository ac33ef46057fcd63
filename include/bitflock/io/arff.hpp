// Weka's ARFF, with dense and sparse rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "bitflock/data/dataset.hpp"
#include "bitflock/io/fields.hpp"
#include "bitflock/io/grid.hpp"
#include "bitflock/io/table.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

inline bool is_arff_start(std::string_view line) {
  const std::string_view keyword = take_word(line);
  return same_but_for_case(keyword, "@relation") || same_but_for_case(keyword, "@attribute");
}

class ArffReader {
 public:
  ArffReader(Lines& lines, const ReadOptions& options)
      : lines_(lines), class_given_(!options.label.empty() || !options.labels.empty()) {}

  Table read() && {
    read_header();
    Grid grid(lines_, names_.size(), names_);
    grid.set_decimal_mark('.');
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (types_[column] != Type::numeric) grid.keep_spelling(column);
    }
    while (std::optional<Line> line = lines_.next()) {
      line->text = without_weight(without_comment(line->text));
      if (line->text.starts_with('{')) {
        add_sparse(grid, *line);
      } else if (!line->text.empty()) {
        grid.add(*line, {find_unquoted(line->text, ',') < line->text.size() ? ',' : ' ', true});
      }
    }
    if (grid.rows() == 0) lines_.fail("there are no rows after @data");
    if (weighted_) table_.notes.emplace_back("the samples' weights are ignored");
    take(grid);
    return std::move(table_);
  }

 private:
  enum class Type { numeric, nominal, text };
  static constexpr Dialect commas{',', true};

  // The place of the first `wanted` outside quotes, or the size of the text.
  static std::size_t find_unquoted(std::string_view text, char wanted) {
    if (text.find(wanted) == std::string_view::npos) return text.size();
    char quote = '\0';
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (quote == '\0' && text[i] == wanted) return i;
      if (quote != '\0' && text[i] == '\\') {
        ++i;
      } else if (quote == '\0' ? text[i] == '\'' || text[i] == '"' : text[i] == quote) {
        quote = quote == '\0' ? text[i] : '\0';
      }
    }
    return text.size();
  }

  static std::string_view without_comment(std::string_view text) {
    return trimmed(text.substr(0, find_unquoted(text, '%')));
  }

  std::string_view without_weight(std::string_view text) {
    const std::size_t brace = text.ends_with('}') ? text.rfind('{') : 0;
    if (brace == 0 || brace == std::string_view::npos) return text;
    const std::optional<double> weight = to_number(trimmed(text.substr(brace + 1, text.size() - brace - 2)));
    if (!weight) return text;
    weighted_ = weighted_ || *weight != 1;
    text = trimmed(text.substr(0, brace));
    return text.ends_with(',') ? trimmed(text.substr(0, text.size() - 1)) : text;
  }

  void read_header() {
    for (;;) {
      const Line line = lines_.expect("@data");
      std::string_view rest = without_comment(line.text);
      const std::string_view keyword = take_word(rest);
      if (same_but_for_case(keyword, "@attribute")) {
        add_attribute(trimmed(rest), line.number);
      } else if (same_but_for_case(keyword, "@data")) {
        if (names_.empty()) lines_.fail(line.number, "no @attribute comes before @data");
        return;
      } else if (!keyword.empty() && !same_but_for_case(keyword, "@relation")) {
        lines_.fail(line.number, "expected @attribute or @data, not " + in_quotes(keyword));
      }
    }
  }

  void add_attribute(std::string_view text, std::size_t line) {
    lines_.require_size(1, names_.size() + 1, line);
    const std::size_t brace = find_unquoted(text, '{');
    Fields fields(text.substr(0, brace), {' ', true});
    names_.emplace_back(fields.take());
    levels_.emplace_back();
    if (brace < text.size()) {
      if (!text.ends_with('}')) lines_.fail(line, "the list of labels lacks its closing brace");
      const std::string_view list = text.substr(brace + 1, text.size() - brace - 2);
      levels_.back() = split_fields(list, commas);
      nominals_.push_back(types_.size());
      types_.push_back(Type::nominal);
      return;
    }
    const std::string type = name_stem(trimmed(fields.rest()));
    if (!among(type, "numeric real integer string date")) {
      lines_.fail(line, "the attribute " + in_quotes(names_.back()) + " has the type " +
                            in_quotes(trimmed(fields.rest())) +
                            "; numeric, real, integer, {labels}, string and date can be read");
    }
    types_.push_back(type == "string" || type == "date" ? Type::text : Type::numeric);
  }

  // An omitted cell is 0, which for a nominal attribute means its first label.
  void add_sparse(Grid& grid, const Line& line) {
    if (!line.text.ends_with('}')) lines_.fail(line.number, "the sparse row lacks its closing brace; it seems cut off");
    grid.add_zeros(line.number);
    auto nominal = nominals_.begin();
    const auto fill_below = [&](std::size_t end) {
      for (; nominal != nominals_.end() && *nominal <= end; ++nominal) {
        if (*nominal < end) grid.set(*nominal, levels_[*nominal][0], commas);
      }
    };
    Fields fields(trimmed(line.text.substr(1, line.text.size() - 2)), commas);
    for (std::size_t least = 0, entry = 0; !fields.rest().empty(); ++entry) {
      const std::string_view index_text = fields.take_word();
      const std::optional<std::size_t> index = to_count(index_text);
      if (!index || *index < least || *index >= names_.size()) {
        lines_.fail(line.number, entry,
                    in_quotes(index_text) + " is not an index in ascending order below " +
                        std::to_string(names_.size()) + ", the number of attributes");
      }
      fill_below(*index);
      grid.take(*index, fields, commas);
      least = *index + 1;
    }
    fill_below(names_.size());
  }

  // Nominal attributes whose labels are all numbers are features, unless they may be the class: the first, the last, or
  // one named like it. Nothing in the format marks the class.
  void take(const Grid& grid) {
    const Places rows = first_indices(grid.rows());
    const auto coded = [&](std::size_t c) { return std::all_of(levels_[c].begin(), levels_[c].end(), is_number); };
    const bool one_nominal = nominals_.size() == 1;
    const auto is_class = [&](const std::string& name) {
      const bool outranked = types_[&name - names_.data()] == Type::numeric && types_.back() == Type::nominal;
      return heading_kind(name) == Heading::label && !outranked;
    };
    const bool named = class_given_ || std::any_of(names_.begin(), names_.end(), is_class);
    Places features;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      const Heading kind = heading_kind(names_[column]);
      const bool id = is_id(grid, column, kind);
      const bool nominal = types_[column] == Type::nominal;
      if (nominal) require_declared(grid, column);
      const bool may_be_class = nominal && (!coded(column) || (!named && (one_nominal || kind == Heading::category ||
                                                                          column == 0 || column + 1 == names_.size())));
      if (types_[column] != Type::text && !id && kind != Heading::label && !may_be_class) {
        features.push_back(column);
        continue;
      }
      Annotation annotation{names_[column], grid.column_text(column, rows)};
      annotation.lines = grid.line_numbers();
      if (nominal) annotation.declare_labels();
      if (id || (types_[column] == Type::text && kind == Heading::other && all_distinct(annotation.values))) {
        annotation.kind = Annotation::Kind::identifier;
        if (table_.sample_names.empty()) table_.sample_names = annotation.values;
      } else if (nominal && one_nominal && !named) {
        annotation.kind = Annotation::Kind::label;
      }
      table_.annotations.push_back(std::move(annotation));
    }
    table_.x = grid.matrix(rows, features, SamplesIn::rows);
    table_.feature_names = gather(names_, features);
  }

  // A numeric attribute is a measurement whatever its name, such as NO, unless its values bear the name out.
  bool is_id(const Grid& grid, std::size_t column, Heading kind) const {
    if (kind != Heading::id && kind != Heading::sample_id && (kind != Heading::counter || column > 0)) return false;
    if (types_[column] != Type::numeric) return true;
    const std::vector<double> numbers = numbers_in(grid.column_text(column, first_indices(grid.rows())));
    const bool ascending = std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal<>()) == numbers.end();
    return std::all_of(numbers.begin(), numbers.end(), is_whole) && (kind != Heading::counter || ascending);
  }

  void require_declared(const Grid& grid, std::size_t column) const {
    const std::unordered_set<std::string_view> declared(levels_[column].begin(), levels_[column].end());
    for (std::size_t row = 0; row < grid.rows(); ++row) {
      const std::string label = grid.text(row, column);
      if (label == "?" || declared.contains(label)) continue;
      grid.fail(row, column, in_quotes(label) + " is not one of the declared labels " + listed(levels_[column]));
    }
  }

  Lines& lines_;
  bool class_given_;
  Strings names_;
  std::vector<Type> types_;
  std::vector<Strings> levels_;
  Places nominals_;
  bool weighted_ = false;
  Table table_{.format = "ARFF"};
};

}  // namespace bitflock::detail
