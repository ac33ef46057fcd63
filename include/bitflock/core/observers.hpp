// Stock observers: a progress bar and a CSV log. Each writes to a stream that must outlive the run.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <ostream>
#include <stdexcept>
#include <string>

#include "bitflock/core/options.hpp"
#include "bitflock/core/text.hpp"

namespace bitflock {

// Redraws one line of a terminal, at most ten times a second.
class ProgressBar {
 public:
  explicit ProgressBar(std::ostream& out) : out_(&out) {}

  void operator()(const Progress& progress) {
    if (!progress.stop_reason && progress.seconds < next_draw_) return;
    next_draw_ = progress.seconds + 0.1;
    std::string line;
    if (progress.fraction) {
      const auto percent = static_cast<std::size_t>(100 * *progress.fraction);
      line = '[' + std::string(percent / 5, '#') + std::string(20 - percent / 5, '.') + "] ";
      line += std::to_string(percent) + "%  ";
    }
    line += "best " + detail::number_text(progress.score, std::chars_format::general, 6);
    line += "  " + std::to_string(progress.evaluations) + " evaluations";
    line.resize(width_ = std::max(width_, line.size()), ' ');
    *out_ << '\r' << line << (progress.stop_reason ? "\n" : "") << std::flush;
  }

 private:
  std::ostream* out_;
  double next_draw_ = 0;
  std::size_t width_ = 0;
};

// Writes a row for each iteration. The header precedes iteration 1 only, so a resumed run can append to its log.
class CsvLog {
 public:
  explicit CsvLog(std::ostream& out) : out_(&out) {}

  void operator()(const Progress& progress) {
    if (progress.iterations == 1) *out_ << "iteration,evaluations,seconds,score,size\n";
    *out_ << std::to_string(progress.iterations) << ',' << std::to_string(progress.evaluations) << ','
          << detail::number_text(progress.seconds, std::chars_format::general, 6) << ','
          << detail::number_text(progress.score) << ',' << std::to_string(progress.best.count()) << '\n';
    if (progress.stop_reason || progress.seconds >= next_flush_) {
      out_->flush();
      next_flush_ = progress.seconds + 0.1;
    }
    if (!*out_) throw std::runtime_error("cannot write the CSV log");
  }

 private:
  std::ostream* out_;
  double next_flush_ = 0;
};

}  // namespace bitflock
