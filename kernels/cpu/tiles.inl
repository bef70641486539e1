// Tiles of a group's samples, with the chains in the lanes, small enough to stay in the L2 cache.

template <class Real>
class Tile {
 public:
  explicit Tile(std::size_t dim)
      : sample_size_(round_up(dim, 4) * kGroup),
        length_(std::bit_floor(
            std::clamp<std::size_t>(kBytes / (sample_size_ * sizeof(Real)), 1, kMostPicks))),
        features_(length_ * sample_size_),
        residuals_(round_up(length_, core::kWordsPerBlock) * kGroup) {}

  /// The most samples that it holds; a power of two.
  [[nodiscard]] std::size_t length() const { return length_; }
  [[nodiscard]] std::size_t sample_size() const { return sample_size_; }
  /// For each coordinate, for each chain.
  [[nodiscard]] Real* features(std::size_t sample) const {
    return &features_[sample * sample_size_];
  }
  [[nodiscard]] Real* residuals(std::size_t sample) const { return &residuals_[sample * kGroup]; }

 private:
  static constexpr std::size_t kBytes = 2048 * kGroup;

  std::size_t sample_size_;
  std::size_t length_;
  AlignedArray<Real> features_;
  AlignedArray<Real> residuals_;
};

template <class Real>
class SyntheticSampler {
 public:
  explicit SyntheticSampler(const SampleSource<Real>& source) : source_(source), draws_(source) {}

  void fill(const Philox& philox, Range samples, const Tile<Real>& tile) {
    with_design(source_.family,
                [&]<class Design>(Design) { fill_features<Design>(philox, samples, tile); });
    if (source_.noise_growth.empty()) {
      if (source_.noise != 0) draws_.noise(philox, samples, source_.noise, tile.residuals(0));
      return;
    }
    draws_.noise(philox, samples, 1, tile.residuals(0));
    grow_noise(samples.count, tile);
  }

 private:
  template <class Design>
  HWY_NOINLINE void fill_features(const Philox& philox, Range samples, const Tile<Real>& tile) {
    Real* out = tile.features(0);
    draws_.template features<Design>(
        philox, samples,
        [&](std::size_t quad, std::size_t i, std::size_t lane, Lanes<Real> x)
            SGDSIM_LANE_LAMBDA { store(x, out + quad + i * kGroup + lane); },
        [&, size = tile.sample_size()] { out += size; });
  }

  HWY_NOINLINE void grow_noise(std::size_t samples, const Tile<Real>& tile) const {
    for (std::size_t sample = 0; sample < samples; ++sample) {
      for (std::size_t lane = 0; lane < kGroup; lane += kLanes<Real>) {
        const Real* const x = tile.features(sample) + lane;
        Lanes<Real> variance = splat(source_.noise * source_.noise);
        for (std::size_t i = 0; i < source_.dim; ++i) {
          variance = grow_variance(variance, splat(source_.noise_growth[i]), load(x + i * kGroup));
        }
        Real* const residual = tile.residuals(sample) + lane;
        store(residual_of(variance, load(residual)), residual);
      }
    }
  }

  const SampleSource<Real>& source_;
  SyntheticDraws<Real> draws_;
};

template <class Real>
class TableSampler {
 public:
  explicit TableSampler(const SampleSource<Real>& source) : source_(source), picks_(source.rows) {}

  void fill(const Philox& philox, Range samples, const Tile<Real>& tile) {
    const std::uint32_t* const picks = picks_.draw(philox, samples);
    if (philox.chains() <= kGroup / 4) return copy_few(picks, samples.count, philox.chains(), tile);
    // The shortest rows are mostly address arithmetic, unless their length is a constant.
    if (source_.row_stride == 4) return copy_rows<4>(picks, samples.count, tile);
    if (source_.row_stride == 8) return copy_rows<8>(picks, samples.count, tile);
    copy_rows<kAnyLength>(picks, samples.count, tile);
  }

 private:
  static constexpr std::size_t kAnyLength = 0;

  /// Reads no row for the other lanes.
  void copy_few(const std::uint32_t* picks, std::size_t count, std::size_t chains,
                const Tile<Real>& tile) const {
    for (std::size_t lane = 0; lane < chains; ++lane) {
      for (std::size_t sample = 0; sample < count; ++sample) {
        const std::size_t pick = picks[sample * kGroup + lane];
        const Real* const row = &source_.features[pick * source_.row_stride];
        Real* const out = tile.features(sample) + lane;
        for (std::size_t i = 0; i < source_.dim; ++i) out[i * kGroup] = row[i];
        tile.residuals(sample)[lane] = source_.residuals[pick];
      }
    }
  }

  template <std::size_t kLength>
  HWY_NOINLINE void copy_rows(const std::uint32_t* picks, std::size_t count,
                              const Tile<Real>& tile) const {
    const Real* const features = source_.features.data();
    const Real* const residuals = source_.residuals.data();
    const std::size_t row_stride = kLength == kAnyLength ? source_.row_stride : kLength;
    const std::size_t padded_dim = kLength == kAnyLength ? round_up(source_.dim, 4) : kLength;
    Real* HWY_RESTRICT residual = tile.residuals(0);
    Real* out = tile.features(0);
    for (std::size_t sample = 0; sample < count; ++sample, out += padded_dim * kGroup) {
      for (std::size_t lane = 0; lane < kGroup; lane += kLanes<Real>) {
        const Real* rows[kLanes<Real>];
#pragma GCC unroll 16
        for (const Real*& row : rows) {
          const std::size_t pick = *picks++;
          row = features + pick * row_stride;
          *residual++ = residuals[pick];
        }
#pragma GCC unroll 4
        for (std::size_t i = 0; i < padded_dim; i += kNearLanes<Real>) {
          transpose_rows(rows, i, out + i * kGroup + lane);
        }
      }
    }
  }

  const SampleSource<Real>& source_;
  RowPicks picks_;
};
