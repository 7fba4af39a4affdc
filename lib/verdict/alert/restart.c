#include "verdict/alert/restart.h"

#include <unistd.h>

#include "base/mem.h"
#include "base/note.h"
#include "base/stop.h"
#include "frame/keys.h"
#include "series/overdue.h"
#include "stream/reader.h"
#include "stream/writer.h"

#define COLUMN_TOLD "told"
#define COLUMN_STEP "step"

struct node_reader {
    struct sink sink;
    struct node_verdicts *all;
    struct key_slots keys;
    struct fleet_clock clock;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    (void)err;
    ((struct node_reader *)sink)->keys = key_slots_of(schema);
    return 0;
}

static int take_told_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    return schema_field(schema, COLUMN_TOLD) == NOT_FOUND ? fail(err, "tsalert did not write it")
                                                          : take_header(sink, schema, err);
}

static int take_told(struct sink *sink, const struct row *row, struct error *err)
{
    struct node_reader *reader = (struct node_reader *)sink;
    struct series *node =
        node_verdicts_find(reader->all, text_or(row_text(row, reader->keys.node), ""), err);
    if (!node)
        return -1;
    struct node_state *state = state_of(node);
    replace_text(&state->told, row_text(row, schema_field(row->schema, COLUMN_TOLD)));
    replace_text(&state->announced, state->told);
    struct evidence_slots slots = evidence_slots_of(row->schema);
    state->announced_as = state->told_as = row_evidence(row, &slots).assessment;
    /* A node that had stopped gives no row, and is still so until it does. */
    if (state->told && verdict_lacks_data(state->told)) {
        replace_text(&state->verdict, state->told);
        state->assessment = NO_DATA_ASSESSMENT;
    }
    state->step = fmax(row_number(row, schema_find(row->schema, COLUMN_STEP)), 0);
    return 0;
}

bool read_told(struct node_verdicts *all, const char *path)
{
    struct node_reader reader = {.sink = {.header = take_told_header, .row = take_told},
                                 .all = all};
    struct error why;
    if (access(path, F_OK) < 0 ||
        read_file_into(path, &(struct read_options){0}, &reader.sink, &why) == 0)
        return true;
    note("%.*s; until it is removed, each start tells every fault again",
         (int)strcspn(why.message, ";"), why.message);
    return false;
}

int write_told(const struct node_verdicts *all, const char *path, struct error *err)
{
    struct writer *writer = writer_open(&(struct write_options){.path = path}, err);
    if (!writer)
        return -1;
    struct schema *schema = schema_new(KIND_TABLE);
    schema_append(schema, "node", TYPE_TEXT, ROLE_KEY);
    schema_append(schema, COLUMN_TOLD, TYPE_TEXT, ROLE_VALUE);
    schema_append(schema, COLUMN_STEP, TYPE_DOUBLE, ROLE_VALUE);
    schema_append(schema, COLUMN_SEVERITY, TYPE_TEXT, ROLE_VALUE);
    schema_append(schema, COLUMN_SCOPE, TYPE_TEXT, ROLE_VALUE);
    schema_append(schema, COLUMN_ACTION, TYPE_TEXT, ROLE_VALUE);
    int status = sink_header(writer_sink(writer), schema, err);
    for (const struct series *node = all->nodes.oldest; node && status == 0; node = node->newer) {
        const struct node_state *state = state_of(node);
        const struct field fields[] = {{node->node, NAN},
                                       {state->told, NAN},
                                       {severity_names[state->told_as.severity], NAN},
                                       {scope_names[state->told_as.scope], NAN},
                                       {action_names[state->told_as.action], NAN}};
        double step = fmax(state->step, state->length);
        status = sink_row(writer_sink(writer), &(struct row){schema, fields, as_cells(&step)}, err);
    }
    if (status == 0)
        status = sink_finish(writer_sink(writer), err);
    writer_free(writer);
    schema_release(schema);
    return status;
}

static int take_sample(struct sink *sink, const struct row *row, struct error *err)
{
    struct node_reader *reader = (struct node_reader *)sink;
    const char *name = row_text(row, reader->keys.node);
    double time = row_span(row, &reader->keys).end;
    if (!name || isnan(time))
        return 0;
    struct series *node = node_verdicts_find(reader->all, name, err);
    if (!node)
        return -1;
    double before = node->link ? node->link->spacing : 0;
    series_tick(node, &reader->clock, time);
    /* A spacing far longer than the one before is a gap, and no period. */
    state_of(node)->backlog_end =
        time + (before > 0 ? fmin(node->link->spacing, 2 * before) : node->link->spacing);
    return 0;
}

double read_backlog_ends(struct node_verdicts *all, const char *path)
{
    struct node_reader reader = {.sink = {.header = take_header, .row = take_sample}, .all = all};
    struct error why;
    /* What is wrong with the samples is for the stages that judge them to say. */
    if (read_file_into(path, &(struct read_options){0}, &reader.sink, &why) < 0 &&
        why.cause != ERROR_UPSTREAM && !stop_requested())
        note("%.*s; verdicts on the past may be told", (int)strcspn(why.message, ";"), why.message);
    /* For a node that stopped before the others, the backlog goes on past its last sample. */
    for (const struct series *node = all->nodes.oldest; node && node->link; node = node->newer) {
        double quiet =
            fleet_clock_now(&reader.clock, node->link, node->link->time) - node->link->time;
        state_of(node)->backlog_end +=
            quiet > samples_overdue_after(node->link->spacing) ? quiet : 0;
    }
    return reader.clock.elapsed;
}
