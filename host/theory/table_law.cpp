#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "host/support/limits.hpp"
#include "host/support/monitor.hpp"
#include "host/theory/eigenvalues.hpp"
#include "host/theory/fourth_moments.hpp"
#include "host/theory/law.hpp"
#include "host/theory/memo.hpp"
#include "host/theory/resolvent.hpp"
#include "host/theory/solver.hpp"
#include "host/theory/table_sketch.hpp"

namespace sgdsim {
namespace {

/// Up to here, storing S costs no more than the passes that the stability limit would take.
constexpr Index kAlwaysStoredDim = 16;
/// Past here, S is too large to store.
constexpr Index kMostStoredDim = 96;
/// How many packed matrices the solvers hold at once, beside their bases.
constexpr double kWorkingMatrices = 48;

/// How many vectors a resolvent keeps: enough for any contour, unless that would take gigabytes.
/// A memo keeps half as many.
Index basis_capacity(Index size) { return std::clamp<Index>((Index{1} << 25) / size, 12, 128); }

/// A product S[M] is a pass over the rows on the back end, unless the table is tall and narrow
/// enough to store S.
class TableLaw final : public WholeLaw {
 public:
  TableLaw(const Problem& problem, Algebra& algebra, Model& model, Workplace workplace)
      : WholeLaw(problem.eigenvalues, false),
        problem_(problem),
        algebra_(algebra),
        model_(model),
        workplace_(workplace),
        image_(algebra.matrix(problem.rank(), problem.rank())),
        noise_(weighted_gram(problem.residuals.cwiseAbs2())),
        skew_([this](const Array& mean) { return skew_of_rows(mean); }, eigenvalues(), size(),
              basis_capacity(size()) / 2, workplace.threads) {
    const LinearMap product = std::bind_front(&TableLaw::fourth_moment, this);
    memos_.resize(kParts.size(), {product, pairs().products, size(), basis_capacity(size()) / 2,
                                  workplace.threads});
    resolvents_ = std::vector(
        kParts.size(), Resolvent(pairs(), product, basis_capacity(size()), workplace.threads));
    if (problem.rank() <= kAlwaysStoredDim) store();
  }

  [[nodiscard]] const Array& noise() const override { return noise_; }

  Array fourth_moment(const Array& moment) override {
    if (stored_) return stored_->fourth * moment.matrix();
    interruption_point();
    model_.fourth_moment(*upload(algebra_, packing().unpack(moment)), *image_);
    return packing().pack(download(*image_));
  }

  Array fourth_moment_in(Part part, const Array& moment) override {
    return packing().dim() <= kAlwaysStoredDim ? fourth_moment(moment) : memos_[part](moment);
  }

  [[nodiscard]] bool is_skewed() const override { return noise_.any(); }

  Array skew(const Array& mean) override {
    return stored_ ? Array(stored_->skew * mean.matrix()) : skew_(mean);
  }

  ComplexArray solve(Part part, const Step& step, Complex shift, const ComplexArray& source,
                     double tolerance) override {
    return resolvents_[part].solve(step, shift, source, tolerance);
  }

  Array stationary(const Step& step) override { return solve_stationary(step); }

  Array solve_stationary(const Step& step) override {
    if (stored_) {
      const auto stored = upload(algebra_, stored_->fourth);
      const auto product = [&](const DeviceMatrix& moment, DeviceMatrix& image) {
        algebra_.gemv(*stored, moment, image);
      };
      return solve_on_back_end(algebra_, product, step.decay, step.c, step.c * noise_);
    }
    return packing().pack(solve_on_back_end(
        algebra_, std::bind_front(&Model::fourth_moment, &model_),
        packing().unpack_factors(step.decay), step.c, packing().unpack(step.c * noise_)));
  }

  /// The reciprocal of the top eigenvalue of S_b, relative to M -> HM + MH.
  double max_step_size(std::uint64_t batch) override {
    const double share = 1 / static_cast<double>(batch);
    const Array scale = pairs().sums.rsqrt();
    const Array averaged = pairs().products / pairs().sums;
    const auto map = [&](const Array& y) -> Array {
      return share * scale * fourth_moment(scale * y) + (1 - share) * averaged * y;
    };
    return 1 / top_eigenpair(map, packed_identity(size(), packing().dim())).value;
  }

  double growth(const Step& step) override {
    return growth_by_lanczos(step, std::bind_front(&TableLaw::fourth_moment, this));
  }

  [[nodiscard]] double largest_eigenvalue(const Array& matrix) const override {
    return sgdsim::largest_eigenvalue(packing().unpack(matrix));
  }

  Sketch sketch(const Array& start, std::uint64_t batch, double max_step_size) override {
    return {make_table_sketch(*this, problem_, start, max_step_size, batch, workplace_.threads),
            start};
  }

  void expect_products(double count) override {
    constexpr double kPassesPerEntry = 0.2;  // What storing S costs, for each packed entry.
    expected_products_ += count;
    if (packing().dim() <= kMostStoredDim && expected_products_ > kPassesPerEntry * size()) {
      store();
    }
  }

 private:
  [[nodiscard]] double variance_of_square(Index coordinate) const override {
    const auto squares = problem_.features.col(coordinate).array().square();
    return (squares - eigenvalues()[coordinate]).square().mean();
  }

  Array skew_of_rows(const Array& mean) {
    return weighted_gram(problem_.residuals.cwiseProduct(problem_.features * mean.matrix()));
  }

  Array weighted_gram(const Vector& weights) {
    interruption_point();
    model_.weighted_gram({weights.data(), static_cast<std::size_t>(weights.size())}, *image_);
    return packing().pack(download(*image_));
  }

  /// Only where a stored product is the faster: it is bound by memory, and a pass by arithmetic.
  void store() {
    constexpr Index kRowsPerEntry = 2;
    constexpr double kMostWorkBesideGpu = 1e10;  // Past this, a GPU's passes beat the host's sum.
    const Index rows = problem_.features.rows();
    const bool tall = packing().dim() <= kAlwaysStoredDim || rows >= kRowsPerEntry * size();
    const bool slow = workplace_.on_gpu && 1.0 * rows * size() * size() > kMostWorkBesideGpu;
    if (stored_ || !tall || slow) return;
    stored_ = store_moments(problem_, workplace_.threads);
  }

  const Problem& problem_;
  Algebra& algebra_;
  Model& model_;
  Workplace workplace_;
  std::unique_ptr<DeviceMatrix> image_;
  Array noise_;
  std::optional<StoredMoments> stored_;
  double expected_products_ = 0;
  Memo skew_;
  std::vector<Memo> memos_;  ///< Of S, for each part.
  std::vector<Resolvent> resolvents_;
};

}  // namespace

std::unique_ptr<WholeLaw> make_table_law(const Problem& problem, Algebra& algebra, Model& model,
                                         Workplace workplace) {
  require_memory(kWorkingMatrices * 8 * Packing(problem.rank(), false).size(), "the exact theory");
  return std::make_unique<TableLaw>(problem, algebra, model, workplace);
}

}  // namespace sgdsim
