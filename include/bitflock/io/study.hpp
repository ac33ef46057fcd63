// Columns and rows that describe the study and are no measurements: whom a sample came from, how it was processed, and
// how long the patient was followed. As features they would give the class away.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "bitflock/io/text.hpp"
#include "bitflock/io/vocabulary.hpp"

namespace bitflock::detail {

enum class StudyRole {
  none,
  subject,        // a patient, donor or animal
  processing,     // a batch, plate or run order
  status,         // whether the patient died or relapsed
  time,           // a survival time, if the study has a status
  survival_time,  // one beyond doubt
};

// A heading has a role if it holds one of the role's keys, and otherwise only its fillers. So "patient_id" names a
// subject, and "patient_age" does not.
struct StudyPhrase {
  StudyRole role;
  std::string_view keys;
  std::string_view fillers;
};

inline constexpr std::array<StudyPhrase, 6> study_phrases{{
    {StudyRole::subject,
     "patient patients subject subjects donor participant individual person volunteer proband animal mouse rat subj "
     "usubjid pid ptid mrn",
     "id ids no nr num number code name barcode identifier uuid bcr host study unique submitter"},
    {StudyRole::subject, "id no nr num number", "case pat pt family twin submitter"},
    {StudyRole::processing,
     "batch plate run order injection lane flowcell chip slide sentrix well pool site center centre cohort replicate "
     "rep operator instrument scan fold split set",
     "id no nr num number code name index idx date day position row column sample seq sequence sequencing library "
     "prep extraction processing analysis analytical acquisition assay array lab study technical biological ms pcr rna "
     "dna cv of"},
    {StudyRole::status,
     "status event events outcome vital death dead died deceased censor censored censoring cens relapse recurrence "
     "progression fustat",
     "os pfs dfs rfs dss efs dmfs survival surv overall disease free specific indicator"},
    {StudyRole::survival_time,
     "survival surv futime follow followup os pfs dfs rfs dss efs dmfs pfi dfi event death relapse recurrence "
     "progression",
     "time times days day weeks months month years yrs overall disease free specific up fu last to of in"},
    {StudyRole::time, "time times days day weeks months month years yrs duration", "in of to last contact metastasis"},
}};

// A heading's words in lower case, without numbers: "run" and "order" for RunOrder, RUNORDER and "run order 2". Empty
// unless the phrases know them all.
inline Strings study_words(std::string_view heading) {
  static const auto known = [] {
    std::unordered_set<std::string_view> words;
    for (const StudyPhrase& phrase : study_phrases) {
      for (std::string_view list : {phrase.keys, phrase.fillers}) {
        while (!list.empty()) words.insert(take_word(list));
      }
    }
    return words;
  }();
  Strings words;
  for (std::size_t begin = 0, end = 0; begin < heading.size(); begin = std::max(end, begin + 1)) {
    for (end = begin; end < heading.size() && is_letter(heading[end]);) {
      ++end;
      if (end < heading.size() && is_capital(heading[end]) && !is_capital(heading[end - 1])) break;
    }
    if (end == begin) continue;
    const std::string lower = lower_case(heading.substr(begin, end - begin));
    const std::string_view word = lower;
    std::size_t cut = word.size();  // two words may be written as one, unless that is as short as a gene symbol
    if (!known.contains(word)) {
      if (word.size() < 5) return {};
      for (cut = 2; !known.contains(word.substr(0, cut)) || !known.contains(word.substr(cut)); ++cut) {
        if (cut + 2 >= word.size()) return {};
      }
    }
    words.emplace_back(word.substr(0, cut));
    if (cut < word.size()) words.emplace_back(word.substr(cut));
  }
  return words;
}

// What a heading suggests. A numeric column must also pass fits_study_role.
inline StudyRole study_role(std::string_view heading) {
  if (heading.size() > 40 || std::count_if(heading.begin(), heading.end(), is_digit) > 2) return StudyRole::none;
  const Strings words = study_words(heading);
  // OS9, SET2 and EFS are genes, and time1 is a point of a series, while batch2 marks one batch.
  if (words.size() == 1 && has_digit(heading) && !among(words[0], "batch plate")) return StudyRole::none;
  if (words.size() == 1 && among(words[0], "id no nr num number efs")) return StudyRole::none;
  for (const StudyPhrase& phrase : study_phrases) {
    std::size_t keys = 0;
    std::size_t fillers = 0;
    for (const std::string& word : words) {
      keys += among(word, phrase.keys) ? 1 : 0;
      fillers += among(word, phrase.fillers) ? 1 : 0;
    }
    if (keys == 0 || keys + fillers < words.size()) continue;
    const bool abbreviation = phrase.role == StudyRole::survival_time && heading.size() <= 4;
    return abbreviation ? StudyRole::time : phrase.role;
  }
  return StudyRole::none;
}

// Whether the numbers under such a heading bear it out. One word alone may also be a gene or a counted term.
inline bool fits_study_role(StudyRole role, std::string_view heading, std::span<const double> values) {
  std::vector<double> numbers;
  for (const double value : values) {
    if (!std::isnan(value)) numbers.push_back(value);
  }
  std::sort(numbers.begin(), numbers.end());
  if (role == StudyRole::status) return looks_like_codes(numbers);
  const Strings words = study_words(heading);
  if (words.size() > 1 || numbers.empty()) return true;
  if (role == StudyRole::time || role == StudyRole::survival_time) return true;
  if (!std::all_of(numbers.begin(), numbers.end(), is_whole)) return false;
  if (among(words[0], "batch plate patient donor")) return true;
  const auto zeros = static_cast<std::size_t>(std::count(numbers.begin(), numbers.end(), 0.0));
  if (numbers.front() < 0 || 4 * zeros > 3 * numbers.size()) return false;
  if (!among(words[0], "set run chip rep")) return true;
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers.front() <= 1 && counts_up(numbers);  // codes, unlike the counts of the gene of that name
}

}  // namespace bitflock::detail
