#include "bitflock/select/model.hpp"

#include "bitflock/select/select_features.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

using Columns = std::vector<std::size_t>;

bf::Model model_of(const bf::Dataset& data, bf::SelectOptions options = {.max_features = 4}) {
  options.repeats = 1;
  options.evaluations = 100;
  options.baselines = false;
  return bf::select_features(data, options).model;
}

}  // namespace

TEST_CASE("features are matched by name, and a missing one is named") {
  const bf::Dataset data = test::tiny_table();
  const bf::Model model = model_of(data);
  const std::vector<std::string> truth{"A", "A", "A", "A", "B", "B", "B", "B"};
  CHECK(model.predict(data.columns(Columns{2, 1, 0})) == truth);
  CHECK(model.predict(data.columns(Columns{0}).set_feature_names({"G1"})) == truth);
  CHECK(model.predict(data.x()) == truth);
  CHECK_ERROR("needs: g1", model.predict(data.columns(Columns{2, 1})));
  CHECK_ERROR("by position", model.predict(Eigen::MatrixXd::Zero(1, 2)));
  CHECK_ERROR("not been fitted", bf::Model{}.predict(data));
}

TEST_CASE("a repeated name is matched only where the file shows which is which") {
  const bf::Dataset study = test::simulate({.features = 3, .planted = 1, .effect = 3});
  const auto twins = [&](double offset) {
    Eigen::MatrixXd x = study.x();
    x.col(2).array() += offset;
    return study.with_values(x).set_feature_names({"g", "other", "g"});
  };
  const Columns swapped{2, 1, 0};
  const bf::SelectOptions one{.max_features = 1};
  const std::vector<std::string> calls = model_of(study, one).predict(study);

  CHECK_ERROR("2 features named g", model_of(twins(0), one).predict(twins(0).columns(swapped)));
  CHECK_ERROR("1 features named g", model_of(twins(0), one).predict(twins(0).columns(Columns{2})));
  CHECK(model_of(twins(0), one).predict(twins(0)) == calls);
  CHECK(model_of(twins(50), one).predict(twins(50).columns(swapped)) == calls);
  const bf::Dataset described = twins(0).set_feature_descriptions({"probe 1", "probe 2", "probe 3"});
  CHECK(model_of(described, one).predict(described.columns(swapped)) == calls);
}

TEST_CASE("a sample's prediction does not depend on the samples beside it") {
  const bf::Model model = model_of(test::simulate({.features = 20, .classes = 3}));
  const bf::Dataset fresh = test::simulate({.samples = 9, .features = 20, .classes = 3, .seed = 2});
  const bf::Predictions together = model.predict_in_full(fresh);
  for (std::size_t i = 0; i < fresh.samples(); ++i) {
    const bf::Predictions alone = model.predict_in_full(fresh.rows(Columns{i}));
    CHECK(alone.classes[0] == together.classes[i]);
    CHECK(alone.probabilities.isApprox(together.probabilities.row(i), 1e-6));
  }
}

TEST_CASE("probabilities come true on new samples, though selection overfits") {
  const test::Simulation shape{.samples = 120, .features = 300, .effect = 0.8};
  const bf::Model model = model_of(test::simulate(shape), {.max_features = 20});
  test::Simulation later = shape;
  later.samples = 1000;
  later.seed = 2;
  const bf::Dataset fresh = test::simulate(later);
  const bf::Predictions predictions = model.predict_in_full(fresh);
  const double confidence = predictions.probabilities.rowwise().maxCoeff().mean();
  CHECK(confidence == Approx(bf::measure(fresh.labels(), predictions.classes, 2).accuracy).margin(0.1));
}

