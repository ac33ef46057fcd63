// Choosing the class, joining sample sheets, groups, and files of folds.
#include "io/reading.hpp"

using test::clean;
using test::inspect;
using test::replaced;

namespace {

const std::string unlabelled_rows = "id,g1,g2\ns1,1.5,5\ns2,2,-3\ns3,9,4\ns4,8,6.25\n";
const std::string unlabelled_columns = "id,s1,s2,s3,s4\ng1,1.5,2,9,8\ng2,5,-3,4,6.25\n";

using FoldLists = std::vector<std::vector<std::size_t>>;

FoldLists folds_in(const std::string& text, const std::vector<std::string>& names = {}) {
  return bf::read_folds("data", names, test::with_files({}, text));
}

}  // namespace

TEST_CASE("a sheet is joined by id, in any order and form") {
  for (const std::string& sheet :
       {test::clean_sheet, std::string("s4,B\ns1,A\ns3,B\ns2,A\n"), std::string("arm;name\nB;S4\nA;S1\nB;S3\nA;S2\n"),
        std::string("arm\ns4 B\ns1 A\ns3 B\ns2 A\n"), std::string(",who,arm\n0,s4,B\n1,s1,A\n2,s3,B\n3,s2,A\n"),
        "Samples\n\n" + test::clean_sheet + "s1,A\n"}) {
    INFO(sheet);
    CHECK(test::read(unlabelled_rows, {}, sheet) == clean);
    CHECK(test::read(unlabelled_columns, {}, sheet) == clean);
  }
  CHECK(test::read("X1.a,X2.a\ng1,1,2\ng2,3,4\n", {}, "id,class\n2-a,B\n1-a,A\n") == "g1 g2 | A 1 3 | B 2 4");
  CHECK(test::read("id,3,1,2\ng1,1,2,3\ng2,4,5,6\n", {}, ",patient,class\n0,3,A\n1,2,B\n2,1,C\n3,4,C\n") ==
        "g1 g2 | A 1 4 | C 2 5 | B 3 6");
  CHECK(test::read("id,a\n7,1\n", {}, "7,A\n3,B\n5,B\n9,A\n") == "a | A 1");
}

TEST_CASE("labels without ids are taken by position, and their count settles the orientation") {
  for (const char* sheet : {"A\nA\nB\nB\n", "arm\nA\nA\nB\nB\n", "A,A,B,B", "4 2 1\n# A B\n0 0 1 1\n"}) {
    INFO(sheet);
    CHECK(test::read(unlabelled_rows, {}, sheet) == clean);
    CHECK(test::read("1.5 2 9 8\n5 -3 4 6.25\n", {}, sheet) == clean.substr(6));
  }
  CHECK(test::read("g1\n1\n2\n3\n5\n", {}, "type A\ntype A\ntype B\ntype B\n") ==
        "g1 | type A 1 | type A 2 | type B 3 | type B 5");
  CHECK(test::read(unlabelled_rows, {}, ",x\n1,A\n2,A\n3,B\n4,B\n") == clean);
  CHECK_ERROR("3 entries, but data has 4 samples", inspect(unlabelled_rows, {}, "A\nA\nB\n"));
  CHECK_ERROR("--samples-in", inspect("1.5,2\n3,4.5\n", {}, "A\nB\n"));
}

TEST_CASE("a sheet with ids is not joined by position to a table without any") {
  const std::string sheet = "id,class\nP3,A\nP1,B\nP4,A\nP2,B\n";
  CHECK_ERROR("nothing shows that their order", inspect("g1,g2\n1.5,2\n3.5,4\n0.5,1\n2.5,7\n", {}, sheet));
}

TEST_CASE("ids that do not match are never joined by position") {
  CHECK(inspect(unlabelled_rows, {}, replaced(test::clean_sheet, "s2", "s7")).notes.at(0) ==
        "left out 1 sample (not in the sample sheet): 's2'");
  CHECK_ERROR("ids do not match", inspect(unlabelled_columns, {}, "id,class\nt1,A\nt2,A\nt3,B\nt4,B\n"));
  CHECK_ERROR("sheet, line 7: the id 's1' is repeated", inspect(unlabelled_rows, {}, test::clean_sheet + "s1,B\n"));
  CHECK(inspect(unlabelled_columns, {.exclude = {"s2"}}, replaced(test::clean_sheet, "s2", "s7")).data.samples() == 3);
}

