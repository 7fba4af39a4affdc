#include "collector/row_assembler.h"

#include "base/note.h"
#include "format/churn.h"
#include "frame/keys.h"

/* The latest row of one source. */
struct open_row {
    double time;
    struct reading_value *values; /* by column */
    uint32_t *given_columns;
    size_t width, given, most_given;
    bool unsent;
};

struct row_assembler {
    enum assembly_mode assembly_mode;
    double instant_seconds;
    const char *file;
    struct readings readings;
    size_t placed, expired; /* readings */
    struct open_row *rows;  /* by source */
    size_t row_count, row_capacity, rows_flushed;
    bool released, ended;
    size_t replaced, late;

    struct schema *schema;
    struct key_slots keys;
    struct shown_column {
        size_t column, slot;
    } * shown;
    size_t shown_count, shown_capacity;
    struct churn churn;
    double latest_time;
    struct field *fields;
    union cell *cells;
};

struct row_assembler *row_assembler_new(enum assembly_mode assembly_mode, const char *file)
{
    struct row_assembler *assembler = NEW(struct row_assembler, 1);
    *assembler = (struct row_assembler){
        .assembly_mode = assembly_mode, .instant_seconds = 0.04, .file = file};
    return assembler;
}

void row_assembler_set_instant(struct row_assembler *assembler, double seconds)
{
    assembler->instant_seconds = seconds;
}

static void reopen(struct open_row *row, double time)
{
    for (size_t i = 0; i < row->given; i++)
        reading_value_clear(&row->values[row->given_columns[i]]);
    row->most_given = max_size(row->most_given, row->given);
    row->given = 0;
    row->time = time;
}

void row_assembler_free(struct row_assembler *assembler)
{
    if (!assembler)
        return;
    note_total(assembler->replaced, "values replaced");
    note_total(assembler->late, "steps back in time");
    for (size_t i = 0; i < assembler->row_count; i++) {
        reopen(&assembler->rows[i], NAN);
        free(assembler->rows[i].values);
        free(assembler->rows[i].given_columns);
    }
    readings_free(&assembler->readings);
    schema_release(assembler->schema);
    free(assembler->rows);
    free(assembler->shown);
    free(assembler->fields);
    free(assembler->cells);
    free(assembler);
}

struct readings *row_assembler_readings(struct row_assembler *assembler)
{
    return &assembler->readings;
}

static int by_time_then_arrival(const void *a, const void *b)
{
    const struct reading *x = a, *y = b;
    return ORDER(x->time, y->time) ?: ORDER(x->first_value, y->first_value);
}

void row_assembler_release(struct row_assembler *assembler)
{
    struct readings *readings = &assembler->readings;
    if (assembler->assembly_mode == READINGS_UNSORTED && readings->count > 0)
        qsort(readings->items, readings->count, sizeof *readings->items, by_time_then_arrival);
    assembler->released = true;
}

void row_assembler_end(struct row_assembler *assembler)
{
    row_assembler_release(assembler);
    assembler->ended = true;
}

static void show(struct row_assembler *assembler, size_t number)
{
    struct reading_column *column = &assembler->readings.columns[number];
    column->is_retired = false;
    column->last_seen = assembler->churn.now;
    churn_add(&assembler->churn, column->name);
    RESERVE(assembler->shown, assembler->shown_capacity, assembler->shown_count + 1);
    assembler->shown[assembler->shown_count++].column = number;
    assembler->readings.columns_changed = true;
}

static void take_new_columns(struct row_assembler *assembler)
{
    struct readings *readings = &assembler->readings;
    if (readings->columns_taken == 0)
        assembler->shown_count = 0;
    while (readings->columns_taken < readings->column_names.count)
        show(assembler, readings->columns_taken++);
}

static bool is_dead(const struct row_assembler *assembler, const struct reading_column *column)
{
    return !column->is_key && churn_is_dead(&assembler->churn, column->last_seen);
}

static void retire_dead_columns(struct row_assembler *assembler)
{
    struct readings *readings = &assembler->readings;
    size_t dead = 0, kept = 0;
    for (size_t i = 0; i < assembler->shown_count; i++)
        dead += is_dead(assembler, &readings->columns[assembler->shown[i].column]);
    if (!churn_is_due(dead, assembler->shown_count))
        return;
    for (size_t i = 0; i < assembler->shown_count; i++) {
        struct reading_column *column = &readings->columns[assembler->shown[i].column];
        if (!(column->is_retired = is_dead(assembler, column)))
            assembler->shown[kept++] = assembler->shown[i];
        else if (column->last_seen > 1)
            churn_drop(&assembler->churn, column->name);
    }
    assembler->shown_count = kept;
    readings->columns_changed = readings->has_retired = true;
}

