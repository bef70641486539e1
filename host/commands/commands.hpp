#pragma once

#include "sgdsim/sgdsim.hpp"

namespace sgdsim {

/// What a result is for. Its report shows no covariance, so one that is only reported may lack
/// them.
enum class Purpose { whole, report };

/// What each public command does: validates the options, runs, and writes Options::out.
Result execute(Command command, const Options& options, const Monitor& monitor,
               Purpose purpose = Purpose::whole);

}  // namespace sgdsim
