// Subjects, batches, survival times, and labels that are no classes.
#include "io/reading.hpp"

using test::inspect;
using test::replaced;
using Names = std::vector<std::string>;

namespace {

// Eight samples with a class, two genes, and between those one more column.
std::string with_column(const std::string& heading, const Names& values, const std::string& label = "class") {
  std::string text = "sample," + label + ",g1," + heading + ",g2\n";
  for (std::size_t i = 0; i < values.size(); ++i) {
    text +=
        "s" + std::to_string(i) + (i < 4 ? ",A," : ",B,") + std::to_string(i * 7 % 5) + ".5," + values[i] + ",0.25\n";
  }
  return text;
}

const Names two_genes{"g1", "g2"};
const Names paired{"1", "1", "2", "2", "3", "3", "4", "4"};
const Names measured{"7.1", "6.2", "8.5", "7.7", "5.9", "6.6", "7.3", "8.1"};
const Names read_counts{"71", "620", "85", "0", "59", "66", "71", "81"};
const std::vector<int> in_pairs{0, 0, 1, 1, 2, 2, 3, 3};

}  // namespace

TEST_CASE("a subject column that repeats gives the groups, and is neither a feature nor the class") {
  for (const char* heading : {"patient", "Patient ID", "PATIENTID", "subject", "SUBJID", "donor_id", "Donor", "mouse",
                              "host_subject_id", "case_id", "PATNO", "Participant #", "individual"}) {
    for (const Names& values : {paired, Names{"a", "A", "b", "b", "c", "c", "d", "d"}}) {
      INFO(heading << ": " << values[0]);
      const std::string text = with_column(heading, values, "arm");
      const bf::Dataset data = inspect(text, {.require_labels = true}).data;
      CHECK(data.feature_names() == two_genes);
      CHECK(data.class_names() == Names{"A", "B"});
      CHECK(data.groups() == in_pairs);
      CHECK(data.groups_from() == heading);
      const bf::Dataset independent = inspect(text, {.no_groups = true}).data;
      CHECK((independent.groups().empty() && independent.feature_names() == two_genes));
    }
  }
  CHECK(inspect(with_column("patient", {"1", "2", "3", "4", "5", "6", "7", "9"})).data.groups().empty());
  CHECK(inspect(with_column("patient", paired), {.exclude = {"patient"}}).data.groups().empty());
  CHECK(inspect(with_column("patient", paired), {.label = "patient"}).data.groups().empty());
  CHECK_ERROR("no_groups", inspect(test::clean_rows, {.group = "g1", .no_groups = true}));
}

TEST_CASE("subjects are found in a row and in the sheet, and a sample without one stands alone") {
  const std::string genes = "gene,s1,s2,s3,s4\ng1,1.5,2,9,8\ng2,5,-3,4,6.25\n";
  const std::vector<int> crossed{0, 1, 0, 1};
  CHECK(inspect(genes + "class,A,A,B,B\ndonor,5,7,5,7\n").data.groups() == crossed);
  CHECK(inspect(genes, {}, "id,subject,arm\ns4,y,B\ns3,x,B\ns2,y,A\ns1,x,A\n").data.groups() == crossed);
  CHECK(inspect(genes, {}, "id,subject,arm\ns4,NA,B\ns3,x,B\ns2,NA,A\ns1,x,A\n").data.group_names().size() == 3);
  CHECK(inspect(genes, {}, "id,subject,arm\ns4,a,B\ns3,b,B\ns2,c,A\ns1,d,A\ns0,d,A\n").data.groups().empty());
}

TEST_CASE("repeated ids stay the samples' names") {
  const Names ids{"m1", "m1", "m2", "m2", "m3", "m3", "m4", "m4"};
  const auto rows = [&](const std::string& header, const std::string& ending) {
    std::string text = header;
    for (std::size_t i = 0; i < ids.size(); ++i)
      text += ids[i] + "," + measured[i] + (i < 4 ? ending : replaced(ending, "A", "B"));
    return text;
  };
  for (const char* heading : {"id,", "sample,", ",", "", "code,"}) {
    INFO(heading);
    CHECK(inspect(rows(heading + std::string("g1,class\n"), ",A\n")).data.sample_names() == ids);
  }
  CHECK(inspect(rows("id,g1\n", "\n"), {}, "id,class\nm4,B\nm3,B\nm2,A\nm1,A\n").data.sample_names() == ids);
  CHECK(inspect("gene,m1,m1,m2,m2,m3,m3,m4,m4\nclass,A,A,A,A,B,B,B,B\ng1,1,2,3,4,5,6,7,8\n").data.sample_names() ==
        ids);
  CHECK(inspect("g1\n1.5\n2\n3\n4\n5\n6\n7\n9\n", {}, rows("id,g1,class\n", ",A\n")).data.sample_names() == ids);
}

