// The library's side of survey.py.
//   bench_pipeline write FILE SAMPLES FEATURES CLASSES   writes a simulated table
//   bench_pipeline JOB FILE [TRANSFORM]                  prints the CPU seconds of one job, without the reading
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#include "../support/clock.hpp"
#include "bitflock/bitflock.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

void write_table(const std::string& path, const bf::Dataset& data) {
  std::ofstream out{path};
  out << "class";
  for (const std::string& name : data.feature_names()) out << ',' << name;
  for (Eigen::Index i = 0; i < data.x().rows(); ++i) {
    out << "\nc" << data.labels()[i];
    for (const double cell : data.x().row(i)) out << ',' << bf::detail::number_text(cell, std::chars_format::fixed, 3);
  }
  out << '\n';
}

// The least time of as many runs as fit in half a second, as for the peers.
template <class Job>
void print_seconds(const Job& job) {
  double least = HUGE_VAL;
  double checksum = 0;
  for (const double end = bench::cpu_seconds() + 0.5; bench::cpu_seconds() < end;) {
    const double start = bench::cpu_seconds();
    checksum = static_cast<double>(job());
    least = std::min(least, bench::cpu_seconds() - start);
  }
  std::printf("%g %g\n", least, checksum);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string& job = words.at(0);
  if (job == "write") {
    const std::size_t classes = std::stoul(words.at(4));
    write_table(words[1], test::simulate({.samples = std::stoul(words[2]),
                                          .features = std::stoul(words[3]),
                                          .classes = classes,
                                          .planted = 4 * classes,
                                          .effect = 1,
                                          .shared_noise = 0.5}));
    return 0;
  }
  const bf::Dataset data = bf::read_dataset(words.at(1));
  if (job == "f_statistics") {
    print_seconds([&] { return bf::f_statistics(data.x(), data.labels()).sum(); });
  } else if (job == "predict") {
    const bf::Model model =
        bf::select_features(data, {.max_features = 10,
                                   .fold_count = 2,
                                   .repeats = 1,
                                   .baselines = false,
                                   .transform = words.at(2) == "blend" ? bf::Transform::blend : bf::Transform::z_score})
            .model;
    print_seconds([&] { return model.predict(data).size(); });
  } else if (job == "compare") {
    print_seconds([&] {
      const bf::SelectOptions ten{.max_features = 10};
      const std::vector<bf::Contender> methods{{bf::Method::automatic, ten}, {bf::Method::ftest, ten}};
      return bf::compare(data, methods, {.trials = 2, .threads = 1}).methods[0].held_out.mean;
    });
  } else {
    bf::SelectOptions options{.max_features = 10, .method = bf::method_named(job), .baselines = false, .threads = 1};
    if (options.method == bf::Method::ftest) options.transform = bf::Transform::z_score;  // the job that its peer does
    print_seconds([&] { return bf::select_features(data, options).held_out.balanced_accuracy; });
  }
}
