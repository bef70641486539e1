// Philox4x32-10 (Salmon et al., 2011) for a group of chains, one in each lane.

/// Two vectors of chains hide the latency of a multiplication, and of a step.
constexpr std::size_t kGroupVectors = 2;
constexpr std::size_t kGroup = kGroupVectors * kLanes<float>;
/// A block of every chain in a group: for each of its words, for each chain.
constexpr std::size_t kGroupBlock = core::kWordsPerBlock * kGroup;

struct WordPair {
  Word high, low;
};

/// Exchanges lanes 1 and 2 of every four.
HWY_INLINE Word swap_middle(Word words) {
#if HWY_TARGET == HWY_SCALAR
  return words;
#else
  HWY_ALIGN static constexpr std::uint8_t kOrder[16] = {0, 1, 2, 3, 8,  9,  10, 11,
                                                        4, 5, 6, 7, 12, 13, 14, 15};
  return hn::TableLookupBytes(words,
                              bits_as<std::uint32_t>(hn::LoadDup128(kTag<std::uint8_t>, kOrder)));
#endif
}

/// The 64-bit products, in swap_middle's order: that takes one shuffle for each half.
HWY_INLINE WordPair multiply_wide_swapped(Word words, std::uint32_t factor) {
#if HWY_TARGET == HWY_SCALAR
  const std::uint64_t product = std::uint64_t{hn::GetLane(words)} * factor;
  return {splat(core::high_word(product)), splat(core::low_word(product))};
#else
  const Float even = bits_as<float>(hn::MulEven(words, splat(factor)));
  const Word odd_words = bits_as<std::uint32_t>(hn::ShiftRight<32>(bits_as<std::uint64_t>(words)));
  const Float odd = bits_as<float>(hn::MulEven(odd_words, splat(factor)));
  // Highway 1.0 has ConcatOdd only across a whole vector; this is the same within each 128 bits.
#if HWY_TARGET == HWY_AVX3
  const Float high{_mm512_shuffle_ps(even.raw, odd.raw, 0xDD)};
  const Float low{_mm512_shuffle_ps(even.raw, odd.raw, 0x88)};
#elif HWY_TARGET == HWY_AVX2
  const Float high{_mm256_shuffle_ps(even.raw, odd.raw, 0xDD)};
  const Float low{_mm256_shuffle_ps(even.raw, odd.raw, 0x88)};
#else
  const Float high = hn::ConcatOdd(kTag<float>, odd, even);
  const Float low = hn::ConcatEven(kTag<float>, odd, even);
#endif
  return {bits_as<std::uint32_t>(high), bits_as<std::uint32_t>(low)};
#endif
}

/// One group's generator. Words 2 and 3 of a counter stay in swap_middle's order between rounds.
class Philox {
 public:
  Philox(std::uint64_t seed, std::uint64_t first_chain, std::size_t chains = kGroup)
      : first_chain_(first_chain), chains_(chains) {
    for (std::uint32_t round = 0; round < kRounds; ++round) {
      key0_[round] = splat(core::low_word(seed) + round * kKeyStep0);
      key1_[round] = splat(core::high_word(seed) + round * kKeyStep1);
    }
  }

  /// How many of the group's lanes, from the first, are wanted. It draws for all of them.
  [[nodiscard]] std::size_t chains() const { return chains_; }

  /// Writes kGroupBlock words for each block.
  void fill(core::Stream stream, Range blocks, std::uint32_t* out) const {
    while (blocks.count > 0) {
      const std::uint64_t until_carry = (std::uint64_t{1} << 32) - core::low_word(blocks.first);
      const std::uint64_t count = HWY_MIN(blocks.count, until_carry);
      fill_without_carry(core::counter_of(stream, first_chain_, blocks.first), count, out);
      blocks = {blocks.first + count, blocks.count - count};
      out += count * kGroupBlock;
    }
  }

