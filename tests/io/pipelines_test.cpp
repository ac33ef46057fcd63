// What pipelines and other tools write: the made-up files in tests/cases/files, and the rules behind them.
#include <algorithm>
#include <fstream>
#include <map>

#include "io/reading.hpp"
#ifdef BITFLOCK_HAS_ZLIB
#include "bitflock/io/gzip.hpp"
#endif

using test::clean;
using test::inspect;
using test::replaced;

namespace {

const std::filesystem::path cases = BITFLOCK_IO_CASES;

// "--labels FILE --label NAME" and the like.
bf::ReadOptions options_of(const std::string& arguments) {
  bf::ReadOptions options;
  const std::vector<std::string> words = bf::detail::split_fields(arguments, {' ', true});
  for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
    if (words[i] == "--labels") options.labels = cases / words[i + 1];
    if (words[i] == "--label") options.label = words[i + 1];
    if (words[i] == "--columns") options.columns = words[i + 1];
    if (words[i] == "--samples-in") options.samples_in = bf::SamplesIn::columns;
  }
#ifdef BITFLOCK_HAS_ZLIB
  options.open = bf::open_gzip;
#endif
  return options;
}

std::string class_counts(const bf::Dataset& data) {
  std::string text;
  for (std::size_t code = 0; code < data.classes(); ++code)
    text += (code > 0 ? "; " : "") + data.class_names()[code] + "=" + std::to_string(data.class_counts()[code]);
  return text;
}

const std::string genes = "g1,1.5,2,9,8\ng2,5,-3,4,6.25\n";

}  // namespace

TEST_CASE("each made-up pipeline file gives its listed answer, and each joined sample its own label") {
  const std::map<std::string, std::string> refusals{{"yeast_by_cells.tsv", "--samples-in"},
                                                    {"second_member_damaged.tsv.gz", "damaged"},
                                                    {"bgzip_no_eof.tsv.gz", "cut off"},
                                                    {"sparse.mtx", "Matrix Market"},
                                                    {"gds.soft", "SOFT"},
                                                    {"mwtab.txt", "mwTab"},
                                                    {"table.biom", "BIOM"}};
  std::ifstream expected(cases / "expected.tsv");
  std::string row;
  std::getline(expected, row);
  std::size_t rows = 0;
  for (; std::getline(expected, row); ++rows) {
    INFO(row);
    const std::vector<std::string> cells = bf::detail::split_fields(row, {'\t'});
    const std::string& name = cells[0];
#ifndef BITFLOCK_HAS_ZLIB
    if (name.ends_with(".gz")) continue;
#endif
    const bf::ReadOptions options = options_of(cells[1]);
    if (refusals.contains(name)) {
      CHECK(cells[5] != "no");
      CHECK_ERROR(refusals.at(name), bf::read_dataset(cases / name, options));
      continue;
    }
    const bf::Dataset data = bf::read_dataset(cases / name, options);
    CHECK(std::to_string(data.samples()) == cells[2]);
    CHECK(std::to_string(data.features()) == cells[3]);
    CHECK(class_counts(data) == (name == "arff_escape.arff" ? "x\ty=3; xty=3" : cells[4]));
    for (std::size_t sample = 0; sample < data.samples() && !options.labels.empty(); ++sample) {
      const std::string id = data.sample_name(sample);
      CHECK(data.class_names()[data.labels()[sample]] == (id.at(id.find("lib") + 3) <= 'F' ? "sick" : "well"));
    }
  }
  CHECK(rows == 40);
}

TEST_CASE("ids are found by their values, and never overruled by row numbers") {
  const std::string table = "gene,s1,s2,s3,s4\n" + genes;
  CHECK(test::read(table, {}, "tube,Label,arm\nw,s4,B\nx,s1,A\ny,s3,B\nz,s2,A\n") == clean);
  CHECK(test::read(table, {}, "arm,type\nB,s4\nA,s1\nB,s3\nA,s2\n") == clean);
  CHECK(test::read("gene,104,101,103,102\n" + genes, {}, "arm,Group\nA,101\nB,102\nB,103\nA,104\n") == clean);
  const std::string indexed = ",sample,g1\n0,s1,1.5\n1,s2,2\n2,s3,9\n3,s4,8\n";
  CHECK_ERROR("The ids here are 't1', 't2', 't3', 't4', and those there are 's1'",
              inspect(indexed, {}, ",sample,arm\n0,t1,A\n1,t2,A\n2,t3,B\n3,t4,B\n"));
  CHECK(test::read(indexed, {}, ",sample,arm\n0,s4,B\n1,s3,B\n2,s9,A\n3,s1,A\n") == "g1 | A 1.5 | B 9 | B 8");
  CHECK_ERROR("do not match", inspect(",g1\n0,1.5\n1,2\n2,9\n3,8\n", {}, "id,arm\n1,A\n2,A\n3,B\n4,B\n"));
  CHECK_ERROR("do not match", inspect(table, {}, "arm,Group\nA,t1\nA,t2\nB,t3\nB,t4\n"));
  CHECK_ERROR("do not match", inspect(table, {}, "id,arm\ns1,A\nt2,A\nt3,B\nt4,B\n"));
  CHECK_ERROR("which are 's4', 's1'", inspect(",aa1,aa2\nbb1,1.5,2\nbb2,3,4.5\n", {}, test::clean_sheet));
  CHECK(test::read("id,g1\np,1\np,2\nq,3\nq,4\n", {}, "id,arm\np,A\np,B\nq,A\nq,B\n") == "g1 | A 1 | B 2 | A 3 | B 4");
}

