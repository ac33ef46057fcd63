#include "bitflock/data/folds.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace {

namespace bf = bitflock;

// Classes A, B, ... of the given sizes. Each run of `copies` rows is identical.
bf::Dataset classes_of_size(const std::vector<int>& sizes, int copies = 1) {
  std::vector<std::string> labels;
  for (std::size_t c = 0; c < sizes.size(); ++c) labels.insert(labels.end(), sizes[c], {static_cast<char>('A' + c)});
  Eigen::MatrixXd x = Eigen::MatrixXd::Constant(static_cast<Eigen::Index>(labels.size()), 12, NAN);
  for (int i = 0; i < x.rows(); ++i) {
    bf::Stream run = bf::Stream{}.fork(i / copies);
    for (double& cell : x.row(i).tail(11)) cell = run.normal();
  }
  return {x, labels};
}

bool mentions(const std::vector<std::string>& notes, const std::string& text) {
  return std::any_of(notes.begin(), notes.end(), [&](const auto& note) { return note.find(text) != note.npos; });
}

bool triples_stay_together(const std::vector<std::size_t>& side) {
  for (std::size_t i = 0; i < side.size(); ++i) {
    if (side[i] != side[i - (i % 3)]) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("given folds stand, renumbered from zero") {
  const bf::Folds folds{std::vector{7, 3, 7, 10, 3}};
  CHECK(folds.count() == 3);
  CHECK(folds.test(1) == std::vector<std::size_t>{0, 2});
  CHECK(folds.train(1) == std::vector<std::size_t>{1, 3, 4});
  CHECK_ERROR("two folds", bf::Folds{std::vector{1, 1}});
  CHECK_ERROR("two folds", bf::Folds{std::vector<int>{}});
  CHECK_ERROR("negative", bf::Folds{std::vector{0, 1, -1}});
}

TEST_CASE("stratified folds differ by at most one sample, in all and in each class") {
  bf::Stream stream{1};
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    std::vector<int> sizes{12};
    while (sizes.size() < 2 + (seed % 4)) sizes.push_back(1 + static_cast<int>(stream.below(30)));
    const bf::Dataset data = classes_of_size(sizes);
    const bf::Folds folds = bf::stratified_folds(data, 2 + stream.below(9), seed);
    for (int c = -1; c < static_cast<int>(sizes.size()); ++c) {
      std::set<std::ptrdiff_t> counts;
      for (std::size_t fold = 0; fold < folds.count(); ++fold) {
        const std::vector<std::size_t>& test = folds.test(fold);
        counts.insert(std::count_if(test.begin(), test.end(), [&](auto i) { return c < 0 || data.labels()[i] == c; }));
      }
      CHECK(*counts.rbegin() - *counts.begin() <= 1);
    }
  }
}

TEST_CASE("the seed decides the folds") {
  const bf::Dataset data = classes_of_size({20, 15});
  const auto folds = [&](std::uint64_t seed) { return bf::stratified_folds(data, 5, seed).fold_of_each_sample(); };
  CHECK(folds(1) == folds(1));
  CHECK(folds(1) != folds(2));
  CHECK(bf::stratified_folds(data, 5).notes().empty());
}

TEST_CASE("the classes' names do not change the folds or the split") {
  const bf::Dataset data = classes_of_size({13, 13, 7});
  std::vector<int> reversed = data.labels();
  for (int& label : reversed) label = -label;
  const bf::Dataset renamed{data.x(), reversed};
  CHECK(bf::stratified_folds(data, 5).fold_of_each_sample() == bf::stratified_folds(renamed, 5).fold_of_each_sample());
  CHECK(bf::stratified_split(data, 0.5).test == bf::stratified_split(renamed, 0.5).test);
}

TEST_CASE("a class smaller than the number of folds gets a note, and no fold is empty") {
  const bf::Folds folds = bf::stratified_folds(classes_of_size({6, 2}), 5);
  CHECK(folds.count() == 5);
  CHECK(mentions(folds.notes(), "class B"));
  const bf::Folds fewer = bf::stratified_folds(classes_of_size({4, 4}), 10);
  CHECK(fewer.count() == 4);
  CHECK(mentions(fewer.notes(), "4 folds instead of 10"));
}

TEST_CASE("groups are never divided") {
  std::vector<int> patients(60);
  for (int i = 0; i < 60; ++i) patients[i] = i / 3;
  bf::Dataset data = classes_of_size({31, 29});  // one patient has both classes
  CHECK(triples_stay_together(bf::grouped_folds(data, patients, 7).fold_of_each_sample()));
  data.set_groups(patients);
  CHECK(triples_stay_together(bf::stratified_folds(data, 10).fold_of_each_sample()));
  CHECK(bf::leave_one_out(data).count() == 20);
  CHECK(bf::leave_one_out(classes_of_size({5, 4})).count() == 9);
  CHECK_ERROR("one group", bf::grouped_folds(data, std::vector<int>(60), 5));
}

TEST_CASE("identical rows stay together as long as enough distinct rows remain") {
  const bf::Folds folds = bf::stratified_folds(classes_of_size({30, 30}, 3), 10);
  CHECK(folds.count() == 10);
  CHECK(triples_stay_together(folds.fold_of_each_sample()));
  CHECK(mentions(folds.notes(), "identical rows are kept"));
  const bf::Folds constant = bf::stratified_folds(classes_of_size({30, 30}, 30), 10);
  CHECK(constant.count() == 10);
  CHECK(constant.notes().empty());
}

TEST_CASE("a hold-out split takes the fraction from each class") {
  const bf::Dataset data = classes_of_size({40, 22});
  const bf::Split split = bf::stratified_split(data, 0.3, 5);
  CHECK(data.rows(split.test).class_counts() == std::vector<std::size_t>{12, 7});
  std::set<std::size_t> all(split.train.begin(), split.train.end());
  all.insert(split.test.begin(), split.test.end());
  CHECK(all.size() == 62);
  CHECK(split.train.size() == 43);
  CHECK(split.test != bf::stratified_split(data, 0.3, 6).test);

  const bf::Dataset rare = classes_of_size({20, 2, 1});
  for (const double fraction : {0.01, 0.99}) {
    const std::vector<std::size_t> trained = rare.rows(bf::stratified_split(rare, fraction).train).class_counts();
    CHECK(trained == std::vector<std::size_t>{fraction < 0.5 ? 19U : 1U, 1, 1});
  }

  std::vector<std::size_t> side(60);
  for (const std::size_t i : bf::stratified_split(classes_of_size({30, 30}, 3), 0.3).test) side[i] = 1;
  CHECK(triples_stay_together(side));
  CHECK(std::count(side.begin(), side.end(), 1) == 18);
}

TEST_CASE("impossible divisions are refused") {
  CHECK_ERROR("at least 2", bf::stratified_folds(classes_of_size({4, 4}), 1));
  CHECK_ERROR("labels", bf::stratified_folds(bf::Dataset{Eigen::MatrixXd::Zero(4, 2)}, 2));
  CHECK_ERROR("test_fraction", bf::stratified_split(classes_of_size({4, 4}), 1));
  CHECK_ERROR("whole class", bf::stratified_split(classes_of_size({1, 1}), 0.5));
}
