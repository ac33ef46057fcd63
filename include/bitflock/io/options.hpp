// What a caller can tell the readers, and the limits on what they accept.
#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "bitflock/core/error.hpp"

namespace bitflock {
namespace detail {

inline constexpr std::size_t max_table_side = 5'000'000;  // rows, and columns
inline constexpr std::size_t max_line_bytes = std::size_t{256} << 20;

inline DataError cannot_open(const std::filesystem::path& path) {
  std::error_code unknown;
  return DataError{path.string() + (std::filesystem::exists(path, unknown)
                                        ? ": cannot open the file; check its permissions"
                                        : ": there is no such file")};
}

}  // namespace detail

enum class SamplesIn { rows, columns };

// How the codes on line 3 of a CLS file map to the names on line 2: as GenePattern reads them, or as GSEA does.
enum class ClsCodes { index, appearance };

// Fills the buffer with a file's next bytes and gives their number, which is 0 only at the end.
using ByteSource = std::function<std::size_t(std::span<char>)>;

inline ByteSource open_plain(const std::filesystem::path& path) {
  auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (!*file) throw detail::cannot_open(path);
  return [file, path](std::span<char> buffer) {
    file->read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    if (file->bad()) throw DataError(path.string() + ": cannot read the file");
    return static_cast<std::size_t>(file->gcount());
  };
}

// The features of a trained model. They tell which way round a file of new samples lies, and a LIBSVM file's width.
struct ExpectedFeatures {
  std::vector<std::string> names{};       // all or some of them; empty if they are unnamed
  std::size_t count = 0;                  // the width of the training data
  std::vector<std::string> covariates{};  // the names of the model's covariates
};

// A value that a column, row or tag must have.
struct Condition {
  std::string name{};
  std::string value{};
};

struct ReadOptions {
  std::filesystem::path labels{};      // a sample sheet, CLS file or GEO series matrix
  std::string label{};                 // the column, row or tag of the class; empty takes the one evident choice
  std::string group{};                 // likewise for groups, such as patients; empty takes an evident one
  std::vector<std::string> exclude{};  // columns or rows to leave out
  std::optional<SamplesIn> samples_in{};
  std::optional<ClsCodes> cls_codes{};
  bool require_labels = false;                 // for training: a file without evident labels is an error
  std::optional<ExpectedFeatures> expected{};  // for prediction: labels are read only if evident and complete
  std::size_t max_cells = 1'000'000'000;
  std::function<ByteSource(const std::filesystem::path&)> open = open_plain;
  bool no_groups = false;  // a patient or donor column is not the groups, and repeated ids are not either
  std::string columns{};   // only columns whose headings hold this text are measurements; the rest names the sample
  std::vector<std::string> classes{};     // keep only the samples of these classes
  std::vector<Condition> where{};         // keep only the samples that have, for each name here, one of its values
  std::string batch{};                    // the column, row or tag of the batches; empty takes an evident one
  std::vector<std::string> covariates{};  // columns, rows or tags that become covariates
};

}  // namespace bitflock
