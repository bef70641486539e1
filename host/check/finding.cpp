#include "host/check/finding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/support/text.hpp"

namespace sgdsim {
namespace {

/// To two significant digits, by std::floor or std::ceil.
double two_digits(double value, double (*round)(double)) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  return round(value / unit) * unit;
}

std::string percent(double share) {
  return fmt::format("{:.3g}%", two_digits(100 * share, std::ceil));
}

double relative_error(const Finding& finding) {
  return finding.comparison.risk_error.total() / finding.exact_risk;
}

/// The advice to have so many chains, in terms of what held them back.
std::string reaching(const std::string& chains, const Evidence& point) {
  return point.out_of_time ? "enough --max-seconds for " + chains : chains;
}

std::string more_chains(const Finding& finding, const Evidence& point) {
  constexpr double kMostChainsAdvised = 1e9;
  // Twice the precision that is needed, since larger samples find larger values.
  const double needed = static_cast<double>(finding.simulated->risk.count) *
                        std::pow(2 * relative_error(finding) / kLargestRelativeError, 2);
  if (!(needed <= kMostChainsAdvised)) return "fewer steps or a smaller step size";
  const std::string chains = with_commas(std::llround(two_digits(needed, std::ceil)));
  return reaching(fmt::format("about {} chains", chains), point);
}

std::string_view statistics_at(Detail detail) {
  if (detail == Detail::risks) return "risks";
  return detail == Detail::means ? "risks, means and variances" : "risks, means and covariances";
}

}  // namespace

std::string Reasons::unstable() const {
  return fmt::format(
      "the step size {0:.4g} is not below the stability limit {1:.4g}, so the expected risk never "
      "settles, even if the chains look as though they have; choose a step size below {1:.4g}",
      point_.schedule.step_size, point_.max_step_size);
}

std::string Reasons::exploded(const Finding& finding) {
  const Moments& simulated = *finding.simulated;
  if (simulated.diverged > 0) {
    return fmt::format("{} of {} diverged at a stable step size, where the risk of {} is {:.4g}",
                       with_commas(simulated.diverged), counted(simulated.risk.count, "chain"),
                       finding.estimate, finding.exact_risk);
  }
  return fmt::format("the risk of {} is {:.4g} where the exact theory gives {:.4g}",
                     finding.estimate, simulated.risk.mean, finding.exact_risk);
}

std::string Reasons::direction(Index coordinate) const {
  const Vector eigenvector = problem_.basis.to_user(Vector::Unit(problem_.rank(), coordinate));
  Index feature = 0;
  const bool is_axis = eigenvector.cwiseAbs().maxCoeff(&feature) > 1 - 1e-9;
  const std::string weight = problem_.feature_names.empty()
                                 ? fmt::format("weight {}", feature + 1)
                                 : fmt::format("'{}'", problem_.feature_names[feature]);
  return is_axis ? weight : "an eigenvector of H led by " + weight;
}

std::string Reasons::statistic(const Deviation& deviation) const {
  switch (deviation.statistic) {
    case Statistic::risk:
      return "risk";
    case Statistic::mean:
      return "mean error along " + direction(deviation.i);
    case Statistic::variance:
      return "variance along " + direction(deviation.i);
    case Statistic::covariance:
      break;
  }
  return fmt::format("covariance of {} with {}", direction(deviation.i), direction(deviation.j));
}

std::string Reasons::deviates(const Finding& finding) const {
  const Deviation& largest = finding.comparison.largest;
  // Enough digits to show the difference.
  const double gap = std::abs(largest.simulated / largest.exact - 1);
  const int digits = gap < 0.01 ? 2 - static_cast<int>(std::log10(gap + 1e-15)) : 4;
  return fmt::format(
      "{}'s {} is {:.{}g} where the exact theory gives {:.{}g}: {:.1f} standard errors apart, and "
      "chance explains {:.1f}",
      finding.estimate, statistic(largest), largest.simulated, digits, largest.exact, digits,
      largest.score, limit_);
}

