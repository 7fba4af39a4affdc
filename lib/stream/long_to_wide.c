#include "stream/long_to_wide.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "collector/long_table.h"
#include "collector/row_assembler.h"
#include "frame/decode.h"
#include "io/atomic_file.h"
#include "stream/writer.h"

/* A pipe that gives fewer than TRICKLE_BYTES in this time is taken to be live, and to have only one
 * metric. */
static const double live_after_seconds = 3;
enum { TRICKLE_BYTES = 32 << 10 };

static const char held_name[] = "the temporary file in TMPDIR";

struct long_to_wide {
    struct source *source;
    struct long_form form;
    char *first_metric;
    struct row_assembler *assembler; /* once there is a second metric */
    bool has_one_metric;

    /* Rows are held in a temporary file until a second metric comes, or it is clear that none will.
     */
    int held_fd;
    struct writer *held_writer;
    double latest_time, trickle_start;
    uint64_t bytes_before_trickle;
    struct input held;
    struct decoder *replay;
};

struct long_to_wide *long_to_wide_new(struct source *source)
{
    struct long_to_wide *widener = NEW(struct long_to_wide, 1);
    *widener = (struct long_to_wide){.source = source, .held_fd = -1, .latest_time = -INFINITY};
    return widener;
}

static void drop_held(struct long_to_wide *widener)
{
    decoder_free(widener->replay);
    widener->replay = NULL;
    input_close(&widener->held);
    if (widener->held_fd >= 0)
        close(widener->held_fd);
    widener->held_fd = -1;
}

void long_to_wide_free(struct long_to_wide *widener)
{
    if (!widener)
        return;
    writer_free(widener->held_writer);
    drop_held(widener);
    row_assembler_free(widener->assembler);
    long_form_free(&widener->form);
    free(widener->first_metric);
    free(widener);
}

static int start_replay(struct long_to_wide *widener, struct error *err)
{
    int status = sink_finish(writer_sink(widener->held_writer), err);
    writer_free(widener->held_writer);
    widener->held_writer = NULL;
    widener->has_one_metric = !widener->assembler;
    lseek(widener->held_fd, 0, SEEK_SET);
    input_attach(&widener->held, widener->held_fd, held_name);
    widener->held.ignores_stop = true;
    widener->replay = decoder_new(&widener->held);
    return status;
}

static bool is_second_metric(struct long_to_wide *widener, const struct row *row)
{
    const char *metric = long_form_name(&widener->form, row);
    if (!widener->first_metric)
        widener->first_metric = mem_strdup(metric);
    return strcmp(metric, widener->first_metric) != 0;
}

/* Holds a row or header back. At the second metric it starts to assemble rows: a pipe whose times
 * ascend is assembled as it comes, and any other input is sorted first. */
static int hold(struct long_to_wide *widener, const struct row *row, bool is_header,
                struct error *err)
{
    if (!widener->held_writer) {
        if ((widener->held_fd = open_scratch_file(err)) < 0)
            return -1;
        widener->held_writer = writer_attach(widener->held_fd, held_name);
    }
    struct sink *sink = writer_sink(widener->held_writer);
    if (is_header)
        return sink_header(sink, row->schema, err);
    if (sink_row(sink, row, err) < 0)
        return -1;
    double time = row_time(row, widener->form.time_slot);
    if (!is_second_metric(widener, row)) {
        widener->latest_time = fmax(widener->latest_time, time);
        return 0;
    }
    const struct input *in = source_input(widener->source);
    widener->assembler = row_assembler_new(
        in->live && time >= widener->latest_time ? READINGS_IN_ORDER : READINGS_UNSORTED, in->name);
    return start_replay(widener, err);
}

/* Returns the seconds left until an idle pipe is taken to be live. */
static double seconds_until_live(struct long_to_wide *widener)
{
    uint64_t bytes = source_input(widener->source)->bytes_read;
    if (widener->trickle_start == 0 || bytes > widener->bytes_before_trickle + TRICKLE_BYTES) {
        widener->trickle_start = monotonic_seconds();
        widener->bytes_before_trickle = bytes;
    }
    return widener->trickle_start + live_after_seconds - monotonic_seconds();
}

/* Reads the next row of the long table, from the held rows first and then from the source. */
static enum read_status next_long_row(struct long_to_wide *widener, bool wait, struct row *row,
                                      struct error *err)
{
    for (;;) {
        enum read_status status =
            widener->replay ? decoder_next(widener->replay, true, row, err) : READ_END;
        if (status != READ_END)
            return status;
        if (widener->replay)
            drop_held(widener);
        bool is_timed = widener->held_writer && widener->first_metric;
        status = source_next(widener->source, wait && !is_timed, row, err);
        double left =
            is_timed && status == READ_WOULD_BLOCK ? seconds_until_live(widener) : INFINITY;
        if (widener->held_writer && (status == READ_END || left <= 0)) {
            if (start_replay(widener, err) < 0)
                return READ_FAILED;
        } else if (status == READ_WOULD_BLOCK && wait) {
            poll(&(struct pollfd){source_input(widener->source)->fd, POLLIN, 0}, 1,
                 (int)(left * 1000) + 1);
        } else {
            return status;
        }
    }
}

/* Returns 1 if the row or header is to be passed on unchanged, and 0 if it was consumed. */
static int take(struct long_to_wide *widener, const struct row *row, bool is_header,
                struct error *err)
{
    if (row->schema != widener->form.schema)
        long_form_bind(&widener->form, row->schema);
    if (!widener->form.metric)
        return 1;
    if (widener->assembler)
        return is_header ? 0
                         : long_form_add(&widener->form, row,
                                         row_assembler_readings(widener->assembler), err);
    if (!widener->has_one_metric)
        return hold(widener, row, is_header, err);
    if (!is_header && is_second_metric(widener, row))
        return fail(err, "a second metric comes too late for this long table to be made wide; save "
                         "it to a file first");
    return 1;
}

enum read_status long_to_wide_next(struct long_to_wide *widener, bool wait, struct row *row,
                                   struct error *err)
{
    for (;;) {
        enum read_status status =
            widener->assembler ? row_assembler_next(widener->assembler, row) : READ_WOULD_BLOCK;
        if (status != READ_WOULD_BLOCK)
            return status;
        status = next_long_row(widener, wait, row, err);
        if (status == READ_END && widener->assembler) {
            row_assembler_end(widener->assembler);
            continue;
        }
        int passed = status == READ_OK || status == READ_HEADER
                         ? take(widener, row, status == READ_HEADER, err)
                         : 1;
        if (passed < 0)
            source_locate(widener->source, err);
        if (passed != 0)
            return passed < 0 ? READ_FAILED : status;
    }
}
