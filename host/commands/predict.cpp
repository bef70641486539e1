#include "host/commands/predict.hpp"

#include "host/commands/study.hpp"

namespace sgdsim {

Result predict_command(const Options& options, Purpose purpose) {
  Study study(Command::predict, options);
  if (purpose == Purpose::report) study.spare_matrices();
  return study.result(study.exact_moments());
}

}  // namespace sgdsim
