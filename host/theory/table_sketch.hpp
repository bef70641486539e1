#pragma once

#include <cstdint>
#include <memory>

#include "host/theory/law.hpp"

namespace sgdsim {

/// A table's law on the diagonal and on the few directions off it that feed the risk. Its matrices
/// have O(d) coordinates, not d^2 / 2, and it never reads the rows again.
std::unique_ptr<Law> make_table_sketch(Law& whole, const Problem& table, const Vector& start,
                                       double max_step_size, std::uint64_t batch, int threads);

}  // namespace sgdsim