/* Readings that are sorted all at once bring the columns of the whole log. Those that its first
 * samples lack count as long dead. */
static void retire_later_columns(struct row_assembler *assembler)
{
    enum { FIRST_SAMPLES = 20, LONG_AGO = 1000 };
    const struct readings *readings = &assembler->readings;
    const struct reading *reading = readings->items, *end = reading + readings->count;
    assembler->churn.now += LONG_AGO;
    for (size_t samples = 0; reading < end && samples < FIRST_SAMPLES; reading++) {
        samples += reading + 1 < end && reading[1].time > reading->time;
        for (size_t i = 0; i < reading->value_count; i++)
            readings->columns[readings->values[reading->first_value + i].column].last_seen =
                assembler->churn.now;
    }
    if (reading < end)
        retire_dead_columns(assembler);
    for (size_t i = 0; i < assembler->shown_count; i++)
        readings->columns[assembler->shown[i].column].last_seen = assembler->churn.now;
}

static void follow_columns(struct row_assembler *assembler, const struct open_row *open)
{
    enum { SAMPLES_A_REVIEW = 8 };
    bool is_later = !(open->time <= assembler->latest_time);
    assembler->churn.now += is_later;
    assembler->latest_time = open->time;
    take_new_columns(assembler);
    if (!assembler->schema && assembler->ended)
        retire_later_columns(assembler);
    for (size_t i = 0; i < open->given; i++) {
        struct reading_column *column = &assembler->readings.columns[open->given_columns[i]];
        column->last_seen = assembler->churn.now;
        if (column->is_retired)
            show(assembler, open->given_columns[i]);
    }
    if (is_later && assembler->churn.now % SAMPLES_A_REVIEW == 0)
        retire_dead_columns(assembler);
}

static void build_schema(struct row_assembler *assembler)
{
    struct readings *readings = &assembler->readings;
    schema_release(assembler->schema);
    struct schema *schema = assembler->schema = schema_new(KIND_TABLE);
    for (size_t i = 0; i < assembler->shown_count; i++) {
        const struct reading_column *column = &readings->columns[assembler->shown[i].column];
        assembler->shown[i].slot =
            schema_append(schema, column->name, column->holds_text ? TYPE_TEXT : TYPE_DOUBLE,
                          column->is_key ? ROLE_KEY : ROLE_VALUE);
    }
    declared_types_set(&schema->recipe, readings->declared);
    assembler->keys = key_slots_of(schema);
    RESIZE(assembler->fields, schema->field_count);
    RESIZE(assembler->cells, schema->width);
    readings->columns_changed = false;
}

static void set_key(struct row_assembler *assembler, size_t slot, struct field value)
{
    if (slot != NOT_FOUND)
        assembler->fields[slot] = value;
}

static enum read_status send_row(struct row_assembler *assembler, size_t source, struct row *row)
{
    const struct readings *readings = &assembler->readings;
    struct open_row *open = &assembler->rows[source];
    follow_columns(assembler, open);
    if (!assembler->schema || readings->columns_changed)
        build_schema(assembler);
    for (size_t at = 0; at < assembler->shown_count; at++) {
        size_t i = assembler->shown[at].column, slot = assembler->shown[at].slot;
        const struct reading_column *column = &readings->columns[i];
        const struct reading_value *value =
            i < open->width && open->values[i].is_given ? &open->values[i] : NULL;
        struct field field = !value           ? MISSING_FIELD
                             : value->is_text ? (struct field){value->text, NAN}
                                              : (struct field){NULL, value->number};
        if (column->is_key || column->holds_text)
            assembler->fields[slot] = field;
        else
            assembler->cells[slot].real = field.number;
    }
    set_key(assembler, assembler->keys.time, (struct field){NULL, open->time});
    set_key(assembler, assembler->keys.node, (struct field){readings->sources[source].node, NAN});
    set_key(assembler, assembler->keys.job, (struct field){readings->sources[source].job, NAN});
    open->unsent = false;
    *row = (struct row){assembler->schema, assembler->fields, assembler->cells};
    return READ_OK;
}

