// Telling a file's format from its first lines, and handing it to that format's reader.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bitflock/io/arff.hpp"
#include "bitflock/io/cls.hpp"
#include "bitflock/io/delimited.hpp"
#include "bitflock/io/gct.hpp"
#include "bitflock/io/geo.hpp"
#include "bitflock/io/libsvm.hpp"
#include "bitflock/io/orange.hpp"
#include "bitflock/io/plink.hpp"
#include "bitflock/io/res.hpp"

namespace bitflock::detail {

enum class Format { delimited, gct, res, cls, arff, libsvm, geo, orange, plink };

inline Format format_starting(std::span<const Line> lines) {
  const std::string_view line = lines[0].text;
  if (is_gct_start(line)) return Format::gct;
  if (is_arff_start(line)) return Format::arff;
  if (is_geo_start(line)) return Format::geo;
  if (is_cls_start(lines)) return Format::cls;
  if (is_res_start(lines)) return Format::res;
  if (is_plink_start(line)) return Format::plink;
  if (is_orange_start(lines)) return Format::orange;
  return is_libsvm_start(line) ? Format::libsvm : Format::delimited;
}

// Skips all but the last of the opening comments, which can be a header. "#1" may start a row of data.
inline void skip_comments(Lines& lines) {
  const auto is_comment = [&](std::size_t distance) {
    const std::optional<Line> line = lines.peek(distance);
    const std::string_view text = line ? trimmed(line->text) : "";
    return text.starts_with('%') || text == "#" || text.starts_with("# ") || text.starts_with("##");
  };
  while (is_comment(0) && is_comment(1)) lines.skip(1);
}

// Skips any comments and titles above the format's first line, except above a delimited table, which finds its own top.
inline Format find_format(Lines& lines) {
  skip_comments(lines);
  const std::vector<Line> preview = lines.preview();
  std::size_t titles = 0;
  for (std::size_t i = 0; i < preview.size(); ++i) {
    const Format format = format_starting(std::span(preview).subspan(i));
    if (format != Format::delimited) {
      lines.skip(format == Format::libsvm ? titles : i);
      return format;
    }
    const Strings words = split_words(preview[i].text.substr(0, 256));
    const auto numbers = static_cast<std::size_t>(std::count_if(words.begin(), words.end(), is_number));
    if (words.size() == 1 && numbers == 1) continue;  // in a LIBSVM file, a bare label is a sample of zeros
    const bool comment = preview[i].text.starts_with('#') || preview[i].text.starts_with('%');
    if (!comment && (titles < i || i > 8 || 2 * numbers > words.size())) break;
    titles = i + 1;
  }
  return Format::delimited;
}

inline Table read_format(Format format, Lines& lines, const ReadOptions& options, const IdIndex* sheet) {
  switch (format) {
    case Format::gct:
      return read_gct(lines);
    case Format::res:
      return read_res(lines);
    case Format::cls:
      return read_cls(lines, options);
    case Format::arff:
      return ArffReader(lines, options).read();
    case Format::libsvm:
      return LibsvmReader(lines, options).read();
    case Format::geo:
      return GeoReader(lines).read();
    case Format::orange:
      return read_orange(lines);
    case Format::plink:
      return read_plink(lines);
    case Format::delimited:
      break;
  }
  return DelimitedReader(lines, options, sheet, false).read_data();
}

// `sheet` has the ids of the file's sample sheet, or is null.
inline Table read_table(const std::filesystem::path& path, const ReadOptions& options, const IdIndex* sheet) {
  Lines lines(path, options);
  Table table = read_format(find_format(lines), lines, options, sheet);
  table.file = lines.name();
  return table;
}

// In a delimited sheet, numbers are facts too, and one lone line is all labels.
inline Table read_delimited_sheet(Lines& lines, const ReadOptions& options) {
  Strings labels = lines.peek(1) ? Strings{} : split_unpadded(lines.peek()->text, find_dialect(lines.preview()));
  if (!looks_like_classes(labels)) return DelimitedReader(lines, options, nullptr, true).read_sheet();
  Table table{.x = Eigen::MatrixXd(labels.size(), 0)};
  table.annotations.push_back({"1", std::move(labels), Annotation::Kind::label});
  return table;
}

// A file that gives facts about samples.
inline Table read_sheet(const std::filesystem::path& path, ReadOptions options) {
  options.expected.reset();
  options.columns.clear();
  Lines lines(path, options);
  const Format format = find_format(lines);
  Table sheet =
      format == Format::delimited ? read_delimited_sheet(lines, options) : read_format(format, lines, options, nullptr);
  sheet.file = lines.name();
  for (Annotation& column : sheet.annotations) {
    if (!column.declared && has_plink_codes(column.values)) blank_plink_codes(column.values);
  }
  // A matrix that serves as a sheet has its ids in its header.
  if (sheet.samples_in == SamplesIn::columns && !sheet.sample_names.empty())
    sheet.annotations.insert(sheet.annotations.begin(), {"id", sheet.sample_names, Annotation::Kind::identifier});
  return sheet;
}

}  // namespace bitflock::detail
