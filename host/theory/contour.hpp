#pragma once

#include <complex>
#include <cstdint>
#include <vector>

// Every moment is a sum of geometric sequences, so its term k is the integral of z^k F(z) / (2 pi
// i) around their ratios, where F is the sequence's z-transform. A few nodes give it for any large
// k.
namespace sgdsim {

/// Up to this many steps, the recursion itself is used: a contour would wrap around the origin.
inline constexpr std::uint64_t kMostDirectSteps = 128;

struct Accuracy {
  int nodes;         ///< On the whole contour. Conjugate symmetry halves the work.
  double tolerance;  ///< Of F at the heaviest node.
};

inline constexpr Accuracy kFullAccuracy{32, 1e-14};
inline constexpr Accuracy kRoughAccuracy{14, 1e-7};

struct Node {
  std::complex<double> shift;  ///< z - 1, without its cancellation.
  std::complex<double> weight;
  double tolerance;
};

/// Term k is scale * sum Im(weight F(z)).
struct Contour {
  std::vector<Node> nodes;
  double scale;
};

/// For ratios between -most_negative and exp(log_largest).
Contour talbot_contour(std::uint64_t k, double log_largest, double most_negative,
                       Accuracy accuracy);

/// (1 - a)^k and log|1 - a|, accurate however small a is.
double retained(double a, std::uint64_t k);
double log_retained(double a);
/// The mean of (1 - a)^j over j < k.
double mean_retained(double a, std::uint64_t k);

}  // namespace sgdsim
