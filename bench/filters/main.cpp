// The filters beside their peers.
// usage: bench_filters weka       CFS with greedy search on gene data; whole processes that read the same ARFF file
//        bench_filters searches   the merit that each search reaches on the colon data
//        bench_filters survey     the same race with Weka on six simulated shapes, then mRMR against NumPy
// The first two need BITFLOCK_DATA. The last needs NumPy, in python3 or in the interpreter that PYTHON names.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "../support/clock.hpp"
#include "bitflock/core/text.hpp"
#include "bitflock/io.hpp"
#include "bitflock/select/cfs_methods.hpp"
#include "bitflock/select/statistics.hpp"
#include "process.hpp"
#include "support/graded.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;
namespace fs = std::filesystem;

namespace {

constexpr std::size_t mrmr_count = 20;

// The two jobs that this program gives to a new process of its own.

void answer_greedy(const fs::path& file) {
  std::string list;
  const bf::Mask mask = bf::cfs_greedy(bf::read_dataset(file)).mask;
  for (const std::size_t feature : mask.ones()) list += (list.empty() ? " " : ",") + std::to_string(feature + 1);
  std::cout << bench::answer_heading << list << " : " << mask.count() << '\n';
}

void answer_mrmr(const fs::path& file, int samples, int classes) {
  Eigen::MatrixXd x(samples, fs::file_size(file) / sizeof(double) / samples);
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(x.data()), static_cast<std::streamsize>(fs::file_size(file)));
  std::vector<int> labels(samples);
  for (int i = 0; i < samples; ++i) labels[i] = i % classes;
  const bf::Dataset data{std::move(x), labels};
  std::vector<std::size_t> ranking;
  double least = HUGE_VAL;
  for (int round = 0; round < 5; ++round) {
    const double start = bench::thread_cpu_seconds();
    ranking = bf::mrmr_ranking(data, mrmr_count);
    least = std::min(least, bench::thread_cpu_seconds() - start);
  }
  std::cout << bench::answer_heading;
  for (const std::size_t feature : ranking) std::cout << ' ' << feature;
  std::cout << '\n' << bench::seconds_heading << least << '\n';
}

class Race {
 public:
  explicit Race(std::string self) : self_(std::move(self)) { fs::create_directory(folder_); }
  Race(const Race&) = delete;
  Race& operator=(const Race&) = delete;
  ~Race() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  static void heading(const char* job, const char* peer) {
    std::printf("\n| %s | Shape | bitflock, s | MB | %s, s | MB | Times faster | Same result |\n", job, peer);
    std::puts("|---|---|--:|--:|--:|--:|--:|---|");
  }

  // The data is made and freed before each race, since a new process would count this one's memory as its own.
  template <class MakeData>
  void with_weka(const std::string& name, const MakeData& make, rlim_t most_seconds = 600) const {
    const fs::path file = folder_ / "data.arff";
    const std::string shape = write_arff(make(), file);
    const bench::Run ours = bench::run_process({self_, "answer-greedy", file}, folder_ / "out");
    const std::vector<std::string> weka{
        "java", "-cp", WEKA, "weka.attributeSelection.CfsSubsetEval", "-s", "weka.attributeSelection.GreedyStepwise",
        "-i",   file};
    print_row(name, shape, ours, bench::run_process(weka, folder_ / "out", most_seconds));
  }

  void with_numpy(const std::string& name, const test::Simulation& simulation) const {
    const fs::path file = folder_ / "data.doubles";
    const std::string shape = write_doubles(test::simulate(simulation), file);
    const std::string samples = std::to_string(simulation.samples);
    const std::string classes = std::to_string(simulation.classes);
    const char* python = std::getenv("PYTHON");
    const std::vector<std::string> numpy{
        python != nullptr ? python : "python3", NUMPY_MRMR, file, samples, classes, std::to_string(mrmr_count)};
    const bench::Run ours = bench::run_process({self_, "answer-mrmr", file, samples, classes}, folder_ / "out");
    print_row(name, shape, ours, bench::run_process(numpy, folder_ / "out"));
  }

 private:
  static std::string shape_of(const bf::Dataset& data) {
    return std::to_string(data.samples()) + " x " + std::to_string(data.features());
  }

