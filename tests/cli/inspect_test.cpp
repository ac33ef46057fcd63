// The inspect command, on small files of our own and on the real files of expected.tsv.
#include <fstream>
#include <map>
#include <sstream>

#include "cli/program.hpp"
#include "support/data.hpp"

namespace {

std::vector<std::string> split_at(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

// "A=2; B=3"
nlohmann::json listed_classes(const std::string& text) {
  nlohmann::json classes = nlohmann::json::object();
  for (const std::string& entry : split_at(text, ';')) {
    const std::size_t begin = entry.find_first_not_of(' ');
    const std::size_t equals = entry.rfind('=');
    if (equals != std::string::npos) classes[entry.substr(begin, equals - begin)] = std::stoi(entry.substr(equals + 1));
  }
  return classes;
}

// A sheet for a file whose classes are only the start of its samples' names.
std::string sheet_from_names(const std::filesystem::path& table, char separator) {
  std::string header;
  std::getline(std::ifstream(table), header);
  std::erase_if(header, [](char c) { return c == '"' || c == '\r'; });
  std::string sheet = "sample,class\n";
  for (const std::string& name : split_at(header.substr(header.find(separator) + 1), separator)) {
    sheet += name + "," + name.substr(0, name.find_first_of(".0123456789")) + "\n";
  }
  return sheet;
}

}  // namespace

TEST_CASE("inspect reports shape, classes, gaps, constants, duplicates and ignored columns") {
  const test::Workspace space;
  space.write("t.csv", "id,class,note,g1,g2,g3,g4\na,A,x,1,5,7,NA\nb,A,y,1,5,7,NA\nc,B,z,9,,7,NA\nd,B,w,8,3,7,NA\n");
  const nlohmann::json json = space.run({"inspect", "t.csv", "--json", "-"}).json();
  CHECK(json["samples"] == 4);
  CHECK(json["features"] == 4);
  CHECK(json["samples_in"] == "rows");
  CHECK(json["classes"] == listed_classes("A=2; B=2"));
  CHECK(json["missing"] == 5);
  CHECK(json["mean"].get<double>() == Approx(60.0 / 11));
  CHECK(json["constant_features"].dump() == R"(["g3"])");
  CHECK(json["empty_features"].dump() == R"(["g4"])");
  CHECK(json["duplicate_samples"].dump() == R"([["a","b"]])");
  CHECK(json["ignored"].dump() == R"(["note"])");

  const std::string summary = space.run({"inspect", "t.csv"}).out;
  for (const char* part : {"commas", "samples in rows", "A (2), B (2)", "'g3'", "'a', 'b'", "'note'"}) {
    CHECK(test::contains(summary, part));
  }
}

TEST_CASE("inspect takes --exclude before DATA, and files without labels or features") {
  const test::Workspace space;
  space.write("t.csv", test::small_table);
  CHECK(space.run({"inspect", "--exclude", "g2, g3", "t.csv", "--json", "-"}).json()["features"] == 1);
  space.write("new.csv", "g1,g2\n1e308,1e308\n");
  const nlohmann::json unlabelled = space.run({"inspect", "new.csv", "--json", "-"}).json();
  CHECK(unlabelled["classes"] == nlohmann::json::object());
  CHECK(unlabelled["mean"] == 1e308);
  space.write("sheet.csv", "id,class\na,A\nb,B\n");
  CHECK(space.run({"inspect", "sheet.csv", "--json", "-"}).json()["mean"].is_null());
}

TEST_CASE("inspect takes --classes and --where, and lists the samples left out") {
  const test::Workspace space;
  space.write("t.csv", "id,class,sex,g1\na,A,F,1\nb,B,F,2\nc,C,F,3\nd,A,M,4\n");
  const nlohmann::json json =
      space.run({"inspect", "--where", "sex=F", "--classes", "A, B", "t.csv", "--json", "-"}).json();
  CHECK(json["classes"] == listed_classes("A=1; B=1"));
  CHECK(json["left_out"].size() == 2);
  test::check_refusal(space.run({"inspect", "t.csv", "--where", "sex"}), 2, "NAME=VALUE");
  test::check_refusal(space.run({"inspect", "t.csv", "--group", "sex", "--no-groups"}), 2, "--no-groups");
}

TEST_CASE("a file's text cannot drive the terminal or break the JSON") {
  const test::Workspace space;
  space.write("t.csv", "class,g\x1B[2J\n\x1B]0;x,1\n\xE9t\xE9,2\n");
  CHECK_FALSE(test::contains(space.run({"inspect", "t.csv"}).out, "\x1B"));
  CHECK(space.run({"inspect", "t.csv", "--json", "-"}).json()["classes"].size() == 2);
}

TEST_CASE("inspect gives the listed answer for each real file") {
  const auto files = test::shared_data("files");
  if (!files) return;
  const test::Workspace space;
  space.write("cervical.csv", sheet_from_names(*files / "rnaseq/cervical.txt", '\t'));
  space.write("colon.csv", sheet_from_names(*files / "r/colon.csv", ';'));
  const auto at = [&](const std::string& name) { return (*files / name).string(); };
  const std::map<std::string, std::vector<std::string>> options{
      {"golub/data_set_ALL_AML_train.csv", {"--labels", at("golub/actual.csv")}},
      {"golub/data_set_ALL_AML_train.txt", {"--labels", at("golub/actual.csv")}},
      {"golub/data_set_ALL_AML_independent.csv", {"--labels", at("golub/actual.csv")}},
      {"gct/all_aml_train.gct", {"--labels", at("cls/all_aml_train.cls")}},
      {"gct/all_aml_test.gct", {"--labels", at("cls/all_aml_test.cls")}},
      {"gct/iris.gct", {"--labels", at("cls/iris.cls")}},
      {"gct/test_p100.gct", {"--label", "pert_type"}},
      {"res/all_aml_train.res", {"--labels", at("cls/all_aml_train.cls")}},
      {"res/smaller.res", {"--labels", at("cls/all_aml_test.cls")}},
      {"whitespace/colon.csv", {"--labels", at("whitespace/colon_labels.csv")}},
      {"geo/GSE285754_series_matrix.txt.gz", {"--label", "ev treatment"}},
      {"geo/gse201926_series_matrix.txt.gz", {"--label", "phenotype"}},
      {"rnaseq/gse201926_raw_counts.tsv.gz",
       {"--labels", at("geo/gse201926_series_matrix.txt.gz"), "--label", "phenotype"}},
      {"rnaseq/cervical.txt", {"--labels", "cervical.csv"}},
      {"r/colon.csv", {"--labels", "colon.csv"}},
      {"r/ordered_counts_rpkm.csv", {"--labels", at("r/mouse_exp_design.csv"), "--label", "celltype"}},
      {"r/mouse_exp_design.csv", {"--label", "celltype"}},
      {"csv/genes-leukemia.csv", {"--exclude", "Year,pct_Blasts,PS"}}};
  const std::map<std::string, std::string> refusals{{"golub/table_ALL_AML_samples.txt", "line "},
                                                    {"gct/iris.gct", "declares 5 rows, but holds 4"},
                                                    {"cumida/Leukemia_GSE9476.csv", "Git LFS"}};

  std::vector<std::string> rows = split_at(bitflock::read_bytes(*files / "expected.tsv"), '\n');
  rows.erase(rows.begin());
  for (const std::string& row : rows) {
    const std::vector<std::string> cells = split_at(row, '\t');
    const std::string& name = cells[0];
    INFO(name);
    std::vector<std::string> arguments{"inspect", at(name), "--json", "-"};
    if (options.contains(name)) arguments.insert(arguments.end(), options.at(name).begin(), options.at(name).end());
    const test::Outcome outcome = space.run(arguments);
    if (refusals.contains(name)) {
      test::check_refusal(outcome, 1, refusals.at(name));
      continue;
    }
    const nlohmann::json json = outcome.json();
    CHECK(json["samples"] == std::stoi(cells[2]));
    CHECK(json["classes"] == listed_classes(cells[4]));
    if (cells[3] == "-") continue;
    CHECK(json["features"] == std::stoi(cells[3]));
    CHECK(json["missing"] == std::stoi(cells[5]));
    const double present = std::stod(cells[2]) * std::stod(cells[3]) - std::stod(cells[5]);
    if (present > 0)
      CHECK(json["mean"].get<double>() * present == Approx(std::stod(cells[6])).epsilon(1e-9).margin(1e-6));
  }

  test::check_refusal(space.run({"inspect", at("csv/genes-leukemia.csv")}), 1, "--exclude Year,pct_Blasts,PS");
  test::check_refusal(
      space.run({"inspect", at("golub/data_set_ALL_AML_independent.csv"), "--labels", at("cls/all_aml_test.cls")}), 1,
      "35");
  std::string iris = bitflock::read_bytes(at("gct/iris.gct"));
  space.write("iris.gct", iris.replace(iris.find("5\t150"), 1, "4"));
  CHECK(space.run({"inspect", "iris.gct", "--json", "-"}).json()["mean"].get<double>() * 600 == Approx(2078.2));
  for (const char* name :
       {"rnaseq/cervical.txt", "r/colon.csv", "r/ordered_counts_rpkm.csv", "rnaseq/gse201926_raw_counts.tsv.gz"}) {
    CHECK(space.run({"inspect", at(name), "--json", "-"}).json()["samples_in"] == "columns");
  }
}
