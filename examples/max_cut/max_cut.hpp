// Max-cut as a fitness with a walker: split a graph's nodes in two, so that the edges between the sides weigh most.
#pragma once

#include <cstddef>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <bitflock/swarm.hpp>

class MaxCut {
 public:
  struct Edge {
    unsigned to;
    int weight;
  };

  // Keeps what each node's change of side would gain, so gain() is a look-up and flip() visits one node's edges.
  class Walker {
   public:
    Walker(const MaxCut& graph, const bitflock::Mask& start) : graph_(&graph), gains_(graph.nodes()) {
      for (std::size_t node = 0; node < graph.nodes(); ++node) sides_.push_back(start[node] ? 1 : -1);
      for (std::size_t node = 0; node < graph.nodes(); ++node) {
        for (const Edge& edge : graph.edges_[node]) gains_[node] += edge.weight * sides_[node] * sides_[edge.to];
      }
    }

    [[nodiscard]] double gain(std::size_t node) const { return gains_[node]; }

    void flip(std::size_t node) {
      const int side = sides_[node] = -sides_[node];
      gains_[node] = -gains_[node];
      for (const Edge& edge : graph_->edges_[node]) gains_[edge.to] += 2 * edge.weight * side * sides_[edge.to];
    }

   private:
    const MaxCut* graph_;
    std::vector<int> sides_;  // 1 or -1
    std::vector<int> gains_;
  };

  explicit MaxCut(std::size_t nodes) : edges_(nodes) {}

  // The format of the Gset graphs: the numbers of nodes and edges, then two nodes from 1 and a weight for each edge.
  static MaxCut read(const std::string& path) {
    std::ifstream file{path};
    unsigned nodes = 0;
    unsigned edges = 0;
    if (!(file >> nodes >> edges)) throw std::runtime_error("cannot read a graph from '" + path + "'");
    MaxCut graph{nodes};
    for (unsigned edge = 1; edge <= edges; ++edge) {
      unsigned a = 0;
      unsigned b = 0;
      int weight = 0;
      if (!(file >> a >> b >> weight) || a - 1 >= nodes || b - 1 >= nodes) {
        throw std::runtime_error("edge " + std::to_string(edge) + " of '" + path + "' is not two nodes and a weight");
      }
      graph.connect(a - 1, b - 1, weight);
    }
    return graph;
  }

  void connect(unsigned a, unsigned b, int weight) {
    if (a == b) return;  // a loop is never cut
    edges_[a].push_back({b, weight});
    edges_[b].push_back({a, weight});
  }

  [[nodiscard]] std::size_t nodes() const { return edges_.size(); }

  double operator()(const bitflock::Mask& side) const {
    double cut = 0;
    for (const std::size_t node : side.ones()) {
      for (const Edge& edge : edges_[node]) cut += edge.weight * static_cast<int>(!side[edge.to]);
    }
    return cut;
  }

  [[nodiscard]] Walker walker(const bitflock::Mask& start) const { return {*this, start}; }

 private:
  std::vector<std::vector<Edge>> edges_;
};
