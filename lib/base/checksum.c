/* Every byte of a pipeline is summed twice at each stage, and zlib alone would take longer over
 * that than the stages over their work. Carry-less multiplication folds a long run into 16 bytes
 * with the same remainder, and zlib does the rest. */
#include "base/checksum.h"

#include <string.h>
#include <zlib.h>

#include "base/cpu.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { BLOCK = sizeof(__m128i), ROUND = 8 }; /* blocks that are folded side by side */

enum { ROUNDS_AHEAD = 16 };

/* x^(D-32) and x^(D+32) modulo the polynomial, bit-reflected, carry a block D bits on. */
#define BY_A_BLOCK _mm_set_epi64x(0xccaa009e, 0x1751997d0)
#define BY_A_ROUND _mm_set_epi64x(0x14a7fe880, 0x1e88ef372)

__attribute__((target("pclmul"))) static inline __m128i carry(__m128i block, __m128i factors)
{
    return _mm_clmulepi64_si128(block, factors, 0x00) ^ _mm_clmulepi64_si128(block, factors, 0x11);
}

__attribute__((target("pclmul"))) static void fold_rounds(__m128i *sums, const __m128i *data,
                                                          size_t rounds)
{
    __m128i own[ROUND];
    memcpy(own, sums, sizeof own);
    for (; rounds > 0; rounds--, data += ROUND) {
#pragma GCC unroll 8
        for (size_t i = 0; i < ROUND; i++)
            own[i] = carry(own[i], BY_A_ROUND) ^ _mm_loadu_si128(data + i);
    }
    memcpy(sums, own, sizeof own);
}

__attribute__((target("avx2,vpclmulqdq"))) static void
fold_rounds_wide(__m128i *sums, const __m128i *data, size_t rounds)
{
    __m256i own[ROUND / 2], factors = _mm256_broadcastsi128_si256(BY_A_ROUND);
    memcpy(own, sums, sizeof own);
    for (; rounds > 0; rounds--, data += ROUND) {
        /* The CPU's own prefetching stops at each page, which slows a mapped file. */
        for (size_t line = 0; line < ROUND && rounds > ROUNDS_AHEAD; line += ROUND / 2)
            __builtin_prefetch(data + ROUNDS_AHEAD * ROUND + line);
#pragma GCC unroll 4
        for (size_t i = 0; i < ROUND / 2; i++)
            own[i] = _mm256_clmulepi64_epi128(own[i], factors, 0x00) ^
                     _mm256_clmulepi64_epi128(own[i], factors, 0x11) ^
                     _mm256_loadu_si256((const __m256i *)data + i);
    }
    memcpy(sums, own, sizeof own);
}

__attribute__((target("pclmul"))) static uint32_t fold(uint32_t crc, const __m128i *data,
                                                       size_t blocks)
{
    __m128i sums[ROUND], sum = _mm_loadu_si128(data) ^ _mm_cvtsi32_si128((int)~crc);
    size_t done = 1;
    if (blocks >= 2 * ROUND) {
        memcpy(sums, (const void *)data, sizeof sums);
        sums[0] = sum;
        bool wide = cpu_level() >= CPU_AVX2 && __builtin_cpu_supports("vpclmulqdq");
        (wide ? fold_rounds_wide : fold_rounds)(sums, data + ROUND, blocks / ROUND - 1);
        sum = sums[0];
        for (size_t i = 1; i < ROUND; i++)
            sum = carry(sum, BY_A_BLOCK) ^ sums[i];
        done = blocks - blocks % ROUND;
    }
    for (; done < blocks; done++)
        sum = carry(sum, BY_A_BLOCK) ^ _mm_loadu_si128(data + done);
    return (uint32_t)crc32_z(UINT32_MAX, (const Bytef *)&sum, sizeof sum);
}
#endif

uint32_t checksum_add(uint32_t crc, const void *bytes, size_t length)
{
    const Bytef *rest = bytes;
#ifdef __x86_64__
    if (length / BLOCK >= 2 && cpu_best_level() >= CPU_AVX2) {
        crc = fold(crc, bytes, length / BLOCK);
        rest += length - length % BLOCK;
        length %= BLOCK;
    }
#endif
    return length ? (uint32_t)crc32_z(crc, rest, length) : crc;
}
