#include <fstream>

#include "cli/program.hpp"
#include "support/data.hpp"

TEST_CASE("select with no options gives the telling feature, and the settings used") {
  const test::Workspace folder;
  folder.write("t.csv", test::small_table);
  const nlohmann::json json = folder.run({"select", "t.csv", "--json", "-"}).json();
  CHECK(json["features"] == R"([{"index": 0, "name": "g1", "frequency": 1.0}])"_json);
  CHECK(json["held_out"]["accuracy"] == 1);
  CHECK(json["held_out"]["balanced_accuracy"] == 1);
  CHECK(json["stability"] == 1);
  CHECK(json["search_score"] > 0.5);
  CHECK(json["settings"]["method"] == "auto");
  CHECK(json["predictions"][7]["predicted"] == nlohmann::json{"B", "B", "B"});

  const std::string summary = folder.run({"select", "t.csv", "--sizes", "1,2", "--permutations", "3"}).out;
  for (const char* part : {"g1", "Method auto", "majority class", "most features", "p-value", "Search score"}) {
    CHECK(test::contains(summary, part));
  }
}

TEST_CASE("equal runs give equal bytes on any number of threads") {
  const test::Workspace folder;
  folder.write("t.csv", test::small_table);
  for (const std::string n : {"1", "4"}) {
    REQUIRE(folder.run({"select", "t.csv", "--threads", n, "--json", "j" + n, "--model", "m" + n}).status == 0);
  }
  for (const std::string kind : {"j", "m"}) CHECK(folder.read(kind + "1") == folder.read(kind + "4"));
}

TEST_CASE("select follows given folds and named features") {
  const test::Workspace folder;
  folder.write("t.csv", test::small_table);
  folder.write("folds.csv", "repeat1\n0\n0\n1\n1\n1\n1\n0\n0\n");
  const nlohmann::json json = folder
                                  .run({"select", "t.csv", "--folds", "folds.csv", "--require", "G2", "--forbid", "g1",
                                        "--method", "RFE", "--max-features", "1", "--json", "-"})
                                  .json();
  CHECK(json["features"][0]["name"] == "g2");
  CHECK(json["predictions"][2]["fold"] == nlohmann::json{1});
}

TEST_CASE("select tells bad usage from bad data, and checks its outputs first") {
  const test::Workspace folder;
  folder.write("t.csv", test::small_table);
  folder.write("lone.csv", test::small_table + std::string("Z,1,1,1\n"));
  folder.write("one_fold.csv", "repeat1\n0\n0\n0\n0\n0\n0\n0\n0\n");
  test::check_refusal(folder.run({"select", "t.csv", "--max-features", "0"}), 2, "--max-features");
  test::check_refusal(folder.run({"select", "t.csv", "--permutations", "-1"}), 2, "--permutations");
  test::check_refusal(folder.run({"select", "t.csv", "--method", "magic"}), 2, "cfs-greedy");
  test::check_refusal(folder.run({"select", "t.csv", "--require", "g9"}), 2, "g9");
  test::check_refusal(folder.run({"select", "t.csv", "--model", "t.csv"}), 2, "overwritten");
  test::check_refusal(folder.run({"select", "lone.csv"}), 1, "class Z");
  test::check_refusal(folder.run({"select", "t.csv", "--folds", "one_fold.csv"}), 1, "one_fold.csv");
  test::check_refusal(folder.run({"select", "absent.csv", "--report", "no/such/r.html"}), 1, "r.html");
}

TEST_CASE("names stay text in the report and in the predictions' CSV") {
  const test::Workspace folder;
  std::string table = "id,class,<script>alert(1)</script>\n";
  for (int i = 0; i < 8; ++i) {
    table += "=cmd" + std::to_string(i) + (i < 4 ? ",<b>A</b>,0." : ",@B,9.") + std::to_string(i) + "\n";
  }
  folder.write("t.csv", table);
  REQUIRE(folder.run({"select", "t.csv", "--report", "r.html", "--model", "m"}).status == 0);
  const std::string page = folder.read("r.html");
  CHECK(test::contains(page, "&#60;script&#62;"));
  for (const char* absent : {"<script", "<b>", "http", "nan"}) CHECK_FALSE(test::contains(page, absent));
  CHECK(test::contains(folder.run({"predict", "m", "t.csv", "--csv", "-"}).out, "\n'=cmd7,'@B,"));
}

TEST_CASE("predict matches columns by name, scores labelled samples, and points out training samples") {
  const test::Workspace folder;
  folder.write("t.csv", test::small_table);
  REQUIRE(folder.run({"select", "t.csv", "--model", "m"}).status == 0);

  folder.write("new.csv", "g3,g2,g1,class\n1,5,0,a\n1,2,7,b\n1,2,8,a\n");
  const test::Outcome outcome = folder.run({"predict", "m", "new.csv", "--json", "-"});
  const nlohmann::json json = outcome.json();
  CHECK(json["predictions"][0]["in_training"] == true);
  CHECK(json["predictions"][1]["in_training"] == false);
  CHECK(json["predictions"][1]["predicted"] == "B");
  CHECK(json["predictions"][1]["probabilities"]["B"] > 0.5);
  CHECK(json["metrics"]["balanced_accuracy"] == 0.75);
  CHECK(test::contains(outcome.err, "1 sample also in the training data"));

  folder.write("one.csv", "g1\n0.5\n");
  CHECK(folder.run({"predict", "m", "one.csv", "--json", "-"}).json()["predictions"][0]["predicted"] == "A");
  folder.write("lacking.csv", "g3,g2\n1,5\n");
  test::check_refusal(folder.run({"predict", "m", "lacking.csv"}), 1, "g1");
  test::check_refusal(folder.run({"predict", "t.csv", "new.csv"}), 1, "not a bitflock model");
}

TEST_CASE("a panel from Golub's training patients holds on his independent ones", "[slow]") {
  const auto golub = test::shared_data("files/golub");
  if (!golub) return;
  const test::Workspace folder;
  const std::string labels = (*golub / "actual.csv").string();
  REQUIRE(folder.run({"select", (*golub / "data_set_ALL_AML_train.csv").string(), "--labels", labels, "--model", "m"})
              .status == 0);
  const test::Outcome outcome = folder.run(
      {"predict", "m", (*golub / "data_set_ALL_AML_independent.csv").string(), "--labels", labels, "--json", "-"});
  CHECK(outcome.json()["metrics"]["accuracy"] > 0.85);
}

// Each line of a .calls file is what release 0.1.0 said of a sample: its class, and its probability of the first one.
TEST_CASE("a model of format 1 gives the calls and probabilities that it gave") {
  const std::string name = std::string(STORED_MODELS) + "/format1_five_classes_" + GENERATE("blend", "z-score");
  const test::Workspace folder;
  const nlohmann::json json =
      folder.run({"predict", name + ".model", std::string(STORED_MODELS) + "/five_classes.csv", "--json", "-"}).json();
  std::ifstream calls{name + ".calls"};
  REQUIRE(json["predictions"].size() == 40);
  for (const nlohmann::json& sample : json["predictions"]) {
    std::string call;
    double probability = 0;
    REQUIRE(calls >> call >> probability);
    CHECK(sample["predicted"] == call);
    CHECK(sample["probabilities"]["c0"].get<double>() == Approx(probability).margin(1e-6));
  }
  CHECK(folder.run({"inspect", name + ".model", "--json", "-"}).json()["features"].size() == 6);
}
