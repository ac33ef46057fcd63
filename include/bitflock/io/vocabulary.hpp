// What the names in a table say about it: which headings mark a class or an id, and which names are those of samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bitflock/io/number.hpp"
#include "bitflock/io/text.hpp"

namespace bitflock::detail {

enum class Heading {
  other,
  label,     // the class, beyond doubt
  category,  // often the class
  nuisance,  // divides the samples, but is seldom the class
  counter,   // a row number
  id,        // of a sample or of a feature
  sample_id,
  feature_id,
  feature_note  // describes a gene
};

// Whether `word` is one of the space-separated `words`.
inline bool among(std::string_view word, std::string_view words) {
  for (std::string_view each = take_word(words); !each.empty(); each = take_word(words)) {
    if (each == word) return true;
  }
  return false;
}

// Whether a heading ends in the word "id", as "case_id" and "CaseID" do, and the gene "BID" does not.
inline bool ends_in_id(std::string_view name) {
  if (name.size() < 3 || !same_but_for_case(name.substr(name.size() - 2), "id")) return false;
  const char before = name[name.size() - 3];
  return before == '_' || before == '.' || before == '-' || before == ' ' ||
         (is_letter(before) && !is_capital(before) && name[name.size() - 2] == 'I');
}

// Letter case, spaces and punctuation make no difference.
inline Heading heading_kind(std::string_view name) {
  static const auto known = [] {
    std::unordered_map<std::string_view, Heading> kinds;
    const auto add = [&](Heading kind, std::string_view words) {
      for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) kinds.emplace(word, kind);
    };
    add(Heading::label, "class classes label labels target classlabel classname");
    add(Heading::category,
        "y type group category outcome response diagnosis phenotype condition status subtype cancer disease species "
        "treatment genotype celltype tissue sampletype tumortype cancertype diseasestate");
    add(Heading::nuisance, "sex gender batch replicate plate lane site fold split set");
    add(Heading::counter, "index idx row rows rowid rowname rownames rownum rownumber rowno no nr num number obs sno");
    add(Heading::id, "id ids name names identifier accession");
    add(Heading::sample_id,
        "sample samples sampleid samplename samplenumber sampleno patient patients patientid patientno patientnumber "
        "subject subjectid participant individual donor specimen caseid barcode mrn geoaccession");
    add(Heading::feature_id,
        "gene genes geneid geneids genename genesymbol symbol hugosymbol geneaccessionnumber entrez entrezid "
        "entrezgeneid ensembl ensemblid ensemblgeneid probe probeid probename probeset probesetid idref transcript "
        "transcriptid "
        "feature features featureid mirna mirnaid proteinid proteinids proteingroup otu otuid asvid trackingid "
        "targetid");
    add(Heading::feature_note,
        "description genedescription genetitle chr chromosome strand start end length genelength biotype genetype "
        "genebiotype");
    return kinds;
  }();
  if (name.empty() || name == "#" || name.starts_with("Unnamed: ") || name.starts_with("...")) return Heading::counter;
  std::string letters;
  for (const char c : name) {
    if (is_digit(c) || !is_ascii(c)) return ends_in_id(name) ? Heading::id : Heading::other;
    if (is_letter(c)) letters += to_lower(c);
  }
  const auto found = known.find(letters);
  return found != known.end() ? found->second : ends_in_id(name) ? Heading::id : Heading::other;
}

inline bool names_an_id(Heading kind) {
  return kind == Heading::id || kind == Heading::sample_id || kind == Heading::feature_id;
}

// The leading letters of a name, in lower case: "gsm" for GSM1234.
inline std::string name_stem(std::string_view name) {
  return lower_case({name.begin(), std::find_if_not(name.begin(), name.end(), is_letter)});
}

// A probe or gene accession, or a numbered name like g1.
inline bool is_feature_name(std::string_view name) {
  const std::string stem = name_stem(name);
  return name.ends_with("_at") || (stem.starts_with("ens") && stem.size() < 8 && name.size() > 14) ||
         (has_digit(name) &&
          among(stem,
                "g gene f feat feature probe var attr affx ilmn nm nr xm cg rs hsa mmu mir let otu asv fbgn wbgene"));
}

