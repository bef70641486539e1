// Steps on a table with the coordinates in the lanes, straight from its rows. A panel holds, for
// each chain, each coordinate.

template <class Real>
class AlongWalk {
 public:
  explicit AlongWalk(const SampleSource<Real>& source)
      : rows_{source.features.data(), source.residuals.data(), source.row_stride},
        team_(std::bit_floor(std::clamp(kTeamEntries / source.row_stride, kPack, kGroup))),
        ahead_(source.is_cached() ? 2 : 3),
        row_picks_(source.rows) {}

  /// Rows must be whole cache lines.
  static PanelLayout layout(const SampleSource<Real>& source) {
    return {kGroup, source.row_stride * kGroup, source.row_stride, 1};
  }

  [[nodiscard]] std::size_t tile_length() const { return kMostPicks; }
  void draw(const Philox& philox, Range samples) {
    picks_ = row_picks_.draw(philox, samples);
    chains_ = round_up(philox.chains(), kPack);
  }

  /// One step for each of the first `count` samples drawn.
  template <bool kSummed>
  void take_steps(std::size_t count, Rule<Real> rule, Real* errors, Real* sums) const {
    // Counting the lines of a short row would cost as much as stepping on them.
    switch (rows_.stride / kLine) {
      case 1:
        return step_teams<kSummed, 1>(count, rule, errors, sums);
      case 2:
        return step_teams<kSummed, 2>(count, rule, errors, sums);
      case 3:
        return step_teams<kSummed, 3>(count, rule, errors, sums);
      case 4:
        return step_teams<kSummed, 4>(count, rule, errors, sums);
      default:
        return step_teams<kSummed, kManyLines>(count, rule, errors, sums);
    }
  }

  /// Adds one sample's share of a batch's update to `updates`.
  void add_update(std::size_t sample, Rule<Real> rule, const Real* errors, Real* updates) const {
    const Rows rows = rows_;
    const std::uint32_t* const picks = picks_ + sample * kGroup;
    for (std::size_t chain = 0; chain < chains_; chain += kPack) {
      Pack gains;
      spread<Real>(gains_at(picks + chain, rule, errors + chain * rows.stride), gains);
#pragma GCC unroll 4
      for (std::size_t c = 0; c < kPack; ++c) {
        const Real* const x = rows[picks[chain + c]];
        Real* const update = updates + (chain + c) * rows.stride;
        for (std::size_t at = 0; at < rows.stride; at += kLanes<Real>) {
          store(updated(load(update + at), gains[c], load(x + at)), update + at);
        }
      }
    }
  }

 private:
  static constexpr std::size_t kLine = kCacheLine / sizeof(Real);
  static constexpr std::size_t kManyLines = 0;
  /// A pack of chains shares the shuffles that sum each one's lanes.
  static constexpr std::size_t kPack = kNearLanes<Real>;
  /// A team of packs takes turns, which hides those sums. Its state and rows stay in the L1 cache.
  static constexpr std::size_t kTeamEntries = 4096 / sizeof(Real);

  using Pack = Lanes<Real>[kPack];

  struct Rows {
    const Real* features;
    const Real* residuals;
    std::size_t stride;

    HWY_INLINE const Real* operator[](std::uint32_t pick) const { return features + pick * stride; }
  };

  /// One chain's pass over its errors, which an update shares with the next step's misfit.
  struct Pass {
    Real* error;
    Real* sum;
    const Real* x;
    const Real* next;
    const Real* far;
    Lanes<Real> gain;

    template <bool kSummed, std::size_t kLines>
    HWY_INLINE Lanes<Real> take_lines(std::size_t first, Lanes<Real> misfit) const {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kLines * kLine; k += kLanes<Real>) {
        const std::size_t at = first + k;
        if (k % kLine == 0) __builtin_prefetch(far + at);
        const Lanes<Real> before = load(error + at);
        const Lanes<Real> after = updated(before, gain, load(x + at));
        if constexpr (kSummed) store(load(sum + at) + before, sum + at);
        store(after, error + at);
        misfit = add_misfit(misfit, after, load(next + at));
      }
      return misfit;
    }

