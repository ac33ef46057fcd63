#include "bitflock/swarm.hpp"
#include "support/engine_contract.hpp"

namespace bf = bitflock;

TEST_CASE("clans share the required bits and divide the free ones") {
  const bf::Space space{.bits = 50, .required = {1}, .forbidden = {2}};
  const bf::Result result = bf::minimize(test::rugged, space, bf::MultiPso<>{.clans = 3}, {.stop = {.iterations = 20}});
  REQUIRE((result.clans.size() == 3 && result.united));
  std::vector<int> owners(50);
  for (const bf::Clan& clan : result.clans) {
    for (const std::size_t bit : clan.mask.ones()) ++owners[bit];
    CHECK(bf::Domain{space}.within(clan.mask).contains(clan.champion));
    CHECK(
        (clan.score == test::rugged(clan.champion) && clan.history.size() == 10 && clan.history.back() == clan.score));
    CHECK(result.united->history.front() <= clan.score);
  }
  for (std::size_t bit = 0; bit < 50; ++bit) CHECK(owners[bit] == (bit == 1 ? 3 : bit == 2 ? 0 : 1));
  CHECK((result.united->score == result.score && result.united->history.size() == 10));
}

TEST_CASE("without a tight cap, clans stop at their first summit and their champions are joined") {
  const auto thirds = [](const bf::Mask& mask) {
    double score = 0;
    for (const std::size_t bit : mask.ones()) score += bit % 3 == 0 ? 1 : -1;
    return score;
  };
  const bf::Result result = bf::maximize(thirds, 300, bf::MultiPso<>{}, {.stop = {.iterations = 2000}});
  CHECK((result.clans[0].score + result.clans[1].score == 100 && result.united->history.front() == 100));
  CHECK(result.united->history.size() > 1900);
}

TEST_CASE("the united clan is the champions and eight newcomers") {
  bf::Search search{{.bits = 500}, bf::MultiPso<bf::IndexPso>{}, {.stop = {.iterations = 2}, .cache_size = 0}};
  std::vector<double> scores;
  for (const bf::Mask& mask : search.ask()) scores.push_back(test::rugged(mask));
  search.tell(scores);
  REQUIRE((scores.size() == 20 && search.ask().size() == 10));
  CHECK(search.ask()[0] == search.result().clans[0].champion);
  CHECK(search.ask()[1] == search.result().clans[1].champion);
}

TEST_CASE("the united clan runs under every stop rule but the target and the observer") {
  const auto run = [](const bf::RunOptions& options) {
    return bf::maximize(test::rugged, 40, bf::MultiPso<>{}, options);
  };
  for (const bf::Stop& stop : {bf::Stop{.iterations = 1}, bf::Stop{.evaluations = 1}, bf::Stop{.evaluations = 99},
                               bf::Stop{.patience = 3}, bf::Stop{.seconds = 1e-9}}) {
    const bf::Result result = run({.stop = stop});
    CHECK((result.united && !result.united->history.empty()));
    CHECK(result.evaluations == stop.evaluations.value_or(result.evaluations));
  }
  CHECK(!run({.stop = {.target = 0}}).united);
  CHECK(!run({.observer = [](const bf::Progress&) { return false; }}).united);
}

TEST_CASE("the caller's clans are used, once checked") {
  const auto run = [](const std::vector<bf::Mask>& masks) {
    return bf::maximize(test::rugged, {.bits = 6, .min_size = 2}, bf::MultiPso<>{.masks = masks});
  };
  const bf::Mask low(6, {0, 1, 2});
  CHECK(run({low, bf::Mask(6, {3, 5})}).clans.at(1).mask == bf::Mask(6, {3, 5}));
  CHECK_ERROR("masks[1] shares bit 2", run({low, bf::Mask(6, {2, 3})}));
  CHECK_ERROR("masks[1] has no free bit", run({low, bf::Mask(6)}));
  CHECK_ERROR("masks[1] has too few bits", run({low, bf::Mask(6, {4})}));
  CHECK_ERROR("masks[0] is not of the space's size", run({bf::Mask(7, {0, 1})}));
}