inline bool is_sample_name(std::string_view name) {
  if (name.size() >= 6 && name[0] == 'P' && is_digit(name[1]) && is_digit(name[5])) return false;  // may be UniProt's
  return among(name_stem(name),
               "s p sample patient pt subject donor mouse gsm srr err drr tcga gtex normal tumor tumour cancer control "
               "ctrl case healthy treated untreated wt ko rep");
}

// Like WNT2, EGFR or Trp53.
inline bool is_gene_symbol(std::string_view name) {
  const auto fits = [](char c) { return is_letter(c) || is_digit(c) || c == '-'; };
  if (name.size() < 3 || name.size() > 12 || !is_capital(name[0])) return false;
  return std::all_of(name.begin(), name.end(), fits) && (has_digit(name) || is_capital(name.back()));
}

// Like "record" or "Chart no", and unlike the gene Actb.
inline bool is_plain_word(std::string_view name) {
  if (name.empty() || has_digit(name) || is_gene_symbol(name)) return false;
  return !is_capital(name[0]) || name.size() > 5;
}

// Whether a heading names something that is measured on a scale.
inline bool is_quantity(std::string_view heading) { return among(name_stem(heading), "age bmi weight height"); }

// Whether the numbers go up in steps of one.
inline bool counts_up(std::span<const double> numbers) {
  return std::adjacent_find(numbers.begin(), numbers.end(), [](double a, double b) { return b != a + 1; }) ==
         numbers.end();
}

// Whether names are just numbers that count up.
inline bool numbers_rows(std::span<const std::string> names) {
  if (names.empty() || !is_number(names[0])) return false;
  const std::vector<double> numbers = numbers_in(names);
  return numbers.size() == names.size() && counts_up(numbers);
}

// How much names look like those of features (above 0) or of samples (below 0). Samples often go unnamed or numbered,
// while features seldom do.
namespace likeness {
inline constexpr int accession = 5;
inline constexpr int gene_symbol = 2;
inline constexpr int word = 1;
inline constexpr int row_number = -1;
inline constexpr int unnamed = -2;
inline constexpr int sample_name = -4;
}  // namespace likeness

// Plain words count for features only as headings.
inline int feature_likeness(std::span<const std::string> names, bool headings) {
  if (names.empty()) return likeness::unnamed;
  Strings some;
  for (std::size_t i = 0; i < names.size(); i += 1 + names.size() / 200) some.push_back(names[i]);
  const auto most = [&](auto&& test) {
    return 2 * static_cast<std::size_t>(std::count_if(some.begin(), some.end(), test)) > some.size();
  };
  if (most(is_feature_name)) return likeness::accession;
  if (most(is_sample_name)) return likeness::sample_name;
  if (most(is_number)) return numbers_rows(names) ? likeness::row_number : 0;
  if (most([](const std::string& name) { return among(name_stem(name), "v x"); })) return likeness::word;
  Strings stems;
  std::transform(some.begin(), some.end(), std::back_inserter(stems), name_stem);
  if (2 * distinct_values(stems).size() <= some.size()) return 0;
  return most(is_gene_symbol) ? likeness::gene_symbol : headings ? likeness::word : 0;
}

// Whether values could be classes: there are several, and they repeat.
inline bool looks_like_classes(std::span<const std::string> values) {
  const std::size_t most = std::min<std::size_t>(2 * values.size() / 3, 1000);
  Strings levels = distinct_values(values, most + 8);
  std::erase_if(levels, is_missing_label);
  return levels.size() >= 2 && levels.size() <= most;
}

// Whether values that repeat are likelier to name individuals than to sort the samples into a few kinds.
inline bool looks_like_repeated_ids(std::span<const std::string> values) {
  const std::size_t levels = distinct_values(values).size();
  return levels >= 4 && levels < values.size() && 2 * levels * levels >= values.size();
}

// Whether numbers could be class codes: a few whole ones that repeat.
inline bool looks_like_codes(std::span<const double> numbers) {
  std::vector<double> levels;
  for (const double number : numbers) {
    if (std::find(levels.begin(), levels.end(), number) == levels.end()) levels.push_back(number);
    if (!is_whole(number) || levels.size() > std::min<std::size_t>(2 * numbers.size() / 3, 40)) return false;
  }
  return levels.size() >= 2;
}

}  // namespace bitflock::detail
