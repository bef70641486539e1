#pragma once

#include <filesystem>

#include "host/simulate/ranks.hpp"
#include "sgdsim/options.hpp"
#include "sgdsim/result.hpp"

namespace sgdsim {

/// Ranks on one machine divide its processors, unless --threads says otherwise.
Options for_this_rank(Options options, const Ranks& ranks);

/// With Options::save_chains, it writes last.npy and average.npy in `chains_folder`. Under MPI,
/// every rank of job_ranks() calls this, and only the root has a folder or gets a Result.
Result run_command(const Options& options, const std::filesystem::path& chains_folder = {});

}  // namespace sgdsim
