// The report's pictures, as inline SVG. All text given to these functions is escaped.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bitflock/learn/metrics.hpp"

namespace cli {

std::string html_text(std::string_view text);

struct Bar {
  std::string label;
  double fraction = 0;
  bool highlighted = false;
  std::optional<bitflock::Interval> interval{};
};

// Horizontal bars from 0 to 100%.
std::string bar_chart(const std::vector<Bar>& bars);

struct Curve {
  std::string label;
  std::vector<double> x{};
  std::vector<double> y{};        // points that are not finite are left out
  std::vector<double> weights{};  // in a Square, the points get dots with these shares of the area

  void add(double across, double up) {
    x.push_back(across);
    y.push_back(up);
  }
};

std::string line_chart(const std::vector<Curve>& curves, std::string_view x_title);

// A chart with both axes from 0 to 1.
struct Square {
  std::string title;
  std::string x_title;
  std::string y_title;
  bool diagonal = false;
  std::vector<Curve> curves{};
};

// Three side by side, over one legend. Each has the first one's curves, or one for them all.
std::string square_charts(const std::vector<Square>& squares);

struct Band {
  std::string label;
  std::size_t columns = 0;
};

// A row of `values` for each label, with the columns in bands. Blue is -2 or less, red 2 or more.
std::string heat_map(const Eigen::MatrixXd& values, const std::vector<std::string>& labels,
                     const std::vector<Band>& bands);

}  // namespace cli