TEST_CASE("training samples and missing cells are pointed out") {
  const bf::Dataset training = test::simulate({.features = 6, .effect = 3});
  const bf::Model model = model_of(training);
  Eigen::MatrixXd x = training.x().topRows(3);
  x(1, 0) = NAN;
  x(2, 1) += 0.01;
  const bf::Dataset mixed = bf::Dataset{x}.set_feature_names(training.feature_names());
  for (const Columns& order : {Columns{5, 4, 3, 2, 1, 0}, Columns{3, 0, 1, 2}}) {
    const bf::Predictions predictions = model.predict_in_full(mixed.columns(order));
    CHECK(predictions.in_training == std::vector{true, false, false});
    CHECK(predictions.missing == Columns{0, 1, 0});
  }
}

TEST_CASE("a model of counts repeats the normalisation, and needs every feature for it") {
  const bf::Dataset logs = test::simulate({.features = 20});
  const bf::Dataset counts = logs.with_values((logs.x().array() + 6).exp().round());
  const bf::Model model = bf::Model::from_bytes(model_of(counts, {.max_features = 3, .counts = true}).to_bytes());
  const bf::Dataset deeper = counts.with_values(counts.x() * 8);
  CHECK(model.predict_in_full(deeper).probabilities.isApprox(model.predict_in_full(counts).probabilities));
  CHECK_ERROR("lacks features", model.predict(counts.columns(Columns{0, 1, 2, 3})));
  CHECK_ERROR("logged", model.predict(counts.with_values((counts.x().array() + 1).log())));
}

TEST_CASE("a saved model predicts as before, and a damaged or newer one is refused") {
  const bf::Dataset data = test::simulate({.samples = 24, .features = 6});
  const auto kernel = GENERATE(bf::PanelSvm::Kernel::linear, bf::PanelSvm::Kernel::rbf);
  const bf::Model model = model_of(data, {.max_features = 2, .svm = {kernel}});
  const std::string bytes = model.to_bytes();
  CHECK(bf::Model::from_bytes(bytes).predict_in_full(data).probabilities == model.predict_in_full(data).probabilities);

  for (std::size_t at = 0; at < bytes.size(); at += 37) {
    std::string damaged = bytes;
    damaged[at] ^= 4;
    CHECK_THROWS_AS(bf::Model::from_bytes(damaged), bf::DataError);
    CHECK_THROWS_AS(bf::Model::from_bytes(bytes.substr(0, at)), bf::DataError);
  }
  CHECK_ERROR("newer", bf::Model::from_bytes(bf::seal("model", bf::Model::format_version + 1, "")));
}

// Both were fitted to the tiny table, the second as counts. Every later release must open them.
TEST_CASE("stored models of format 1 still predict") {
  for (const char* name : {"format1_linear.model", "format1_rbf_counts.model"}) {
    const bf::Model model = bf::Model::load(std::filesystem::path(STORED_MODELS) / name);
    const bf::Predictions predictions = model.predict_in_full(test::tiny_table());
    CHECK(model.class_names() == std::vector<std::string>{"A", "B"});
    CHECK(predictions.classes == test::tiny_table().labels());
    CHECK(predictions.probabilities(0, 0) > 0.6);
    CHECK(predictions.in_training == std::vector<bool>(8, true));
  }
}

TEST_CASE("a long table is predicted as its rows are alone") {
  const bf::Dataset training = test::simulate({.features = 12, .classes = 3});
  const bf::Dataset fresh = test::simulate({.samples = 2100, .features = 12, .classes = 3, .seed = 2});
  const bf::Model model = bf::select_features(training, {.max_features = 4, .fold_count = 3, .repeats = 1}).model;
  const bf::Predictions all = model.predict_in_full(fresh);
  const std::vector<std::string> names = model.predict(fresh);
  for (const std::size_t row : {0, 1023, 1024, 2099}) {
    const bf::Predictions alone = model.predict_in_full(fresh.rows(std::vector{row}));
    CHECK(names[row] == model.class_names()[alone.classes[0]]);
    CHECK(all.classes[row] == alone.classes[0]);
    CHECK(all.probabilities(row, 2) == Approx(alone.probabilities(0, 2)));
  }
}
