#pragma once

#include "host/commands/commands.hpp"
#include "sgdsim/options.hpp"
#include "sgdsim/result.hpp"

namespace sgdsim {

Result bounds_command(const Options& options, Purpose purpose);

}  // namespace sgdsim
