// Swarm optimisation over bit strings: maximize, minimize, pareto and the swarm engines. It needs only the standard
// library.
#pragma once

#include "bitflock/core/checkpoint.hpp"
#include "bitflock/core/observers.hpp"
#include "bitflock/swarm/binary_pso.hpp"
#include "bitflock/swarm/geometric_pso.hpp"
#include "bitflock/swarm/index_pso.hpp"
#include "bitflock/swarm/multi_pso.hpp"
#include "bitflock/swarm/optimize.hpp"
#include "bitflock/swarm/pareto.hpp"
#include "bitflock/swarm/weka_pso.hpp"
