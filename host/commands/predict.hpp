#pragma once

#include "host/commands/commands.hpp"
#include "sgdsim/options.hpp"
#include "sgdsim/result.hpp"

namespace sgdsim {

Result predict_command(const Options& options, Purpose purpose);

}  // namespace sgdsim
