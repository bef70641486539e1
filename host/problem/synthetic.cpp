#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <utility>

#include "host/problem/builders.hpp"
#include "host/problem/eigenbasis.hpp"
#include "host/problem/factorisations.hpp"
#include "host/problem/vector_input.hpp"
#include "host/support/limits.hpp"
#include "host/support/text.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {
namespace {

/// How far, in correlation, a covariance may be from symmetric and positive semi-definite.
constexpr double kCovarianceSlack = 1e-9;

VectorOption default_spectrum() {
  VectorOption spectrum(0.0);
  spectrum.value = VectorOption::PowerLaw{1};
  return spectrum;
}

Family family_of(Design design) {
  if (design == Design::rademacher) return Family::rademacher;
  return design == Design::uniform ? Family::uniform : Family::gaussian;
}

void require_usable_variances(const Vector& variances, std::string_view source) {
  if (variances.isZero(0)) {
    throw InvalidInput(
        fmt::format("{} is all zeros, so SGD cannot move; give a positive variance", source));
  }
  constexpr double kLeast = kSmallestScale * kSmallestScale;
  constexpr double kMost = kLargestScale * kLargestScale;
  for (const double variance : variances) {
    if (variance != 0 && (variance < kLeast || variance > kMost)) {
      throw InvalidInput(fmt::format(
          "{} has the variance {:g}, and the limits are {:g} and {:g}; rescale it, or make it 0",
          source, variance, kLeast, kMost));
    }
  }
}

Numbers read_covariance(const Source& source) {
  Numbers covariance = read_numbers(source);
  const Index dim = covariance.cells.cols();
  if (covariance.cells.rows() != dim) {
    throw InvalidInput(fmt::format("the covariance in {} has {} and {}; give a square matrix",
                                   covariance.source, counted(covariance.cells.rows(), "row"),
                                   counted(dim, "column")));
  }
  if (std::cmp_greater(dim, kMaxMatrixDim)) {
    throw InvalidInput(fmt::format(
        "the covariance in {} has {}, and the limit is {}; give its eigenvalues as --spectrum",
        covariance.source, counted(dim, "feature"), with_commas(kMaxMatrixDim)));
  }
  return covariance;
}

/// F with F'F = H. Every test is on correlations, so that features of any scale count alike.
Matrix factor_of(const Numbers& covariance) {
  const RowMatrix& h = covariance.cells;
  const std::string name = "the covariance in " + covariance.source;
  Index i = 0;
  Index j = 0;
  if (h.diagonal().minCoeff(&i) < 0) {
    throw InvalidInput(fmt::format(
        "{} is not positive semi-definite: variance {} is {}; correct it", name, i + 1, h(i, i)));
  }
  require_usable_variances(h.diagonal(), name);
  require_memory(8.0 * sizeof(double) * static_cast<double>(h.size()), "factorising " + name);
  const Vector deviations = h.diagonal().cwiseSqrt();
  const Vector units = (deviations.array() > 0).select(deviations, deviations.maxCoeff());
  Matrix correlation = h.array() / (units * units.transpose()).array();
  if (!((correlation - correlation.transpose()).cwiseAbs().maxCoeff(&j, &i) <= kCovarianceSlack)) {
    throw InvalidInput(fmt::format(
        "{0} is not symmetric: row {1}, column {2} is {3}, but row {2}, column {1} is {4}; make "
        "them equal",
        name, i + 1, j + 1, h(i, j), h(j, i)));
  }
  const double noise = 64 * static_cast<double>(h.rows()) * std::numeric_limits<double>::epsilon();
  const Matrix factor = lapack::cholesky_factor(correlation, noise);
  if (factor.rows() < h.rows()) {
    correlation.noalias() -= factor.transpose() * factor;
    if (!(correlation.array().abs() <= kCovarianceSlack).all()) {
      throw InvalidInput(fmt::format(
          "{} is not positive semi-definite: some combination of features has a negative variance; "
          "correct it, or save it with all its digits",
          name));
    }
  }
  return factor * deviations.asDiagonal();
}

/// --dim, or else the first length that an input fixes.
Index dimension_of(const Options& options, std::initializer_list<std::optional<Index>> lengths) {
  std::optional<std::uint64_t> dim = options.dim;
  for (const std::optional<Index>& length : lengths) {
    if (!dim) dim = length;
  }
  if (!dim && options.start) dim = VectorInput("--start", *options.start).length();
  if (!dim) {
    throw InvalidInput(
        "no problem was given; pass --data FILE for a table, or --dim D for a synthetic design");
  }
  if (*dim < 1 || *dim > kMaxSyntheticDim) {
    throw InvalidInput(
        fmt::format("a synthetic design cannot have {}; choose from 1 to the limit of {}",
                    counted(*dim, "feature"), with_commas(kMaxSyntheticDim)));
  }
  return static_cast<Index>(*dim);
}

void take_covariance(const Numbers& covariance, Index dim, int threads, Problem& problem) {
  if (covariance.cells.cols() != dim) {
    throw InvalidInput(fmt::format("--dim is {}, but the covariance in {} has {}; leave --dim out",
                                   dim, covariance.source,
                                   counted(covariance.cells.cols(), "feature")));
  }
  Eigenbasis eigenbasis = eigenbasis_of(factor_of(covariance), dim, threads);
  problem.basis = Basis(std::move(eigenbasis.vectors), threads);
  problem.eigenvalues = std::move(eigenbasis.values);
  problem.warnings = covariance.notes;
  problem.digest = digest_of(covariance.cells);
}

void take_spectrum(const Vector& spectrum, Problem& problem) {
  require_usable_variances(spectrum, "--spectrum");
  std::vector<Index> axes;
  for (Index i = 0; i < spectrum.size(); ++i) {
    if (spectrum[i] > 0) axes.push_back(i);
  }
  problem.basis = Basis(spectrum.size(), std::move(axes));
  problem.eigenvalues = problem.basis.to_eigenbasis(spectrum);
}

}  // namespace

Problem synthetic_problem(const Options& options, int threads) {
  std::optional<Numbers> covariance;
  if (options.covariance) covariance = read_covariance(*options.covariance);
  const VectorInput spectrum("--spectrum", options.spectrum.value_or(default_spectrum()));
  const VectorInput optimum("--optimum", options.optimum.value_or(1.0));
  const VectorInput growth("--noise-growth", options.noise_growth.value_or(0.0));
  const Index dim =
      dimension_of(options, {covariance ? std::optional(covariance->cells.cols()) : std::nullopt,
                             spectrum.length(), optimum.length(), growth.length()});

  Problem problem;
  problem.family = family_of(options.design.value_or(Design::gaussian));
  problem.noise = options.noise.value_or(1);
  problem.optimum = optimum.entries(dim);
  if (covariance) {
    take_covariance(*covariance, dim, threads, problem);
  } else {
    take_spectrum(spectrum.non_negative_entries(dim), problem);
    const Vector rates = problem.basis.to_eigenbasis(growth.non_negative_entries(dim));
    if (!rates.isZero(0)) problem.noise_growth = rates;
  }
  for (const VectorInput* input : {&spectrum, &optimum, &growth}) {
    problem.warnings.insert(problem.warnings.end(), input->notes().begin(), input->notes().end());
  }
  if (problem.rank() < dim) {
    problem.optimum = problem.basis.to_user(problem.basis.to_eigenbasis(problem.optimum));
  }
  return problem;
}

}  // namespace sgdsim
