#include "host/theory/spectrum_grid.hpp"

#include <algorithm>

namespace sgdsim {
namespace {

/// The nodes crowd towards both ends, where the directions that outlast the others lie.
std::vector<double> nodes_among(Array eigenvalues) {
  constexpr double kSpacing = 0.01;
  std::ranges::sort(eigenvalues);
  const double least = eigenvalues[0];
  const double largest = eigenvalues[eigenvalues.size() - 1];
  std::vector<double> nodes{least};
  for (Index i = 1; i + 1 < eigenvalues.size(); ++i) {
    const double room = std::min(nodes.back() - (1 - kSpacing) * least,
                                 (1 + kSpacing) * largest - eigenvalues[i + 1]);
    const bool needed = eigenvalues[i + 1] - nodes.back() > kSpacing * room;
    if (needed && eigenvalues[i] > nodes.back()) nodes.push_back(eigenvalues[i]);
  }
  if (largest > nodes.back()) nodes.push_back(largest);
  return nodes;
}

}  // namespace

SpectrumGrid::SpectrumGrid(const Array& eigenvalues) : share_below_(eigenvalues.size()) {
  const std::vector<double> nodes = nodes_among(eigenvalues);
  nodes_ = Array::Map(nodes.data(), std::ssize(nodes));
  for (Index i = 0; i < eigenvalues.size(); ++i) {
    const Index above = std::ranges::lower_bound(nodes, eigenvalues[i]) - nodes.begin();
    above_.push_back(above);
    share_below_[i] =
        above == 0 ? 0 : (nodes[above] - eigenvalues[i]) / (nodes[above] - nodes[above - 1]);
  }
}

Array SpectrumGrid::gather(const Array& amounts) const {
  Array sums = Array::Zero(nodes_.size());
  for (Index i = 0; i < amounts.size(); ++i) {
    sums[above_[i]] += (1 - share_below_[i]) * amounts[i];
    if (above_[i] > 0) sums[above_[i] - 1] += share_below_[i] * amounts[i];
  }
  return sums;
}

}  // namespace sgdsim
