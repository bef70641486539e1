#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "host/theory/step.hpp"
#include "host/theory/theory.hpp"

namespace sgdsim {

/// With e = u + v, where u starts at e_0 without noise and v starts at 0, Cov e is the sum of
/// Cov v, Cov u and their cross terms. Each evolves alone, from its own source.
enum Part { kVariance, kBias, kCross };
inline constexpr std::array kParts{kVariance, kBias, kCross};

/// What a part's source is linear in: mm' for the bias, m for the cross term, and 1 for the
/// variance. Each entry is a geometric sequence.
struct Feed {
  Array first;
  Array loss;  ///< 1 less the ratio.
};

/// What the moments' motion needs of the law of (x, eta). Matrices are packed. Those that one part
/// passes are alike, and a law may learn from them.
class Law {
 public:
  virtual ~Law() = default;
  Law(const Law&) = delete;
  Law& operator=(const Law&) = delete;

  [[nodiscard]] const Array& eigenvalues() const { return eigenvalues_; }
  [[nodiscard]] const Packing& packing() const { return packing_; }
  [[nodiscard]] const PairSpectrum& pairs() const { return pairs_; }
  /// Of a packed matrix. A sketch has more coordinates after those of its packing.
  [[nodiscard]] Index size() const { return pairs_.sums.size(); }
  [[nodiscard]] Step step(double step_size, std::uint64_t batch) const {
    return {eigenvalues_, pairs_, step_size, batch};
  }
  /// tr(H M) / 2.
  [[nodiscard]] double risk(const Array& moment) const {
    return (eigenvalues_ * moment.head(packing_.dim())).sum() / 2;
  }

  /// Sigma = E[eta^2 xx'].
  [[nodiscard]] virtual const Array& noise() const = 0;
  /// S[M] = E[(x'Mx) xx'].
  virtual Array fourth_moment(const Array& moment) = 0;
  virtual Array fourth_moment_in(Part /*part*/, const Array& moment) {
    return fourth_moment(moment);
  }
  [[nodiscard]] virtual Feed bias_feed(const Step& step, const Array& mean) const = 0;
  /// S[M] - HMH, for an M like the bias's feed: what sampling adds to the gradient's covariance.
  virtual Array sampling_covariance(const Array& feed) = 0;
  /// Whether K[m] = E[eta (x'm) xx'] can differ from zero.
  [[nodiscard]] virtual bool is_skewed() const = 0;
  virtual Array skew(const Array& mean) = 0;

  /// The X with (shift + D) o X - c S[X] = source.
  virtual ComplexArray solve(Part part, const Step& step, Complex shift, const ComplexArray& source,
                             double tolerance) = 0;
  /// C_inf.
  virtual Array stationary(const Step& step) = 0;
  /// r - 1, where r is the spectral radius of the update of M.
  virtual double growth(const Step& step) = 0;

 protected:
  Law(const Array& eigenvalues, bool diagonal_only, const PairSpectrum& further);

 private:
  Array eigenvalues_;
  Packing packing_;
  PairSpectrum pairs_;
};

/// A far smaller problem, whose risks at stable steps are the same to about four digits.
struct Sketch {
  std::unique_ptr<Law> law;
  Array start;
};

/// The law of a problem itself, which the rest of the theory needs too.
class WholeLaw : public Law {
 public:
  [[nodiscard]] Feed bias_feed(const Step& step, const Array& mean) const final {
    return {packing().outer(mean), step.drift};
  }
  Array sampling_covariance(const Array& feed) final;

  /// C_inf, by conjugate gradients on the back end's algebra, even where there is a closed form.
  virtual Array solve_stationary(const Step& step) = 0;
  virtual double max_step_size(std::uint64_t batch) = 0;
  [[nodiscard]] virtual double largest_eigenvalue(const Array& matrix) const = 0;
  virtual Sketch sketch(const Array& start, std::uint64_t batch, double max_step_size) = 0;

  /// Says that about this many more products are coming, so that it may pay to prepare them.
  virtual void expect_products(double /*count*/) {}

 protected:
  WholeLaw(const Array& eigenvalues, bool diagonal_only);

  /// Var x_i^2, without cancellation.
  [[nodiscard]] virtual double variance_of_square(Index coordinate) const = 0;

 private:
  Index steepest_ = 0;         ///< The coordinate of the largest eigenvalue.
  Array steepest_covariance_;  ///< sampling_covariance() at a unit error there.
};

/// Independent coordinates, whose diagonals evolve alone: its matrices hold nothing else.
std::unique_ptr<WholeLaw> make_design_law(const Problem& problem, Algebra& algebra);
std::unique_ptr<WholeLaw> make_table_law(const Problem& problem, Algebra& algebra, Model& model,
                                         Workplace workplace);

}  // namespace sgdsim
