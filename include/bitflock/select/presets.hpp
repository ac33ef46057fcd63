// The built-in methods: the name and the selector of each. This table is all that tells them apart.
#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "bitflock/search/random_search.hpp"
#include "bitflock/select/options.hpp"
#include "bitflock/select/selectors/automatic.hpp"
#include "bitflock/select/selectors/cfs.hpp"
#include "bitflock/select/selectors/ftest.hpp"
#include "bitflock/select/selectors/rfe.hpp"
#include "bitflock/select/selectors/separation_search.hpp"
#include "bitflock/select/selectors/wrapper.hpp"
#include "bitflock/swarm/binary_pso.hpp"

namespace bitflock {
namespace detail {

struct Preset {
  Method method;
  std::string_view name;
  AnySelector (*selector)(const SelectOptions&);
};

inline AnySelector linear_selector(const SelectOptions& options) {
  const Prior prior = options.prior ? options.prior : pairwise_prior;
  if (options.fitness) return Wrapper<MultiPso<>>{.prior = prior, .fitness = options.fitness};
  return SeparationSearch{prior};
}

// The nonlinear route brings its own prior, fitness and classifier, so it is closed to a caller who chose one of them.
inline AnySelector automatic_selector(const SelectOptions& options) {
  const bool closed = options.prior || options.fitness || options.pipeline.classifier || options.svm != PanelSvm{};
  return closed ? linear_selector(options) : Automatic{};
}

template <Engine E>
AnySelector wrapper_selector(const SelectOptions& options) {
  return Wrapper<E>{.prior = options.prior, .fitness = options.fitness, .svm = options.svm};
}

inline AnySelector without_fitness(const SelectOptions& options, AnySelector selector) {
  require_option(!options.prior && !options.fitness,
                 "prior and fitness serve only the methods auto, linear, mpso, bpso and random");
  return selector;
}

// clang-format off
inline constexpr std::array<Preset, 11> presets{{
    {Method::automatic, "auto", automatic_selector},
    {Method::linear, "linear", linear_selector},
    {Method::mpso, "mpso", wrapper_selector<MultiPso<>>},
    {Method::bpso, "bpso", wrapper_selector<BinaryPso<>>},
    {Method::random, "random", wrapper_selector<RandomSearch>},
    {Method::ftest, "ftest", [](const auto& o) { return without_fitness(o, FTest{}); }},
    {Method::rfe, "rfe", [](const auto& o) { return without_fitness(o, Rfe{o.svm.c}); }},
    {Method::cfs_pso, "cfs-pso", [](const auto& o) { return without_fitness(o, CfsSelector{cfs_pso, true}); }},
    {Method::cfs_greedy, "cfs-greedy", [](const auto& o) { return without_fitness(o, CfsSelector{cfs_greedy}); }},
    {Method::cfs_evolutionary, "cfs-evolutionary",
     [](const auto& o) { return without_fitness(o, CfsSelector{cfs_evolutionary, true}); }},
    {Method::cfs_mrmr, "cfs-mrmr", [](const auto& o) { return without_fitness(o, CfsSelector{cfs_mrmr}); }},
}};
// clang-format on

constexpr const Preset& preset_of(Method method) {
  return *std::find_if(presets.begin(), presets.end(), [&](const Preset& preset) { return preset.method == method; });
}

}  // namespace detail

inline constexpr auto method_names = [] {
  std::array<std::string_view, detail::presets.size()> names;
  for (std::size_t k = 0; k < names.size(); ++k) names[k] = detail::presets[k].name;
  return names;
}();

constexpr std::string_view to_string(Method method) { return detail::preset_of(method).name; }

inline Method method_named(std::string_view name) {
  std::string message = "method '" + std::string(name) + "' is not one of";
  for (const detail::Preset& preset : detail::presets) {
    if (preset.name == name) return preset.method;
    message.append(" ").append(preset.name);
  }
  throw std::invalid_argument(message);
}

// The caller's own parts, and for the others what `transform`, `method` and `svm` say.
inline Pipeline pipeline_of(const SelectOptions& options) {
  const Pipeline& own = options.pipeline;
  return {own.transform ? own.transform : options.transform,
          own.selector ? detail::without_fitness(options, own.selector)
                       : detail::preset_of(options.method).selector(options),
          own.classifier ? own.classifier : options.svm};
}

}  // namespace bitflock
