// The parts that the reports share. A report is one HTML page, with no script and nothing to fetch. All text given to
// these functions is escaped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "figures.hpp"
#include "text.hpp"

namespace cli {

// The start of a page: its title, the finding, and the notes.
std::string page_top(const std::string& title, const std::string& finding, const std::vector<std::string>& notes);

std::string element(const std::string& tag, std::string_view text);
// Keeps the text's line breaks.
std::string paragraph(const std::string& text);
// `style` is a class of the page's style sheet.
std::string html_table(const Rows& rows, const std::string& style = "");

// Each class's figures, the confusion matrix, and the ROC, precision-recall and calibration curves.
std::string figures_sections(const Figures& figures);

}  // namespace cli
