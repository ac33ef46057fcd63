// Choosing samples, and reading batches and covariates.
#include <cmath>

#include "io/reading.hpp"

using test::inspect;
using test::replaced;
using Names = std::vector<std::string>;

namespace {

const std::string study =
    "id,subtype,sex,site,age,g1\n"
    "a,LumA,F,1,50,0.5\nb,LumA,M,2,61,1.5\nc,Basal,F,1,NA,2.5\nd,Basal,F,2,47,3.5\ne,Her2,F,3,58,4.5\nf,Her2,M,3,70,5."
    "5\n";
const std::string study_genes = "gene,f,e,d,c,b,a\ng1,5.5,4.5,3.5,2.5,1.5,0.5\n";

Names samples_of(bf::ReadOptions options) {
  options.label = "subtype";
  Names in_rows = inspect(study, options).data.sample_names();
  CHECK(inspect(study_genes, options, study).data.sample_names() == Names(in_rows.rbegin(), in_rows.rend()));
  return in_rows;
}

}  // namespace

TEST_CASE("classes and conditions choose samples, from the table or the sheet") {
  CHECK(samples_of({.classes = {"luma", "Her2"}}) == Names{"a", "b", "e", "f"});
  CHECK(samples_of({.where = {{"Sex", "f"}}}) == Names{"a", "c", "d", "e"});
  CHECK(samples_of({.where = {{"site", "1.0"}, {"sex", "F"}, {"site", "3"}}}) == Names{"a", "c", "e"});
  CHECK(inspect(study, {.label = "subtype", .where = {{"age", "50"}}}).data.feature_names() == Names{"g1"});
  CHECK_ERROR("the values are 'LumA', 'Basal', 'Her2'", samples_of({.classes = {"LumB"}}));
  CHECK_ERROR("the values are 'F', 'M'", samples_of({.where = {{"sex", "W"}}}));
  CHECK_ERROR("no column, row or tag 'gender' for --where", samples_of({.where = {{"gender", "F"}}}));
  CHECK_ERROR("no sample meets", samples_of({.where = {{"sex", "M"}, {"site", "1"}}}));
}

TEST_CASE("the choice of samples can settle which column is the class") {
  CHECK_ERROR("ambiguous", inspect(study));
  CHECK(inspect(study, {.where = {{"sex", "F"}}}).labels_from == "'subtype'");
  CHECK(inspect(study, {.classes = {"LumA", "Basal"}}).data.class_names() == Names{"Basal", "LumA"});
}

TEST_CASE("every sample that is left out has its reason") {
  const std::string sheet = replaced(replaced(study, "b,LumA", "z,LumA"), "d,Basal", "d,NA");
  const bf::Reading reading =
      inspect(study_genes, {.label = "subtype", .exclude = {"e"}, .where = {{"sex", "F"}}}, sheet);
  Names lines;
  for (const auto& [sample, reason] : reading.left_out) lines.push_back((sample + ": ").append(reason));
  CHECK(lines == Names{"b: not in the sample sheet", "e: excluded", "f: outside 'sex=F'", "d: no class in 'subtype'"});
  CHECK(reading.data.sample_names() == Names{"c", "a"});
}

TEST_CASE("batches are named or evident") {
  const bf::Dataset evident = inspect(replaced(study, "F,3", "F,NA"), {.label = "subtype"}).data;
  CHECK((evident.batches_from() == "site" && evident.batch_names() == Names{"1", "2", "3", "none"}));
  CHECK(inspect(replaced(study, "site", "run_order"), {.label = "subtype"}).data.batches().empty());
  const bf::Dataset named = inspect(study_genes, {.batch = "sex"}, study).data;
  CHECK((named.batches() == std::vector<int>{1, 0, 0, 0, 1, 0} && named.classes() == 3));
  CHECK_ERROR("line 4: 'age' gives no batch for 1 sample", inspect(study, {.label = "subtype", .batch = "age"}));
}

TEST_CASE("covariates are numbers or categories, and neither features nor the class") {
  const bf::Dataset data = inspect(study, {.covariates = {"AGE", "sex", "site"}}).data;
  CHECK((data.feature_names() == Names{"g1"} && data.classes() == 3));
  const std::vector<bf::Covariate>& covariates = data.covariates();
  REQUIRE(covariates.size() == 3);
  CHECK((covariates[0].name == "age" && covariates[0].numbers[1] == 61 && std::isnan(covariates[0].numbers[2])));
  CHECK(covariates[0].categories[2].empty());
  CHECK((covariates[1].numbers.empty() && covariates[1].categories == Names{"F", "M", "F", "F", "F", "M"}));
  CHECK_ERROR("is the class", inspect(study, {.label = "subtype", .covariates = {"subtype"}}));
  CHECK_ERROR("is the class", inspect(test::clean_rows, {.covariates = {"class"}}));

  const bf::ReadOptions model{.expected = bf::ExpectedFeatures{{"g1"}, 1, {"age"}}};
  const bf::Dataset fresh = inspect("gene,x,y\ng1,1,2\n", model, "id,Age\ny,40\nx,30\n").data;
  CHECK((!fresh.labelled() && fresh.covariates().at(0).numbers == std::vector<double>{30, 40}));
  CHECK_ERROR("'age' for the model's covariate", inspect("gene,x,y\ng1,1,2\n", model));
}

TEST_CASE("a model's Ensembl ids are recognised in another version") {
  const bf::ReadOptions model{.expected = bf::ExpectedFeatures{{"ENSG00000141510.17"}, 2}};
  CHECK(inspect("id,a,b\nENSG00000141510,1,2\n", model).evidence == "by the model's features");
}
