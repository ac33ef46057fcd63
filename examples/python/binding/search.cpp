// maximize, minimize and pareto.
#include "bitflock/search.hpp"

#include <nanobind/stl/pair.h>

#include <filesystem>
#include <optional>
#include <stdexcept>

#include "binding.hpp"
#include "bitflock/swarm.hpp"
#include "fitness.hpp"

namespace python {
namespace {

bf::Space read_space(std::size_t bits, Keywords& keywords) {
  bf::Space space{.bits = bits};
  keywords("min_size", space.min_size)("max_size", space.max_size)("prior", space.prior);
  keywords("required", space.required)("forbidden", space.forbidden)("one_of", space.one_of);
  return space;
}

// It also sees to Ctrl-C while no fitness is called on the main thread.
bf::Observer observer_of(nb::handle function) {
  return [function](const bf::Progress& progress) {
    const nb::gil_scoped_acquire gil;
    check_signals();
    if (function.is_none()) return true;
    const nb::object best = progress.best.size() == 0 ? nb::none() : to_array(progress.best);
    const nb::object go_on = function(result_class("Progress")(
        "best"_a = best, "score"_a = progress.score, "iterations"_a = progress.iterations,
        "evaluations"_a = progress.evaluations, "seconds"_a = progress.seconds, "fraction"_a = progress.fraction));
    return go_on.is_none() || static_cast<bool>(nb::bool_(go_on));
  };
}

bf::RunOptions read_run_options(std::size_t bits, Keywords& keywords) {
  bf::RunOptions options;
  bf::Stop& stop = options.stop;
  keywords("iterations", stop.iterations)("evaluations", stop.evaluations)("patience", stop.patience);
  keywords("target", stop.target)("seconds", stop.seconds);
  keywords("seed", options.seed)("threads", options.threads)("cache_size", options.cache_size);
  options.in_flight = keywords.get<std::size_t>("in_flight");
  options.noisy = keywords.get<bool>("noisy");
  options.best_by_size = keywords.get<bool>("best_by_size");
  options.observer = observer_of(keywords.get<nb::handle>("observer", nb::none()));
  for (const nb::object& mask : keywords.get<std::vector<nb::object>>("starting_masks")) {
    options.starting_masks.push_back(to_mask(mask, bits));
  }
  for (const auto& [mask, score] : keywords.get<std::vector<std::pair<nb::object, double>>>("known_scores")) {
    options.known_scores.push_back({to_mask(mask, bits), score});
  }
  if (const auto path = keywords.get<std::optional<std::filesystem::path>>("checkpoint")) {
    options.checkpoint = bf::checkpoint_file(*path);
  }
  return options;
}

// The arguments that all searches share.
struct Job {
  nb::handle function;
  bf::Space space;
  bf::RunOptions options;
  bool batch;

  Job(nb::handle fitness, std::size_t bits, Keywords& keywords)
      : function(fitness),
        space(read_space(bits, keywords)),
        options(read_run_options(bits, keywords)),
        batch(keywords.get<bool>("batch")) {
    keywords.require_all_read();
  }

  // Gives search(fitness). A lone thread keeps the GIL, since to win it back for each call can take milliseconds.
  template <class Answer, class Search>
  auto run(Search search) const {
    std::optional<nb::gil_scoped_release> released;
    if (options.threads != 1) released.emplace();
    return batch ? search(Batched<Answer>{function}) : search(OneByOne<Answer>{function});
  }