  static std::string write_doubles(const bf::Dataset& data, const fs::path& path) {
    const auto bytes = static_cast<std::streamsize>(data.x().size() * sizeof(double));
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(data.x().data()), bytes);
    return shape_of(data);
  }

  static std::string write_arff(const bf::Dataset& data, const fs::path& path) {
    std::ofstream file(path);
    file << "@relation data\n";
    for (std::size_t feature = 0; feature < data.features(); ++feature)
      file << "@attribute g" << feature << " numeric\n";
    file << "@attribute class {c0";
    for (std::size_t label = 1; label < data.classes(); ++label) file << ",c" << label;
    file << "}\n@data\n";
    for (std::size_t sample = 0; sample < data.samples(); ++sample) {
      std::string line;
      for (const double value : data.x().row(sample)) {
        line.append(std::isnan(value) ? "?" : bf::detail::number_text(value, std::chars_format::fixed, 3)) += ',';
      }
      file << line << 'c' << data.labels()[sample] << '\n';
    }
    return shape_of(data);
  }

  static void print_row(const std::string& name, const std::string& shape, const bench::Run& ours,
                        const bench::Run& peer) {
    std::printf("| %s | %s | %.3g | %.0f | ", name.c_str(), shape.c_str(), ours.seconds, ours.megabytes);
    if (peer.answer.empty()) {
      std::puts("did not finish | | | |");
    } else {
      std::printf("%.3g | %.0f | %.1f | %s |\n", peer.seconds, peer.megabytes, peer.seconds / ours.seconds,
                  ours.answer == peer.answer ? "yes" : "NO");
    }
  }

  std::string self_;
  fs::path folder_ = fs::temp_directory_path() / ("bench_filters-" + std::to_string(getpid()));
};

void weka_table(const Race& race, const fs::path& microarray) {
  Race::heading("CFS, greedy", "Weka");
  for (const std::string name : {"golub", "alon", "sorlie"}) {
    race.with_weka(name, [&] { return bf::read_dataset(microarray / (name + ".csv")); });
  }
  race.with_weka("simulated, 5% missing",
                 [] { return test::graded_data({.samples = 201, .features = 300, .missing = 0.05}); });
}

void survey_tables(const Race& race) {
  std::vector<test::Simulation> shapes{{30, 500},  {72, 7129},   {720, 70'000},
                                       {5000, 50}, {50'000, 20}, {300, 20'000, 10}};
  for (test::Simulation& shape : shapes) {
    shape.planted = std::min<std::size_t>(shape.features / 2, 100);
    shape.effect = 1;
    shape.shared_noise = 0.5;
  }
  const auto name = [](const test::Simulation& shape) { return std::to_string(shape.classes) + " classes"; };
  Race::heading("CFS, greedy", "Weka");
  for (const test::Simulation& shape : shapes) race.with_weka(name(shape), [&] { return test::simulate(shape); }, 20);
  Race::heading("mRMR, 20 features", "NumPy");
  for (const test::Simulation& shape : shapes) race.with_numpy(name(shape), shape);
}

template <class Search>
void search_row(const char* name, const Search& search) {
  constexpr std::uint64_t seeds = 10;
  std::vector<double> merits;
  std::vector<double> sizes;
  const double start = bench::cpu_seconds();
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    const bf::ScoredMask found = search(seed);
    merits.push_back(found.score);
    sizes.push_back(static_cast<double>(found.mask.count()));
  }
  const bf::Summary merit = bf::summarise(merits);
  std::printf("| %s | %.4f | %.4f | %.4f | %.0f | %.3f |\n", name, merit.mean, merit.least, merit.most,
              bf::summarise(sizes).mean, (bench::cpu_seconds() - start) / seeds);
}

void searches_table(const bf::Dataset& colon) {
  std::puts("\n| Search on alon, ten seeds | Mean merit | Least | Most | Genes | CPU s a run |");
  std::puts("|---|--:|--:|--:|--:|--:|");
  search_row("maximize(cfs, bits)", [&](std::uint64_t seed) {
    const bf::Result result = bf::maximize(bf::Cfs{colon}, colon.features(), {}, {.seed = seed});
    return bf::ScoredMask{result.best, result.score};
  });
  search_row("cfs_greedy", [&](std::uint64_t) { return bf::cfs_greedy(colon); });
  search_row("cfs_mrmr", [&](std::uint64_t) { return bf::cfs_mrmr(colon); });
  search_row("cfs_pso", [&](std::uint64_t seed) { return bf::cfs_pso(colon, {}, {.seed = seed}); });
  search_row("cfs_evolutionary", [&](std::uint64_t seed) { return bf::cfs_evolutionary(colon, {}, {.seed = seed}); });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string part = argc > 1 ? argv[1] : "";
  const char* root = std::getenv("BITFLOCK_DATA");
  if (part == "answer-greedy" && argc == 3) {
    answer_greedy(argv[2]);
  } else if (part == "answer-mrmr" && argc == 5) {
    answer_mrmr(argv[2], std::stoi(argv[3]), std::stoi(argv[4]));
  } else if (part == "survey") {
    survey_tables(Race{argv[0]});
  } else if (part != "weka" && part != "searches") {
    throw std::invalid_argument("usage: bench_filters weka | searches | survey");
  } else if (root == nullptr) {
    std::puts("skipped: BITFLOCK_DATA is not set");
  } else if (part == "weka") {
    weka_table(Race{argv[0]}, fs::path(root) / "microarray");
  } else {
    searches_table(bf::read_dataset(fs::path(root) / "microarray/alon.csv"));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