std::string Reasons::cause(const Finding& finding) const {
  switch (finding.doubt) {
    case Doubt::out_of_range:
      return "its numbers are too large or too small for this precision";
    case Doubt::few_chains:
      if (finding.simulated->risk.count == 0) return "no chain finished";
      return "standard errors from " + counted(finding.simulated->risk.count, "chain") +
             " cannot be trusted";
    case Doubt::fourth_moments:
      return "fourth moments grow without bound at this step size, so no standard error holds";
    case Doubt::heavy_tail:
      return fmt::format("a few chains carry its risk (tail index {:.2f}, limit {})",
                         std::ceil(100 * tail_index(*finding.simulated)) / 100,
                         tail_index_limit(point_.schedule.step_size, point_.max_step_size));
    case Doubt::few_digits:
      return "the rounding of the weights is large beside their distance from the optimum";
    case Doubt::running_sum:
      return "a plain running sum of so many iterates can be off by as much";
    case Doubt::rounding:
      return "rounding could account for much of its risk";
    case Doubt::imprecise:
    case Doubt::none:
      break;
  }
  return relative_error(finding) < 1
             ? "its risk's standard error is " + percent(relative_error(finding))
             : "its risk comes from events too rare for this many chains";
}

std::string Reasons::smaller_step() const {
  const double safe = tails_.largest_settling_step(point_.schedule.batch, point_.max_step_size);
  return fmt::format("a step size of {:.2g} or less", two_digits(safe, std::floor));
}

std::string Reasons::remedy(const Finding& finding) const {
  const bool in_f32 = precision_ == Precision::f32;
  switch (finding.doubt) {
    case Doubt::out_of_range:
      return in_f32 ? "--precision f64" : "rescaling the problem";
    case Doubt::few_chains:
      return reaching(fmt::format("{} chains, or better 4,096,", kFewestChains), point_);
    case Doubt::fourth_moments:
      return smaller_step();
    case Doubt::heavy_tail:
      return point_.schedule.step_size > point_.max_step_size / 2
                 ? smaller_step()
                 : "a smaller step size, a larger batch or more chains";
    case Doubt::few_digits:
      return "float64 weights, saved as .npy or with 17 digits, or else fewer steps,";
    case Doubt::running_sum:
      return "summing in a wider type or by Kahan's method, or else fewer steps,";
    case Doubt::rounding:
      return in_f32 ? "--precision f64" : "fewer steps";
    case Doubt::imprecise:
    case Doubt::none:
      break;
  }
  return more_chains(finding, point_);
}

std::string Reasons::doubted(const Finding& finding) const {
  return fmt::format("{} cannot be judged, since {}; {} would settle it", finding.estimate,
                     cause(finding), remedy(finding));
}

// An error two standard errors past the limit is caught 97.7% of the time. The standard error
// grows in proportion to a risk that is too high.
std::string Reasons::power(const Finding& finding) const {
  const double margin = limit_ + 2;
  const double caught = margin * finding.comparison.risk_error.total();
  if (finding.vanished) {
    return fmt::format(
        "{}'s risk is zero to within rounding, and any above {:.1g} would have "
        "been caught",
        finding.estimate, 2 * caught);
  }
  const Moments& simulated = *finding.simulated;
  const double growth = margin * simulated.risk.standard_error() / simulated.risk.mean;
  if (growth >= 0.9)
    return fmt::format("only a gross error in {}'s risk would show", finding.estimate);
  const double share = std::max(caught / finding.exact_risk, growth / (1 - growth));
  return fmt::format("an error of {} in {}'s risk would have been caught", percent(share),
                     finding.estimate);
}

std::string Reasons::agrees(std::span<const Finding> findings) const {
  std::uint64_t statistics = 0;
  double largest = 0;
  const Finding* witness = &findings.front();
  std::string aside;
  for (const Finding& finding : findings) {
    statistics += finding.comparison.statistics;
    largest = std::max(largest, finding.score());
    if (finding.trusted()) {
      witness = &finding;
    } else {
      aside = fmt::format("; {} alone could not have decided it, since {}", finding.estimate,
                          cause(finding));
    }
  }
  return fmt::format("{} agree with the exact theory (largest of {}: {:.1f} standard errors); {}{}",
                     statistics_at(witness->comparison.detail), counted(statistics, "deviation"),
                     largest, power(*witness), aside);
}

}  // namespace sgdsim