TEST_CASE("batches and the like are set aside, and genes with like names are not") {
  for (const char* heading :
       {"batch", "Batch_ID", "plate", "run_order", "RunOrder", "Injection order", "lane", "run"}) {
    INFO(heading);
    const bf::Reading reading = inspect(with_column(heading, paired, "arm"));
    CHECK(reading.data.feature_names() == two_genes);
    CHECK(reading.data.class_names() == Names{"A", "B"});
    CHECK(reading.ignored == Names{heading});
    CHECK(reading.notes.at(0).find("set aside") != std::string::npos);
  }
  CHECK(test::read("class,TP53,batch,EGFR\nA,1,x,2\nB,3,y,4\n") == "TP53 EGFR | A 1 2 | B 3 4");
  CHECK(inspect(with_column("run_order", read_counts)).data.feature_names() == two_genes);
  CHECK(test::read("gene,a,b,c,d\nclass,A,A,B,B\nrun_order,4,1,3,2\ng1,1.5,2,9,8\ng2,5,-3,4,6.25\n") == test::clean);
  for (const char* gene :
       {"BATF", "PLAT", "RUNX1", "SET", "run", "SET2", "OS9", "EFS", "PID1", "TIMELESS", "patient_age"}) {
    INFO(gene);
    CHECK(inspect(with_column(gene, measured, "status")).data.features() == 3);
    CHECK(inspect(with_column(gene, read_counts, "status")).data.features() == 3);
  }
  const bf::ReadOptions old_model{.expected = bf::ExpectedFeatures{{"batch"}, 3}};
  CHECK(inspect(with_column("batch", paired), old_model).data.features() == 3);
}

TEST_CASE("a survival time beside its status is no feature") {
  for (const char* heading : {"time", "OS_months", "OS.time", "futime", "days_to_death", "Follow-up (months)", "OS"}) {
    for (const char* label : {"status", "vital_status", "event"}) {
      INFO(heading << ", " << label);
      CHECK(inspect(with_column(heading, measured, label)).data.feature_names() == two_genes);
    }
  }
  for (const char* heading : {"time", "month", "freetime", "OS"})
    CHECK(inspect(with_column(heading, measured)).data.features() == 3);
  CHECK(inspect(with_column("OS_months", measured)).data.features() == 2);
  CHECK(inspect(replaced(with_column("time", measured), ",B,", ",dead,")).data.features() == 2);
  CHECK(test::read("time,event,g1\n5,0,1.5\n9,0,2\n2,1,9\n3,1,8\n") == "g1 | 0 1.5 | 0 2 | 1 9 | 1 8");
}

TEST_CASE("a continuous outcome is refused, and many coded classes are not") {
  const auto labelled = [](const std::string& heading, int samples, auto&& label) {
    std::string text = heading + ",g1\n";
    for (int i = 0; i < samples; ++i) text += std::to_string(label(i)) + ",0.5\n";
    return inspect(text, {.label = heading});
  };
  CHECK_ERROR("'age' is continuous", labelled("age", 600, [](int i) { return 40 + (i % 30); }));
  CHECK_ERROR("'y' is continuous", labelled("y", 60, [](int i) { return 40 + (i % 30); }));
  CHECK_ERROR("continuous", labelled("y", 12, [](int i) { return i * 0.37; }));
  CHECK(labelled("y", 120, [](int i) { return 1 + (i % 40); }).data.classes() == 40);
  CHECK(labelled("age", 20, [](int i) { return i % 2 == 0 ? 3 : 24; }).data.classes() == 2);
}

TEST_CASE("labels that differ only in Unicode normalisation are refused") {
  const auto labelled = [](const std::string& a, const std::string& b) {
    return inspect("class,g1\n" + a + ",1\n" + b + ",2\n");
  };
  CHECK_ERROR("Unicode", labelled("l\u00E9sion", "le\u0301sion"));
  CHECK_ERROR("Unicode", labelled("be\u0323\u0302nh", "b\u1EC7nh"));
  CHECK_ERROR("Unicode", labelled("\u0431\u043E\u0439", "\u0431\u043E\u0438\u0306"));
  CHECK_ERROR("Unicode", labelled("\uC554", "\u110B\u1161\u11B7"));
  CHECK_ERROR("Unicode", labelled("\u304C\u3093", "\u304B\u3099\u3093"));
  CHECK(labelled("cot\u00E9", "cot\u00E8").data.classes() == 2);
  CHECK_ERROR("Unicode", labelled("ill", "\uFF49\uFF4C\uFF4C"));
  CHECK_ERROR("full stop", labelled("ill", "ill."));
  CHECK(labelled("cote", "cote\u0301").data.classes() == 2);
  CHECK(labelled("\u1102\u1161\u11B7", "\u110B\u1167").data.classes() == 2);
}

TEST_CASE("a wholly empty sample keeps its row in a file to predict on") {
  const bf::ReadOptions model{.expected = bf::ExpectedFeatures{two_genes, 2}};
  CHECK(test::read("id,g1,g2\na,,\nb,1,2\nc,NA,NA\n", model) == "g1 g2 | ? ? | 1 2 | ? ?");
  CHECK(test::read("id,a,b,c\ng1,,1,NA\ng2,,2,NA\n", model) == "g1 g2 | ? ? | 1 2 | ? ?");
  CHECK(test::read("id,a,b,c\nclass,A,B,B\ng1,3,1,\ng2,4,2,\n", model) == "g1 g2 | A 3 4 | B 1 2 | B ? ?");
}
