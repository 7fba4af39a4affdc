/* tsfresh's count of peaks by wavelets: Du, Kibbe and Lin's ridge lines, as SciPy traces them. */
#include "base/mem.h"
#include "base/sliding_quantile.h"
#include "feature/kernel/feature_table.h"

enum { TAPS_PER_WIDTH = 10, UNROLL = 6, SMALL_NOISE_WINDOW = 8, WORD_BITS = 64 };

static const double noise_quantile = 0.1;

/* Returns the first half of the Ricker wavelet, which is symmetric. A middle tap is halved. */
static void *make_ricker(size_t n, double width)
{
    size_t taps = min_size(TAPS_PER_WIDTH * (size_t)width, n);
    double *weights = NEW(double, taps / 2 + 1);
    for (size_t i = 0; 2 * i < taps; i++) {
        double x = (double)i - (double)(taps - 1) / 2, ratio = x * x / (width * width);
        weights[i] = 2 / (sqrt(3 * width) * pow(M_PI, 0.25)) * (1 - ratio) * exp(-ratio / 2) /
                     (x == 0 ? 2 : 1);
    }
    return weights;
}

/* Samples with the same weight are added first, so that mirror images give equal results. */
static void convolve(struct lanes *s, const vec *padded, size_t width, vec *row)
{
    size_t taps = min_size(TAPS_PER_WIDTH * width, s->n);
    const double *weights = constants_for(s, make_ricker, (double)width);
    for (size_t at = 0; at < s->n; at += UNROLL) {
        const vec *left = padded + at - taps / 2, *right = left + taps - 1;
        vec sums[UNROLL] = {0};
        for (size_t i = 0; 2 * i < taps; i++, left++, right--) {
#pragma GCC unroll 6
            for (size_t k = 0; k < UNROLL; k++)
                sums[k] += (left[k] + right[k]) * weights[i];
        }

#pragma GCC unroll 6
        for (size_t k = 0; k < UNROLL; k++)
            row[at + k] = sums[k];
    }
}

/* One row of the transform, with a bit for each strict local maximum. */
struct cwt_row {
    vec *values;
    bits *maxima;
};

static struct cwt_row make_row(struct lanes *s, const vec *padded, size_t width)
{
    size_t words = s->n / WORD_BITS + 1;
    struct cwt_row row = {scratch_vectors(s, s->n + UNROLL),
                          arena_take(&s->scratch, words * sizeof(bits))};
    convolve(s, padded, width, row.values);
    for (size_t word = 0; word < words; word++) {
        bits found = {0};
        for (size_t i = max_size(1, word * WORD_BITS); i + 1 < s->n && i < (word + 1) * WORD_BITS;
             i++) {
            mask peak =
                above(row.values[i], row.values[i - 1]) & above(row.values[i], row.values[i + 1]);
            found |= bits_of(only(peak, from_bits((bits){0} + (UINT64_C(1) << i % WORD_BITS))));
        }
        row.maxima[word] = found;
    }
    return row;
}

/* Returns the noise at each sample: the magnitude of a low quantile of the finest row around it. */
static vec *find_noise(struct lanes *s, const vec *finest)
{
    size_t n = s->n, window = (n + 19) / 20, before = window / 2, after = window - before;
    vec *noise = scratch_vectors(s, n);
    if (window > SMALL_NOISE_WINDOW) {
        double *values = arena_take(&s->scratch, 2 * n * sizeof *values);
        for (unsigned lane = 0; lane < LANES; lane++) {
            for (size_t i = 0; i < n; i++)
                values[i] = LANE(finest[i], lane);
            sliding_quantile(values, n, before, after, noise_quantile, values + n);
            for (size_t i = 0; i < n; i++)
                LANE(noise[i], lane) = fabs(values[n + i]);
        }
        return noise;
    }
    for (size_t i = 0; i < n; i++) { /* the quantile lies between the lowest two */
        size_t first = i > before ? i - before : 0, end = min_size(i + after, n);
        vec lowest = finest[first], second = splat(INFINITY);
        for (size_t k = first + 1; k < end; k++) {
            second = least(second, greatest(lowest, finest[k]));
            lowest = least(lowest, finest[k]);
        }
        double part = noise_quantile * (double)(end - first - 1);
        noise[i] = magnitude(part > 0 ? lowest * (1 - part) + second * part : lowest);
    }
    return noise;
}

struct ridge {
    uint32_t row, column, length; /* of its latest point */
};

struct tracer {
    struct ridge *ridges;
    size_t count;
    uint32_t *owners; /* by column: the oldest live ridge that ends there, or UINT32_MAX */
};

