// The report's pictures, as inline SVG.
#include "charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "text.hpp"

namespace cli {
namespace {

constexpr double page_width = 860;
constexpr double label_width = 240;
// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array<const char*, 6> palette{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"};

class Svg {
 public:
  explicit Svg(double height)
      : text_("<svg role='img' viewBox='0 0 " + number(page_width) + " " + number(height) + "'>") {}

  void box(double x, double y, double width, double height, std::string_view colour) {
    text_ += "<rect x='" + number(x) + "' y='" + number(y) + "' width='" + number(width) + "' height='" +
             number(height) + "' fill='";
    text_.append(colour) += "'/>";
  }

  void line(const std::vector<std::array<double, 2>>& points, std::string_view colour, double width = 1,
            std::string_view dashes = "none") {
    text_ += "<polyline fill='none' stroke-linecap='round' stroke-linejoin='round' stroke-width='" + number(width) +
             "' stroke-dasharray='";
    text_.append(dashes) += "' stroke='";
    text_.append(colour) += "' points='";
    for (const auto& [x, y] : points) text_ += number(x) + "," + number(y) + " ";
    text_ += "'/>";
  }

  // Text of more than `room` bytes is cut short, and shown whole on hovering.
  void label(double x, double y, std::string_view text, std::string_view anchor = "start", std::size_t room = 27) {
    text_ += "<text x='" + number(x) + "' y='" + number(y + 4) + "' text-anchor='";
    text_.append(anchor) += "'>";
    if (text.size() > room) {
      text_ += html_text(shortened(text, room, room / 3)) + "<title>" + html_text(text) + "</title>";
    } else {
      text_ += html_text(text);
    }
    text_ += "</text>";
  }

  // Reads upwards.
  void upright_label(double x, double y, std::string_view text) {
    text_ += "<text text-anchor='middle' transform='translate(" + number(x) + " " + number(y) + ") rotate(-90)'>" +
             html_text(text) + "</text>";
  }

  std::string finish() const { return text_ + "</svg>\n"; }

 private:
  static std::string number(double value) { return fixed(value, 1); }

  std::string text_;
};

// Round values that span at least `low` to `high`.
struct Axis {
  double step;
  double first;
  int steps;

  Axis(double low, double high, double finest) {
    const double rough = std::max((high - low) / 6, finest);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    first = std::floor(low / step) * step;
    steps = std::max(1, static_cast<int>(std::ceil((high - first) / step)));
  }

  double value(int tick) const { return first + (tick * step); }
  double share(double at) const { return (at - first) / (steps * step); }
  std::string text(int tick) const {
    return fixed(value(tick), std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9))));
  }
};

std::string heat_colour(double value) {
  const double strength = std::min(std::abs(value) / 2, 1.0);
  std::string colour = "rgb(";
  for (const int full : value < 0 ? std::array{33, 102, 172} : std::array{178, 24, 43}) {
    colour += std::to_string(std::lround(247 + (strength * (full - 247)))) + ",";
  }
  colour.back() = ')';
  return colour;
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    escaped += special ? "&#" + std::to_string(c) + ";" : std::string(1, c);
  }
  return escaped;
}

std::string bar_chart(const std::vector<Bar>& bars) {
  constexpr double pitch = 22;
  const double bottom = pitch * static_cast<double>(bars.size());
  const auto x_of = [](double fraction) { return label_width + (fraction * (page_width - label_width - 70)); };
  Svg svg{bottom + pitch};
  for (const double tick : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    svg.line({{x_of(tick), 0}, {x_of(tick), bottom}}, "#ddd");
    svg.label(x_of(tick), bottom + 10, percent(tick, 0), "middle");
  }
  double y = pitch / 2;
  for (const Bar& bar : bars) {
    svg.label(label_width - 8, y, bar.label, "end");
    svg.box(x_of(0), y - 8, x_of(bar.fraction) - x_of(0), 16, bar.highlighted ? "#56b4e9" : "#c4c9ce");
    if (bar.interval) svg.line({{x_of(bar.interval->low), y}, {x_of(bar.interval->high), y}}, "#222", 2);
    svg.label(page_width - 4, y, percent(bar.fraction), "end");
    y += pitch;
  }
  return svg.finish();
}

std::string line_chart(const std::vector<Curve>& curves, std::string_view x_title) {
  Eigen::Array2d low = Eigen::Array2d::Constant(HUGE_VAL);
  Eigen::Array2d high = -low;
  const auto each_point = [](const Curve& curve, const auto& visit) {
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      if (std::isfinite(curve.y[i])) visit(Eigen::Array2d{curve.x[i], curve.y[i]});
    }
  };
  for (const Curve& curve : curves) {
    each_point(curve, [&](const Eigen::Array2d& point) {
      low = low.min(point);
      high = high.max(point);
    });
  }
  if (!low.allFinite()) return {};

  const Axis across{low[0], high[0], 1};
  const Axis up{low[1], high[1], 1e-4};
  const auto x_of = [&](double x) { return 60 + (across.share(x) * 660); };
  const auto y_of = [&](double y) { return 250 - (up.share(y) * 240); };
  Svg svg{295};
  for (int tick = 0; tick <= up.steps; ++tick) {
    svg.line({{60, y_of(up.value(tick))}, {720, y_of(up.value(tick))}}, "#ddd");
    svg.label(52, y_of(up.value(tick)), up.text(tick), "end");
  }
  for (int tick = 0; tick <= across.steps; ++tick)
    svg.label(x_of(across.value(tick)), 264, across.text(tick), "middle");
  svg.label(390, 284, x_title, "middle");
  for (std::size_t k = 0; k < curves.size(); ++k) {
    std::vector<std::array<double, 2>> points;
    each_point(curves[k], [&](const Eigen::Array2d& point) { points.push_back({x_of(point[0]), y_of(point[1])}); });
    if (points.size() == 1) points.push_back(points.front());  // a dot
    const char* colour = palette[k % palette.size()];
    svg.line(points, colour, 2.5);
    const double y = 16 + (20 * static_cast<double>(k));
    svg.box(736, y - 2, 16, 4, colour);
    svg.label(758, y, curves[k].label);
  }
  return svg.finish();
}

