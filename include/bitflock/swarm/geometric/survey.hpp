// Finds the bits on which the effect of flipping a "subject" depends, in about 2 log2(bits) evaluations for each.
//
// The effect at a point of a Path is f(point with the subject flipped) - f(point). If it differs between two points, a
// linked bit lies between them, and bisection finds it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "bitflock/core/mask.hpp"
#include "bitflock/core/random.hpp"
#include "bitflock/core/space.hpp"
#include "bitflock/swarm/geometric/linkage.hpp"
#include "bitflock/swarm/geometric/path.hpp"

namespace bitflock::detail {

class Survey {
 public:
  [[nodiscard]] bool active() const { return !subject_.empty(); }

  // The evaluations of the last survey if it found a link, and otherwise 0.
  [[nodiscard]] std::size_t fruitful_evaluations() const { return fruitful_ ? 2 * points_.size() : 0; }

  // `base` must stay in the domain when the subject is flipped. New links go to the subject's last bit.
  void begin(std::vector<std::size_t> subject, const Mask& base, const Linkage& linkage, const Domain& domain,
             Stream& random) {
    subject_ = std::move(subject);
    next_ = 0;
    with_subject_ = fruitful_ = false;
    by_value_ = linkage.seems_a_sum();
    lay_path(base, linkage, domain, random);

    points_ = std::vector<Point>(1);
    const auto add_point = [&](std::size_t place) {
      if (place > points_.back().place) points_.insert(points_.end(), Point{place});
    };
    add_point(path_.near_length());
    // The changes between two points may cancel, so a second survey looks at one more.
    if (linkage[subject_.back()].surveyed) add_point(random.below(path_.length()));
    add_point(path_.length());
  }

  void ask(Mask& position) {
    if (!with_subject_) path_.make_point(points_[next_].place, point_);
    position = point_;
    if (!with_subject_) return;
    for (const std::size_t bit : subject_) position.flip(bit);
  }

  // With `use_signs`, an effect whose value changes all along the path is followed by its sign instead.
  void tell(double score, Linkage& linkage, bool use_signs) {
    Point& point = points_[next_];
    (with_subject_ ? point.with : point.without) = score;
    with_subject_ = !with_subject_;
    if (with_subject_) return;
    point.known = true;
    ++next_;
    if (next_ < points_.size() && !points_[next_].known) return;

    std::vector<std::size_t> gaps = changes();
    if (gaps.size() > max_changes && by_value_ && use_signs) {
      by_value_ = false;
      linkage.vote(false);
      gaps = changes();
    }
    if (gaps.size() > max_changes) gaps.clear();
    if (!bisect_widest(gaps)) finish(gaps, linkage);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(subject_, path_, points_, point_, next_, with_subject_, by_value_, fruitful_);
  }

 private:
  // More than a coded number or a term of a sum usually has, and few enough to give up early on a dense score.
  static constexpr std::size_t max_changes = 14;
  static constexpr double rounding = 1e-12;  // of a score: thousands of times that of one operation

  struct Point {
    std::size_t place = 0;
    double without = 0;
    double with = 0;
    bool known = false;

    [[nodiscard]] double effect() const { return with - without; }
    [[nodiscard]] double error() const { return rounding * std::max(std::abs(with), std::abs(without)); }
    [[nodiscard]] int sign() const { return (effect() > error() ? 1 : 0) - (effect() < -error() ? 1 : 0); }

    template <class Archive>
    void serialize(Archive& archive) {
      archive(place, without, with, known);
    }
  };

  // Known links stay off the path. Their own links are the likeliest, so they come first.
  void lay_path(Mask base, const Linkage& linkage, const Domain& domain, Stream& random) {
    const Linkage::Node& node = linkage[subject_.back()];
    // A link may show only while other bits have certain values, so after a miss the known links are changed at random.
    const bool vary = subject_.size() == 1 && node.misses > 0;
    for (const std::size_t link : node.links) {
      const std::size_t size = base[link] ? base.count() - 1 : base.count() + 1;
      if (vary && random.chance(0.5) && size > domain.min_size() && size < domain.max_size()) base.flip(link);
    }
    path_ = Path{base, domain, random};
    for (const std::size_t bit : subject_) {
      path_.remove(bit);
      for (const std::size_t link : linkage[bit].links) path_.remove(link);
    }
    for (const std::size_t link : node.links) {
      for (const std::size_t bit : linkage[link].links) path_.bring_near(bit, random);
    }
    if (domain.max_size() - domain.min_size() < domain.free_count()) path_.keep_size_limits(subject_, domain);
  }

  // The points whose effect differs from that of the point before. An invalid mask shows nothing.
  [[nodiscard]] std::vector<std::size_t> changes() const {
    std::vector<std::size_t> gaps;
    for (std::size_t i = 1; i < points_.size(); ++i) {
      const Point& a = points_[i - 1];
      const Point& b = points_[i];
      const double change = std::abs(a.effect() - b.effect());
      if (std::isfinite(change) && (by_value_ ? change > a.error() + b.error() : a.sign() != b.sign()))
        gaps.push_back(i);
    }
    return gaps;
  }

  // The widest first, so that a dense score shows itself early. False if each gap is down to one bit.
  bool bisect_widest(const std::vector<std::size_t>& gaps) {
    const auto width = [&](std::size_t i) { return points_[i].place - points_[i - 1].place; };
    const auto widest = std::ranges::max_element(gaps, {}, width);
    if (widest == gaps.end() || width(*widest) == 1) return false;
    next_ = *widest;
    points_.insert(points_.begin() + static_cast<std::ptrdiff_t>(next_),
                   Point{points_[next_].place - width(next_) / 2});
    return true;
  }

  void finish(const std::vector<std::size_t>& gaps, Linkage& linkage) {
    std::vector<std::size_t> found;
    for (const std::size_t i : gaps) {
      // A fitness that is not quite repeatable can differ across an empty place.
      if (path_.has_bit_at(points_[i - 1].place)) found.push_back(path_.bit_at(points_[i - 1].place));
    }
    fruitful_ = !found.empty();
    if (fruitful_ && by_value_) linkage.vote(true);
    linkage.record_survey(subject_.back(), found);
    subject_.clear();
  }

  std::vector<std::size_t> subject_;
  Path path_;
  std::vector<Point> points_;  // by place
  Mask point_;
  std::size_t next_ = 0;  // the point being scored
  bool with_subject_ = false;
  bool by_value_ = true;
  bool fruitful_ = false;
};

}  // namespace bitflock::detail