/* Returns the nearest ridge, or UINT32_MAX; ties go to the oldest. */
INLINE uint32_t ridge_near(const uint32_t *owners, size_t column, size_t max_distance)
{
    uint32_t found = owners[column];
    for (size_t distance = 1; distance <= max_distance; distance++) {
        uint32_t left = owners[column - distance], right = owners[column + distance],
                 older = left < right ? left : right;
        found = found == UINT32_MAX ? older : found;
    }
    return found;
}

/* A ridge may miss one row, and move by a quarter of the width. */
static void extend_ridges(struct tracer *tracer, size_t n, const struct cwt_row *row,
                          uint32_t number, unsigned lane)
{
    struct ridge *ridges = tracer->ridges;
    uint32_t *owners = tracer->owners, count = (uint32_t)tracer->count;
    size_t max_distance = (number + 1) / 4;
    memset(owners - max_distance, 0xff, (n + 2 * max_distance) * sizeof *owners);
    for (uint32_t i = count; i-- > 0;)
        owners[ridges[i].row <= number + 2 ? ridges[i].column : n + max_distance] = i;
    for (size_t word = 0; word <= n / WORD_BITS; word++) {
        for (uint64_t left = LANE(row->maxima[word], lane); left; left &= left - 1) {
            uint32_t column = (uint32_t)(word * WORD_BITS) + (uint32_t)__builtin_ctzll(left);
            uint32_t near = ridge_near(owners, column, max_distance),
                     at = near < count ? near : count;
            ridges[count].length = 0;
            ridges[at] = (struct ridge){number, column, ridges[at].length + 1};
            count += at == count;
        }
    }
    tracer->count = count;
}

/* With one row, each maximum is a ridge. */
static vec count_maxima(size_t n, const vec *values, const vec *noise)
{
    return COUNT_WHERE(i, n > 2 ? n - 2 : 0,
                       above(values[i + 1], values[i]) & above(values[i + 1], values[i + 2]) &
                           unless(below(magnitude(values[i + 1]), noise[i + 1])));
}

static vec count_ridges(struct lanes *s, const struct cwt_row *rows, size_t row_count,
                        const vec *noise)
{
    if (row_count == 1)
        return count_maxima(s->n, rows->values, noise);
    size_t max_distance = row_count / 4;
    uint32_t *owners = arena_take(&s->scratch, (s->n + 2 * max_distance + 1) * sizeof *owners);
    struct tracer tracer = {
        arena_take(&s->scratch, (row_count * s->n / 2 + 1) * sizeof(struct ridge)), 0,
        owners + max_distance};
    vec peaks = {0};
    for (unsigned lane = 0; lane < LANES; lane++) {
        tracer.count = 0;
        for (size_t row = row_count; row-- > 0;)
            extend_ridges(&tracer, s->n, &rows[row], (uint32_t)row, lane);
        size_t count = 0;
        for (const struct ridge *ridge = tracer.ridges; ridge < tracer.ridges + tracer.count;
             ridge++) {
            double signal = fabs(LANE(rows[ridge->row].values[ridge->column], lane));
            count +=
                (4 * ridge->length >= row_count) & !(signal < LANE(noise[ridge->column], lane));
        }
        LANE(peaks, lane) = (double)count;
    }
    return peaks;
}

static void wavelet_peaks(struct lanes *s, const struct call *calls, size_t count, vec *out)
{
    size_t n = s->n, widest = (size_t)calls[count - 1].arguments[0],
           margin = min_size(TAPS_PER_WIDTH * widest, n) / 2 + UNROLL;
    vec *padded =
        (vec *)memset(scratch_vectors(s, n + 2 * margin), 0, (n + 2 * margin) * sizeof(vec)) +
        margin;
    memcpy(padded, s->x, n * sizeof(vec));
    struct cwt_row *rows = arena_take(&s->scratch, widest * sizeof *rows);
    for (size_t width = 1; width <= widest; width++)
        rows[width - 1] = make_row(s, padded, width);
    const vec *noise = find_noise(s, rows[0].values);
    for (const struct call *call = calls; call < calls + count; call++)
        out[call->output] = count_ridges(s, rows, (size_t)call->arguments[0], noise);
}

const struct calculator cwt_peak_features[] = {
    {"number_cwt_peaks",
     "number of peaks that stand out through Ricker wavelets of widths 1 to n",
     EFFICIENT,
     {INTEGER_UP_TO("n", 1, 1000)},
     "n_{1,5}",
     JOINT(1, wavelet_peaks)},
    {0},
};
