// A selector of your own gets all that the built-in ones get: held-out results, stability, baselines and a model.
// usage: own_selector DATA MODEL
#include <cstddef>
#include <iostream>
#include <vector>

#include <bitflock/bitflock.hpp>

namespace bf = bitflock;

// The features in which some class's mean lies furthest from the common one.
struct FarthestCentroid {
  std::vector<std::size_t> operator()(const bf::SelectionTask& task) const {
    const bf::Dataset& training = task.training;  // one fold's samples, with every feature at mean 0 and variance 1
    const std::vector<std::size_t> sizes = training.class_counts();
    Eigen::MatrixXd centroids = Eigen::MatrixXd::Zero(std::ssize(sizes), training.x().cols());
    for (Eigen::Index i = 0; i < training.x().rows(); ++i) {
      const int label = training.labels()[i];
      centroids.row(label) += training.x().row(i) / static_cast<double>(sizes[label]);
    }
    return bf::top_indices(centroids.cwiseAbs().colwise().maxCoeff().transpose(), task.size());
  }
};

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: own_selector DATA MODEL\n";
    return 2;
  }
  const bf::Selection selection = bf::select_features(
      bf::read_dataset(argv[1]), {.max_features = 10, .pipeline = {.selector = FarthestCentroid{}}});

  for (const bf::SelectedFeature& feature : selection.features) std::cout << feature.name << ' ';
  std::cout << "\nheld-out balanced accuracy " << selection.held_out.balanced_accuracy << ", stability "
            << selection.stability << "\nthe F-test " << selection.baselines->ftest.balanced_accuracy
            << ", all features " << selection.baselines->all_features.balanced_accuracy << '\n';
  selection.model.save(argv[2]);
}
