// Compares two methods that ran on the same instances.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace bench {

class Paired {
 public:
  void add(double ours, double theirs) {
    count_ += 1;
    theirs_ += theirs;
    lead_ += ours - theirs;
    squares_ += (ours - theirs) * (ours - theirs);
  }

  [[nodiscard]] double ours() const { return (theirs_ + lead_) / count_; }
  [[nodiscard]] double theirs() const { return theirs_ / count_; }

  // The mean difference in standard errors: infinite if it is always the same, and NaN if it is always zero.
  [[nodiscard]] double lead() const {
    return lead_ / count_ / std::sqrt(std::max(0.0, squares_ - lead_ * lead_ / count_) / (count_ - 1) / count_);
  }
  // 1 or -1 if ours is ahead or behind by more than two standard errors.
  [[nodiscard]] int verdict() const { return lead() > 2 ? 1 : lead() < -2 ? -1 : 0; }
  [[nodiscard]] const char* mark() const { return verdict() > 0 ? " +" : verdict() < 0 ? " -" : ""; }

 private:
  double count_ = 0;
  double theirs_ = 0;
  double lead_ = 0;
  double squares_ = 0;
};

struct Tally {
  int ahead = 0;
  int level = 0;
  int behind = 0;

  void add(int verdict) { ++(verdict > 0 ? ahead : verdict < 0 ? behind : level); }
  void print(const char* name) const { std::printf("| %s | %d | %d | %d |\n", name, ahead, level, behind); }
};

}  // namespace bench
