#include "host/theory/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "host/support/limits.hpp"
#include "host/support/monitor.hpp"
#include "host/support/text.hpp"
#include "host/theory/statements.hpp"

namespace sgdsim {
namespace {

// Step sizes are searched as the log odds of their share of the stability limit, and tail starts as
// the log odds of their share of the horizon. Both ends of each range are then resolved.
constexpr double kSafeOdds = 0;  // Half the limit.
constexpr double kBoldestOdds = 7;

double share_of(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

/// Brent's method takes the risk to be smooth in the tail start. Over few steps it is not: each
/// iterate counts, and a step that overshoots favours windows of even length. These are the tail
/// starts that it may have skipped: those near its choice, and those of the shortest windows.
std::set<std::uint64_t> rival_tail_starts(const Schedule& chosen) {
  constexpr std::uint64_t kFewSteps = 1000;
  constexpr std::uint64_t kReach = 2;
  std::set<std::uint64_t> rivals;
  if (chosen.steps > kFewSteps) return rivals;
  for (const std::uint64_t centre : {chosen.tail_start, chosen.steps - 1}) {
    const std::uint64_t end = std::min(centre + kReach + 1, chosen.steps);
    for (std::uint64_t t = centre - std::min(centre, kReach); t < end; ++t) rivals.insert(t);
  }
  return rivals;
}

/// A recipe for any horizon.
struct Shape {
  double step_size;
  double tail_share;
};

struct Candidate {
  Shape shape{};
  std::uint64_t steps = 0;
  double risk = std::numeric_limits<double>::infinity();
};

void keep_better(Candidate& best, const Candidate& other) {
  if (other.risk < best.risk) best = other;
}

/// A function of log odds that remembers its values, and finds its least.
class Landscape {
 public:
  explicit Landscape(std::function<Candidate(double)> evaluate) : evaluate_(std::move(evaluate)) {}

  const Candidate& at(double place) {
    if (!seen_.contains(place)) seen_.emplace(place, evaluate_(place));
    return seen_.at(place);
  }

  /// Refines the best place seen, between its neighbours.
  Candidate polish() {
    constexpr int kBits = 7;
    std::uintmax_t evaluations = 8;
    const auto found = best();
    const double centre = found->first;
    const double low = (found == seen_.begin() ? found : std::prev(found))->first;
    const double high = (std::next(found) == seen_.end() ? found : std::next(found))->first;
    const auto log_risk = [&](double offset) {
      return std::log(at(centre + offset).risk + std::numeric_limits<double>::min());
    };
    boost::math::tools::brent_find_minima(log_risk, low - centre, high - centre, kBits,
                                          evaluations);
    return best()->second;
  }

  [[nodiscard]] std::map<double, Candidate>::const_iterator best() const {
    return std::ranges::min_element(seen_, {}, [](const auto& one) { return one.second.risk; });
  }

 private:
  std::function<Candidate(double)> evaluate_;
  std::map<double, Candidate> seen_;
};

class Planner {
 public:
  Planner(Theory& theory, const Vector& start, std::uint64_t batch)
      : theory_(theory),
        start_(start),
        batch_(batch),
        constants_(theory.constants(batch)),
        rough_risk_(theory.rough_risk(start, batch)),
        most_steps_(std::min(kMaxSteps, std::numeric_limits<std::uint64_t>::max() / batch)) {}

  Plan for_steps(std::uint64_t steps) {
    const Candidate best = best_at(steps, kBoldestOdds);
    const Recipe exact = recipe(best);
    Plan plan = assemble(exact, is_safe(best) ? exact : recipe(best_at(steps, kSafeOdds)),
                         recipe(evaluate(paper_shape(), steps)),
                         "no average within this budget does better than the start");
    // A risk that has underflowed is no target.
    if (std::isnormal(plan.risk)) plan.theorem1_samples = theorem1_samples(plan.risk);
    return plan;
  }

  Plan for_risk(double target) {
    const std::optional<Candidate> paper = shortest(paper_shape(), most_steps_, target);
    const std::optional<Candidate> safe = fastest(paper, target, kSafeOdds);
    const std::optional<Candidate> best = fastest(safe, target, kBoldestOdds);
    if (!best) return unreachable(target);
    const auto certified = [&](const std::optional<Candidate>& candidate) {
      return candidate ? std::optional(certify(*candidate, target)) : std::nullopt;
    };
    Plan plan = assemble(certify(*best, target), certified(safe), certified(paper),
                         "the start is good enough");
    plan.theorem1_samples = theorem1_samples(target);
    return plan;
  }

 private:
  [[nodiscard]] Schedule schedule(Shape shape, std::uint64_t steps) const {
    const auto tail_start =
        static_cast<std::uint64_t>(shape.tail_share * static_cast<double>(steps));
    return {shape.step_size, batch_, steps, std::min(tail_start, steps - 1)};
  }

  Candidate evaluate(Shape shape, std::uint64_t steps) {
    return {shape, steps, rough_risk_(schedule(shape, steps))};
  }

  Candidate evaluate(double step_size, std::uint64_t tail_start, std::uint64_t steps) {
    return evaluate(
        {step_size, (static_cast<double>(tail_start) + 0.5) / static_cast<double>(steps)}, steps);
  }

  Recipe recipe(const Candidate& candidate) {
    const Schedule chosen = schedule(candidate.shape, candidate.steps);
    return {chosen.step_size, chosen.steps,          chosen.tail_start,
            batch_,           chosen.steps * batch_, theory_.risk(start_, chosen)};
  }

  [[nodiscard]] Shape paper_shape() const {
    const double rho = std::isnan(constants_.rho_misspec) ? 1 : constants_.rho_misspec;
    return {1 / (2 * rho * constants_.r2), 0.5};
  }

  [[nodiscard]] bool is_safe(const Candidate& candidate) const {
    return candidate.shape.step_size <= constants_.max_step_size / 2;
  }

  Candidate best_window(double step_size, std::uint64_t steps) {
    std::map<std::uint64_t, Candidate> by_tail_start;
    Landscape windows([&](double log_odds) {
      const Shape shape{step_size, share_of(log_odds)};
      const auto [place, is_new] = by_tail_start.try_emplace(schedule(shape, steps).tail_start);
      if (is_new) place->second = evaluate(shape, steps);
      return place->second;
    });
    // The outermost two give t = 0 and t = T - 1.
    const double reach = std::log(static_cast<double>(steps)) + 1;
    for (const double log_odds : {-reach, -6.0, -3.5, -1.5, 0.0, 2.0, 5.0, reach}) {
      windows.at(std::clamp(log_odds, -reach, reach));
    }
    Candidate best = windows.polish();
    for (const std::uint64_t t : rival_tail_starts(schedule(best.shape, steps))) {
      if (!by_tail_start.contains(t)) keep_better(best, evaluate(step_size, t, steps));
    }
    return best;
  }

  /// Scans down from the boldest step until the mean alone would be too slow to do better.
  Candidate best_at(std::uint64_t steps, double boldest_odds) {
    constexpr double kStride = 1.75;
    constexpr double kLeastTravel = 1e-6;  // gamma T over the limit.
    const auto step_at = [&](double odds) { return share_of(odds) * constants_.max_step_size; };
    Landscape sizes([&](double log_odds) { return best_window(step_at(log_odds), steps); });
    for (double log_odds = boldest_odds;; log_odds -= kStride) {
      report_progress("planning", 1 - share_of(log_odds / 4));
      sizes.at(log_odds);
      if (log_odds >= kSafeOdds) continue;
      const double floor = theory_.risk_of_mean(start_, step_at(log_odds), steps);
      if (floor >= sizes.best()->second.risk) break;
      if (share_of(log_odds) * static_cast<double>(steps) < kLeastTravel) break;
    }
    Candidate best = sizes.polish();

    // Each rival window has a best step of its own.
    const double centre = sizes.best()->first;
    for (const std::uint64_t t : rival_tail_starts(schedule(best.shape, steps))) {
      Landscape own([&](double log_odds) { return evaluate(step_at(log_odds), t, steps); });
      for (const double offset : {-kStride, 0.0, kStride})
        own.at(std::min(centre + offset, boldest_odds));
      keep_better(best, own.polish());
    }
    return best;
  }

  /// The fewest steps up to `most` at which `reaches` holds, if it holds at 1 or at `most`.
  static std::optional<std::uint64_t> fewest(std::uint64_t most,
                                             const std::function<bool(std::uint64_t)>& reaches) {
    constexpr std::uint64_t kResolution = 1'000'000;
    if (reaches(1)) return 1;
    if (!reaches(most)) return std::nullopt;
    for (std::uint64_t short_of = 1;
         most - short_of > std::max<std::uint64_t>(1, most / kResolution);) {
      const auto middle =
          std::max(short_of + 1,
                   static_cast<std::uint64_t>(std::sqrt(static_cast<double>(short_of) * most)));
      (reaches(middle) ? most : short_of) = middle;
    }
    return most;
  }

  std::optional<Candidate> shortest(Shape shape, std::uint64_t most, double target) {
    const auto steps =
        fewest(most, [&](std::uint64_t n) { return evaluate(shape, n).risk <= target; });
    return steps ? std::optional(evaluate(shape, *steps)) : std::nullopt;
  }

  /// Improves on a known recipe by turns: the best shape for slightly fewer steps, and then the
  /// fewest steps for that shape.
  std::optional<Candidate> fastest(std::optional<Candidate> known, double target,
                                   double boldest_odds) {
    constexpr std::uint64_t kResolution = 500;
    while (!known || known->steps > 1) {
      const std::uint64_t steps =
          known ? known->steps - std::max<std::uint64_t>(1, known->steps / kResolution)
                : most_steps_;
      const Candidate better = best_at(steps, boldest_odds);
      if (!(better.risk <= target)) break;
      known = shortest(better.shape, steps, target);
    }
    return known;
  }

  /// The search ran on rough risks, so the exact one may be a hair too high. It then aims lower by
  /// as much.
  Recipe certify(Candidate candidate, double target) {
    Recipe exact = recipe(candidate);
    for (double margin = 1e-6; exact.risk > target && candidate.steps < most_steps_; margin *= 4) {
      const double aim = candidate.risk * (target / exact.risk);
      const double too_few = (1 + margin) * static_cast<double>(candidate.steps);
      const auto steps = fewest(most_steps_, [&](std::uint64_t n) {
        return static_cast<double>(n) > too_few && evaluate(candidate.shape, n).risk <= aim;
      });
      candidate = evaluate(candidate.shape, steps.value_or(most_steps_));
      exact = recipe(candidate);
    }
    return exact;
  }

  [[nodiscard]] std::optional<std::uint64_t> theorem1_samples(double target) const {
    const auto steps = fewest(most_steps_, [&](std::uint64_t n) {
      return theorem1(constants_, start_, schedule(paper_shape(), n)) <= target;
    });
    return steps ? std::optional(*steps * batch_) : std::nullopt;
  }

  [[nodiscard]] Plan assemble(const Recipe& best, const std::optional<Recipe>& safe,
                              const std::optional<Recipe>& paper, const char* why_stay) const {
    Plan plan;
    static_cast<Recipe&>(plan) =
        safe && std::tie(safe->steps, safe->risk) <= std::tie(best.steps, best.risk) ? *safe : best;
    plan.safe = safe;
    plan.paper = paper;
    const double share = plan.step_size / constants_.max_step_size;
    if (plan.steps - plan.tail_start == 1 && plan.tail_start == 0) {
      plan.reason = fmt::format("this averages w_0 alone, which no step moves: {}", why_stay);
    } else if (share > 0.5) {
      plan.recommend_safe = safe.has_value();
      plan.reason = fmt::format(
          "the best step is {:.0f}% of the stability limit; above half of it, single runs can "
          "scatter "
          "wildly and a simulation may not confirm the mean{}",
          std::floor(100 * share), safe ? ", so take the safe plan" : "");
    }
    return plan;
  }

  Plan unreachable(double target) {
    Plan plan = for_steps(most_steps_);
    const double floor = constants_.sigma2_mle / static_cast<double>(most_steps_);
    plan.reached = false;
    plan.theorem1_samples.reset();
    plan.reason = fmt::format(
        "the limit of {} gives a risk of {:.3g} at best, since {}", counted(most_steps_, "step"),
        plan.risk,
        floor > target
            ? fmt::format("the noise leaves even least squares at {:.3g}; ask for a larger --risk",
                          floor)
            : "SGD is too slow in the flattest direction; ask for a larger --risk, or bring the "
              "features to a common scale, as --standardize does");
    return plan;
  }

  Theory& theory_;
  const Vector& start_;
  std::uint64_t batch_;
  Constants constants_;
  RoughRisk rough_risk_;
  std::uint64_t most_steps_;
};

}  // namespace

Plan plan_for_steps(Theory& theory, const Vector& start, std::uint64_t batch, std::uint64_t steps) {
  return Planner(theory, start, batch).for_steps(steps);
}

Plan plan_for_risk(Theory& theory, const Vector& start, std::uint64_t batch, double target) {
  return Planner(theory, start, batch).for_risk(target);
}

}  // namespace sgdsim
