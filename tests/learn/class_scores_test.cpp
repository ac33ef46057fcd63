// What the built-in classifiers' models have in common.
#include <algorithm>
#include <cmath>
#include <vector>

#include "bitflock/core/archive.hpp"
#include "bitflock/learn/naive_bayes.hpp"
#include "bitflock/learn/svm.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

TEMPLATE_TEST_CASE("a model predicts its only positive class score and survives saving", "", bf::Svm<bf::Linear>,
                   bf::Svm<bf::Rbf>, bf::NaiveBayes) {
  const std::size_t classes = GENERATE(2, 6);
  const bf::Dataset data = test::simulate({.samples = 60, .features = 4, .classes = classes});
  const Eigen::MatrixXd x = test::simulate({.samples = 300, .features = 4, .seed = 9}).x();
  bf::ScoringPredictor auto model = TestType{}.fit(data.x(), data.labels());
  const Eigen::MatrixXd scores = model.class_scores(x);
  CHECK(model.predict(x) == bf::highest_scoring(scores, model.classes));
  CHECK(((scores.array() > 0).rowwise().count() == 1).all());

  decltype(model) loaded;
  bf::from_bytes(bf::to_bytes(model), loaded);
  CHECK(loaded.class_scores(x) == scores);
  model.classes.pop_back();
  CHECK_THROWS_AS(bf::from_bytes(bf::to_bytes(model), loaded), bf::DataError);
  CHECK(TestType{}.fit(data.x(), std::vector(60, 4)).predict(x) == std::vector(300, 4));
}

TEST_CASE("where the SVM's contests go in a circle the vote decides") {
  // Class 0 beats 1 by 3, 2 beats 0 by 2, and 1 beats 2 by 1.
  bf::SvmModel model{.classes = {0, 1, 2},
                     .precedence = {1, 0, 2},
                     .means = Eigen::VectorXd::Zero(1),
                     .weights = Eigen::MatrixXd{{3, -2, 1}},
                     .bias = Eigen::VectorXd::Zero(3)};
  const Eigen::MatrixXd x{{1.0}};
  CHECK(model.predict(x) == std::vector{1});
  model.precedence.clear();
  CHECK(model.class_scores(x) == Eigen::MatrixXd{{-2, -3, -1}});
  CHECK(model.predict(x) == std::vector{2});
}

TEST_CASE("the class scores of naive Bayes are log odds, from equal priors if it is balanced") {
  const Eigen::MatrixXd x{{-1}, {1}, {-1}, {1}, {1}, {3}};
  const std::vector labels{0, 0, 0, 0, 1, 1};
  const Eigen::MatrixXd midway{{1.0}};
  CHECK(bf::NaiveBayes{}.fit(x, labels).class_scores(midway).isApprox(std::log(2) * Eigen::MatrixXd{{1, -1}}));
  CHECK(bf::NaiveBayes{.balanced = true}.fit(x, labels).class_scores(midway).isZero());
}