static bool joins(const struct row_assembler *assembler, const struct open_row *row,
                  const struct reading *reading)
{
    if (assembler->assembly_mode == READINGS_ONE_PER_ROW ||
        !(fabs(reading->time - row->time) <= assembler->instant_seconds))
        return false;
    if (reading->time == row->time || reading->value_count == 0)
        return true;
    size_t column = assembler->readings.values[reading->first_value].column;
    return column >= row->width || !row->values[column].is_given;
}

static bool has_value(const struct reading_value *value)
{
    return value->is_given && (value->is_text || !isnan(value->number));
}

/* Moves the reading's values into the row. */
static void place(struct row_assembler *assembler, struct open_row *row,
                  const struct reading *reading)
{
    struct readings *readings = &assembler->readings;
    size_t width = readings->column_names.count;
    if (row->width < width) {
        size_t known = row->width;
        RESERVE(row->values, row->width, width);
        RESIZE(row->given_columns, row->width);
        memset(row->values + known, 0, (row->width - known) * sizeof *row->values);
    }
    for (size_t i = 0; i < reading->value_count; i++) {
        struct reading_value *value = &readings->values[reading->first_value + i],
                             *old = &row->values[value->column];
        if (has_value(old) && !has_value(value))
            continue;
        if (has_value(old) && !old->is_text && !value->is_text && old->number != value->number)
            note_tally(&assembler->replaced,
                       "%s: '%s' has two values at time %.15g; kept the later", assembler->file,
                       readings->column_names.items[value->column], reading->time);
        if (!old->is_given)
            row->given_columns[row->given++] = value->column;
        reading_value_clear(old);
        *old = *value;
        value->is_text = false;
    }
    row->unsent = true;
}

/* Returns a source whose row is too old to get more readings, or NOT_FOUND. Sending those first
 * keeps the rows of all sources in time order. */
static size_t expired_source(struct row_assembler *assembler, double now)
{
    for (; assembler->expired < assembler->placed; assembler->expired++) {
        const struct reading *old = &assembler->readings.items[assembler->expired];
        const struct open_row *row = &assembler->rows[old->source];
        if (now - old->time <= assembler->instant_seconds)
            break;
        if (row->unsent && row->time <= old->time)
            return old->source;
    }
    return NOT_FOUND;
}

static enum read_status flush(struct row_assembler *assembler, struct row *row)
{
    for (; assembler->rows_flushed < assembler->row_count; assembler->rows_flushed++)
        if (assembler->rows[assembler->rows_flushed].unsent)
            return send_row(assembler, assembler->rows_flushed, row);
    if (!assembler->ended) {
        assembler->released = false;
        assembler->rows_flushed = 0;
        return READ_WOULD_BLOCK;
    }
    if (assembler->schema)
        return READ_END;
    take_new_columns(assembler);
    build_schema(assembler);
    row->schema = assembler->schema;
    return READ_HEADER;
}

enum read_status row_assembler_next(struct row_assembler *assembler, struct row *row)
{
    struct readings *readings = &assembler->readings;
    bool sorted = assembler->assembly_mode == READINGS_UNSORTED;
    if (sorted && !assembler->released)
        return READ_WOULD_BLOCK;
    RESERVE(assembler->rows, assembler->row_capacity, readings->source_names.count);
    while (assembler->row_count < readings->source_names.count)
        assembler->rows[assembler->row_count++] = (struct open_row){.time = NAN};
    for (;;) {
        bool has_more = assembler->placed < readings->count;
        double now = has_more ? readings->items[assembler->placed].time : INFINITY;
        size_t past = sorted ? expired_source(assembler, now) : NOT_FOUND;
        if (past != NOT_FOUND)
            return send_row(assembler, past, row);
        if (!has_more)
            break;
        const struct reading *reading = &readings->items[assembler->placed];
        struct open_row *open = &assembler->rows[reading->source];
        if (!joins(assembler, open, reading)) {
            if (open->unsent)
                return send_row(assembler, reading->source, row);
            if (assembler->assembly_mode != READINGS_ONE_PER_ROW && reading->time < open->time)
                note_tally(&assembler->late,
                           "%s: time steps back to %.15g, where a row may be split in two",
                           assembler->file, reading->time);
            reopen(open, reading->time);
        }
        place(assembler, open, reading);
        assembler->placed++;
        if (assembler->assembly_mode == READINGS_ONE_PER_ROW ||
            (!sorted && open->given == open->most_given))
            return send_row(assembler, reading->source, row);
    }
    readings_truncate(readings, 0);
    assembler->placed = assembler->expired = 0;
    return assembler->released ? flush(assembler, row) : READ_WOULD_BLOCK;
}
