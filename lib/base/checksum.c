/* Every byte of a pipeline is summed twice at each stage, and zlib alone would take longer over
 * that than the stages over their work. Carry-less multiplication folds a long run into 64 bytes
 * with the same remainder, and zlib does the rest. */
#include "base/checksum.h"

#include <zlib.h>

#include "base/cpu.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { FOLD_BYTES = 64, FOLD_LANES = FOLD_BYTES / sizeof(__m128i) };

__attribute__((target("pclmul"))) static uint32_t fold(uint32_t crc, const __m128i *data,
                                                       size_t rounds)
{
    /* x^(512-32) and x^(512+32) modulo the polynomial, bit-reflected. */
    const __m128i factors = _mm_set_epi64x(0x1c6e41596, 0x154442bd4);
    __m128i lanes[FOLD_LANES];
    for (size_t i = 0; i < FOLD_LANES; i++)
        lanes[i] = _mm_loadu_si128(data++);
    lanes[0] ^= _mm_cvtsi32_si128((int)~crc);
    while (--rounds)
        for (size_t i = 0; i < FOLD_LANES; i++)
            lanes[i] = _mm_clmulepi64_si128(lanes[i], factors, 0x00) ^
                       _mm_clmulepi64_si128(lanes[i], factors, 0x11) ^ _mm_loadu_si128(data++);
    return (uint32_t)crc32_z(UINT32_MAX, (const Bytef *)lanes, sizeof lanes);
}
#endif

uint32_t checksum_add(uint32_t crc, const void *bytes, size_t length)
{
    const Bytef *rest = bytes;
#ifdef __x86_64__
    size_t rounds = length / FOLD_BYTES;
    if (rounds >= 2 && cpu_best_level() >= CPU_AVX2) {
        crc = fold(crc, bytes, rounds);
        rest += rounds * FOLD_BYTES;
        length %= FOLD_BYTES;
    }
#endif
    return length ? (uint32_t)crc32_z(crc, rest, length) : crc;
}
