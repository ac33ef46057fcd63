// GCT, RES, CLS, ARFF, LIBSVM and GEO files, and what holds for every format.
#include <fstream>

#include "bitflock/core/random.hpp"
#include "io/reading.hpp"
#include "support/data.hpp"

using test::clean;
using test::inspect;
using test::replaced;

namespace {

const std::string cls_file = "4 2 1\n# A B\n0 0 1 1\n";
const std::string gct_file =
    "#1.2\n2\t4\nName\tDescription\ts1\ts2\ts3\ts4\ng1\t\"lone\t1.5\t2\t9\t8\ng2\t17\t5\t-3\t4\t6.25\n";
const std::string gct13_file =
    "#1.3\n2\t4\t1\t2\nid\tentrez\ts1\ts2\ts3\ts4\narm\tna\tA\tA\tB\tB\ndose\t\t1\t2\t3\t4\ng1\t7157\t1."
    "5\t2\t9\t8\ng2\t672\t5\t-3\t4\t6.25\n";
const std::string res_file =
    "Description\tAccession\ts1\t\ts2\t\ts3\t\ts4\n\tx\t\ty\t\tz\t\tw\n2\nB\" "
    "unit\tg1\t1.5\tA\t2\tP\t9\tM\t8\tA\nother\tg2\t5\tP\t-3\tA\t4\tA\t6.25\tP\n";
const std::string arff_file =
    "% it's a comment\n@RELATION r\n@attribute 'g1' REAL\n@attribute g2 integer [1,10] % 5\" more\n@attribute arm { "
    "'A', \"B\" }\n@data\n"
    "1.5,5,A\n2\t-3\t'A' % note\n{0 9, 1 4, 2 B}\n8, 6.25, B, {1}\n";
const std::string libsvm_file = "A 1:1.5 2:5 \nA 1:2 2:-3\nB qid:1 1:9 2:4 # note\nB 1:8\t2:6.25\n";
const std::string geo_file =
    "!Series_title\t\"T\"\n\n!Sample_geo_accession\t\"s1\"\t\"s2\"\t\"s3\"\t\"s4\"\n"
    "!Sample_characteristics_ch1\t\"arm: A\"\t\"age: 2\"\t\"arm: B\"\t\"arm: B\"\n"
    "!Sample_characteristics_ch1\t\"age: 1\"\t\"arm: A\"\t\"age: "
    "3\"\t\"\"\n!Sample_data_row_count\t\"2\"\t\"2\"\t\"2\"\t\"2\"\n"
    "!series_matrix_table_begin\n\"ID_REF\"\t\"s1\"\t\"s2\"\t\"s3\"\t\"s4\"\n\"g1\"\t1.5\t2\t9\t8\n\"g2\"\t5\t-3\t4\t6."
    "25\n!series_matrix_table_end\n";

}  // namespace

TEST_CASE("every format gives the same data, however it was saved") {
  for (const std::string* file :
       {&test::clean_rows, &gct_file, &gct13_file, &res_file, &arff_file, &libsvm_file, &geo_file}) {
    const bool needs_labels = file == &gct_file || file == &res_file;
    const std::string expected = file == &libsvm_file ? clean.substr(6) : clean;
    const std::string padding = file == &test::clean_rows ? ",,\n" : "\t\t\n";
    for (int way = 0; way < 10; ++way) {
      const auto saved = [&](const std::string& text) -> std::string {
        switch (way) {
          case 1:
            return replaced(text, "\n", "\r\n");
          case 2:
            return replaced(text, "\n", "\r");
          case 3:
            return "\xEF\xBB\xBF" + text;
          case 4:
            return text.substr(0, text.size() - 1);
          case 5:
            return "\n" + replaced(text, "\n", "\n \n");
          case 6:
            return replaced(text, "\n", padding);
          case 7:
            return "Our study\n\n" + text;
          case 8:
            return file == &arff_file || file == &libsvm_file ? text
                                                              : replaced(replaced(text, "\"lone", "x"), "\t", ",");
          case 9:
            return file == &arff_file || file == &libsvm_file ? text
                                                              : replaced(replaced(text, "\"lone", "x"), "\t", ";");
          default:
            return text;
        }
      };
      INFO(saved(*file));
      CHECK(test::read(saved(*file), {}, needs_labels ? saved(cls_file) : "") == expected);
    }
  }
}

