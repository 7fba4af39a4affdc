#include "detect/anomaly/deviation.h"

#include <math.h>

#include "text/units.h"

static const struct {
    const char *name, *verb;
} kinds[] = {
    [RISE] = {"rise", " is up at "},
    [FALL] = {"fall", " is down at "},
    [UPWARD_DRIFT] = {"upward_drift", " has drifted up to "},
    [DOWNWARD_DRIFT] = {"downward_drift", " has drifted down to "},
    [FREEZE] = {"freeze", " is stuck at "},
    [ABSENCE] = {"absence", " has no value"},
};

const char *deviation_kind_name(enum deviation_kind kind)
{
    return kinds[kind].name;
}

enum deviation_kind deviation_kind_named(const char *name)
{
    size_t kind = COUNT_OF(kinds) - 1;
    while (kind > RISE && !same_text(kinds[kind].name, name))
        kind--;
    return (enum deviation_kind)kind;
}

static int by_size(const void *left, const void *right)
{
    const struct deviation *a = left, *b = right;
    return ORDER(b->size, a->size) ?: ORDER(a->number, b->number);
}

void rank_deviations(struct deviation *deviations, size_t count, size_t wanted)
{
    enum { FEW = 8 };
    if (wanted > FEW && count > 1) {
        qsort(deviations, count, sizeof *deviations, by_size);
        return;
    }
    for (size_t place = 0; place < min_size(wanted, count); place++) {
        size_t best = place;
        for (size_t i = place + 1; i < count; i++)
            best = by_size(&deviations[i], &deviations[best]) < 0 ? i : best;
        struct deviation moved = deviations[place];
        deviations[place] = deviations[best];
        deviations[best] = moved;
    }
}

/* Two digits would make 1.05 and 1 alike. */
static void add_number(struct buf *to, double value)
{
    if (fabs(value) < 99.95)
        buf_add_format(to, "%.3g", value + 0.0);
    else
        add_rounded_number(to, value);
}

void add_metric_amount(struct buf *to, double value, const struct metric_unit *unit)
{
    bool is_byte_rate = same_text(unit->name, "B/s");
    value *= unit->is_growth ? 60 : 1;
    if (unit->size != SIZE_NONE || is_byte_rate) {
        add_rounded_bytes(to, unit->size == SIZE_KIBIBYTES ? value * 1024 : value);
    } else if (same_text(unit->name, "share") || same_text(unit->name, "flag")) {
        add_number(to, 100 * value);
        buf_add_char(to, '%');
    } else {
        add_number(to, value);
        if (unit->name && strncmp(unit->name, "1/", 2) == 0)
            buf_add_text(to, unit->name + 1);
        else if (unit->name)
            buf_add_format(to, " %s",
                           value == 1 && same_text(unit->name, "tasks") ? "task" : unit->name);
    }
    buf_add_text(to, unit->is_growth ? "/min" : unit->is_rate || is_byte_rate ? "/s" : "");
}

void add_usual_range(struct buf *to, const char *usual, double low, double high,
                     const struct metric_unit *unit)
{
    buf_add_format(to, " (%s ", usual);
    size_t low_at = to->length;
    add_metric_amount(to, low, unit);
    size_t length = to->length - low_at;
    buf_add_text(to, " to ");
    size_t high_at = to->length;
    add_metric_amount(to, high, unit);
    if (to->length - high_at == length &&
        memcmp(to->data + low_at, to->data + high_at, length) == 0)
        to->length = low_at + length;
    buf_add_char(to, ')');
}

void say_deviation(struct buf *to, const struct deviation *deviation, const char *usual)
{
    buf_add_text(to, deviation->metric);
    if (deviation->device)
        buf_add_format(to, " of %s", deviation->device);
    buf_add_text(to, deviation->unit.is_growth ? " grows by " : kinds[deviation->kind].verb);
    if (deviation->kind != ABSENCE)
        add_metric_amount(to, deviation->value, &deviation->unit);
    add_usual_range(to, usual, deviation->low, deviation->high, &deviation->unit);
}

double total_size(const struct deviation *deviations, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += deviations[i].size;
    return total;
}
