#include "series/join/join.h"

#include <poll.h>

#include "base/note.h"
#include "base/stop.h"
#include "frame/keys.h"
#include "series/join/align.h"
#include "series/join/merge_rows.h"
#include "series/series_table.h"

enum { IDLE_ROUNDS = 4 * JOIN_PATIENCE };

/* After this long a quiet source is stalled, and the others are read. Which rows go without it
 * depends only on the data's time. */
static const double stall_seconds = 3;

struct join_input {
    struct sample_reader *reader;
    size_t *missing; /* in the tally */
    struct key_slots keys;
    size_t rows;
    bool stall_noted;
};

struct node {
    struct aligner *aligner;
    struct node *next_waiting;
    bool is_waiting; /* it is in the queue of nodes that may need a source to be read */
};

struct join {
    struct join_state state;
    struct join_input *inputs;
    const char **names;
    struct join_tally *tally;
    struct sink *next;
    struct writer *out;
    struct merger *merger;
    struct series_table nodes;
    struct node *first_waiting, *last_waiting;
    struct row **rows;
    size_t turn;
};

static void node_free(void *state)
{
    struct node *node = state;
    aligner_free(node->aligner);
    free(node);
}

static void note_stall(struct join *join, size_t source)
{
    if (!join->inputs[source].stall_noted)
        note("%s is quiet; going on without it", join->names[source]);
    join->inputs[source].stall_noted = true;
}

/* Writes the node's rows that are ready, and sets `wanted` to the source that it needs next, or
 * NOT_FOUND. */
static int drain(struct join *join, struct node *node, bool force, size_t *wanted,
                 struct error *err)
{
    double time;
    enum align_status status;
    while ((status = aligner_next(node->aligner, &join->state, force, join->rows, &time, wanted)) ==
           ALIGN_READY) {
        bool complete = true;
        for (size_t i = 0; i < join->state.count; i++) {
            const struct source_state *source = &join->state.sources[i];
            *join->inputs[i].missing += !join->rows[i] && (!source->ended || source->time > time);
            if (!join->rows[i] && source->stalled)
                note_stall(join, i);
            complete = complete && join->rows[i];
        }
        join->tally->written++;
        join->tally->complete += complete;
        int written = merger_write(join->merger, (const struct row *const *)join->rows, time, err);
        for (size_t i = 0; i < join->state.count; i++)
            row_free(join->rows[i]);
        if (written < 0)
            return -1;
    }
    if (status == ALIGN_IDLE) {
        *wanted = NOT_FOUND;
    } else if (!node->is_waiting) {
        node->is_waiting = true;
        node->next_waiting = NULL;
        *(join->first_waiting ? &join->last_waiting->next_waiting : &join->first_waiting) = node;
        join->last_waiting = node;
    }
    return 0;
}

static int drain_all(struct join *join, struct error *err)
{
    size_t wanted;
    for (struct series *series = join->nodes.oldest; series; series = series->newer)
        if (drain(join, series->state, false, &wanted, err) < 0)
            return -1;
    return 0;
}

static uint64_t rounds_so_far(const struct join *join)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < join->state.count; i++)
        sum += join->state.sources[i].round;
    return sum / join->state.count;
}

static int take_row(struct join *join, size_t source, const struct row *row, struct error *err)
{
    struct join_input *input = &join->inputs[source];
    double time = row_time(row, input->keys.time);
    if (++input->rows % 1024 == 0 && source == 0)
        reader_show_progress(sample_reader_latest(input->reader));
    if (isnan(time) && input->keys.time != NOT_FOUND) {
        join->tally->untimed++;
        return 0;
    }
    uint64_t round = rounds_so_far(join);
    struct series *series =
        series_table_touch(&join->nodes, row_text(row, input->keys.node), NULL, round, err);
    if (!series)
        return reader_locate(sample_reader_latest(input->reader), err);
    struct node *node = series->state ? series->state : NEW(struct node, 1);
    node->aligner = node->aligner ? node->aligner : aligner_new(&join->state);
    series->state = node;
    aligner_add(node->aligner, &join->state, source, row, time);
    size_t wanted;
    if (drain(join, node, false, &wanted, err) < 0)
        return -1;
    while ((series = series_table_idle(&join->nodes, round, IDLE_ROUNDS)) &&
           !((struct node *)series->state)->is_waiting) {
        if (drain(join, series->state, true, &wanted, err) < 0)
            return -1;
        node_free(series->state);
        series_table_remove(&join->nodes, series);
    }
    return 0;
}

static bool all_are_quiet(const struct join *join)
{
    for (size_t i = 0; i < join->state.count; i++)
        if (!join->state.sources[i].stalled && !join->state.sources[i].ended)
            return false;
    return true;
}

/* Marks a source as active. If all were stalled, as behind one slow disk, the others are given a
 * new wait too. */
static void mark_active(struct join *join, size_t source)
{
    if (join->state.sources[source].stalled && all_are_quiet(join))
        for (size_t i = 0; i < join->state.count; i++)
            join->state.sources[i].stalled = false;
    join->state.sources[source].stalled = join->inputs[source].stall_noted = false;
}

static enum read_status read_source(struct join *join, size_t source, bool wait, struct error *err)
{
    struct join_input *input = &join->inputs[source];
    struct row row;
    enum read_status status = sample_reader_next(input->reader, wait, &row, err);
    if (status == READ_HEADER) {
        if (schema_expect(row.schema, KIND_SAMPLES, err) < 0)
            return reader_locate(sample_reader_latest(input->reader), err);
        input->keys = key_slots_of(row.schema);
        if (input->rows == 0)
            merger_expect(join->merger, source, row.schema);
    } else if (status == READ_OK) {
        mark_active(join, source);
        return take_row(join, source, &row, err) < 0 ? READ_FAILED : READ_OK;
    } else if (status == READ_END) {
        join->state.sources[source].ended = true;
        join->state.sources[source].stalled = false;
        return drain_all(join, err) < 0 ? READ_FAILED : READ_END;
    }
    return status;
}