 private:
  static constexpr std::uint32_t kRounds = 10;
  static constexpr std::uint32_t kFactor0 = 0xD251'1F53;
  static constexpr std::uint32_t kFactor1 = 0xCD9E'8D57;
  static constexpr std::uint32_t kKeyStep0 = 0x9E37'79B9;
  static constexpr std::uint32_t kKeyStep1 = 0xBB67'AE85;

  HWY_INLINE void apply_round(Word (&c)[4], std::uint32_t round) const {
    const WordPair product0 = multiply_wide_swapped(c[0], kFactor0);
    const WordPair product1 = multiply_wide_swapped(c[2], kFactor1);
    c[0] = hn::Xor3(product1.high, c[1], key0_[round]);
    c[1] = product1.low;
    c[2] = hn::Xor3(product0.high, c[3], key1_[round]);
    c[3] = product0.low;
  }

  // Each product of the first two rounds depends on the chain or on the block, never on both. So
  // the chains' are made once, the blocks' are scalar, and eight rounds remain.
  struct ChainParts {
    Word word0[kGroupVectors], word2[kGroupVectors], word3[kGroupVectors];
    std::uint32_t keyed_chain_high;
  };

  HWY_INLINE ChainParts chain_parts(core::Counter counter) const {
    ChainParts parts;
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kGroupVectors; ++v) {
      const Word chains = hn::Iota(kTag<std::uint32_t>, counter.chain_low + v * kLanes<float>);
      const WordPair one = multiply_wide_swapped(swap_middle(chains), kFactor1);
      const WordPair two =
          multiply_wide_swapped(one.high ^ splat(counter.block_high) ^ key0_[0], kFactor0);
      parts.word0[v] = one.low ^ key0_[1];
      parts.word2[v] = two.high ^ key1_[1];
      parts.word3[v] = two.low;
    }
    parts.keyed_chain_high = counter.chain_high ^ hn::GetLane(key1_[0]);
    return parts;
  }

  template <std::size_t kBlocks>
  HWY_INLINE void fill_together(const ChainParts& parts, std::uint64_t block_low,
                                std::uint32_t* HWY_RESTRICT out) const {
    constexpr std::size_t kCount = kBlocks * kGroupVectors;
    Word c[kCount][4];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) {
      const std::uint64_t one = (block_low + i / kGroupVectors) * kFactor0;
      const auto two = std::uint64_t{core::high_word(one) ^ parts.keyed_chain_high} * kFactor1;
      c[i][0] = parts.word0[i % kGroupVectors] ^ splat(core::high_word(two));
      c[i][1] = splat(core::low_word(two));
      c[i][2] = parts.word2[i % kGroupVectors] ^ splat(core::low_word(one));
      c[i][3] = parts.word3[i % kGroupVectors];
    }
#pragma GCC unroll 8
    for (std::uint32_t round = 2; round < kRounds; ++round) {
#pragma GCC unroll 4
      for (auto& counter : c) apply_round(counter, round);
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) {
      auto* const lanes = out + i / kGroupVectors * kGroupBlock + i % kGroupVectors * kLanes<float>;
      store(c[i][0], lanes);
      store(c[i][1], lanes + kGroup);
      store(swap_middle(c[i][2]), lanes + 2 * kGroup);
      store(swap_middle(c[i][3]), lanes + 3 * kGroup);
    }
  }

  HWY_NOINLINE void fill_without_carry(core::Counter first, std::uint64_t count,
                                       std::uint32_t* HWY_RESTRICT out) const {
    const ChainParts parts = chain_parts(first);
    // A round is a long chain of short instructions, so two blocks fill the pipes better than one.
    for (std::uint64_t block = 0; block + 1 < count; block += 2, out += 2 * kGroupBlock) {
      fill_together<2>(parts, first.block_low + block, out);
    }
    if (count % 2 != 0) fill_together<1>(parts, first.block_low + count - 1, out);
  }

  Word key0_[kRounds];
  Word key1_[kRounds];
  std::uint64_t first_chain_;
  std::size_t chains_;
};
