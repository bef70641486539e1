// The loop nest of one group over one segment: tiles of samples, then variants, then steps. A Walk
// supplies the layout: see across.inl, along.inl and fused.inl.

/// A Variant in the working precision.
template <class Real>
struct Rule {
  Real rate;          ///< gamma / B.
  Real noise_weight;  ///< 1, or 0 for a noiseless chain.

  HWY_INLINE Lanes<Real> gain(Lanes<Real> residual, Lanes<Real> misfit) const {
    return gain_of(splat(rate), residual * splat(noise_weight), misfit);
  }
};

/// The next samples from `first`. Tiles end on multiples of their length, so none splits a block.
HWY_INLINE Range tile_from(std::uint64_t first, std::uint64_t end, std::size_t length) {
  return {first, core::segment_end(first, end, length) - first};
}

template <class Real, class Walk>
class GroupStepper final : public Stepper<Real> {
 public:
  GroupStepper(const SampleSource<Real>& source, const ChainSettings& settings)
      : settings_(settings),
        walk_(source),
        panel_(Walk::layout(source).size),
        sums_(panel_ * settings.variants.size()),
        updates_(settings.batch > 1 ? sums_.size() : 0) {}

  void advance(Range chains, Range steps, Real* errors, double* totals) override {
    const Philox philox(settings_.seed, chains.first, chains.count);
    const std::uint64_t end = steps.end() * settings_.batch;
    for (std::uint64_t first = steps.first * settings_.batch; first < end;) {
      const Range samples = tile_from(first, end, walk_.tile_length());
      walk_.draw(philox, samples);
      for (std::size_t variant = 0; variant < settings_.variants.size(); ++variant) {
        consume(samples, variant, errors + variant * panel_, totals != nullptr);
      }
      first = samples.end();
    }
    if (totals != nullptr) flush_sums(totals);
  }

 private:
  void consume(Range samples, std::size_t variant, Real* errors, bool summed) {
    const Variant& process = settings_.variants[variant];
    const Rule<Real> rule{
        static_cast<Real>(process.step_size / static_cast<double>(settings_.batch)),
        static_cast<Real>(process.noisy)};
    Real* const sums = &sums_[variant * panel_];
    if (settings_.batch == 1) {
      return summed ? walk_.template take_steps<true>(samples.count, rule, errors, sums)
                    : walk_.template take_steps<false>(samples.count, rule, errors, sums);
    }
    if constexpr (requires { &Walk::add_update; }) {
      take_batches(samples, rule, errors, summed ? sums : nullptr, &updates_[variant * panel_]);
    }
  }

  void take_batches(Range samples, Rule<Real> rule, Real* errors, Real* sums, Real* updates) {
    const std::uint64_t batch = settings_.batch;
    std::uint64_t in_batch = samples.first % batch;
    for (std::size_t sample = 0; sample < samples.count; ++sample) {
      walk_.add_update(sample, rule, errors, updates);
      if (++in_batch < batch) continue;
      in_batch = 0;
      for (std::size_t at = 0; at < panel_; at += kLanes<Real>) {
        if (sums != nullptr) store(load(sums + at) + load(errors + at), sums + at);
        store(load(errors + at) + load(updates + at), errors + at);
        store(splat(Real{0}), updates + at);
      }
    }
  }

  void flush_sums(double* totals) {
    for (std::size_t at = 0; at < sums_.size(); at += kLanes<double>) {
      store(load(totals + at) + load_widened(&sums_[at]), totals + at);
    }
    std::fill_n(sums_.data(), sums_.size(), Real{0});
  }

  const ChainSettings& settings_;
  Walk walk_;
  std::size_t panel_;
  AlignedArray<Real> sums_;     ///< Over this segment.
  AlignedArray<Real> updates_;  ///< Over this batch.
};
