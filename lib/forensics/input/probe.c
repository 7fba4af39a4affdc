#include "forensics/input/probe.h"

#include <sys/stat.h>

#include "base/note.h"
#include "detect/events/log_source.h"
#include "frame/service_state.h"
#include "signal/metrics.h"
#include "stream/reader.h"

enum { NO_STATE = STATE_UNKNOWN + 1, FEWEST_SERVICES = 3, FEWEST_FLAGS = 8 };

size_t state_in(const struct row *row, const struct column *column)
{
    if (column_is_field(column)) {
        const char *text = row_text(row, column->slot);
        return text ? min_size(text_index(service_state_names, text), NO_STATE) : NOT_FOUND;
    }
    double value = cell_number(row->cells[column->slot], column->type);
    return isnan(value)                                              ? NOT_FOUND
           : value >= 0 && value < NO_STATE && value == floor(value) ? (size_t)value
                                                                     : NO_STATE;
}

/* Counts the row's cells by state. Returns whether they all are states. */
static bool count_states(const struct row *row, size_t counts[NO_STATE])
{
    for (size_t i = 0; i < row->schema->count; i++) {
        const struct column *column = &row->schema->columns[i];
        size_t state = column->role == ROLE_KEY ? NOT_FOUND : state_in(row, column);
        if (state == NO_STATE)
            return false;
        if (state != NOT_FOUND)
            counts[state]++;
    }
    return true;
}

/* Small numbers are Nagios's codes if most are OK, and there are too many to be a few flags. */
static bool are_states(const struct schema *schema, const size_t counts[NO_STATE])
{
    size_t faults = counts[STATE_WARNING] + counts[STATE_CRITICAL];
    if (schema->width == 0)
        return counts[STATE_OK] + faults > 0;
    return counts[STATE_OK] > faults &&
           schema->width >= (counts[STATE_CRITICAL] ? FEWEST_SERVICES : FEWEST_FLAGS);
}

/* A collector's report may hold nothing but zeros and ones. */
static bool has_known_metric(const struct schema *schema)
{
    struct column_meaning found = {0};
    for (size_t i = 0; i < schema->count && found.count == 0; i++)
        if (column_is_metric(&schema->columns[i]))
            metric_look_up(schema, schema->columns[i].name, &found);
    return found.count > 0;
}

static enum read_status next_row(struct reader *reader, struct row *row, struct error *err)
{
    enum read_status status;
    while ((status = reader_next(reader, true, row, err)) == READ_HEADER)
        continue;
    return status;
}

static int probe_rows(struct reader *reader, struct probe *probe, struct error *err)
{
    struct row row;
    enum read_status status = next_row(reader, &row, err);
    if (status != READ_OK)
        return status == READ_END ? 0 : -1;
    struct schema *schema = schema_retain(row.schema);
    struct key_slots keys = key_slots_of(schema);
    probe->span.start = probe->span.end = row_span(&row, &keys).start;
    probe->node = mem_strdup(row_text(&row, keys.node));
    bool has_metrics = false;
    for (size_t i = 0; i < schema->count; i++) {
        probe->columns = probe->columns * 31 + hash_text(schema->columns[i].name);
        has_metrics |= column_is_metric(&schema->columns[i]);
    }
    int result = 0;
    size_t counts[NO_STATE] = {0};
    if (keys_have_span(&keys) && keys.label != NOT_FOUND)
        result = fail(err, "these are labels, and no samples; leave the file out");
    else if (!has_metrics)
        result = fail(err, "no column holds numbers; check the header and the separator");
    if (result < 0)
        reader_locate(reader, err);
    while (status == READ_OK && keys_have_time(&keys) && count_states(&row, counts))
        status = next_row(reader, &row, &(struct error){0});
    if (status == READ_END && are_states(schema, counts) && !has_known_metric(schema)) {
        probe->kind = LOG_OF_STATES;
        result = 0;
    }
    schema_release(schema);
    return result;
}

int probe_file(const char *path, const struct read_options *options, struct probe *probe,
               struct error *err)
{
    *probe = (struct probe){.span = {NAN, NAN}};
    struct stat status;
    if (strcmp(path, "-") == 0 ||
        (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
        return 0;
    int result = 0;
    note_mute(true);
    if (starts_as_event_log(path)) {
        probe->kind = LOG_OF_EVENTS;
    } else {
        struct reader *reader = reader_new(&path, 1, NULL, options);
        result = probe_rows(reader, probe, err);
        reader_free(reader);
    }
    note_mute(false);
    return result;
}

void probe_to_end(const char *path, const struct read_options *options, struct probe *probe)
{
    struct reader *reader = reader_new(&path, 1, NULL, options);
    struct key_slots keys = {0};
    struct row row;
    note_mute(true);
    for (enum read_status status;
         (status = reader_next(reader, true, &row, &(struct error){0})) > READ_END;) {
        if (status == READ_HEADER)
            keys = key_slots_of(row.schema);
        else
            probe->span.end = fmax(probe->span.end, row_span(&row, &keys).start);
    }
    note_mute(false);
    reader_free(reader);
}
