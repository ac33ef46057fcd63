// bitflock inspect MODEL: a model written down, for a paper or a lab.
#include "inspect_model.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>

#include "bitflock/io/text.hpp"
#include "bitflock/select/model.hpp"
#include "text.hpp"

namespace cli {
namespace {

namespace bf = bitflock;

struct WrittenModel {
  bf::Model model;
  std::vector<bf::ModelInput> inputs = model.inputs();
  const bf::SvmModel* svm = model.classifier().svm();
  bool linear = svm != nullptr && !(svm->gamma > 0);

  std::string classifier() const { return svm == nullptr ? "naive Bayes" : linear ? "linear SVM" : "RBF SVM"; }

  std::vector<std::pair<std::string, std::string>> pairs() const {
    const std::vector<std::string>& classes = model.class_names();
    std::vector<std::pair<std::string, std::string>> all;
    for (auto first = classes.begin(); first != classes.end(); ++first) {
      for (auto second = first + 1; second != classes.end(); ++second) all.emplace_back(*first, *second);
    }
    return all;
  }

  Json input_json(std::size_t j) const {
    const auto& [name, index, description, count, typical, formula] = inputs[j];
    Json json{{"name", name}};
    if (index) json.update({{"index", *index}, {"count", count}});
    if (!description.empty()) json["description"] = description;
    for (std::size_t c = 0; c < typical.size(); ++c) json["typical"][model.class_names()[c]] = typical[c];
    if (linear) json["weights"] = std::vector<double>(svm->weights.row(j).begin(), svm->weights.row(j).end());
    json["transform"] = {{"rank_weight", formula.rank_weight},
                         {"mean", formula.mean},
                         {"scale", formula.scale},
                         {"limit", formula.limit},
                         {"centre", formula.centre},
                         {"final_scale", formula.final_scale},
                         {"values", formula.values},
                         {"below", formula.below}};
    return json;
  }

  Json json() const {
    Json json{{"classes", model.class_names()},
              {"classifier", classifier()},
              {"features", Json::array()},
              {"covariates", Json::array()}};
    for (std::size_t j = 0; j < inputs.size(); ++j)
      json[inputs[j].index ? "features" : "covariates"].push_back(input_json(j));
    if (linear) {
      for (const auto& [first, second] : pairs()) json["pairs"].push_back(Json::array({first, second}));
      json["intercepts"] = std::vector<double>(svm->bias.begin(), svm->bias.end());
      json["precedence"] = svm->precedence;
    } else if (svm != nullptr) {
      json["gamma"] = svm->gamma;
    }
    const Eigen::VectorXd& offsets = model.calibration_offsets();
    json["calibration"] = {{"slope", model.calibration_slope()},
                           {"offsets", std::vector<double>(offsets.begin(), offsets.end())}};
    if (model.counts() && !model.input_names().empty()) {
      json["library"] =
          std::vector(model.input_names().begin(),
                      model.input_names().begin() + static_cast<std::ptrdiff_t>(model.library_features()));
    }
    return json;
  }

  Rows rows() const {
    const bool weighed = linear && model.class_names().size() == 2;
    Rows table{{"feature"}};
    for (std::size_t c = 0; c < inputs.front().typical.size(); ++c)
      table.front().push_back("median in " + model.class_names()[c]);
    if (weighed) table.front().emplace_back("weight");
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      auto& row =
          table.emplace_back(1, labelled(inputs[j].name, inputs[j].index ? inputs[j].description : "covariate"));
      for (const double median : inputs[j].typical) row.push_back(significant(median, 5));
      if (weighed) row.push_back(fixed(svm->weights(j, 0), 4));
    }
    return table;
  }

  std::string summary() const {
    const std::vector<std::string>& classes = model.class_names();
    std::string text =
        printable("A " + classifier() + " model for " + bf::listed(classes, classes.size()) + ".") + "\n";
    if (model.counts())
      text +=
          "Values are log2(1 + counts per million), over " + bf::counted(model.library_features(), "feature") + ".\n";
    text += "\n" + aligned(rows()) + "\n";
    if (linear && classes.size() == 2) {
      const double shift = model.calibration_offsets()[0] - model.calibration_offsets()[1];
      text += "score = " + fixed(svm->bias[0], 4) + " + the sum of weight x transformed value\n" +
              printable("A score of 0 or more calls " + classes[0] + ". P(" + classes[0] + ") = 1 / (1 + exp(-(" +
                        fixed(2 * model.calibration_slope(), 4) + " x score " + (shift < 0 ? "- " : "+ ") +
                        fixed(std::abs(shift), 4) + ")))") +
              "\n";
    }
    return text + "--json gives each feature's transform" + (linear ? ", and the weights in full.\n" : ".\n");
  }
};

}  // namespace

bool is_model_file(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;  // a pipe cannot be looked at and then read
  const std::string title = "bitflock model\n";
  std::string start(title.size(), ' ');
  std::ifstream{path, std::ios::binary}.read(start.data(), std::ssize(start));
  return start == title;
}

void inspect_model(const std::string& path, const JsonOutput& json) {
  const WrittenModel written{bf::Model::load(path)};
  json.write(written.json());
  if (!json.takes_stdout()) std::cout << written.summary() << std::flush;
}

}  // namespace cli