TEST_CASE("a heading matches the one id that it holds as whole words") {
  const std::string sheet = "id,arm\ns1,A\ns10,A\ns1_b,B\ns-4,B\n";
  CHECK(test::read("gene,/x/s1.bam,/x/s10.bam,/x/s1_b.bam,X.x.S.4.bam\n" + genes, {}, sheet) == clean);
  CHECK(test::read("gene,s1.bam,s10_vs_s1,xs1_b2,s-4.bam,s1_b.bam\ng1,1,2,3,4,5\n", {}, sheet) ==
        "g1 | A 1 | B 4 | B 5");
  CHECK_ERROR("'s1' has several columns ('s1 raw', 's1 scaled')",
              inspect("gene,s1 raw,s10 raw,s1 scaled,s10 scaled\n" + genes, {}, sheet));
  const bf::Dataset rows = inspect("id,g1\ns1.a,1\ns1.c,2\ns-4.a,3\ns-4.c,4\n", {}, sheet).data;
  CHECK(rows.groups() == std::vector<int>{1, 1, 0, 0});
}

TEST_CASE("what the sheet does not name or label is left out with a note") {
  const bf::Reading reading =
      inspect("gene,s1,score,s2,s3,peptides,s4,s9\ng1,1.5,7,2,9,0;1,8,0\ng2,5,<1,-3,4,2;3,6.25,0\n", {},
              replaced(test::clean_sheet, "s9,C", "s9,[Not Available]"));
  CHECK(test::shown(reading.data) == clean);
  CHECK(reading.notes == std::vector<std::string>{"left out 1 numeric column (not in the sample sheet): 'score'",
                                                  "left out 1 sample (no class in 'class'): 's9'"});
  CHECK_ERROR("'<1' is not a plain number",
              inspect("gene,s1,s2,s3,s4\n" + replaced(genes, "-3", "<1"), {}, test::clean_sheet));
  CHECK_ERROR("'Filtered' is not a number",
              inspect("gene,s1,s2,s3\ng1,1,Filtered,3\ng2,4,Filtered,5\ng3,6,7,8\n", {}, test::clean_sheet));
  CHECK(test::read("gene,start,end\ng1,1,2\n", {}, "id,class\nend,B\nstart,A\n") == "g1 | A 1 | B 2");
  CHECK_ERROR("all of them", inspect("class,g1\nNA,1\nNA,2\n", {.require_labels = true}));
}

TEST_CASE("one kind of column is picked, and several are refused") {
  const std::string table =
      "Protein IDs,Intensity,s1 Intensity,s2 Intensity,s1 MaxLFQ Intensity,s2 MaxLFQ Intensity,Evidence\n"
      "g1,3,1,2,5,6,0;1\ng2,7,3,4,7,8,2;3\n";
  const std::string sheet = "id,class\ns2,B\ns1,A\n";
  for (const std::string& labels : {sheet, std::string()})
    CHECK_ERROR("'Intensity', 'MaxLFQ Intensity'. Choose one with --columns", inspect(table, {}, labels));
  CHECK(test::read(table, {.columns = "Intensity"}, sheet) == "g1 g2 | A 1 3 | B 2 4");
  CHECK(test::read(table, {.columns = "maxlfq intensity"}, sheet) == "g1 g2 | A 5 7 | B 6 8");
  CHECK(inspect(table, {.columns = "Intensity"}).data.sample_names() == std::vector<std::string>{"s1", "s2"});
  CHECK(test::read(table, {}, "id,class\ns1 Intensity,A\ns2 Intensity,B\n") == "g1 g2 | A 1 3 | B 2 4");
  CHECK(test::read("ID_REF,s1,Detection Pval,s2,Detection Pval\n" + genes) == "g1 g2 | 1.5 5 | 9 4");
  CHECK_ERROR("the kinds are 'Intensity'", inspect(table, {.columns = "iBAQ"}));
  CHECK(test::read("class,age,mz1,mz2\nA,50,1,2\nB,60,3,4\n", {.columns = "mz"}) == "mz1 mz2 | A 1 2 | B 3 4");
}

