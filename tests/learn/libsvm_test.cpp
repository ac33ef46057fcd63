// The SVM and its cross-validation against LIBSVM.
#include "support/catch.hpp"
#include "support/skip.hpp"

#ifndef BITFLOCK_HAVE_LIBSVM

TEST_CASE("the SVM agrees with LIBSVM") { test::skip("LIBSVM is not installed (on Debian and Ubuntu: libsvm-dev)"); }

#else

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "bitflock/fitness/cross_validation.hpp"
#include "bitflock/io/read_dataset.hpp"
#include "support/data.hpp"
#include "support/graded.hpp"
#include "support/libsvm.hpp"
#include "support/vector_paths.hpp"

namespace bf = bitflock;

namespace {

template <class Kernel>
test::Libsvm::Settings libsvm_settings(const bf::Svm<Kernel>& svm) {
  return {.rbf = std::same_as<Kernel, bf::Rbf>, .c = svm.c, .gamma = svm.gamma, .class_weights = svm.class_weights};
}

template <class Kernel>
void check_decision_values(const bf::Svm<Kernel>& svm, int samples, int features) {
  INFO(samples << " x " << features << ", c = " << svm.c << ", rbf = " << libsvm_settings(svm).rbf);
  const bf::Dataset data = test::graded_data({.samples = samples, .features = features});
  test::Libsvm::Settings settings = libsvm_settings(svm);
  settings.tolerance = 1e-5;
  test::Libsvm reference(data.x(), data.labels(), settings);
  std::vector<std::size_t> all(data.samples());
  std::iota(all.begin(), all.end(), 0);
  reference.fit(all);
  const int checked = std::min(samples, 300);
  Eigen::VectorXd expected(checked);
  for (int i = 0; i < checked; ++i) expected[i] = reference.decision(i);
  test::on_each_vector_path([&] {
    const bf::SvmModel model = svm.fit(data.x(), data.labels());
    CHECK(model.step_limit_hits == 0);
    CHECK((model.decision_values(data.x().topRows(checked)) - expected).cwiseAbs().maxCoeff() < 0.015);
  });
}

// Counts the cross-validated predictions that differ from LIBSVM's, on each vector path.
class Agreement {
 public:
  template <class Kernel>
  void add(const bf::Dataset& data, const bf::Svm<Kernel>& svm, std::size_t size, int subsets) {
    const bf::Folds folds = bf::stratified_folds(data, 10);
    for (int subset = 0; subset < subsets; ++subset) {
      bf::Mask mask(data.features());
      while (mask.count() < size) mask.set(stream_.below(data.features()));
      const bf::Dataset part = data.columns(mask.indices());
      const std::vector<int> expected =
          test::Libsvm(test::standardized(part.x()), data.labels(), libsvm_settings(svm)).cross_validate(folds);
      bf::Mask all(size);
      for (std::size_t j = 0; j < size; ++j) all.set(j);
      total_ += expected.size();
      test::on_each_vector_path([&] {
        const std::vector<int> found = bf::CrossValidation{part, svm, folds}.report(all).predictions;
        for (std::size_t i = 0; i < found.size(); ++i) differences() += found[i] != expected[i] ? 1 : 0;
      });
    }
  }

  void check() {
    test::on_each_vector_path([&] {
      INFO(differences() << " of " << total_ << " predictions differ");
      CHECK(1000 * differences() <= total_);
    });
  }

 private:
  std::size_t& differences() { return differences_[static_cast<std::size_t>(bf::vector_path())]; }

  bf::Stream stream_{1};
  std::size_t total_ = 0;
  std::vector<std::size_t> differences_{0, 0, 0};
};

}  // namespace

TEST_CASE("decision values equal LIBSVM's, from the dual and the primal solver") {
  for (const auto& [samples, features] : {std::pair{60, 10}, {45, 400}, {150, 2}, {700, 6}}) {
    for (const double c : {0.001, 1.0, 30.0}) {
      check_decision_values(bf::Svm<bf::Linear>{.c = c}, samples, features);
      check_decision_values(bf::Svm<bf::Rbf>{.c = c, .class_weights = {1, 2.5}}, samples, features);
    }
    check_decision_values(bf::Svm<bf::Linear>{.c = 0.1, .class_weights = {3, 0.7}}, samples, features);
  }
}

TEST_CASE("decision values equal LIBSVM's on tall and on very wide data", "[slow]") {
  check_decision_values(bf::Svm<bf::Rbf>{.c = 3, .gamma = 0.5}, 5000, 4);
  check_decision_values(bf::Svm<bf::Linear>{.c = 0.01, .class_weights = {1, 4}}, 8000, 5);
  check_decision_values(bf::Svm<bf::Linear>{.c = 0.01}, 2200, 520);
  for (const double c : {1.0, 1e-4}) check_decision_values(bf::Svm<bf::Linear>{.c = c}, 260, 5400);
}

TEST_CASE("models of several classes predict as LIBSVM's do") {
  const bf::Dataset data = test::graded_data({.samples = 400, .features = 5, .classes = 7});
  const bf::Split split = bf::stratified_split(data, 0.6);
  const bf::Dataset train = data.rows(split.train);
  const auto check = [&](const auto& svm) {
    test::Libsvm reference(data.x(), data.labels(), libsvm_settings(svm));
    reference.fit(split.train);
    const std::vector<int> found = svm.fit(train.x(), train.labels()).predict(data.x());
    int differences = 0;
    for (std::size_t i = 0; i < found.size(); ++i) differences += found[i] != reference.predict(i) ? 1 : 0;
    CHECK(differences <= 1);
  };
  check(bf::Svm<bf::Linear>{});
  check(bf::Svm<bf::Rbf>{.class_weights = {1, 2, 3, 1, 2, 3, 1}});
}

TEST_CASE("99.9% of cross-validated predictions equal LIBSVM's on simulated data") {
  Agreement agreement;
  for (const int classes : {2, 3, 5}) {
    const bf::Dataset data = test::graded_data({.samples = 73, .features = 200, .classes = classes});
    for (const std::size_t size : {2, 8, 60}) {
      agreement.add(data, bf::Svm<bf::Linear>{}, size, 5);
      agreement.add(data, bf::Svm<bf::Rbf>{}, size, 5);
      agreement.add(data, bf::Svm<bf::Rbf>{.c = 20}, size, 5);
    }
  }
  agreement.check();
}

TEST_CASE("99.9% of cross-validated predictions equal LIBSVM's on microarray data", "[slow]") {
  for (const auto& names : {std::vector{"golub", "alon", "gravier"}, {"khan", "sorlie", "brain1"}}) {
    Agreement agreement;
    for (const std::string name : names) {
      const auto path = test::shared_data("microarray/" + name + ".csv");
      if (!path) return;
      const bf::Dataset data = bf::read_dataset(*path);
      for (const auto& [size, subsets] : {std::pair{3, 20}, {10, 10}, {50, 3}, {450, 1}}) {
        agreement.add(data, bf::Svm<bf::Linear>{}, size, subsets);
        agreement.add(data, bf::Svm<bf::Rbf>{}, size, subsets);
      }
    }
    agreement.check();
  }
}

#endif