/* Waits for input on the source, or on any that is stalled. If none comes, the source is stalled
 * too. */
static int await_source(struct join *join, size_t source, struct error *err)
{
    if (sink_flush(join->next, err) < 0 || writer_flush(join->out, err) < 0)
        return -1;
    size_t count = join->state.count;
    struct pollfd *watched = NEW(struct pollfd, count + 1);
    for (size_t i = 0; i < count; i++) {
        bool awaited = i == source || join->state.sources[i].stalled;
        const struct input *in = reader_input(sample_reader_latest(join->inputs[i].reader));
        watched[i] = (struct pollfd){awaited ? in->fd : -1, POLLIN, 0};
    }
    bool stopping = stop_requested();
    watched[count] = (struct pollfd){stopping ? -1 : stop_descriptor(), POLLIN, 0};
    double seconds = stopping ? 0.05 : fmin(fmax(stall_seconds, 2 * join->state.period), 3600);
    int ready = poll(watched, count + 1, (int)(seconds * 1000));
    free(watched);
    if (ready == 0 && source != NOT_FOUND)
        join->state.sources[source].stalled = true;
    return 0;
}

/* Chooses the source that the oldest waiting row lacks, else each in turn, or NOT_FOUND if none can
 * be read. */
static int choose_source(struct join *join, size_t *source, struct error *err)
{
    for (struct node *node; (node = join->first_waiting);) {
        if (drain(join, node, false, source, err) < 0)
            return -1;
        if (*source != NOT_FOUND)
            return 0;
        join->first_waiting = node->next_waiting;
        node->is_waiting = false;
    }
    for (size_t tried = 0; tried < join->state.count; tried++) {
        *source = (join->turn + tried) % join->state.count;
        if (!join->state.sources[*source].ended && !join->state.sources[*source].stalled)
            return 0;
    }
    *source = NOT_FOUND;
    return 0;
}

/* Returns 0 once every source has ended. */
static int advance(struct join *join, struct error *err)
{
    bool any_open = false;
    for (size_t i = 0; i < join->state.count; i++) {
        if (join->state.sources[i].stalled && read_source(join, i, false, err) == READ_FAILED)
            return -1;
        any_open |= !join->state.sources[i].ended;
    }
    size_t source;
    if (!any_open || choose_source(join, &source, err) < 0)
        return any_open ? -1 : 0;
    enum read_status status =
        source == NOT_FOUND ? READ_WOULD_BLOCK : read_source(join, source, false, err);
    if (status == READ_WOULD_BLOCK)
        return await_source(join, source, err) < 0 ? -1 : 1;
    join->turn = source + 1;
    return status == READ_FAILED ? -1 : 1;
}

void join_report(const struct join_sources *sources)
{
    const struct join_tally *tally = &sources->tally;
    if (tally->repeated)
        note("skipped %zu duplicate or late row%s", tally->repeated, plural(tally->repeated));
    if (tally->untimed)
        note("skipped %zu row%s with no time", tally->untimed, plural(tally->untimed));
    if (tally->written && !tally->complete) {
        note("no row has all the sources; check that their nodes and times agree");
        return;
    }
    for (size_t i = 0; tally->missing && i < sources->count; i++)
        if (tally->missing[i])
            note("%zu of %zu rows have nothing from %s", tally->missing[i], tally->written,
                 sources->names[i]);
}

void join_sources_free(struct join_sources *sources)
{
    free(sources->tally.missing);
}

/* Every source is opened before any is read, as the writer of a FIFO blocks until then. */
static int start(struct join *join, bool waits, struct error *err)
{
    for (size_t i = 0; i < join->state.count; i++) {
        struct reader *reader = sample_reader_latest(join->inputs[i].reader);
        if (!reader_input(reader) && reader_open_next(reader, err) == READ_FAILED)
            return -1;
    }
    for (size_t i = 0; i < join->state.count; i++)
        if (read_source(join, i, waits, err) == READ_FAILED)
            return -1;
    return 1;
}

int join_sources(struct join_sources *sources, struct sink *next, struct writer *out,
                 struct error *err)
{
    struct join_tally *tally = &sources->tally;
    tally->missing = tally->missing ? tally->missing : NEW(size_t, sources->count);
    struct join join = {
        .state = {.sources = NEW(struct source_state, sources->count)},
        .inputs = NEW(struct join_input, sources->count),
        .names = NEW(const char *, sources->count),
        .tally = tally,
        .next = next,
        .out = out,
        .rows = NEW(struct row *, sources->count),
    };
    for (size_t i = 0; i < sources->count; i++) {
        if (!sources->readers[i])
            continue;
        join.names[join.state.count] = sources->names[i];
        join.inputs[join.state.count++] =
            (struct join_input){.reader = sources->readers[i], .missing = &tally->missing[i]};
    }
    join.merger = merger_new(join.names, join.state.count, sources->needed, next);
    int status = start(&join, !sources->may_never_start, err);
    while (status > 0)
        status = advance(&join, err);
    if (status == 0)
        status = merger_write_header(join.merger, err);
    tally->repeated += join.state.repeated;
    series_table_free(&join.nodes, node_free);
    merger_free(join.merger);
    free(join.state.sources);
    free(join.inputs);
    free(join.names);
    free(join.rows);
    return status;
}
