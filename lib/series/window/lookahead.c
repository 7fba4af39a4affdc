#include "series/window/lookahead.h"

#include "base/mem.h"
#include "frame/keys.h"

enum { MAX_LOOKAHEAD_BYTES = 128 << 20, ROW_OVERHEAD = 256 };

int lookahead_add(struct lookahead *lookahead, const struct row *row, struct error *err)
{
    struct key_slots keys = key_slots_of(row->schema);
    double time = row_time(row, keys.time);
    struct series *owner = series_table_touch(&lookahead->series, row_text(row, keys.node),
                                              row_text(row, keys.job), 0, err);
    if (!owner)
        return -1;
    if (!owner->state)
        owner->state = NEW(size_t, 1);
    size_t *rows = owner->state;
    *rows += time != owner->time;
    owner->time = time;
    if (*rows > lookahead->longest_count) {
        lookahead->longest = owner;
        lookahead->longest_count = *rows;
    }

    RESERVE(lookahead->rows, lookahead->capacity, lookahead->count + 1);
    lookahead->rows[lookahead->count++] = (struct held_row){row_clone(row), owner, time};
    lookahead->bytes += row->schema->width * sizeof(double) + ROW_OVERHEAD;
    return 0;
}

bool lookahead_has(const struct lookahead *lookahead, size_t rows)
{
    return lookahead->longest_count >= rows || lookahead->bytes > MAX_LOOKAHEAD_BYTES;
}

struct period lookahead_period(const struct lookahead *lookahead)
{
    double *times = NEW(double, lookahead->count);
    size_t count = 0;
    for (size_t i = 0; i < lookahead->count; i++)
        if (lookahead->rows[i].series == lookahead->longest && !isnan(lookahead->rows[i].time))
            times[count++] = lookahead->rows[i].time;
    struct period period = period_of(times, count);
    free(times);
    return period;
}

struct trend lookahead_trend(const struct lookahead *lookahead, const char *name,
                             enum column_nature nature)
{
    struct trend trend = {0};
    double previous_time = NAN;
    for (size_t i = 0; i < lookahead->count; i++) {
        const struct row *row = lookahead->rows[i].row;
        const struct column *column =
            lookahead->rows[i].series == lookahead->longest ? schema_find(row->schema, name) : NULL;
        if (!column || column_is_field(column) || lookahead->rows[i].time <= previous_time)
            continue;
        trend_add(&trend, nature, cell_number(row->cells[column->slot], column->type),
                  column->type == TYPE_COUNTER);
        previous_time = lookahead->rows[i].time;
    }
    return trend;
}

void lookahead_free(struct lookahead *lookahead)
{
    for (size_t i = 0; i < lookahead->count; i++)
        row_free(lookahead->rows[i].row);
    free(lookahead->rows);
    series_table_free(&lookahead->series, free);
    *lookahead = (struct lookahead){0};
}
