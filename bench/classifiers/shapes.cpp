// Fits, predicts and cross-validates on data of many shapes, against the fastest of LIBSVM, LIBLINEAR, dlib and
// scikit-learn. All use one thread and C = 1.
//
//   bench_classifiers [--python PATH] [SAMPLESxFEATURESxCLASSES...]      PATH is a Python with scikit-learn
//
// Each figure is the least CPU time of a few runs in a process of its own, and the memory that this process gained. A
// peer's time leaves out converting the data to its format. A peer is stopped after three times bitflock's time and
// a second more. There are no ratios, since LIBLINEAR solves an easier problem, and a stopped peer has no time.
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "../support/clock.hpp"
#include "bitflock/fitness/cross_validation.hpp"
#include "bitflock/learn/naive_bayes.hpp"
#include "peers.hpp"

namespace {

namespace bf = bitflock;
using Call = std::function<void()>;

enum class Job { fit, predict, validate };
constexpr std::array job_names{"fit", "predict", "3-fold"};

struct Problem {
  bf::Dataset data;
  bf::Folds folds;
  std::vector<std::size_t> all{};
  std::vector<std::size_t> few{};  // the model that predicts is fitted to these, or the peers would take minutes
};

// Overlapping normal classes, which differ in the first 20 features.
Problem simulate(int samples, int features, int classes) {
  bf::Stream stream{1};
  Eigen::MatrixXd x(samples, features);
  std::vector<int> labels(samples);
  for (int i = 0; i < samples; ++i) labels[i] = i % classes;
  std::vector<double> centres(classes);
  for (int j = 0; j < features; ++j) {
    for (double& centre : centres) centre = j < 20 ? 0.35 * stream.normal() : 0;
    for (int i = 0; i < samples; ++i) x(i, j) = centres[labels[i]] + stream.normal();
  }
  const bf::Dataset data{std::move(x), labels};
  Problem problem{data, bf::stratified_folds(data, 3), std::vector<std::size_t>(samples)};
  std::iota(problem.all.begin(), problem.all.end(), 0);
  const int few = std::min({samples, 1000, std::max(1'000'000 / features, 5 * classes)});
  problem.few.assign(problem.all.begin(), problem.all.begin() + few);
  return problem;
}

struct Cost {
  std::string name{};
  double seconds = HUGE_VAL;
  double megabytes = 0;
  bool stopped = true;
};

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

Cost measure(const std::string& name, const std::function<Call()>& prepare, double limit) {
  std::array<int, 2> channel{};
  std::array<double, 2> figures{limit, 0};
  std::fflush(stdout);
  if (pipe(channel.data()) != 0) throw std::runtime_error("cannot make a pipe");
  if (fork() == 0) {
    const double before = peak_megabytes();
    const Call call = prepare();
    const auto now = bench::thread_cpu_seconds;
    const itimerval alarm{{}, {static_cast<time_t>(limit), static_cast<suseconds_t>(1e6 * std::fmod(limit, 1))}};
    const itimerval off{};
    setitimer(ITIMER_PROF, &alarm, nullptr);
    for (double spent = 0, calls = 1, rounds = 0; spent < (rounds++ < 3 ? 1 : 0.25);
         calls = std::ceil(1e-3 / (figures[0] + 1e-6))) {
      const double start = now();
      for (int k = 0; k < calls; ++k) call();
      figures[0] = std::min(figures[0], (now() - start) / calls);
      spent += now() - start;
      setitimer(ITIMER_PROF, &off, nullptr);
    }
    figures[1] = peak_megabytes() - before;
    _exit(write(channel[1], figures.data(), sizeof figures) > 0 ? 0 : 1);
  }
  close(channel[1]);
  const bool finished = read(channel[0], figures.data(), sizeof figures) > 0;
  close(channel[0]);
  int status = 0;
  wait(&status);
  if (!finished && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF)) throw std::runtime_error(name + " failed");
  return {name, figures[0], figures[1], !finished};
}

template <class Classifier>
Call ours(const Problem& p, Job job) {
  if (job == Job::fit) return [&p] { Classifier{}.fit(p.data.x(), p.data.labels()); };
  if (job == Job::predict) {
    const bf::Dataset few = p.data.rows(p.few);
    return [&p, model = Classifier{}.fit(few.x(), few.labels())] { model.predict(p.data.x()); };
  }
  bf::Mask all(p.data.features());
  for (std::size_t j = 0; j < all.size(); ++j) all.set(j);
  return [&p, all] { bf::CrossValidation{p.data, Classifier{}, p.folds, {.standardize = false}}(all); };
}

Call theirs(const peers::Peer& peer, const Problem& p, Job job) {
  if (job == Job::fit) return [&p, peer] { peer.fit(p.all); };
  if (job == Job::predict) {
    peer.fit(p.few);
    return [&p, peer] { std::for_each(p.all.begin(), p.all.end(), peer.predict); };
  }
  return [&p, peer] {
    for (std::size_t fold = 0; fold < p.folds.count(); ++fold) {
      peer.fit(p.folds.train(fold));
      std::for_each(p.folds.test(fold).begin(), p.folds.test(fold).end(), peer.predict);
    }
  };
}

struct Row {
  std::string classifier;
  Job job;
  Cost ours;
  Cost best;  // of the peers; its time is the limit while none has finished
};