  template <class Answer, class Engine>
  bf::Result optimize(bool maximize, const Engine& engine) const {
    return run<Answer>([&](auto fitness) {
      return maximize ? bf::maximize(fitness, space, engine, options) : bf::minimize(fitness, space, engine, options);
    });
  }
};

bf::Result run_engine(const Job& job, bool maximize, bool constrained, const std::string& name, Keywords settings) {
  const auto run = [&](const auto& engine) {
    settings.require_all_read("engine option");
    if constexpr (std::same_as<decltype(engine), const bf::GeometricPso&>) {
      if (constrained) return job.optimize<bf::Constrained>(maximize, engine);
    }
    if (constrained) throw std::invalid_argument("constrained=True needs the default engine");
    return job.optimize<double>(maximize, engine);
  };
  const auto read_velocity_rule = [&](auto& engine) {
    settings("particles", engine.particles)("inertia", engine.inertia);
    settings("cognitive", engine.cognitive)("social", engine.social);
  };
  if (bf::GeometricPso engine; name == "geometric") {
    settings("particles", engine.particles);
    return run(engine);
  }
  if (bf::MultiPso<> engine; name == "multi") {
    settings("clans", engine.clans)("newcomers", engine.newcomers)("clan_share", engine.clan_share);
    return run(engine);
  }
  if (bf::BinaryPso<> engine; name == "binary") {
    read_velocity_rule(engine);
    settings("max_velocity", engine.max_velocity);
    return run(engine);
  }
  if (bf::IndexPso engine; name == "index") {
    read_velocity_rule(engine);
    settings("coordinates", engine.coordinates);
    return run(engine);
  }
  if (bf::WekaPso engine; name == "weka") {
    settings("particles", engine.particles)("mutation", engine.mutation);
    settings("cognitive", engine.cognitive)("social", engine.social);
    return run(engine);
  }
  if (bf::Evolutionary engine; name == "evolutionary") {
    settings("population", engine.population)("crossover", engine.crossover)("mutation", engine.mutation);
    return run(engine);
  }
  if (bf::Greedy engine; name == "greedy") {
    settings("backward", engine.backward);
    return run(engine);
  }
  if (bf::RandomSearch engine; name == "random") {
    settings("batch_size", engine.batch_size);
    return run(engine);
  }
  throw std::invalid_argument("engine '" + name +
                              "' is not one of geometric multi binary index weka evolutionary greedy random");
}

nb::object optimize(nb::handle fitness, std::size_t bits, bool maximize, const nb::dict& options) {
  Keywords keywords{options};
  const auto constrained = keywords.get<bool>("constrained");
  const auto engine = keywords.get<std::string>("engine", "geometric");
  const Keywords settings{keywords.get<nb::dict>("engine_options")};
  const bf::Result result = run_engine({fitness, bits, keywords}, maximize, constrained, engine, settings);
  const auto scored = [](const bf::ScoredMask& one) {
    return result_class("ScoredMask")(to_array(one.mask), one.score);
  };
  return result_class("Result")("best"_a = to_array(result.best), "score"_a = result.score,
                                "standard_error"_a = result.standard_error, "evaluations"_a = result.evaluations,
                                "invalid"_a = result.invalid, "iterations"_a = result.iterations,
                                "stop_reason"_a = to_string(result.stop_reason), "history"_a = to_array(result.history),
                                "best_by_size"_a = to_list(result.best_by_size, scored));
}

template <std::size_t N>
nb::object front_of(const Job& job) {
  const bf::ParetoResult<N> result =
      job.run<std::array<double, N>>([&](auto fitness) { return bf::pareto(fitness, job.space, job.options); });
  const auto point = [](const bf::ParetoPoint<N>& one) {
    return result_class("ParetoPoint")(to_array(one.mask), nb::tuple(nb::cast(one.scores)));
  };
  return result_class("ParetoResult")("points"_a = to_list(result.points, point), "evaluations"_a = result.evaluations,
                                      "invalid"_a = result.invalid, "iterations"_a = result.iterations,
                                      "stop_reason"_a = to_string(result.stop_reason));
}

nb::object pareto(nb::handle fitness, std::size_t bits, int objectives, const nb::dict& options) {
  if (objectives != 2 && objectives != 3) throw std::invalid_argument("objectives must be 2 or 3");
  Keywords keywords{options};
  const Job job{fitness, bits, keywords};
  return objectives == 2 ? front_of<2>(job) : front_of<3>(job);
}

}  // namespace

void bind_search(nb::module_& module) { module.def("optimize", optimize).def("pareto", pareto); }

}  // namespace python
