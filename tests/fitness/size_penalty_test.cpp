#include "bitflock/fitness/size_penalty.hpp"

#include "bitflock/fitness/cross_validation.hpp"
#include "bitflock/swarm/optimize.hpp"
#include "support/catch.hpp"
#include "support/graded.hpp"

namespace bf = bitflock;

TEST_CASE("a size penalty worsens a lambda's score in either direction") {
  const auto ten = [](const bf::Mask&) { return 10; };
  const bf::Mask mask(9, {1, 4, 7});
  CHECK(bf::SizePenalty{ten, 0.5}(mask) == 8.5);
  CHECK(bf::SizePenalty{ten, 0.5, bf::Direction::minimize}(mask) == 11.5);
  CHECK_ERROR("per_bit", bf::SizePenalty(ten, -1));
}

TEST_CASE("a size penalty costs in the direction of the search") {
  const auto loss = [](const bf::Mask& mask) { return mask[3] ? 0.0 : 1.0; };
  const bf::Result lowest = bf::minimize(bf::SizePenalty{loss, 0.01}, 200);
  CHECK((lowest.best == bf::Mask(200, {3}) && lowest.score == 0.01));
  CHECK(bf::maximize(bf::SizePenalty{loss, 0.01}, 200).best.count() == 0);
  CHECK(bf::minimize(bf::SizePenalty{bf::SizePenalty{loss, 0.01}, 0.01}, 200).score == 0.02);

  const bf::SizePenalty stated{loss, 0.01, bf::Direction::minimize};
  CHECK_ERROR("call minimize", bf::maximize(stated, 200));
  CHECK_ERROR("opposite", bf::SizePenalty(stated, 0.01, bf::Direction::maximize));
}

TEST_CASE("a size penalty keeps the direction, the floor and the cut-off of its fitness") {
  const bf::Dataset data = test::graded_data({.samples = 60, .features = 30});
  for (const bf::Metric metric : {bf::Metric::accuracy, bf::Metric::hinge_loss}) {
    const bf::CrossValidation inner{data, bf::Svm<>{}, bf::stratified_folds(data, 10), {.metric = metric}};
    const bf::SizePenalty fitness{inner, 0.07};
    static_assert(bf::min_size_of<decltype(fitness)> == 1);
    const double sign = metric == bf::Metric::accuracy ? -1 : 1;
    auto space = bf::make_workspace(fitness);
    for (std::size_t j = 0; j < 28; ++j) {
      const bf::Mask mask(30, {j, j + 1, j + 2});
      const double exact = fitness(mask);
      CHECK(exact == Approx(inner(mask) + (sign * 0.21)));
      const bf::Score tied = bf::evaluate(fitness, mask, space, {exact, fitness.direction()});
      CHECK((tied.exact && tied.value == exact));
    }
    const bf::Threshold hard{sign < 0 ? 0.9 : 0.1, fitness.direction()};
    const bf::Score cut = bf::evaluate(fitness, bf::Mask(30, {28, 29}), space, hard);
    CHECK((!cut.exact && hard.excludes(cut.value)));
  }
}
