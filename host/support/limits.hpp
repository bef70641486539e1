#pragma once

#include <cstdint>
#include <string_view>

namespace sgdsim {

inline constexpr std::uint64_t kMaxMatrixDim = 4096;
inline constexpr std::uint64_t kMaxSyntheticDim = 1'000'000;
inline constexpr std::uint64_t kMaxRows = 0xFFFF'FFFF;
/// In any file, used or not: room for the longest vector, written as one row.
inline constexpr std::uint64_t kMaxColumns = 2'000'000;
inline constexpr std::uint64_t kMaxSteps = 1'000'000'000'000'000;

/// Throws ResourceFailure, naming `purpose` and the limit, if this process cannot have that much
/// more memory. Call it before an allocation whose size the user chose.
void require_memory(double bytes, std::string_view purpose);

/// For work that frees and allocates large arrays in a loop, which would otherwise spend half of
/// its time on page faults.
void keep_freed_memory();

}  // namespace sgdsim
