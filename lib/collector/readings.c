#include "collector/readings.h"

#include "base/limits.h"
#include "frame/keys.h"
#include "text/localized_number.h"
#include "text/number.h"

void reading_value_clear(struct reading_value *value)
{
    if (value->is_text)
        free(value->text);
    *value = (struct reading_value){0};
}

void readings_truncate(struct readings *readings, size_t count)
{
    size_t kept = count == 0                ? 0
                  : count < readings->count ? readings->items[count].first_value
                                            : readings->value_count;
    while (readings->value_count > kept)
        reading_value_clear(&readings->values[--readings->value_count]);
    readings->count = count;
}

void readings_free(struct readings *readings)
{
    readings_truncate(readings, 0);
    for (size_t i = 0; i < readings->source_names.count; i++) {
        free(readings->sources[i].node);
        free(readings->sources[i].job);
    }
    free(readings->items);
    free(readings->values);
    free(readings->columns);
    free(readings->sources);
    names_free(&readings->column_names);
    names_free(&readings->source_names);
    for (size_t i = 0; i < DECLARED_TYPES; i++)
        names_free(&readings->declared[i]);
    buf_free(&readings->name);
}

static struct reading_column *column_named(struct readings *readings, const char *name, bool is_key,
                                           struct error *err)
{
    size_t number = names_find(&readings->column_names, name);
    if (number != NOT_FOUND && readings->columns[number].is_key == is_key)
        return &readings->columns[number];
    if (number != NOT_FOUND) {
        error_set(err, ERROR_DATA, "'%.60s' is both a key and a metric; rename one", name);
        return NULL;
    }
    if (readings->column_names.count == MAX_COLUMNS) {
        error_set(err, ERROR_DATA, "more than %d columns, which is the limit; use fewer",
                  MAX_COLUMNS);
        return NULL;
    }
    number = names_add(&readings->column_names, name);
    RESERVE(readings->columns, readings->column_capacity, number + 1);
    readings->columns[number] =
        (struct reading_column){.name = readings->column_names.items[number],
                                .is_key = is_key,
                                .has_value = is_key,
                                .holds_text = is_key && !is_time_key(name)};
    readings->columns_changed = true;
    return &readings->columns[number];
}

int readings_declare(struct readings *readings, const char *name, struct error *err)
{
    return column_named(readings, name, is_standard_key(name), err) ? 0 : -1;
}

void readings_forget_metrics(struct readings *readings)
{
    struct names kept = {0};
    for (size_t i = 0; i < readings->column_names.count; i++) {
        if (!readings->columns[i].is_key)
            continue;
        size_t number = names_add(&kept, readings->column_names.items[i]);
        readings->columns[number] = readings->columns[i];
        readings->columns[number].name = kept.items[number];
    }
    names_free(&readings->column_names);
    readings->column_names = kept;
    readings->columns_taken = 0;
    readings->has_retired = false;
    readings->columns_changed = true;
}

int readings_declare_text(struct readings *readings, const char *name, struct error *err)
{
    struct reading_column *column = column_named(readings, name, false, err);
    if (column && !column->has_value)
        column->has_value = column->holds_text = readings->columns_changed = true;
    return column ? 0 : -1;
}

void readings_declare_type(struct readings *readings, const char *metric, enum declared_type type)
{
    size_t known = readings->declared[type].count;
    readings->columns_changed |= names_add(&readings->declared[type], metric) == known;
}

static const char *joined(struct buf *to, const char *first, char between, const char *second)
{
    to->length = 0;
    buf_add_text(to, first);
    buf_add_char(to, between);
    buf_add_text(to, second);
    return buf_text(to);
}

int reading_start(struct readings *readings, const char *node, const char *job, double time,
                  struct error *err)
{
    if (!isnan(time) && readings_declare(readings, "time", err) < 0)
        return -1;
    const char *name = joined(&readings->name, text_or(node, ""), '\n', text_or(job, ""));
    size_t source = names_find(&readings->source_names, name);
    if (source == NOT_FOUND) {
        if (readings->source_names.count == MAX_SERIES)
            return fail(err, "more than %d series, which is the limit; use fewer", MAX_SERIES);
        if ((node && readings_declare(readings, "node", err) < 0) ||
            (job && readings_declare(readings, "job", err) < 0))
            return -1;
        source = names_add(&readings->source_names, name);
        RESERVE(readings->sources, readings->source_capacity, source + 1);
        readings->sources[source] = (struct reading_source){mem_strdup(node), mem_strdup(job)};
    }
    RESERVE(readings->items, readings->capacity, readings->count + 1);
    readings->items[readings->count++] =
        (struct reading){time, readings->value_count, 0, (uint32_t)source};
    return 0;
}

static int add_value(struct readings *readings, struct reading_column *column, struct field field,
                     struct error *err)
{
    if (!column)
        return -1;
    if (field.text && column->has_value && !column->holds_text)
        return fail(err,
                    "column '%s' holds numbers, but here has '%.60s'; correct it or leave it empty",
                    column->name, field.text);
    if (!column->has_value && (field.text || !isnan(field.number))) {
        column->has_value = true;
        column->holds_text = field.text != NULL;
        readings->columns_changed |= column->holds_text;
    }
    char digits[NUMBER_TEXT_BYTES];
    if (column->holds_text && !isnan(field.number)) {
        format_number(field.number, digits);
        field.text = digits;
    }
    struct reading_value value = {
        (uint32_t)(column - readings->columns), true, field.text != NULL, {field.number}};
    if (value.is_text)
        value.text = mem_strdup(field.text);
    RESERVE(readings->values, readings->value_capacity, readings->value_count + 1);
    readings->values[readings->value_count++] = value;
    readings->items[readings->count - 1].value_count++;
    return 0;
}

int reading_add_key(struct readings *readings, const char *name, struct field value,
                    struct error *err)
{
    return add_value(readings, column_named(readings, name, true, err), value, err);
}

static struct reading_column *metric_column(struct readings *readings, const char *device,
                                            const char *name, struct error *err)
{
    if ((device && *device) || is_standard_key(name))
        name = joined(&readings->name, device && *device ? device : "metric", ':', name);
    return column_named(readings, name, false, err);
}

int reading_add(struct readings *readings, const char *device, const char *name, struct field value,
                struct error *err)
{
    return add_value(readings, metric_column(readings, device, name, err), value, err);
}

size_t readings_column(struct readings *readings, const char *name, struct error *err)
{
    const struct reading_column *column = metric_column(readings, NULL, name, err);
    return column ? (size_t)(column - readings->columns) : NOT_FOUND;
}

void reading_add_at(struct readings *readings, size_t column, double number)
{
    if (readings->value_count == readings->value_capacity)
        RESERVE(readings->values, readings->value_capacity, readings->value_count + 1);
    readings->values[readings->value_count++] =
        (struct reading_value){(uint32_t)column, true, false, {number}};
    readings->items[readings->count - 1].value_count++;
}

bool parse_reading(const char *text, const char *name, double *number)
{
    *number = NAN;
    return means_missing(text) ||
           parse_localized_number(text, strchr(text, ',') ? MARK_COMMA : MARK_POINT, name, number);
}

int reading_add_cell(struct readings *readings, const char *device, const char *name,
                     const char *text, struct error *err)
{
    struct field value = MISSING_FIELD;
    if (!parse_reading(text, name, &value.number))
        value = (struct field){text, NAN};
    return reading_add(readings, device, name, value, err);
}
