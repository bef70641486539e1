#include "host/theory/contour.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sgdsim {
namespace {

using Complex = std::complex<double>;

Complex exp_minus_one(Complex s) {
  const double half_sine = std::sin(s.imag() / 2);
  return {std::expm1(s.real()) * std::cos(s.imag()) - 2 * half_sine * half_sine,
          std::exp(s.real()) * std::sin(s.imag())};
}

/// Talbot's curve, with the constants of Trefethen, Weideman and Schmelzer (2006).
struct CurvePoint {
  explicit CurvePoint(double angle) {
    constexpr double kWidth = 0.5017;
    constexpr double kBend = 0.6407;
    constexpr double kOffset = 0.6122;
    constexpr double kHeight = 0.2645;
    const double cot = 1 / std::tan(kBend * angle);
    place = {kWidth * angle * cot - kOffset, kHeight * angle};
    tangent = {kWidth * (cot - kBend * angle * (1 + cot * cot)), kHeight};
  }

  Complex place;
  Complex tangent;
};

/// From here up, 1 - a is exact or far from 1.
constexpr double kLargeRate = 0.5;

}  // namespace

Contour talbot_contour(std::uint64_t k, double log_largest, double most_negative,
                       Accuracy accuracy) {
  constexpr double kLoosestTolerance = 1e-2;
  constexpr double kNegligibleLog = -60;
  const auto steps = static_cast<double>(k);
  const bool alternates = most_negative > std::exp(log_largest + kNegligibleLog / steps);

  Contour contour{{}, std::exp(steps * log_largest)};
  std::vector<Node> mirrored;
  double heaviest = 0;
  for (int j = 1; j < accuracy.nodes; j += 2) {
    const CurvePoint point(std::numbers::pi * j / accuracy.nodes);
    const Complex u = point.place * static_cast<double>(accuracy.nodes);
    const Complex s = log_largest + u / steps;
    const Complex z = std::exp(s);
    const Complex weight = 2 / steps * std::exp(u) * point.tangent * z;
    heaviest = std::max(heaviest, std::abs(weight));
    const double tolerance =
        std::min(accuracy.tolerance * heaviest / std::abs(weight), kLoosestTolerance);
    contour.nodes.push_back({exp_minus_one(s), weight, tolerance});
    if (alternates) mirrored.push_back({-z - 1.0, k % 2 == 0 ? -weight : weight, tolerance});
  }
  // Neighbours stay together, since their solutions are alike.
  contour.nodes.insert(contour.nodes.end(), mirrored.begin(), mirrored.end());
  return contour;
}

double log_retained(double a) { return a < 1 ? std::log1p(-a) : std::log(a - 1); }

double retained(double a, std::uint64_t k) {
  const auto steps = static_cast<double>(k);
  return a < kLargeRate ? std::exp(steps * std::log1p(-a)) : std::pow(1 - a, steps);
}

double mean_retained(double a, std::uint64_t k) {
  const auto steps = static_cast<double>(k);
  if (k == 1 || a == 0) return 1;
  const double lost = a < kLargeRate ? -std::expm1(steps * std::log1p(-a)) : 1 - retained(a, k);
  return lost / (steps * a);
}

}  // namespace sgdsim
