#include "report/present.h"

#include "frame/keys.h"

/* Rates are over this long, where the samples reach back so far. */
static const double rate_seconds = 2;

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    (void)sink, (void)schema, (void)err;
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct present *present = (struct present *)sink;
    (void)err;
    struct row **kept = row->schema->kind == KIND_PREDICTIONS
                            ? &present->verdict
                            : &present->samples[present->sample_count++ % PRESENT_SAMPLES];
    row_free(*kept);
    *kept = row_clone(row);
    return 0;
}

static const struct row *sample_before(const struct present *present, size_t back)
{
    return present->samples[(present->sample_count - 1 - back) % PRESENT_SAMPLES];
}

const struct row *present_sample(const struct present *present)
{
    return present->sample_count ? sample_before(present, 0) : NULL;
}

static double time_of(const struct row *row)
{
    return row_time(row, key_slots_of(row->schema).time);
}

static int finish(struct sink *sink, struct error *err)
{
    struct present *present = (struct present *)sink;
    const struct row *last = present_sample(present), *first = last;
    (void)err;
    if (!last)
        return 0;
    for (size_t back = 1; back < min_size(present->sample_count, PRESENT_SAMPLES) &&
                          time_of(last) - time_of(first) < rate_seconds;
         back++)
        first = sample_before(present, back);
    double spacing = time_of(last) - time_of(first);
    struct converter_state state = {0};
    if (spacing > 0) {
        converter_bind(&present->converter, first->schema, NAN);
        signals_of_sample(&present->signals, &present->converter, &state, first, time_of(first),
                          NAN);
    }
    if (!(spacing > 0) || first->schema != last->schema)
        converter_bind(&present->converter, last->schema, NAN);
    signals_of_sample(&present->signals, &present->converter, &state, last, time_of(last),
                      spacing > 0 ? spacing : NAN);
    converter_state_free(&state);
    return 0;
}

void present_init(struct present *present)
{
    *present = (struct present){.sink = {.header = take_header, .row = take_row, .finish = finish}};
    converter_init(&present->converter, (struct machine_size){0});
}

void present_free(struct present *present)
{
    row_free(present->verdict);
    for (size_t i = 0; i < PRESENT_SAMPLES; i++)
        row_free(present->samples[i]);
    signals_free(&present->signals);
    converter_free(&present->converter);
}
