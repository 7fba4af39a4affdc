#include "text/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "base/names.h"

__extension__ typedef unsigned __int128 uint128;

bool parse_number(const char *text, double *value)
{
    const char *end = scan_plain_number(text, value);
    if (end && !*end)
        return true;
    if (strpbrk(text, "xX( \t\n")) /* strtod would take hexadecimal, nan(...) and leading space */
        return false;
    char *stop;
    *value = strtod(text, &stop);
    if (isnan(*value))
        *value = NAN;
    return stop != text && !*stop;
}

bool parse_count(const char *text, uint64_t *count)
{
    const char *at = text;
    for (*count = 0; is_digit(*at); at++)
        if (__builtin_mul_overflow(*count, 10, count) ||
            __builtin_add_overflow(*count, *at - '0', count))
            return false;
    return at != text && !*at;
}

bool parse_truth(const char *text, double *value)
{
    *value = strcasecmp(text, "t") == 0 || strcasecmp(text, "true") == 0;
    return *value == 1 || strcasecmp(text, "f") == 0 || strcasecmp(text, "false") == 0;
}

bool means_missing(const char *text)
{
    static const char *const spellings[] = {
        "", "nan", "na", "n/a", "n.a.", "<na>", "nat", "null", "none", "\\N", "?", "-", "--",
        "\u2013", "\u2014",
        /* spreadsheets */
        "#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!",
        /* nvidia-smi */
        "[n/a]", "[not supported]", "[unknown error]", "[insufficient permissions]",
        "[gpu is lost]", "[gpu requires reset]"};
    if (is_digit(*text))
        return false;
    text = after_spaces(text);
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (strcasecmp(text, spellings[i]) == 0)
            return true;
    return false;
}

bool means_missing_key(const char *text)
{
    static const char *const spellings[] = {"NA",  "N/A",  "n/a",  "#N/A", "<NA>", "NaN",
                                            "nan", "NULL", "null", "\\N",  NULL};
    return *text && !is_digit(text[0]) && !is_digit(text[1]) &&
           text_index(spellings, text) != NOT_FOUND;
}

size_t format_count(uint64_t count, char text[NUMBER_TEXT_BYTES])
{
    char reversed[20];
    size_t length = 0;
    do
        reversed[length++] = (char)('0' + count % 10);
    while (count /= 10);
    for (size_t i = 0; i < length; i++)
        text[i] = reversed[length - 1 - i];
    text[length] = '\0';
    return length;
}

/* Returns the shortest digits of a non-integer of at least 1e-4. It scales the interval of reals
 * that round to the value to 17 or 18 digits, exactly, then drops digits while the result stays in
 * the interval. */
static uint64_t shortest_digits(double value, int *decimals)
{
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(value, &exponent) * 0x1p53);
    *decimals = 16 - (int)floor((exponent - 1) * 0.30102999566398120);
    uint128 scale = 1;
    for (int i = 0; i < *decimals; i++)
        scale *= 5;
    int shift = 55 - exponent - *decimals;
    uint128 middle = (uint128)mantissa * 4 * scale;
    uint128 gap_below = mantissa == UINT64_C(1) << 52 ? scale : 2 * scale;
    uint64_t above = (uint64_t)((middle - gap_below) >> shift); /* the digits must pass this */
    uint64_t highest = (uint64_t)((middle + 2 * scale - 1) >> shift);
    uint64_t doubled = (uint64_t)(middle * 2 >> shift);
    for (; highest / 10 > above / 10; --*decimals) {
        highest /= 10;
        above /= 10;
        doubled /= 10;
    }
    uint64_t nearest = (doubled + 1) / 2;
    return nearest <= above ? above + 1 : nearest > highest ? highest : nearest;
}

static size_t format_fraction(double value, char *text)
{
    int places;
    char digits[NUMBER_TEXT_BYTES];
    size_t count = format_count(shortest_digits(value, &places), digits);
    size_t decimals = (size_t)places, whole = count > decimals ? count - decimals : 0;
    char *at = whole ? mempcpy(text, digits, whole) : stpcpy(text, "0");
    *at++ = '.';
    for (size_t zeros = count; zeros < decimals; zeros++)
        *at++ = '0';
    return (size_t)(stpcpy(at, digits + whole) - text);
}

/* Always writes an exponent, so that a large double is not read back as a counter. */
static size_t format_scientific(double value, char text[NUMBER_TEXT_BYTES])
{
    int precision = 14;
    do
        snprintf(text, NUMBER_TEXT_BYTES, "%.*e", precision, value);
    while (precision++ < 16 && strtod(text, NULL) != value);
    char *exponent = strchr(text, 'e'), *end = exponent;
    while (end[-1] == '0')
        end--;
    memmove(end - (end[-1] == '.'), exponent, strlen(exponent) + 1);
    return strlen(text);
}

size_t format_number(double value, char text[NUMBER_TEXT_BYTES])
{
    if (!isfinite(value))
        return (size_t)(stpcpy(text, isnan(value) ? "NaN" : value < 0 ? "-inf" : "inf") - text);
    double size = fabs(value);
    if (size >= 0x1p53 || (size < 1e-4 && size != 0))
        return format_scientific(value, text);
    char digits[NUMBER_TEXT_BYTES];
    size_t length =
        size == floor(size) ? format_count((uint64_t)size, digits) : format_fraction(size, digits);
    size_t sign = signbit(value) ? 1 : 0;
    text[0] = '-';
    memcpy(text + sign, digits, length + 1);
    return sign + length;
}

double tidy_float(double value)
{
    if (!isnormal(value))
        return value;
    int decimals = 6 - (int)floor(log10(fabs(value)));
    double unit = abs(decimals) < (int)COUNT_OF(powers_of_ten) ? powers_of_ten[abs(decimals)]
                                                               : pow(10, abs(decimals));
    return decimals > 0 ? round(value * unit) / unit : round(value / unit) * unit;
}
