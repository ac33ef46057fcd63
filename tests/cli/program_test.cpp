// What all commands share: help, exit statuses and the care of output files.
#include "cli/program.hpp"

TEST_CASE("the program tells its version and teaches its use") {
  const test::Workspace space;
  CHECK(space.run({"--version"}).out.starts_with("bitflock 0."));
  const test::Outcome help = space.run({"--help"});
  CHECK(help.status == 0);
  CHECK(test::contains(help.out, "bitflock inspect data.csv"));
  CHECK(test::contains(space.run({"inspect", "--help"}).out, "--labels"));
}

TEST_CASE("bad usage exits with 2, and bad data with 1") {
  const test::Workspace space;
  space.write("ragged.csv", "class,g1,g2\nA,1,2\nB,3\nB,4,5\n");
  test::check_refusal(space.run({}), 2, "inspect");
  test::check_refusal(space.run({"inspekt"}), 2, "inspekt");
  test::check_refusal(space.run({"inspect"}), 2, "DATA");
  test::check_refusal(space.run({"inspect", "ragged.csv", "--colour"}), 2, "--colour");
  test::check_refusal(space.run({"inspect", "ragged.csv", "--samples-in", "diagonals"}), 2, "diagonals");
  test::check_refusal(space.run({"inspect", "absent.csv"}), 1, "absent.csv: there is no such file");
  test::check_refusal(space.run({"inspect", "."}), 1, "folder");
  test::check_refusal(space.run({"inspect", "ragged.csv", "--json", "out.json"}), 1, "ragged.csv, line 3, column 3");
  CHECK_FALSE(space.exists("out.json"));
}

TEST_CASE("an output never replaces an input") {
  const test::Workspace space;
  space.write("t.csv", test::small_table);
  space.write("labels.txt", "A\nA\nA\nA\nB\nB\nB\nB\n");
  std::filesystem::create_symlink("t.csv", space.path("link.json"));
  for (const char* output : {"t.csv", "./t.csv", "link.json", "labels.txt"}) {
    test::check_refusal(space.run({"inspect", "t.csv", "--labels", "labels.txt", "--json", output}), 2, "is an input");
  }
  CHECK(space.read("t.csv") == test::small_table);
}

TEST_CASE("an unwritable output is reported before the data is read") {
  const test::Workspace space;
  test::check_refusal(space.run({"inspect", "absent.csv", "--json", "nowhere/out.json"}), 1, "nowhere/out.json");
}

TEST_CASE("JSON goes to a file beside the summary, or alone to standard output") {
  const test::Workspace space;
  space.write("t.csv", test::small_table);
  CHECK(test::contains(space.run({"inspect", "t.csv", "--json", "t.json"}).out, "Samples"));
  CHECK(space.run({"inspect", "t.csv", "--json", "-"}).out == space.read("t.json"));
}

TEST_CASE("an output goes where its path leads") {
  const test::Workspace space;
  space.write("t.csv", test::small_table);
  space.write("log.txt", "earlier\n");
  REQUIRE(space.run({"inspect", "t.csv", "--json", "/dev/stdout"}, ">>log.txt").status == 0);
  CHECK(space.read("log.txt").starts_with("earlier\n"));
  CHECK(test::contains(space.read("log.txt"), "\"samples\""));

  std::filesystem::create_symlink("later.json", space.path("link.json"));
  REQUIRE(space.run({"inspect", "t.csv", "--json", "link.json"}).status == 0);
  CHECK(std::filesystem::is_symlink(space.path("link.json")));
  CHECK(test::contains(space.read("later.json"), "\"samples\""));

  for (const char* option : {"--model", "--report", "--json", "--group", "--folds"}) {
    test::check_refusal(space.run({"select", "t.csv", option, ""}), 2, option);
  }
}

TEST_CASE("control bytes and broken UTF-8 in names reach neither the terminal nor the report") {
  const test::Workspace space;
  std::string table = "id,class,g\xFF\x1B[2J\n";
  for (int i = 0; i < 8; ++i) {
    table += "s\x1B[31m\xC2\x9B" + std::to_string(i) + (i < 4 ? ",A\xE9,0." : ",B,9.") + std::to_string(i) + "\n";
  }
  space.write("t.csv", table);
  const test::Outcome selected = space.run({"select", "t.csv", "--report", "r.html", "--model", "m"});
  const test::Outcome predicted = space.run({"predict", "m", "t.csv", "--csv", "-"});
  REQUIRE(predicted.status == 0);
  for (const std::string& text : {selected.out, predicted.out, predicted.err, space.read("r.html")}) {
    CHECK_FALSE(test::contains(text, "\x1B"));
    CHECK_FALSE(test::contains(text, "\xC2\x9B"));
    CHECK_NOTHROW(nlohmann::json(text).dump());  // which throws unless it is UTF-8
  }
}
