#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "host/io/cell.hpp"
#include "host/problem/builders.hpp"
#include "host/problem/column_choice.hpp"
#include "host/problem/eigenbasis.hpp"
#include "host/problem/row_blocks.hpp"
#include "host/support/floats.hpp"
#include "host/support/limits.hpp"
#include "sgdsim/error.hpp"

namespace sgdsim {
namespace {

struct Ranges {
  Eigen::RowVectorXd lowest;
  Eigen::RowVectorXd highest;

  explicit Ranges(const RowMatrix& cells) : lowest(cells.row(0)), highest(cells.row(0)) {
    for (const auto& row : cells.rowwise()) {
      lowest = lowest.cwiseMin(row);
      highest = highest.cwiseMax(row);
    }
  }

  [[nodiscard]] double size(Index column) const {
    return std::max(-lowest[column], highest[column]);
  }
  /// But for rounding, as 0.1 + 0.2 is 0.3.
  [[nodiscard]] bool is_constant(Index column) const {
    return highest[column] - lowest[column] <= 4 * kEpsilon * size(column);
  }
};

void require_usable_values(const Ranges& ranges, const Columns& columns, const Selection& selection,
                           bool standardize) {
  for (Index j = 0; j < std::ssize(selection.columns); ++j) {
    const Index column = selection.columns[j];
    const double size = ranges.size(j);
    if (size != 0 && (size < kSmallestScale || size > kLargestScale)) {
      throw InvalidInput(fmt::format(
          "{}, {} has values of size {:g}, and the limits are {:g} and {:g}; rescale it",
          columns.source, columns.describe(column), size, kSmallestScale, kLargestScale));
    }
    if (standardize && column != selection.target && ranges.is_constant(j)) {
      throw InvalidInput(fmt::format(
          "{}, {} is constant, so --standardize cannot scale it; leave it out with --ignore {} "
          "(--intercept adds a column of ones)",
          columns.source, columns.describe(column), column + 1));
    }
  }
}

/// The features and then the target. It says in `problem` what it read.
RowMatrix read_cells(const Options& options, const Source& data, int threads, Problem& problem) {
  const std::unique_ptr<TableReader> reader = open_table(data, threads);
  const Columns& columns = reader->columns();
  ColumnChoice choice = choose_columns(options, columns);
  Selection selection{choice.features, choice.target, options.drop_missing};
  selection.columns.push_back(choice.target);
  Cells cells = reader->read(selection, threads);

  const Ranges ranges(cells.values);
  require_usable_values(ranges, columns, selection, options.standardize);
  bool has_intercept = options.intercept;
  for (Index j = 0; j < std::ssize(choice.features); ++j) {
    has_intercept = has_intercept || (ranges.is_constant(j) && ranges.size(j) > 0);
  }
  problem.data = {as_utf8(std::filesystem::path(columns.source).filename().string()),
                  choice.target_name, std::move(choice.left_out), cells.dropped_rows,
                  has_intercept};
  problem.feature_names = std::move(choice.feature_names);
  problem.digest = digest_of(cells.values);
  problem.warnings = std::move(choice.notes);
  problem.warnings.insert(problem.warnings.end(), cells.notes.begin(), cells.notes.end());
  return std::move(cells.values);
}

/// The mean over the rows of term(row, its number).
template <class Term>
Vector column_means(const RowBlocks& blocks, const Eigen::Ref<const RowMatrix>& table, Term term) {
  const Vector sums = blocks.sum([&](Index first, Index count) {
    Vector sum = Vector::Zero(table.cols());
    for (Index row = first; row < first + count; ++row) {
      sum.array() += term(table.row(row).transpose().array(), row);
    }
    return sum;
  });
  return sums / static_cast<double>(table.rows());
}

Vector mean_squares(const RowBlocks& blocks, const Eigen::Ref<const RowMatrix>& table) {
  return column_means(blocks, table, [](const auto& x, Index) { return x.square(); });
}

void standardize(const RowBlocks& blocks, Eigen::Ref<RowMatrix> features) {
  // A mean far from 0 is rounded to its own size, so a second pass removes what the first left.
  for (int pass = 0; pass < 2; ++pass) {
    const Vector means = column_means(blocks, features, [](const auto& x, Index) { return x; });
    blocks.for_each([&](Index first, Index count) {
      features.middleRows(first, count).rowwise() -= means.transpose();
    });
  }
  const Vector deviations = mean_squares(blocks, features).cwiseSqrt();
  blocks.for_each([&](Index first, Index count) {
    features.middleRows(first, count).array().rowwise() /= deviations.transpose().array();
  });
}

void rotate_to_eigenbasis(const RowBlocks& blocks, const Eigen::Ref<const RowMatrix>& x,
                          Matrix eigenvectors, Problem& problem) {
  problem.features.resize(x.rows(), eigenvectors.cols());
  blocks.for_each([&](Index first, Index count) {
    problem.features.middleRows(first, count).noalias() = x.middleRows(first, count) * eigenvectors;
  });
  problem.eigenvalues = mean_squares(blocks, problem.features);
  problem.basis = Basis(std::move(eigenvectors), blocks.threads());
}

/// A row that the correction cancels is fitted exactly. What is left of it would be a constant pull
/// along a direction that may have no noise to hide it.
void correct_residuals(const Eigen::Ref<const RowMatrix>& z, const Vector& correction,
                       Eigen::Ref<Vector> eta) {
  // The correction is as accurate as the eigenvectors are orthogonal, with room to spare.
  constexpr double kCancelled = 1024 * kEpsilon;
  for (Index i = 0; i < eta.size(); ++i) {
    eta[i] -= z.row(i).dot(correction);
    const double terms = z.row(i).cwiseAbs().dot(correction.cwiseAbs());
    if (std::abs(eta[i]) <= kCancelled * terms) eta[i] = 0;
  }
}

/// Least squares, refined on its own residuals. The last correction comes off the residuals and
/// not off y, which makes E[eta x] = 0 to their precision, however large y is.
void fit(const RowBlocks& blocks, const Eigen::Ref<const RowMatrix>& x, const Vector& y,
         Problem& problem) {
  constexpr int kPasses = 3;
  const RowMatrix& z = problem.features;
  Vector& eta = problem.residuals;
  eta = y;
  problem.optimum = Vector::Zero(x.cols());
  for (int pass = 1; pass <= kPasses; ++pass) {
    const Vector correction = column_means(blocks, z, [&](const auto& row, Index i) {
                                return row * eta[i];
                              }).cwiseQuotient(problem.eigenvalues);
    problem.optimum += problem.basis.to_user(correction);
    blocks.for_each([&](Index first, Index count) {
      auto part = eta.segment(first, count);
      if (pass == kPasses) {
        correct_residuals(z.middleRows(first, count), correction, part);
      } else {
        part = y.segment(first, count) - x.middleRows(first, count).lazyProduct(problem.optimum);
      }
    });
  }
}

/// Whether the residuals are no more than the rounding of the terms of y - X w*.
bool fits_exactly(const Problem& problem, const Vector& column_norms, const Vector& y) {
  const double terms = y.norm() + column_norms.dot(problem.optimum.cwiseAbs());
  return problem.rank() == y.size() || problem.residuals.norm() <= 2 * kEpsilon * terms;
}

}  // namespace

Problem table_problem(const Options& options, const Source& data, int threads) {
  Problem problem;
  problem.family = Family::table;
  RowMatrix cells = read_cells(options, data, threads, problem);
  const Index rows = cells.rows();
  const Index given = cells.cols() - 1;
  const Index dim = given + (options.intercept ? 1 : 0);
  const Index most_rank = std::min(rows, dim);
  require_memory(sizeof(double) * static_cast<double>(rows * (most_rank + 2) + 7 * dim * most_rank),
                 "factorising " + problem.data->name);

  const RowBlocks blocks(rows, dim, threads);
  const Vector y = cells.col(given);
  if (options.standardize) standardize(blocks, cells.leftCols(given));
  if (options.intercept) {
    cells.col(given).setOnes();
    problem.feature_names.emplace_back("intercept");
  }
  const Eigen::Ref<const RowMatrix> x = cells.leftCols(dim);
  const Matrix factor = compact_factor(x, threads);
  if (factor.isZero(0)) {
    throw InvalidInput(fmt::format(
        "every feature of {} is 0, so SGD cannot move; choose other columns, or pass --intercept",
        problem.data->name));
  }
  rotate_to_eigenbasis(blocks, x, eigenbasis_of(factor, rows, threads).vectors, problem);
  fit(blocks, x, y, problem);
  if (fits_exactly(problem, factor.colwise().norm(), y)) problem.residuals.setZero();
  return problem;
}

}  // namespace sgdsim
