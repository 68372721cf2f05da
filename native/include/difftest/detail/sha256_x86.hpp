// The SHA-256 rounds on the x86 SHA extensions. Call them only where `has_sha_extensions()`.
#pragma once

#if defined(__x86_64__) && defined(__GNUC__)
#define DIFFTEST_X86 1

#include <cpuid.h>
#include <smmintrin.h>

#include "sha256_format.hpp"

namespace difftest::detail {

inline bool has_sha_extensions() {
  unsigned a, b, c, d;
  __cpuid(0, a, b, c, d);
  if (a < 7) return false;
  __cpuid(1, a, b, c, d);
  if (!(c & bit_SSSE3) || !(c & bit_SSE4_1)) return false;
  __cpuid_count(7, 0, a, b, c, d);
  return b & bit_SHA;
}

// The three SHA instructions. <immintrin.h> has them too, but would add half a second to every compile.
__attribute__((target("sha"), always_inline)) inline __m128i schedule_first(__m128i a, __m128i b) {
  return __m128i(__builtin_ia32_sha256msg1(__v4si(a), __v4si(b)));
}

__attribute__((target("sha"), always_inline)) inline __m128i schedule_second(__m128i a, __m128i b) {
  return __m128i(__builtin_ia32_sha256msg2(__v4si(a), __v4si(b)));
}

__attribute__((target("sha"), always_inline)) inline __m128i two_rounds(__m128i a, __m128i b, __m128i input) {
  return __m128i(__builtin_ia32_sha256rnds2(__v4si(a), __v4si(b), __v4si(input)));
}

/// Advances `N` independent messages by `blocks` each. Every round waits for the one before it, so
/// a single message leaves the SHA unit idle for part of the time, and a second fills the gaps.
template <int N>
__attribute__((target("sha,sse4.1"), always_inline)) inline void compress_interleaved(
    State* const (&states)[N], const std::uint8_t* const (&data)[N], std::size_t blocks) {
  const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
  // The instructions want the working variables in these two groups, with `a` and `c` highest.
  __m128i abef[N], cdgh[N];
#pragma GCC unroll 2
  for (int n = 0; n < N; ++n) {
    const auto* words = reinterpret_cast<const __m128i*>(states[n]->data());
    const __m128i abcd = _mm_shuffle_epi32(_mm_loadu_si128(words), 0x1b);
    const __m128i efgh = _mm_shuffle_epi32(_mm_loadu_si128(words + 1), 0x1b);
    abef[n] = _mm_unpackhi_epi64(efgh, abcd);
    cdgh[n] = _mm_unpacklo_epi64(efgh, abcd);
  }
  for (std::size_t offset = 0; offset < blocks * kBlockSize; offset += kBlockSize) {
    __m128i abef_before[N], cdgh_before[N], w[N][4];
#pragma GCC unroll 2
    for (int n = 0; n < N; ++n) abef_before[n] = abef[n], cdgh_before[n] = cdgh[n];
#pragma GCC unroll 16
    for (int step = 0; step < 16; ++step) {
      const __m128i constants = _mm_load_si128(reinterpret_cast<const __m128i*>(kRoundConstants) + step);
#pragma GCC unroll 2
      for (int n = 0; n < N; ++n) {
        // Four rounds a step; `w` is a ring of the last sixteen words of the schedule.
        __m128i& words = w[n][step % 4];
        if (step < 4) {
          const auto* block = reinterpret_cast<const __m128i*>(data[n] + offset);
          words = _mm_shuffle_epi8(_mm_loadu_si128(block + step), big_endian);
        } else {
          const __m128i newest = w[n][(step + 3) % 4];
          const __m128i seven_back = _mm_alignr_epi8(newest, w[n][(step + 2) % 4], 4);
          words = schedule_first(words, w[n][(step + 1) % 4]);
          words = schedule_second(_mm_add_epi32(words, seven_back), newest);
        }
        const __m128i input = _mm_add_epi32(words, constants);
        cdgh[n] = two_rounds(cdgh[n], abef[n], input);
        abef[n] = two_rounds(abef[n], cdgh[n], _mm_shuffle_epi32(input, 0x0e));
      }
    }
#pragma GCC unroll 2
    for (int n = 0; n < N; ++n) {
      abef[n] = _mm_add_epi32(abef[n], abef_before[n]);
      cdgh[n] = _mm_add_epi32(cdgh[n], cdgh_before[n]);
    }
  }
#pragma GCC unroll 2
  for (int n = 0; n < N; ++n) {
    auto* words = reinterpret_cast<__m128i*>(states[n]->data());
    _mm_storeu_si128(words, _mm_shuffle_epi32(_mm_unpackhi_epi64(cdgh[n], abef[n]), 0x1b));
    _mm_storeu_si128(words + 1, _mm_shuffle_epi32(_mm_unpacklo_epi64(cdgh[n], abef[n]), 0x1b));
  }
}

__attribute__((target("sha,sse4.1"))) inline void compress_x86(State& state, const std::uint8_t* data,
                                                               std::size_t blocks) {
  compress_interleaved<1>({&state}, {data}, blocks);
}

__attribute__((target("sha,sse4.1"))) inline void compress_pair_x86(State& first, const std::uint8_t* first_data,
                                                                    State& second, const std::uint8_t* second_data,
                                                                    std::size_t blocks) {
  compress_interleaved<2>({&first, &second}, {first_data, second_data}, blocks);
}

}  // namespace difftest::detail

#endif
