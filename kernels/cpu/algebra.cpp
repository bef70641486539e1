#include "kernels/cpu/algebra.hpp"

#include <cblas.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/cpu/threads.hpp"

namespace sgdsim::cpu {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

class HostMatrix final : public DeviceMatrix {
 public:
  HostMatrix(std::size_t rows, std::size_t columns)
      : DeviceMatrix(rows, columns), values(MatrixXd::Zero(rows, columns)) {}

  void upload(std::span<const double> entries) override {
    std::copy_n(entries.data(), size(), values.data());
  }
  void download(std::span<double> entries) const override {
    std::copy_n(values.data(), size(), entries.data());
  }

  MatrixXd values;
};

const MatrixXd& values(const DeviceMatrix& m) { return static_cast<const HostMatrix&>(m).values; }
MatrixXd& values(DeviceMatrix& m) { return static_cast<HostMatrix&>(m).values; }

class BlasAlgebra final : public Algebra {
 public:
  explicit BlasAlgebra(int threads) : threads_(threads) {}

  std::unique_ptr<DeviceMatrix> matrix(std::size_t rows, std::size_t columns) override {
    return std::make_unique<HostMatrix>(rows, columns);
  }

  void axpby(double a, const DeviceMatrix& x, double b, DeviceMatrix& y) override {
    if (b == 0) {
      values(y) = a * values(x);
    } else {
      values(y) = a * values(x) + b * values(y);
    }
  }

  void multiply(const DeviceMatrix& x, const DeviceMatrix& y, DeviceMatrix& product) override {
    values(product) = values(x).cwiseProduct(values(y));
  }

  double dot(const DeviceMatrix& x, const DeviceMatrix& y) override {
    return cblas_ddot(x.size(), values(x).data(), 1, values(y).data(), 1);
  }

  void gemv(const DeviceMatrix& a, const DeviceMatrix& x, DeviceMatrix& y) override {
    constexpr Index kBlockRows = 512;
    const Index rows = a.rows();
    parallel_for((rows + kBlockRows - 1) / kBlockRows, threads_, [&](Index block, int /*thread*/) {
      const Index first = block * kBlockRows;
      cblas_dgemv(CblasColMajor, CblasNoTrans, std::min(kBlockRows, rows - first), a.columns(), 1,
                  values(a).data() + first, rows, values(x).data(), 1, 0, values(y).data() + first,
                  1);
    });
  }

 private:
  int threads_;
};

/// Some rows of a table, one in each column.
using Tile = Eigen::Map<const MatrixXd>;
constexpr Index kTileRows = 256;

/// One thread's share of a sum of weight xx'.
struct GramPart {
  explicit GramPart(Index dim) : sum(dim, dim), scratch(dim, kTileRows), weights(kTileRows) {}

  /// Rows scaled by sqrt|weight| and sorted by its sign take half the work of a general product.
  void add(const Tile& tile) {
    const Index dim = tile.rows();
    Index positive = 0;
    Index first_negative = tile.cols();
    for (Index row = 0; row < tile.cols(); ++row) {
      const Index place = weights[row] < 0 ? --first_negative : positive++;
      scratch.col(place) = std::sqrt(std::abs(weights[row])) * tile.col(row);
    }
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, dim, positive, 1, scratch.data(), dim, 1,
                sum.data(), dim);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, dim, tile.cols() - positive, -1,
                scratch.data() + positive * dim, dim, 1, sum.data(), dim);
  }

  MatrixXd sum;  ///< Its lower triangle.
  MatrixXd scratch;
  VectorXd weights;
};

/// E[weight xx'], where weigh(first row, tile, part) fills part.weights. The stripes of rows depend
/// on the table alone and are added in order, so the bits do not depend on the threads.
template <typename Weigh>
void gram(const Distribution& table, int threads, const Weigh& weigh, MatrixXd& out) {
  constexpr Index kMostStripes = 64;
  constexpr Index kLeastWorkPerStripe = Index{1} << 21;
  const Index dim = table.dim();
  const Index rows = table.rows();
  const Index tiles = (rows + kTileRows - 1) / kTileRows;
  const Index stripes = std::clamp<Index>(rows * dim * dim / kLeastWorkPerStripe + 1, 1,
                                          std::min(tiles, kMostStripes));
  std::vector<GramPart> parts(std::min<Index>(threads, stripes), GramPart(dim));

  out.setZero();
  for (Index done = 0; done < stripes; done += std::ssize(parts)) {
    const Index count = std::min<Index>(std::ssize(parts), stripes - done);
    parallel_for(count, threads, [&](Index index, int /*thread*/) {
      const Index stripe = done + index;
      GramPart& part = parts[index];
      part.sum.setZero();
      for (Index k = tiles * stripe / stripes; k < tiles * (stripe + 1) / stripes; ++k) {
        const Index first = k * kTileRows;
        const Tile tile(&table.features[first * dim], dim, std::min(kTileRows, rows - first));
        weigh(first, tile, part);
        part.add(tile);
      }
    });
    for (Index index = 0; index < count; ++index) out += parts[index].sum;
  }
  out /= static_cast<double>(rows);
  out.triangularView<Eigen::StrictlyUpper>() = out.transpose();
}

}  // namespace

std::unique_ptr<Algebra> make_algebra(int threads) {
  return std::make_unique<BlasAlgebra>(threads);
}

void fourth_moment(const Distribution& table, int threads, const DeviceMatrix& m,
                   DeviceMatrix& out) {
  // x'Mx = x'Lx, where L is M's lower triangle with the entries off the diagonal doubled.
  MatrixXd lower = 2 * values(m);
  lower.diagonal() = values(m).diagonal();
  const auto quadratic_forms = [&lower](Index, const Tile& tile, GramPart& part) {
    auto images = part.scratch.leftCols(tile.cols());
    images = tile;
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, tile.rows(),
                tile.cols(), 1, lower.data(), tile.rows(), images.data(), tile.rows());
    for (Index row = 0; row < tile.cols(); ++row) {
      part.weights[row] = cblas_ddot(tile.rows(), &images(0, row), 1, tile.col(row).data(), 1);
    }
  };
  gram(table, threads, quadratic_forms, values(out));
}

void weighted_gram(const Distribution& table, int threads, std::span<const double> weights,
                   DeviceMatrix& out) {
  const auto given = [weights](Index first, const Tile& tile, GramPart& part) {
    std::copy_n(&weights[first], tile.cols(), part.weights.data());
  };
  gram(table, threads, given, values(out));
}

}  // namespace sgdsim::cpu
