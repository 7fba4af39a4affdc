#include "format/csv/span_skip.h"

#include "text/number.h"
#include "text/timestamp.h"

/* Returns the Unix time in the row's first column of times, if that has the slot; or NaN. */
static double plain_time(const struct csv_layout *layout, const struct line *line, size_t time_slot)
{
    const char *at = line->text, *end = at + line->length;
    size_t column = 0;
    for (; column < layout->count && layout->columns[column].use != USE_TIME; column++) {
        if (!(at = memchr(at, ',', (size_t)(end - at))))
            return NAN;
        at++;
    }
    if (column == layout->count)
        return NAN;
    size_t slot = layout->columns[column].slot, length = strspn(at, "0123456789.");
    char text[NUMBER_TEXT_BYTES];
    double time;
    if (slot != time_slot || length >= sizeof text || (at[length] != ',' && at + length != end))
        return NAN;
    *(char *)mempcpy(text, at, length) = '\0';
    return parse_number(text, &time) ? epoch_seconds(time) : NAN;
}

/* A quote, a comment or a header that was added to a cut line needs the general path. */
static bool is_plain(const struct csv_layout *layout, const struct line *line)
{
    size_t commas = 0;
    for (size_t from = 0; from < line->length; from += UINT8_MAX) {
        const char *text = line->text + from;
        size_t length = min_size(UINT8_MAX, line->length - from);
        uint8_t count = 0;
#pragma omp simd reduction(+ : count)
        for (size_t i = 0; i < length; i++)
            count += text[i] == ',';
        commas += count;
    }
    return commas + 1 == layout->count && !memchr(line->text, '"', line->length) &&
           !memchr(line->text, '#', line->length);
}

bool csv_is_outside_span(const struct csv_layout *layout, const struct line *line, char separator,
                         size_t time_slot, struct span span)
{
    if (separator != ',' || line->unterminated)
        return false;
    double time = plain_time(layout, line, time_slot);
    return (time < span.start || time >= span.end) && is_plain(layout, line);
}