TEST_CASE("an ambiguous or absent class lists the candidates and the option") {
  const std::string two = "arm,stage,g1,g2\nA,I,1.5,5\nA,II,2,-3\nB,I,9,4\nB,II,8,6.25\n";
  CHECK_ERROR("--label NAME. The candidates are 'arm' ('A', 'B'), 'stage' ('I', 'II')", inspect(two));
  CHECK(test::read(two, {.label = "ARM"}) == clean);
  CHECK(test::read(two, {.exclude = {"stage"}}) == clean);
  CHECK(test::read(two, {.group = "stage"}) == clean);
  CHECK(test::read(replaced(two, "arm", "Class")) == clean);
  CHECK_ERROR("no column, row or tag 'army' for --label; the candidates are 'arm', 'stage'",
              inspect(two, {.label = "army"}));

  const std::string coded = "g1,dead\n1.5,0\n2,0\n9,1\n8,1\n";
  CHECK_ERROR("(the candidates are 'dead')", inspect(coded, {.require_labels = true}));
  CHECK(test::read(coded, {.label = "dead"}) == "g1 | 0 1.5 | 0 2 | 1 9 | 1 8");
  CHECK(test::read(replaced(coded, "dead", "Outcome")) == "g1 | 0 1.5 | 0 2 | 1 9 | 1 8");
  CHECK_ERROR("'ward' ('x', 'y'), 'dead'", inspect("ward,g1,dead\nx,1.5,0\ny,2,0\nx,9,1\ny,8,1\n"));
  CHECK_ERROR("nothing but ids", inspect(unlabelled_rows, {}, "id\ns1\ns2\ns3\ns4\n"));
  CHECK(inspect(unlabelled_rows, {}, "id,arm\ns1,A\ns2,A\ns3,B\ns4,C\n").data.classes() == 3);
  CHECK(test::read(replaced(test::clean_rows, "B,9", "B\xC2\xA0,9")) == clean);
  CHECK_ERROR("'sex'", inspect(replaced(test::clean_rows, "class", "sex"), {.require_labels = true}));
  CHECK_ERROR("--labels FILE", inspect(unlabelled_rows, {.require_labels = true}));
}

TEST_CASE("the table's own class column is no feature when a sheet gives the labels") {
  CHECK(test::read("id,class,g1,g2\ns1,0,1.5,5\ns2,0,2,-3\ns3,1,9,4\ns4,1,8,6.25\n", {}, test::clean_sheet) == clean);
  CHECK(test::read("0,1.5\n0,2\n1,9\n1,8\n", {}, "A\nA\nB\nB\n") == "| A 1.5 | A 2 | B 9 | B 8");
}

TEST_CASE("a sample without a label is left out, and labels that differ only in case are refused") {
  CHECK(inspect(replaced(test::clean_rows, "B,9", "NA,9")).data.sample_names() ==
        std::vector<std::string>{"1", "2", "4"});
  CHECK_ERROR("line 3: the labels 'ill' and 'Ill'", inspect("class,g1\nill,1\nIll,2\nwell,3\n"));
  CHECK(test::read("class,g1\nn/a,1\nnull,2\n") == "g1 | n/a 1 | null 2");
}

TEST_CASE("groups come from a column, a row or the sheet, and are no feature") {
  const std::vector<int> pairs{0, 1, 0, 1};
  const auto check = [&](const std::string& text, const std::string& sheet) {
    const bf::Dataset data = inspect(text, {.group = "litter"}, sheet).data;
    CHECK(test::shown(data) == clean);
    CHECK(data.groups() == pairs);
  };
  check("class,g1,litter,g2\nA,1.5,1,5\nA,2,2,-3\nB,9,1,4\nB,8,2,6.25\n", "");
  check(unlabelled_columns + "litter,1,2,1,2\narm,A,A,B,B\n", "");
  check(unlabelled_columns, "id,litter,arm\ns4,y,B\ns3,x,B\ns2,y,A\ns1,x,A\n");
  check("id,class,g1,g2\ns1,A,1.5,5\ns2,A,2,-3\ns3,B,9,4\ns4,B,8,6.25\n", "id,litter\ns4,y\ns3,x\ns2,y\ns1,x\n");
  CHECK(inspect("patient,class,g1\n7,A,1\n9,A,2\n7,B,3\n9,B,5\n", {.group = "patient"}).data.groups() == pairs);
}

TEST_CASE("a file without features is no Dataset") {
  CHECK_ERROR("no numeric features", bf::read_dataset("data", test::with_files({}, test::clean_sheet)));
}

TEST_CASE("folds are read as users save them") {
  const FoldLists expected{{0, 1, 0, 1}, {1, 1, 0, 0}};
  for (const char* text :
       {"repeat1,repeat2\n0,1\n1,1\n0,0\n1,0\n", "0 1\n1 1\n0 0\n1 0",
        "Folds\r\n\r\na;b\r\n0.0;1\r\n1;1\r\n;\r\n0;0\r\n1;0\r\n", ",r1,r2\n0,0,1\n1,1,1\n2,0,0\n3,1,0\n",
        "V1 V2\n\"1\" 0 1\n\"2\" 1 1\n\"3\" 0 0\n\"4\" 1 0\n", "id,r1,r2\na,0,1\nb,1,1\nc,0,0\nd,1,0\n"}) {
    INFO(text);
    CHECK(folds_in(text) == expected);
    CHECK(folds_in(text, {"a", "b", "c", "d"}) == expected);
  }
  CHECK(folds_in("id,fold\nb,1\nc,2\na,0\n", {"a", "b", "c"}) == FoldLists{{0, 1, 2}});
  CHECK(folds_in("0\n1\n2\n3\n4\n5\n") == FoldLists{{0, 1, 2, 3, 4, 5}});
  CHECK(folds_in("repeat1,repeat2\n0,0\n1,1\n2,0\n3,1\n4,0\n").size() == 2);
  CHECK_ERROR("line 3, column 'r2': '-1' is not a fold number", folds_in("r1,r2\n0,1\n1,-1\n0,0\n"));
  CHECK_ERROR("'' is not a fold number", folds_in("r1,r2\n0,1\n1,\n0,0\n"));
  CHECK_ERROR("ids do not match", folds_in("id,fold\nb,1\nc,0\n", {"a", "b"}));
}
