// Made-up studies that invite a confident wrong answer, through the program.
#include "cli/program.hpp"

namespace {

std::string study(const std::string& name) { return std::string(BITFLOCK_CASES) + "/" + name + ".csv"; }

nlohmann::json selected(const std::string& name, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"select", study(name), "--evaluations", "20", "--json", "-"});
  return test::Workspace{}.run(options).json();
}

}  // namespace

TEST_CASE("studies without a signal do not seem to have one") {
  const std::string name = GENERATE("near_dup", "near_dup_patient", "repeated_subject_ids", "counts_depth", "batch");
  INFO(name);
  CHECK(selected(name)["held_out"]["balanced_accuracy_interval"][0] < 0.5);
}

TEST_CASE("the user's word on groups and counts stands") {
  CHECK(selected("near_dup_patient")["units"] == 20);
  CHECK(selected("near_dup_patient", {"--no-groups"})["units"] == 60);
  CHECK(selected("counts_depth")["settings"]["counts"] == true);
  CHECK(selected("counts_depth", {"--no-counts"})["settings"]["counts"] == false);
  const test::Workspace folder;
  test::check_refusal(folder.run({"select", study("batch"), "--counts", "--no-counts"}), 2, "--counts");
  test::check_refusal(folder.run({"select", study("near_dup_patient"), "--folds", study("folds_split")}), 1,
                      "group P0");
}

TEST_CASE("compare keeps near copies together, and says so") {
  const test::Outcome outcome = test::Workspace{}.run(
      {"compare", study("near_dup"), "--methods", "ftest", "--max-features", "10", "--trials", "2", "--json", "-"});
  CHECK(outcome.json()["methods"][0]["held_out"]["mean"] < 0.75);
  CHECK(test::contains(outcome.err, "near copies"));
}

TEST_CASE("rows that coincide by chance are independent, and are not taken for training samples") {
  const test::Workspace folder;
  const nlohmann::json json =
      folder.run({"select", study("binary4"), "--permutations", "19", "--repeats", "1", "--model", "m", "--json", "-"})
          .json();
  CHECK(json["p_value"] == 0.05);
  CHECK_FALSE(test::contains(folder.run({"predict", "m", study("binary4")}).out, "training"));
}

TEST_CASE("columns of one name are not taken in their order") {
  const test::Workspace folder;
  REQUIRE(folder.run({"select", study("same_name_train"), "--model", "m"}).status == 0);
  const test::Outcome outcome = folder.run({"predict", "m", study("same_name_test"), "--json", "-"});
  test::check_refusal(outcome, 1, "ZZ1A");
}

TEST_CASE("predict refuses another scale, and gives the reason for each missing call") {
  const test::Workspace folder;
  folder.write("t.csv", test::small_table);
  REQUIRE(folder.run({"select", "t.csv", "--model", "m"}).status == 0);
  folder.write("scaled.csv", "g1\n1000\n2000\n900\n");
  test::check_refusal(folder.run({"predict", "m", "scaled.csv"}), 1, "g1 is 900");

  folder.write("new.csv", "id,g1,g2,class\na,0,5,A\nb,NA,4,B\nc,5000,4,A\nd,9,3,B\n");
  const nlohmann::json json = folder.run({"predict", "m", "new.csv", "--json", "-"}).json();
  CHECK(json["predictions"][1]["predicted"].is_null());
  CHECK(json["predictions"][1]["reason"] == "all of the panel's cells are missing");
  CHECK(json["predictions"][2]["probabilities"].is_null());
  CHECK(json["metrics"]["accuracy"] == 1);
  CHECK(test::contains(folder.run({"predict", "m", "new.csv", "--csv", "-"}).out, "\nc,,,,A,no call: far outside"));
}
