// The steps from training samples to a model. Each is a value, and each is learnt anew in every outer fold.
#pragma once

#include "bitflock/select/any_classifier.hpp"
#include "bitflock/select/any_transform.hpp"
#include "bitflock/select/selector.hpp"

namespace bitflock {

struct Pipeline {
  AnyTransform transform{};
  AnySelector selector{};
  AnyClassifier classifier{};

  AnyClassifier classifier_for(const Panel& panel) const { return panel.svm ? *panel.svm : classifier; }
};

}  // namespace bitflock
