#pragma once

#include <memory>
#include <string_view>

#include "host/io/table_reader.hpp"

// The readers that open_table() chooses from.
namespace sgdsim {

/// How much of a table a thread reads at once.
inline constexpr Index kCellsInTask = 1 << 18;

bool is_libsvm(std::string_view text);

std::unique_ptr<TableReader> open_memory(const Table& table);
std::unique_ptr<TableReader> open_npy(FileBytes file);
std::unique_ptr<TableReader> open_libsvm(FileBytes file, int threads);
std::unique_ptr<TableReader> open_delimited(FileBytes file);

}  // namespace sgdsim