TEST_CASE("a quoted field may hold breaks and separators, and a lone quote swallows nothing") {
  const std::string table = "class,note,g1,g2\nA,\"x\n\n\"\"y\"\",\nz\",1.5,5\nA,\"\n\",2,-3\nB,a,9,4\nB,b,8,6.25\n";
  CHECK(test::read(table) == clean);
  CHECK(test::read(replaced(table, "\n", "\r\n")) == clean);
  CHECK(test::read(replaced(table, "z", "\tz")) == clean);
  CHECK_ERROR("line 9, column 3", inspect(replaced(table, ",8,", ",x,")));
  CHECK(test::read("class\tnote\tg1\nA\t\"x\ty\"\t1\nB\tz\t2\n") == "g1 | A 1 | B 2");
  CHECK(test::read("class\tnote\tg1\nA\t\"x\t1\nB\t5\"\t2\n") == "g1 | A 1 | B 2");
}

TEST_CASE("a commented header is told from comments above a header") {
  const std::string table = "# Constructed from biom file\n#OTU ID,s1,s2,s3,s4\n" + genes;
  const std::string body = "s4,B,\ns1,A,x\ns3,B,\ns2,A,\n";
  for (const char* top : {"#SampleID,arm,note\n#q2:types,categorical,categorical\n", "#SampleID,arm,note\n#A mapping\n",
                          "#Sample ID,Arm,Note\n#STRING,STRING,STRING\n#1,1,1\nSAMPLE_ID,arm,note\n"}) {
    INFO(top);
    CHECK(test::read(table, {.label = "arm"}, top + body) == clean);
  }
}

TEST_CASE("Orange's and PLINK's declarations give each column its role") {
  const std::string rows = "1.5\t5\t7\tA\n2\t-3\t1\tA\n9\t4\t3\tB\n8\t6.25\t2\tB\n";
  for (const char* top : {"g1\tg2\tx\tk\nc\tc\tc\td\n\t\tmeta\tclass\n", "g1\tg2\tx\tk\n\t\t\tA B\n\t\ti\tclass\n",
                          "C#g1\tg2\tmC#x\tcD#k\n"}) {
    INFO(top);
    CHECK(test::read(top + rows) == clean);
  }
  CHECK(inspect("g1\tg2\tx\tk\nc\tc\tc\td\n\t\t\t\n" + rows).data.features() == 3);

  std::string raw = "FID IID PAT MAT SEX PHENOTYPE rs1_A\n";
  for (int i = 0; i < 9; ++i)
    raw += std::to_string(i / 2) + " " + std::to_string(i % 2) + " 0 0 1 " + "121212120"[i] + " NA\n";
  const bf::Dataset families = inspect(raw).data;
  CHECK((families.samples() == 8 && families.features() == 1 && families.group_names().size() == 4));
  CHECK_ERROR("first six headings", inspect(replaced(raw, "FID ", "FID\xC2\xA0")));
  CHECK(test::read("gene,s1,s2,s3\ng1,1,2,3\n", {.label = "6"}, "f s3 0 0 1 2\nf s2 0 0 2 -9\nf s1 0 0 1 1\n") ==
        "g1 | 1 1 | 2 3");
  CHECK(families.sample_name(3) == "1_1");
}

TEST_CASE("a counter's summaries are no genes, unless a model was trained on them") {
  const std::string table = "gene,s1,s2,s3,s4\nN_unmapped,1,1,1,1\n" + genes + "__no_feature,7,7,1,1\n";
  CHECK(test::read(table, {}, test::clean_sheet) == clean);
  CHECK(inspect(table, {.expected = bf::ExpectedFeatures{{"g1"}, 2}}).data.features() == 2);
  CHECK(inspect(table, {.expected = bf::ExpectedFeatures{{"g1"}, 4}}).data.features() == 4);
}

TEST_CASE("a feature's description is kept, a symbol before other text") {
  const auto described = [](const std::string& text) {
    return inspect(text, {.exclude = {"g2"}}).data.feature_descriptions();
  };
  const std::vector<std::string> symbols{"TP53", ""};
  CHECK(described("gene_id,Description,gene_name,s1,s2\ng1,x,TP53,1,2\ng2,y,MYC,3,4\ng3,z,NA,5,6\n") == symbols);
  const std::string gct = "#1.2\n3\t1\nName\tDescription\ts1\ng1\tTP53\t1\ng2\tna\t2\ng3\tna\t3\n";
  CHECK(described(gct) == symbols);
  CHECK(described(replaced(gct, "TP53", "na")).empty());
}

TEST_CASE("formats that are not read are named, whatever the options") {
  using namespace std::string_literals;
  const bf::ReadOptions forced{.label = "1", .samples_in = bf::SamplesIn::rows};
  CHECK_ERROR("HDF5", inspect("\x89HDF\r\n\x1A\n\0"s, forced));
  CHECK_ERROR("MATLAB", inspect("MATLAB 5.0 MAT-file, Platform: x\0"s, forced));
  CHECK_ERROR("R data", inspect("RDX3\nX\n\0\0\0\3"s, forced));
  CHECK_ERROR("R data", inspect("X\n\0\0\0\2"s, forced));
  CHECK_ERROR("BIOM", inspect("{\"id\":null,\"data\":[[0,1,2],\n[1,1,3]]}", forced));
}
