// A study from its files to its validation: batches, covariates, the reports, and the model written down.
#include "cli/program.hpp"
#include "support/simulate.hpp"

namespace {

// NAME.csv has genes in rows, and NAME_sheet.csv says what the samples are. Every value is multiplied by `gain`.
void write_study(const test::Workspace& folder, const std::string& name, std::uint64_t seed, double gain = 1) {
  const bitflock::Dataset data =
      test::simulate({.samples = 90, .features = 12, .classes = 3, .planted = 6, .seed = seed});
  std::string table = "gene";
  std::string sheet = "id,subtype,site,age,sex\n";
  for (std::size_t i = 0; i < data.samples(); ++i) {
    table += ",s" + std::to_string(i);
    sheet += "s" + std::to_string(i) + "," + "ABC"[i % 3] + ",site " + std::to_string(i / 30) + "," +
             std::to_string(40 + (i * 7 % 31)) + (i % 2 == 0 ? ",F\n" : ",M\n");
  }
  for (std::size_t j = 0; j < data.features(); ++j) {
    table += "\n" + data.feature_name(j);
    for (std::size_t i = 0; i < data.samples(); ++i) table += "," + std::to_string(gain * (8 + data.x()(i, j)));
  }
  folder.write(name + ".csv", table + "\n");
  folder.write(name + "_sheet.csv", sheet);
}

std::vector<std::string> on_study(std::vector<std::string> words, const std::string& name,
                                  const std::vector<std::string>& more) {
  words.insert(words.end(), {name + ".csv", "--labels", name + "_sheet.csv", "--label", "subtype", "--classes", "A,B"});
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

}  // namespace

TEST_CASE("select holds out batches, and sets the panel against the covariates") {
  const test::Workspace folder;
  write_study(folder, "first", 1);
  const nlohmann::json plain = folder.run(on_study({"select"}, "first", {"--max-features", "4", "--json", "-"})).json();
  CHECK(plain["baselines"]["batch"]["balanced_accuracy"] < 0.6);
  CHECK(plain["held_out"]["positive"] == "B");

  const std::vector<std::string> options{"--max-features", "4",          "--batch", "site",   "--covariates",
                                         "age,sex",        "--positive", "a",       "--json", "-"};
  const nlohmann::json json = folder.run(on_study({"select"}, "first", options)).json();
  CHECK(json["features"].size() == 4);
  CHECK(json["by_batch"][2]["batch"] == "site 2");
  CHECK(json["by_batch"][2]["samples"] == 20);
  CHECK(json["gain_over_covariates"]["difference"] > 0.25);
  CHECK(json["held_out"]["sensitivity"] == Approx(json["held_out"]["classes"]["A"]["recall"].get<double>()));
  test::check_refusal(folder.run(on_study({"select"}, "first", {"--batch", "site", "--repeats", "2"})), 2, "--repeats");
  test::check_refusal(folder.run(on_study({"select"}, "first", {"--positive", "C"})), 2, "'C'");
}

TEST_CASE("a model is written down, and tested on a cohort from another platform") {
  const test::Workspace folder;
  write_study(folder, "first", 1);
  write_study(folder, "next", 2, 50);
  REQUIRE(folder.run(on_study({"select"}, "first", {"--max-features", "4", "--covariates", "age,sex", "--model", "m"}))
              .status == 0);
  const nlohmann::json model = folder.run({"inspect", "m", "--json", "-"}).json();
  CHECK(model["features"].size() == 4);
  CHECK(model["features"][0]["typical"]["A"] == Approx(10).margin(0.6));
  CHECK(model["covariates"][1]["name"] == "sex=M");
  CHECK(test::contains(folder.run({"inspect", "m"}).out, "P(A) = 1 / (1 + exp("));

  test::check_refusal(folder.run(on_study({"predict", "m"}, "next", {})), 1, "--align");
  const test::Outcome aligned =
      folder.run(on_study({"predict", "m"}, "next", {"--align", "--report", "r.html", "--json", "-"}));
  CHECK(aligned.json()["metrics"]["auc_interval"][0] > 0.8);
  CHECK(test::contains(aligned.err, "mix of classes"));
  for (const char* part : {"ROC", "30 samples (of another class)", "ranks in this cohort"})
    CHECK(test::contains(folder.read("r.html"), part));
}

TEST_CASE("the report opens with the finding, and ends with what it takes to repeat it") {
  const test::Workspace folder;
  folder.write("my data.csv", test::small_table);
  REQUIRE(folder.run({"select", "my data.csv", "--report", "r.html"}).status == 0);
  const std::string page = folder.read("r.html");
  std::size_t at = 0;
  for (const char* part :
       {"balanced accuracy of 100.0%", "Calibration", "bitflock select &#39;my data.csv&#39; --report r.html",
        "0d7e81220251229c4b0487b3875d4a2ad0fc9691923d5ce47ee60a1842339cb4", "Samples left out",
        "4-fold cross-validation"}) {
    INFO(part);
    REQUIRE((at = page.find(part, at)) != std::string::npos);
  }
}
