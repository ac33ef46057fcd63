// The library's side of overhead.py: select_features on one thread, with its time, panel and figures.
// usage: bench_python_library CELLS SAMPLES FEATURES     CELLS holds doubles, column by column; the classes alternate
#include <chrono>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "bitflock/select/select_features.hpp"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  Eigen::MatrixXd x(std::stol(argv[2]), std::stol(argv[3]));
  if (!std::ifstream(argv[1], std::ios::binary).read(reinterpret_cast<char*>(x.data()), x.size() * sizeof(double)))
    return 1;
  std::vector<int> labels(x.rows());
  for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = static_cast<int>(i % 2);
  const bitflock::Dataset data{std::move(x), labels};

  const auto start = std::chrono::steady_clock::now();
  const bitflock::Selection selection = bitflock::select_features(data, {.max_features = 10, .threads = 1});
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout << std::setprecision(17) << taken.count() << ' ' << selection.held_out.balanced_accuracy << ' '
            << *selection.held_out.brier;
  for (const bitflock::SelectedFeature& feature : selection.features) std::cout << ' ' << feature.index;
}