Row compete(const Problem& p, const std::string& classifier, Job job, Call (*prepare)(const Problem&, Job)) {
  Row row{classifier, job, measure("bitflock", [&] { return prepare(p, job); }, 600), {}};
  row.best.seconds = (3 * row.ours.seconds) + 1;
  const auto challenge = [&](const std::string& name, const std::function<peers::Peer()>& make) {
    const Cost cost = measure(name, [&] { return theirs(make(), p, job); }, row.best.seconds + 1e-5);
    if (!cost.stopped && cost.seconds < row.best.seconds) row.best = cost;
  };
  if (classifier == "bayes") return row;
  const bool rbf = classifier == "rbf";
  if (!rbf) challenge("LIBLINEAR", [&] { return peers::liblinear(p.data, L2R_L2LOSS_SVC); });
  if (!rbf) challenge("LIBLINEAR", [&] { return peers::liblinear(p.data, L2R_L1LOSS_SVC_DUAL); });
  if (p.data.classes() == 2) challenge("dlib", [&] { return peers::dlib_svm(p.data, rbf); });
  challenge("LIBSVM", [&] { return peers::libsvm(p.data, rbf); });
  return row;
}

// Hands the data over in a file: the cells by column, then the labels and the folds, all as doubles.
void challenge_with_sklearn(const std::string& python, const Problem& p, std::vector<Row>& rows) {
  const auto file = std::filesystem::temp_directory_path() / ("bitflock-bench-" + std::to_string(getpid()));
  std::vector<double> tail(p.data.labels().begin(), p.data.labels().end());
  for (const std::size_t fold : p.folds.fold_of_each_sample()) tail.push_back(static_cast<double>(fold));
  std::ofstream(file, std::ios::binary)
      .write(reinterpret_cast<const char*>(p.data.x().data()), p.data.x().size() * 8)
      .write(reinterpret_cast<const char*>(tail.data()), static_cast<std::streamsize>(tail.size() * 8));
  std::string command = "'" + python + "' '" SKLEARN_SCRIPT "' '" + file.string() + "' " +
                        std::to_string(p.data.samples()) + " " + std::to_string(p.few.size());
  for (const Row& row : rows) {
    command +=
        " " + row.classifier + "," + job_names[static_cast<int>(row.job)] + "," + std::to_string(row.best.seconds);
  }
  FILE* output = popen(command.c_str(), "r");
  std::size_t answers = 0;
  for (Cost cost{"scikit-learn", 0, 0, false}; output != nullptr && answers < rows.size() &&
                                               std::fscanf(output, "%lf %lf", &cost.seconds, &cost.megabytes) == 2;
       ++answers) {
    if (cost.seconds < rows[answers].best.seconds) rows[answers].best = cost;
  }
  if (output != nullptr) pclose(output);
  std::filesystem::remove(file);
  if (answers < rows.size()) throw std::runtime_error(python + " could not run scikit-learn");
}

// One line for each classifier, whose jobs follow one another in `rows`.
void print(const std::string& shape, std::span<const Row> rows) {
  const auto milliseconds = [](const Cost& cost) {
    std::printf(cost.seconds < 0.01 ? " %.2g" : " %.0f", 1e3 * cost.seconds);
  };
  for (; !rows.empty(); rows = rows.subspan(job_names.size())) {
    std::printf("| %s | %s |", shape.c_str(), rows[0].classifier.c_str());
    for (const Row& row : rows.first(job_names.size())) {
      milliseconds(row.ours);
      std::printf(" |");
      if (!row.best.stopped) milliseconds(row.best);
      std::printf(" %s |", row.best.stopped ? "all stopped" : row.best.name.c_str());
    }
    std::printf(" %.0f |\n", std::ceil(rows[0].ours.megabytes));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> shapes(argv + 1, argv + argc);
  std::string python;
  if (shapes.size() >= 2 && shapes[0] == "--python") {
    python = shapes[1];
    shapes.erase(shapes.begin(), shapes.begin() + 2);
  }
  if (shapes.empty()) shapes = {"30x500x2", "72x7129x2", "720x70000x2", "5000x50x2", "50000x20x2", "300x20000x10"};

  std::puts(
      "| Shape | Classifier | Fit, ms | Fastest peer | Predict, ms | Fastest peer | 3-fold, ms | Fastest peer | Fit, "
      "MB |");
  std::puts("|---|---|--:|---|--:|---|--:|---|--:|");
  for (const std::string& shape : shapes) {
    std::array<int, 3> size{};
    if (std::sscanf(shape.c_str(), "%dx%dx%d", &size[0], &size[1], &size[2]) != 3 || size[1] < 1 || size[2] < 2) {
      throw std::invalid_argument(shape + " is not SAMPLESxFEATURESxCLASSES");
    }
    const Problem problem = simulate(size[0], size[1], size[2]);
    std::vector<Row> rows;
    for (const auto& [name, prepare] : {std::pair{"linear", &ours<bf::Svm<bf::Linear>>},
                                        {"rbf", &ours<bf::Svm<bf::Rbf>>},
                                        {"bayes", &ours<bf::NaiveBayes>}}) {
      if (python.empty() && name == std::string("bayes")) continue;
      for (const Job job : {Job::fit, Job::predict, Job::validate})
        rows.push_back(compete(problem, name, job, prepare));
    }
    if (!python.empty()) challenge_with_sklearn(python, problem, rows);
    print(shape, rows);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