std::string square_charts(const std::vector<Square>& squares) {
  constexpr double side = 220;
  constexpr double top = 24;
  constexpr double pitch = page_width / 3;
  constexpr std::array<const char*, 3> dashes{"none", "7 5", "1 4"};  // for the curves beyond the palette
  const auto y_of = [](double y) { return top + (side * (1 - y)); };
  const auto draw = [&](Svg& svg, std::size_t k, const std::vector<std::array<double, 2>>& points, double width) {
    svg.line(points, palette[k % palette.size()], width, dashes[k / palette.size() % dashes.size()]);
  };
  const std::vector<Curve>& legend = squares.front().curves;
  const auto legend_y = [&](std::size_t k) { return y_of(0) + 58 + (18 * std::floor(static_cast<double>(k) / 3)); };
  Svg svg{legend_y(legend.size() - 1) + 12};
  double left = 50;
  for (const Square& square : squares) {
    const auto x_of = [&](double x) { return left + (side * x); };
    for (const double tick : {0.0, 0.5, 1.0}) {
      svg.line({{x_of(0), y_of(tick)}, {x_of(1), y_of(tick)}}, "#ddd");
      svg.line({{x_of(tick), y_of(0)}, {x_of(tick), y_of(1)}}, "#ddd");
      svg.label(x_of(0) - 6, y_of(tick), significant(tick, 1), "end");
      svg.label(x_of(tick), y_of(0) + 12, significant(tick, 1), "middle");
    }
    if (square.diagonal) svg.line({{x_of(0), y_of(0)}, {x_of(1), y_of(1)}}, "#bbb");
    svg.label(x_of(0.5), 8, square.title, "middle");
    svg.label(x_of(0.5), y_of(0) + 30, square.x_title, "middle");
    svg.upright_label(left - 34, y_of(0.5), square.y_title);
    const bool pooled = square.curves.size() < legend.size();
    for (std::size_t k = 0; k < square.curves.size(); ++k) {
      const Curve& curve = square.curves[k];
      std::vector<std::array<double, 2>> points;
      for (std::size_t i = 0; i < curve.x.size(); ++i) {
        const std::array point{x_of(curve.x[i]), y_of(curve.y[i])};
        const bool visible =
            points.empty() || std::hypot(point[0] - points.back()[0], point[1] - points.back()[1]) > 0.5;
        if (visible) points.push_back(point);
        if (!curve.weights.empty())
          svg.line({point, point}, pooled ? "#222" : palette[k % palette.size()],
                   3 + (14 * std::sqrt(curve.weights[i])));
      }
      if (pooled) svg.line(points, "#222");
      if (!pooled) draw(svg, k, points, legend.size() > 3 || !curve.weights.empty() ? 1.2 : 2);
    }
    left += pitch;
  }
  for (std::size_t k = 0; k < legend.size(); ++k) {
    const double x = 50 + (pitch * static_cast<double>(k % 3));
    draw(svg, k, {{x, legend_y(k)}, {x + 24, legend_y(k)}}, 2);
    svg.label(x + 30, legend_y(k), legend[k].label);
  }
  return svg.finish();
}

std::string heat_map(const Eigen::MatrixXd& values, const std::vector<std::string>& labels,
                     const std::vector<Band>& bands) {
  constexpr double pitch = 18;
  constexpr double top = 28;
  constexpr double gap = 4;
  const double cell =
      (page_width - label_width - (gap * static_cast<double>(bands.size()))) / static_cast<double>(values.cols());
  const auto y_of = [](Eigen::Index row) { return top + (pitch * static_cast<double>(row)); };
  Svg svg{y_of(values.rows())};
  for (Eigen::Index row = 0; row < values.rows(); ++row)
    svg.label(label_width - 8, y_of(row) + (pitch / 2), labels[row], "end");
  double x = label_width;
  Eigen::Index column = 0;
  for (std::size_t k = 0; k < bands.size(); ++k) {
    const double width = cell * static_cast<double>(bands[k].columns);
    svg.label(x + (width / 2), 8, bands[k].label, "middle", static_cast<std::size_t>(width / 7));
    svg.box(x, top - 9, width, 5, palette[k % palette.size()]);
    for (std::size_t i = 0; i < bands[k].columns; ++i, ++column, x += cell) {
      for (Eigen::Index row = 0; row < values.rows(); ++row)
        svg.box(x, y_of(row), cell + 0.5, pitch - 1, heat_colour(values(row, column)));
    }
    x += gap;
  }
  return svg.finish();
}

}  // namespace cli
