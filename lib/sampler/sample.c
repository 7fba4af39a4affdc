#include "sampler/sample.h"

#include "frame/keys.h"
#include "text/escape.h"

enum { TYPE_BITS = 0xf, IS_KEY = 0x10, OF_DEVICE = 0x20 };

void sample_clear(struct sample *sample)
{
    sample->columns.length = sample->cell_count = sample->field_count = 0;
}

void sample_free(struct sample *sample)
{
    buf_free(&sample->columns);
    buf_free(&sample->schema_columns);
    free(sample->cells);
    free(sample->fields);
    free(sample->is_repeat);
    schema_release(sample->schema);
}

static void add_column(struct sample *sample, int flags, const char *device, const char *metric,
                       const char *source)
{
    struct buf *to = &sample->columns;
    buf_add_char(to, (char)(device ? flags | OF_DEVICE : flags));
    if (device) {
        add_as_utf8(to, device, strlen(device));
        buf_add_char(to, ':');
    }
    buf_add_text(to, metric);
    if (source) {
        buf_add_text(to, "::");
        buf_add_text(to, source);
    }
    buf_add_char(to, '\0');
}

static void add_field(struct sample *sample, int flags, const char *name, struct field value)
{
    add_column(sample, flags, NULL, name, NULL);
    RESERVE(sample->fields, sample->field_capacity, sample->field_count + 1);
    sample->fields[sample->field_count++] = value;
}

void sample_add_key(struct sample *sample, const char *name, struct field value)
{
    add_field(sample, (int)key_type(name) | IS_KEY, name, value);
}

void sample_add_text(struct sample *sample, const char *name, const char *text)
{
    add_field(sample, TYPE_TEXT, name, (struct field){text, NAN});
}

static union cell *add_cell(struct sample *sample)
{
    if (sample->cell_count == sample->cell_capacity)
        RESERVE(sample->cells, sample->cell_capacity, sample->cell_count + 1);
    return &sample->cells[sample->cell_count++];
}

void sample_add_count(struct sample *sample, const char *device, const char *metric,
                      const char *source, uint64_t value)
{
    add_column(sample, TYPE_COUNTER, device, metric, source);
    add_cell(sample)->count = value;
}

void sample_add_number(struct sample *sample, const char *device, const char *metric,
                       const char *source, double value)
{
    add_column(sample, TYPE_DOUBLE, device, metric, source);
    add_cell(sample)->real = isnan(value) ? NAN : value;
}

static const char *next_column(const char *column)
{
    return strchr(column + 1, '\0') + 1;
}

static bool has_cell(const char *column)
{
    return !(*column & IS_KEY) && (*column & TYPE_BITS) != TYPE_TEXT;
}

double sample_find(const struct sample *sample, const char *name)
{
    const union cell *cell = sample->cells;
    const char *end = sample->columns.data + sample->columns.length;
    for (const char *column = sample->columns.data; column < end; column = next_column(column)) {
        if (*column == TYPE_COUNTER && strcmp(column + 1, name) == 0)
            return cell_number(*cell, TYPE_COUNTER);
        cell += has_cell(column);
    }
    return NAN;
}

static int build_schema(struct sample *sample, struct error *err)
{
    schema_release(sample->schema);
    sample->schema = schema_new(KIND_SAMPLES);
    sample->schema_columns.length = 0;
    bool *is_repeat = RESIZE(sample->is_repeat, sample->cell_count);
    const char *end = sample->columns.data + sample->columns.length;
    for (const char *column = sample->columns.data; column < end; column = next_column(column)) {
        if (has_cell(column) &&
            (*is_repeat++ = *column & OF_DEVICE && schema_find(sample->schema, column + 1)))
            continue;
        if (schema_add(sample->schema, column + 1, *column & TYPE_BITS,
                       *column & IS_KEY ? ROLE_KEY : ROLE_VALUE, err) < 0)
            return -1;
    }
    buf_add(&sample->schema_columns, sample->columns.data, sample->columns.length);
    return 0;
}

int sample_finish(struct sample *sample, struct row *row, struct error *err)
{
    bool same =
        sample->columns.length == sample->schema_columns.length &&
        memcmp(sample->columns.data, sample->schema_columns.data, sample->columns.length) == 0;
    if (!same && build_schema(sample, err) < 0)
        return -1;
    for (size_t i = 0, kept = 0; i < sample->cell_count; i++)
        if (!sample->is_repeat[i])
            sample->cells[kept++] = sample->cells[i];
    *row = (struct row){sample->schema, sample->fields, sample->cells};
    return 0;
}