    template <bool kSummed>
    HWY_INLINE Lanes<Real> take_many_lines(std::size_t size, Lanes<Real> misfit) const {
      Lanes<Real> other = splat(Real{0});
      std::size_t at = 0;
      for (; at + 4 * kLine <= size; at += 4 * kLine) {
        misfit = take_lines<kSummed, 2>(at, misfit);
        other = take_lines<kSummed, 2>(at + 2 * kLine, other);
      }
      for (; at < size; at += kLine) misfit = take_lines<kSummed, 1>(at, misfit);
      return misfit + other;
    }
  };

  template <bool kSummed, std::size_t kLines>
  HWY_NOINLINE void step_teams(std::size_t count, Rule<Real> rule, Real* errors, Real* sums) const {
    const Rows rows{rows_.features, rows_.residuals,
                    kLines == kManyLines ? rows_.stride : kLines * kLine};
    const std::size_t team = HWY_MIN(team_, chains_);
    const std::size_t ahead = ahead_;
    for (std::size_t first = 0; first < chains_; first += team) {
      const std::uint32_t* const picks = picks_ + first;
      Lanes<Real> packed_gains[kGroup / kPack];
      for (std::size_t chain = 0; chain < team; chain += kPack) {
        packed_gains[chain / kPack] =
            gains_at(picks + chain, rule, errors + (first + chain) * rows.stride);
      }
      for (std::size_t sample = 0; sample < count; ++sample) {
        const std::size_t next = HWY_MIN(1, count - 1 - sample) * kGroup;
        const std::size_t far = HWY_MIN(ahead, count - 1 - sample) * kGroup;
        const std::uint32_t* pick = picks + sample * kGroup;
        Real* error = errors + first * rows.stride;
        Real* sum = sums + first * rows.stride;
        for (Lanes<Real>* packed = packed_gains; packed != packed_gains + team / kPack; ++packed) {
          Pack gains;
          Pack misfits;
          spread<Real>(*packed, gains);
#pragma GCC unroll 4
          for (std::size_t c = 0; c < kPack; ++c) {
            const Pass pass{error, sum, rows[pick[0]], rows[pick[next]], rows[pick[far]], gains[c]};
            __builtin_prefetch(rows.residuals + pick[far]);
            const Lanes<Real> misfit = label_misfit(rule, rows.residuals + pick[next]);
            if constexpr (kLines == kManyLines) {
              misfits[c] = pass.template take_many_lines<kSummed>(rows.stride, misfit);
            } else {
              misfits[c] = pass.template take_lines<kSummed, kLines>(0, misfit);
            }
            ++pick;
            error += rows.stride;
            sum += rows.stride;
          }
          *packed = gains_of(rule, misfits);
        }
      }
    }
  }

  /// The residual enters the misfit as one more coordinate, whose error is -1.
  HWY_INLINE static Lanes<Real> label_misfit(Rule<Real> rule, const Real* residual) {
    return first_lane(-rule.noise_weight) * splat(*residual);
  }

  HWY_INLINE static Lanes<Real> gains_of(Rule<Real> rule, const Pack& misfits) {
    return gain_of(splat(rule.rate), splat(Real{0}), sums_of_lanes<Real>(misfits));
  }

  HWY_INLINE Lanes<Real> gains_at(const std::uint32_t* picks, Rule<Real> rule,
                                  const Real* errors) const {
    Pack misfits;
#pragma GCC unroll 4
    for (std::size_t c = 0; c < kPack; ++c) {
      misfits[c] = label_misfit(rule, rows_.residuals + picks[c]);
    }
    for (std::size_t at = 0; at < rows_.stride; at += kLanes<Real>) {
#pragma GCC unroll 4
      for (std::size_t c = 0; c < kPack; ++c) {
        misfits[c] = add_misfit(misfits[c], load(errors + c * rows_.stride + at),
                                load(rows_[picks[c]] + at));
      }
    }
    return gains_of(rule, misfits);
  }

  Rows rows_;
  std::size_t team_;   ///< Its number of chains.
  std::size_t ahead_;  ///< Rows are asked for this many of a team's steps before their use.
  RowPicks row_picks_;
  const std::uint32_t* picks_ = nullptr;
  std::size_t chains_ = 0;  ///< Those that step, in whole packs.
};
