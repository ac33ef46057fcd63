// bitflock inspect MODEL: a model written down, for a paper or a lab.
#pragma once

#include <string>

#include "output.hpp"

namespace cli {

bool is_model_file(const std::string& path);
void inspect_model(const std::string& path, const JsonOutput& json);

}  // namespace cli
