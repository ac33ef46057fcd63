// Cuts a graph, with millions of flips tried through a walker.
//
// max_cut [GSET_FILE]
#include <exception>
#include <iostream>

#include <bitflock/swarm.hpp>

#include "max_cut.hpp"

namespace bf = bitflock;

namespace {

// A grid that wraps round. Its sides are even, so a chequerboard cuts all 800 edges.
MaxCut torus() {
  constexpr unsigned side = 20;
  MaxCut graph{side * side};
  for (unsigned node = 0; node < side * side; ++node) {
    graph.connect(node, node / side * side + (node + 1) % side, 1);
    graph.connect(node, (node + side) % (side * side), 1);
  }
  return graph;
}

}  // namespace

int main(int argc, char** argv) try {
  const MaxCut graph = argc > 1 ? MaxCut::read(argv[1]) : torus();
  // Each call of gain() is an evaluation, and takes nanoseconds, so the budget can be large.
  const bf::RunOptions options{.stop = {.evaluations = 20'000 * graph.nodes()}, .threads = 0};
  const bf::Result result = bf::maximize(graph, graph.nodes(), options);
  std::cout << "cut " << result.score << ", with " << result.best.count() << " of " << graph.nodes()
            << " nodes on one side\n";
} catch (const std::exception& error) {
  std::cerr << "max_cut: " << error.what() << '\n';
  return 1;
}
