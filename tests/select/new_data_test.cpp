// Whether a model applies to the data that it is given.
#include <filesystem>

#include "bitflock/select/select_features.hpp"
#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace bf = bitflock;

namespace {

using Rows = std::vector<std::size_t>;

// Like log2 expression values.
bf::Dataset logs(std::uint64_t seed) {
  const bf::Dataset data = test::simulate({.features = 80, .effect = 3, .seed = seed});
  return data.with_values((data.x().array() * 0.6) + 8);
}

bf::Model stored_model(const bf::Dataset& data, bf::Transform transform = bf::Transform::blend) {
  const bf::SelectOptions options{
      .max_features = 4, .fold_count = 3, .repeats = 1, .evaluations = 1, .transform = transform};
  return bf::Model::from_bytes(bf::select_features(data, options).model.to_bytes());
}

}  // namespace

TEST_CASE("data on another scale is refused, with the features and the likely cause") {
  const bf::Dataset data = logs(1);
  const bf::Model model = stored_model(data, GENERATE(bf::Transform::blend, bf::Transform::z_score));
  const auto predict = [&](const Eigen::ArrayXXd& cells) { return model.predict(data.with_values(cells.matrix())); };
  const Eigen::ArrayXXd x = data.x().array();
  CHECK_ERROR("g0 is ", predict((x * std::log(2)).exp()));
  CHECK_ERROR("unlogged", predict((x * std::log(2)).exp()));
  CHECK_ERROR("0.301 times", predict(x * std::log10(2)));
  CHECK_ERROR("z-scores", predict(bf::FittedTransform{data.x(), bf::Transform::z_score}(data.x()).array()));
  CHECK_ERROR("shifted by about 1", predict(x + 1));
  CHECK_ERROR("shifted by about -1", predict(x - 1));
  CHECK_ERROR("do not vary", predict(x * 0));

  const Eigen::MatrixXd raw = ((x * 1.5).exp() / 100) - 300;
  CHECK_ERROR("look logged", stored_model(data.with_values(raw)).predict(data));
}

TEST_CASE("new samples are called: together, one class at a time, and alone") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const bf::Model model = stored_model(logs(seed));
    const bf::Dataset fresh = logs(seed + 100);
    const std::vector<std::string> calls = model.predict(fresh);
    CHECK(std::count(calls.begin(), calls.end(), "") == 0);
    for (const std::size_t first : {0, 1}) {
      Rows rows;
      for (std::size_t i = first; i < fresh.samples(); i += 2) rows.push_back(i);
      CHECK(model.predict(fresh.rows(rows)).back() == calls[rows.back()]);
      CHECK(model.predict(fresh.rows(Rows{first})).front() == calls[first]);
    }
  }
}

TEST_CASE("a sample that is far outside the training range, or has no values, keeps its row and gets no call") {
  const bf::Model model = stored_model(logs(1));
  const bf::Dataset fresh = logs(2);
  Eigen::MatrixXd x = fresh.x();
  x.row(0) *= 10;
  x.row(1).head(4).setConstant(NAN);
  const bf::Predictions predictions = model.predict_in_full(fresh.with_values(x));
  CHECK(predictions.withheld[0] == bf::Withheld::far_from_training);
  CHECK(predictions.withheld[1] == bf::Withheld::no_values);
  CHECK(predictions.probabilities.topRows(2).array().isNaN().all());
  CHECK(std::count(predictions.classes.begin(), predictions.classes.end(), bf::Predictions::no_call) == 2);
  CHECK(model.predict(x.topRows(1)) == std::vector<std::string>{""});
}

TEST_CASE("a model of format 1 checks new data too") {
  const bf::Model model = bf::Model::load(std::filesystem::path(STORED_MODELS) / "format1_linear.model");
  const bf::Dataset data = test::tiny_table();
  CHECK_ERROR("g1 is 100 to 109", model.predict(data.with_values(data.x().array() + 100)));
  CHECK(bf::Model::from_bytes(model.to_bytes()).predict_in_full(data).probabilities ==
        model.predict_in_full(data).probabilities);
}

TEST_CASE("aligning undoes any change of scale that keeps each feature's order") {
  const bf::Model model = stored_model(logs(1), GENERATE(bf::Transform::blend, bf::Transform::z_score));
  const bf::Dataset fresh = logs(2);
  const Eigen::ArrayXd gains = Eigen::ArrayXd::LinSpaced(80, 0.1, 30);
  const bf::Dataset rescaled = fresh.with_values((fresh.x().array().exp().rowwise() * gains.transpose()) - 100);
  CHECK_ERROR("--align", model.predict(rescaled));
  const bf::Predictions aligned = model.predict_in_full(rescaled, {.align = true});
  CHECK(aligned.probabilities == model.predict_in_full(fresh, {.align = true}).probabilities);
  CHECK(bf::measure(fresh.labels(), aligned.classes, 2).accuracy > 0.96);
  CHECK_ERROR("at least 20", model.predict(rescaled.rows(bf::detail::first_indices(19)), {.align = true}));
  CHECK_ERROR("does not vary", model.predict(fresh.with_values(0 * fresh.x()), {.align = true}));
}

TEST_CASE(
    "a model of counts bears a few absent genes, other versions of their ids, and with aligning another platform") {
  const auto named = [](bf::Dataset data, const std::string& version) {
    std::vector<std::string> ids(data.features(), "ENSG000");
    for (std::size_t j = 0; j < ids.size(); ++j) ids[j].append(std::to_string(j)).append(version);
    return data.set_feature_names(ids);
  };
  const bf::Dataset counts = test::simulate_counts({.effect = 4}, 2);
  const bf::Model model = stored_model(named(counts, ".7"));
  const Eigen::MatrixXd expected = model.predict_in_full(bf::Dataset{counts.x()}).probabilities;
  CHECK(model.predict_in_full(named(counts, ".12")).probabilities == expected);
  CHECK(model.predict_in_full(named(counts, "").columns(bf::detail::first_indices(195)))
            .probabilities.isApprox(expected, 0.01));
  CHECK_ERROR("lacks features", model.predict(named(counts, "").columns(bf::detail::first_indices(100))));

  const bf::Dataset array = bf::log_counts_per_million(named(counts, "")).columns(bf::detail::first_indices(20));
  CHECK(bf::measure(counts.labels(), model.predict_in_full(array, {.align = true}).classes, 2).accuracy > 0.96);
}
