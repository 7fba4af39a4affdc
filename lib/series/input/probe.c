#include "series/input/probe.h"

#include "base/note.h"
#include "frame/evidence.h"
#include "frame/prediction.h"
#include "frame/service_state.h"
#include "series/input/sequencer.h"
#include "signal/metrics.h"
#include "signal/pattern.h"

enum { NO_STATE = STATE_UNKNOWN + 1, FEWEST_SERVICES = 3, FEWEST_FLAGS = 8 };
enum { OPENING_ROWS = 32 };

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

/* Reads a file as the real reading will, but in silence. */
struct scan {
    struct probed_file file;
    struct sequencing shared;
    struct sequencer *sequencer;
    struct row row;
    uint64_t schema_id;
    struct key_slots keys;
    bool has_findings, has_spans;
    struct error err;
};

static void scan_open(struct scan *scan, struct probed_file file)
{
    note_mute(true);
    *scan = (struct scan){.file = file};
    scan->sequencer =
        sequencer_new(reader_new(&scan->file.path, 1, file.name, file.options), &scan->shared);
}

static void scan_close(struct scan *scan)
{
    sequencer_free(scan->sequencer);
    sequencing_end(&scan->shared);
    note_mute(false);
}

static enum read_status scan_next(struct scan *scan)
{
    enum read_status status;
    while ((status = sequencer_next(scan->sequencer, true, &scan->row, &scan->err)) ==
           READ_HEADER) {
        const struct schema *schema = scan->row.schema;
        scan->has_findings |= has_finding_columns(schema);
        scan->has_spans |= schema_find(schema, "TimeStart") ||
                           (schema_find(schema, "start") &&
                            !schema_find(schema, COLUMN_PREDICTED) && !schema_find(schema, "time"));
    }
    if (status == READ_OK && scan->row.schema->id != scan->schema_id) {
        scan->schema_id = scan->row.schema->id;
        scan->keys = key_slots_of(scan->row.schema);
    }
    return status;
}

static double scan_time(const struct scan *scan)
{
    return row_span(&scan->row, &scan->keys).start;
}

static void take_row(struct probe *probe, const struct scan *scan)
{
    const char *node = row_text(&scan->row, scan->keys.node);
    probe->span = span_union(probe->span, (struct span){scan_time(scan), scan_time(scan)});
    if (!node || same_text(node, probe->node))
        return;
    probe->has_several_nodes |= probe->node != NULL;
    if (!probe->node || strcmp(node, probe->node) < 0)
        replace_text(&probe->node, node);
}

static void add_metric(struct names *metrics, const char *column)
{
    const char *end = metric_end(column);
    const char *colon = memrchr(column, ':', (size_t)(end - column));
    column = colon ? colon + 1 : column;
    char *metric = mem_text(column, (size_t)(end - column));
    /* Every report of sysstat has these. */
    static const char *const of_all[] = {"interval", "CPUs", "PAGESIZE", "LINUX-RESTART", NULL};
    if (text_index(of_all, metric) == NOT_FOUND)
        names_add(metrics, metric);
    free(metric);
}

static void take_columns(struct opening *opening, const struct scan *scan)
{
    const struct schema *schema = scan->row.schema;
    bool has_metrics = false;
    for (size_t i = 0; i < schema->count; i++) {
        has_metrics |= column_is_metric(&schema->columns[i]);
        if (column_is_metric(&schema->columns[i]))
            add_metric(&opening->metrics, schema->columns[i].name);
    }
    opening->is_made_of_samples =
        schema->kind == KIND_PREDICTIONS ||
        (schema_find(schema, "event") && schema_find(schema, COLUMN_SEVERITY));
    if (keys_have_span(&scan->keys) && scan->keys.label != NOT_FOUND)
        opening->flaw = "these are labels, and no samples; leave the file out";
    else if (!has_metrics)
        opening->flaw = "no column holds numbers; check the header and the separator";
}

int probe_file(struct probed_file file, bool seeks_states, struct probe *probe,
               struct opening *opening, struct error *err)
{
    struct scan scan;
    scan_open(&scan, file);
    enum read_status status = scan_next(&scan);
    bool is_unread = status == READ_FAILED;
    struct schema *schema = status == READ_OK ? schema_retain(scan.row.schema) : NULL;
    if (schema)
        take_columns(opening, &scan);
    opening->is_empty = status == READ_END;
    opening->is_of_spans = scan.has_spans;
    opening->is_of_findings = scan.has_findings;
    /* Some formats are read whole before their first row, and the rest then costs little. */
    bool is_cheap = schema && reader_input(sequencer_reader(scan.sequencer))->ended;
    size_t counts[NO_STATE] = {0};
    bool may_be_states = seeks_states && schema && keys_have_time(&scan.keys);
    for (size_t rows = 0; status == READ_OK && (rows < OPENING_ROWS || is_cheap || may_be_states);
         rows++) {
        take_row(probe, &scan);
        may_be_states = may_be_states && count_states(&scan.row, counts);
        status = scan_next(&scan);
    }
    probe->is_whole = status != READ_OK;
    opening->is_of_states = may_be_states && status == READ_END && are_states(schema, counts) &&
                            !has_known_metric(schema);
    if (is_unread)
        *err = scan.err;
    schema_release(schema);
    scan_close(&scan);
    return is_unread ? -1 : 0;
}

static bool is_never_needed(const void *context, const struct column *column)
{
    (void)context, (void)column;
    return false;
}

void probe_to_end(struct probed_file file, struct probe *probe)
{
    if (probe->is_whole || probe->is_pipe)
        return;
    struct read_options keys_only = *file.options;
    keys_only.needed = (struct column_test){is_never_needed, NULL};
    file.options = &keys_only;
    struct scan scan;
    scan_open(&scan, file);
    while (scan_next(&scan) == READ_OK)
        take_row(probe, &scan);
    scan_close(&scan);
    probe->is_whole = true;
}

/* A report rounds its values, so those that are within a hundredth agree. */
static void compare_rows(const struct row *a, const struct row *b, size_t *same, size_t *different)
{
    for (const struct column *c = a->schema->columns; c != a->schema->columns + a->schema->count;
         c++) {
        double own = row_number(a, c), other = row_number(b, schema_find(b->schema, c->name));
        if (column_is_metric(c) && !isnan(own + other) && (own != 0 || other != 0))
            ++*(fabs(own - other) <= 0.011 ? same : different);
    }
}

bool files_agree(struct probed_file a, struct probed_file b)
{
    struct read_options whole = *a.options;
    whole.needed = (struct column_test){0};
    a.options = b.options = &whole;
    struct scan left, right;
    scan_open(&left, a);
    scan_open(&right, b);
    size_t same = 0, different = 0;
    for (double lead = 0; different <= same / 256;) {
        if ((!(lead > 0) && scan_next(&left) != READ_OK) ||
            (!(lead < 0) && scan_next(&right) != READ_OK))
            break;
        if ((lead = scan_time(&left) - scan_time(&right)) == 0)
            compare_rows(&left.row, &right.row, &same, &different);
    }
    scan_close(&left);
    scan_close(&right);
    return same > 0 && different <= same / 256;
}