TEST_CASE("lines are counted across the reader's buffer, wherever a CRLF falls") {
  for (std::size_t shift = 0; shift < 5; ++shift) {
    std::string text = "class,g1" + std::string(shift, ' ') + "\r\n";
    for (int row = 0; row < 14'000; ++row) text += "A,1\r\n";
    CHECK_ERROR("line 14002, column 2", inspect(text + "B,x\r\n"));
  }
}

TEST_CASE("random matrices survive a round trip either way round") {
  bf::Stream random{11};
  for (int trial = 0; trial < 30; ++trial) {
    Eigen::MatrixXd x(1 + random.below(90), 1 + random.below(90));
    for (double& value : x.reshaped())
      value = random.below(4) == 0 ? 0 : random.normal() * std::pow(10, random.below(8));
    const auto table = [](const Eigen::MatrixXd& cells, const std::string& across, const std::string& down) {
      std::string text;
      for (Eigen::Index j = 0; j < cells.cols(); ++j) text += "," + across + std::to_string(j);
      for (Eigen::Index i = 0; i < cells.rows(); ++i) {
        text += "\n" + down + std::to_string(i);
        for (const double value : cells.row(i)) text += "," + bf::detail::number_text(value);
      }
      return text;
    };
    for (const std::string& text : {table(x, "gene", "sample"), table(x.transpose(), "sample", "gene")}) {
      const Eigen::MatrixXd read = inspect(text).data.x();
      CHECK((read.rows() == x.rows() && read.cols() == x.cols() && read == x));
    }
  }
}

TEST_CASE("files that are not text say what they are") {
  using namespace std::string_literals;
  CHECK_ERROR("UTF-16", inspect("\xFF\xFE"
                                "a\0,\0"s));
  CHECK_ERROR("workbook", inspect("PK\x03\x04"));
  CHECK_ERROR("workbook", inspect("\xD0\xCF\x11\xE0"));
  CHECK_ERROR("gzip", inspect("\x1F\x8B\x08"));
  CHECK_ERROR("binary", inspect("a\0b"s));
  CHECK_ERROR("Git LFS", inspect("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5\n"));
  CHECK_ERROR("web page", inspect("\n<!DOCTYPE html>"));
  CHECK_ERROR("empty", inspect("\n,,\n"));
}

TEST_CASE("GCT keeps empty cells and checks its counts") {
  CHECK(test::read(replaced(gct_file, "\t2\t9", "\t\tNA"), {}, cls_file) ==
        "g1 g2 | A 1.5 5 | A ? -3 | B ? 4 | B 8 6.25");
  CHECK(test::read("#1.3\n1\t2\t0\t0\nid\ta\tb\n7\t1\t2\n") == "7 | 1 | 2");
  CHECK(std::isnan(inspect(replaced(gct13_file, "-3", "-666")).data.x()(1, 1)));
  CHECK(inspect(replaced(replaced(gct13_file, "-3", "-666"), "6.25", "-900")).data.x()(1, 1) == -666);
  CHECK(inspect(gct13_file, {.label = "dose"}).data.classes() == 4);
  CHECK_ERROR("line 2: the file declares 3 rows, but holds 2", inspect(replaced(gct_file, "2\t4\n", "3\t4\n")));

  CHECK_ERROR("declares 9 rows, but holds 2; it seems cut off", inspect(replaced(gct_file, "2\t4\n", "9\t4\n")));
  CHECK_ERROR("declares 1 row, but holds 2", inspect(replaced(gct_file, "2\t4\n", "1\t4\n")));
  CHECK_ERROR("declares 5 samples, but its header names 4", inspect(replaced(gct_file, "2\t4\n", "2\t5\n")));
  CHECK_ERROR("too large", inspect(replaced(gct_file, "2\t4\n", "99999999999999999999\t4\n")));
  CHECK_ERROR("line 5, column 4: under 's2', 'low'", inspect(replaced(gct_file, "-3", "low")));
}

TEST_CASE("RES checks its count, and may lack sample descriptions") {
  CHECK(test::read("# note\n" + replaced(res_file, "\tx\t\ty\t\tz\t\tw", ""), {}, cls_file) == clean);
  CHECK_ERROR("declares 7 rows, but holds 2", inspect(replaced(res_file, "\n2\n", "\n7\n")));
  CHECK_ERROR("cut off", inspect(res_file.substr(0, res_file.size() - 9)));
}

TEST_CASE("CLS codes are named where the Broad's two readings agree") {
  for (const char* file : {"4 2 1\n#A B\n0\t0 1 1 ", "4 2 1\n# B A\nA A B B", "4 2 1\nA A B B",
                           "# note\n4 2 1\n# A B\n1 1 2 2", "4 2 1\n# A B\nx x y y"}) {
    CHECK(test::read(file) == "| A | A | B | B");
  }
  const std::string disputed = "4 2 1\n# A B\n1 1 0 0\n";
  CHECK_ERROR("GenePattern reads it as 'B' (--cls-codes index) and GSEA as 'A'", inspect(disputed));
  CHECK(test::read(disputed, {.cls_codes = bf::ClsCodes::index}) == "| B | B | A | A");
  CHECK(test::read(disputed, {.cls_codes = bf::ClsCodes::appearance}) == "| A | A | B | B");
  CHECK_ERROR("continuous", inspect("#numeric\n#age\n1.5 2.5\n"));
  CHECK_ERROR("declares 5 samples, but holds 4 labels", inspect("5 2 1\n# A B\n0 0 1 1\n"));
  CHECK_ERROR("declares 2 classes", inspect("4 2 1\n# A B\n0 0 1 2\n"));
}

TEST_CASE("ARFF finds its class and fills sparse rows") {
  const std::string head = "@relation r\n@attribute class {1,2}\n@attribute 'a b' numeric\n@attribute on{0,1}\n@data\n";
  CHECK(test::read(head + "{}\n{0 2,2 1}\n{1 ?}, {3}\n2,.5,0\n") == "a b on | 1 0 0 | 2 0 1 | 1 ? 0 | 2 0.5 0");
  CHECK(test::read("@relation r\n@attribute id numeric\n@attribute g numeric\n@attribute k {'it\\'s, 5%',b "
                   "c}\n@data\n1,2,'it\\'s, 5%'\n2,3,b c\n") == "g | it's, 5% 2 | b c 3");
  CHECK_ERROR("ambiguous", inspect("@relation r\n@attribute p {a,b}\n@attribute g real\n@attribute q "
                                   "{c,d}\n@data\na,1,c\na,2,d\nb,3,c\nb,4,d\n"));
  CHECK_ERROR("line 6, column 1: under 'class', '3' is not one of the declared", inspect(head + "3,1,0\n"));
  CHECK_ERROR("'99999999999' is not an index", inspect(head + "{99999999999 1}\n"));
  CHECK_ERROR("cut off", inspect(head + "{0 2,2"));
  CHECK_ERROR("cut off", inspect("@relation r\n@attribute a real\n"));
  const std::string coded = "@relation r\n@attribute p {0,1}\n@attribute q {0,1}\n@data\n0,0\n0,1\n1,0\n1,1\n";
  CHECK_ERROR("ambiguous", inspect(coded));
  CHECK(test::read(coded, {.label = "p"}) == "q | 0 0 | 0 1 | 1 0 | 1 1");
  CHECK(test::read("% 1 2 3 4 5 6 7 8 9\n" + arff_file.substr(arff_file.find('@'))) == clean);
  CHECK_ERROR("'relational'", inspect("@relation r\n@attribute bag relational\n"));
}

TEST_CASE("LIBSVM labels compare as numbers, and absent cells are 0") {
  CHECK(test::read("-1\n+1 2:5\n1.0 1:1 3:nan\n") == "| -1 0 0 0 | +1 0 5 0 | +1 1 0 ?");
  CHECK(test::read("1 0:7 1:5\n2 1:3\n") == "0 1 | 1 7 5 | 2 0 3");
  CHECK(test::read("1 1:3\n", {.expected = bf::ExpectedFeatures{{"1"}, 3}}) == "0 1 2 | 1 0 3 0");
  CHECK(test::read("1:3\n2:4 4:1\n", {.expected = bf::ExpectedFeatures{.count = 3}}) == "| 3 0 0 | 0 4 0");
  CHECK_ERROR("line 2, column 3: the index 1 follows 2", inspect("1 1:1\n2 2:1 1:1\n"));
  CHECK_ERROR("too large", inspect("1 1:1 99999999999:1\n"));
  CHECK_ERROR("too large", inspect("1 1:1\n2 900:1\n", {.max_cells = 1000}));
  CHECK_ERROR("'inf' is infinite", inspect("1 1:1 2:inf\n"));
  CHECK_ERROR("cut off", inspect("1 1:1\n2 1:1 2:"));
  CHECK_ERROR("line 2, column 1: the label 'l'", inspect("1 1:1\nl 1:2\n"));
  CHECK_ERROR("precomputed kernel", inspect("1 0:1 1:4\n2 0:2 1:6\n1 0:3 1:1\n"));
}

TEST_CASE("a GEO series matrix is checked for damage, and serves as a sheet") {
  CHECK_ERROR("cut off", inspect(replaced(geo_file, "!series_matrix_table_end\n", "")));
  CHECK_ERROR("declares 2 rows, but the table holds 1", inspect(replaced(geo_file, "\"g1\"\t1.5\t2\t9\t8\n", "")));
  CHECK(inspect(geo_file, {.label = "age"}).data.samples() == 3);
  CHECK(test::read("GeneID\ts3\ts1\n7157\t1\t2\n672\t3\t4\n", {}, geo_file) == "7157 672 | B 1 3 | A 2 4");
}

TEST_CASE("the real files hold their first and last cells in place") {
  const auto files = test::shared_data("files");
  if (!files) return;
  const auto check = [&](const char* name, double first, double last, const bf::ReadOptions& options = {}) {
    INFO(name);
    const bf::Dataset data = bf::read_dataset(*files / name, options);
    CHECK(data.x()(0, 0) == first);
    CHECK(data.x().reshaped()(data.x().size() - 1) == last);
    return data;
  };
  const bf::Dataset gct = check("gct/all_aml_train.gct", -214, -10);
  const bf::Dataset res = check("res/all_aml_train.res", -214, -10);
  CHECK((gct.x() == res.x() && gct.feature_names() == res.feature_names() && gct.sample_names() == res.sample_names()));
  const bf::Dataset csv = check("golub/data_set_ALL_AML_train.csv", -214, -10);
  CHECK((csv.x() == check("golub/data_set_ALL_AML_train.txt", -214, -10).x() &&
         csv.feature_names() == gct.feature_names()));
  check("arff/wine.arff", 14.23, 560);
  check("libsvm/heart_scale", 0.708333, -1);
  check("whitespace/colon-cancer.txt", 2.08075, 0.06415);
  check("whitespace/colon.csv", 8589.4163, 39.63125, {.labels = *files / "whitespace/colon_labels.csv"});
  check("r/colon.csv", 3.9339636520382, 1.59803777053104);
  check("csv/RNAseq_mat_top20.csv", 4.694553688, 7.423833457);
}
