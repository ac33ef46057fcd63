// Files that are not read, known by their first bytes, and what to do about each.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "bitflock/io/text.hpp"

namespace bitflock::detail {

// What a file that starts with these bytes is, and what to give instead. Empty if it may be in a supported format.
inline std::string_view foreign_file(std::string_view start) {
  using namespace std::string_view_literals;
  struct Kind {
    std::array<std::string_view, 6> signatures;
    std::string_view advice;
  };
  static constexpr std::array<Kind, 16> kinds{{
      {{"\xFF\xFE", "\xFE\xFF"}, "this is UTF-16 text; save it as UTF-8 (in Excel, as \"CSV UTF-8\")"},
      {{"PK\x03\x04"},
       "this is an Excel workbook or another zip archive; save the sheet as \"CSV UTF-8\", or unpack it"},
      {{"\xD0\xCF\x11\xE0"}, "this is an Excel workbook; save the sheet as \"CSV UTF-8\""},
      {{"\x1F\x8B"}, "this is a gzip file; unpack it, or read it with open_gzip from <bitflock/io/gzip.hpp>"},
      {{"BZh91AY", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD"},
       "this is a bzip2, xz or zstd file; unpack it, or if it is R data, export the matrix with write.csv"},
      {{"version https://git-lfs"}, "this is a Git LFS pointer, not the data; fetch the file with \"git lfs pull\""},
      {{"<!doctype html", "<html"}, "this is a web page, not the data; download the raw file"},
      {{"%%MatrixMarket", "%MatrixMarket"},
       "this is a Matrix Market file, which is not read; export a dense table with the genes' and samples' names as "
       "CSV"},
      {{"{\"", "{\n", "{\r", "{ ", "[{"},
       "this is JSON, such as a BIOM table, which is not read; export a table, as with \"biom convert --to-tsv\""},
      {{"^DATABASE", "^DATASET", "^SERIES", "^PLATFORM", "^SAMPLE", "^Annotation"},
       "this is a GEO SOFT file, which is not read; download the study's series matrix file instead"},
      {{"#METABOLOMICS WORKBENCH"},
       "this is an mwTab file, which is not read; save the table between its DATA_START and DATA_END lines as a file"},
      {{"\x89HDF"}, "this is an HDF5 file (such as h5ad, loom or BIOM 2), which is not read; export the matrix as CSV"},
      {{"MATLAB 5.0 MAT", "MATLAB 7.3 MAT"},
       "this is a MATLAB file, which is not read; export the matrix as CSV with writetable"},
      {{"RDX2\n", "RDX3\n", "RDA2\n", "RDA3\n", "X\n\0\0\0"sv, "B\n\3\0\0"sv},
       "this is R data (RData or RDS), which is not read; export the matrix with write.csv"},
      {{"PAR1\x15", "ARROW1\0"sv, "\x93NUMPY"},
       "this is a Parquet, Arrow or NumPy file, which is not read; export the table as CSV"},
      {{"##fileformat=VCF", "\x6C\x1B\x01"},
       "this is a VCF or PLINK bed file, which is not read; export the genotypes with \"plink --recode A\""},
  }};
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  start.remove_prefix(std::min(start.find_first_not_of(" \r\n"), start.size()));
  for (const Kind& kind : kinds) {
    for (const std::string_view signature : kind.signatures) {
      if (!signature.empty() && starts_with_any_case(start, signature)) return kind.advice;
    }
  }
  return {};
}

}  // namespace bitflock::detail
