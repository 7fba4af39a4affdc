#include "collector/reader.h"

#include <poll.h>

#include "base/note.h"

struct collector_reader {
    const struct collector_format *collector;
    void *state;
    struct collector_context context;
    struct line_reader lines;
    struct row_assembler *assembler;
    struct line held; /* a line that starts the next round; its text is NULL if there is none */
};

int collector_reader_load_header(struct collector_reader *reader, struct input *in,
                                 struct error *err)
{
    struct line_reader lines = {.in = in, .ignores_quotes = true};
    struct line line;
    enum read_status status = READ_OK;
    int taken = 0;
    while (taken == 0 && (status = line_next(&lines, true, &line, err)) == READ_OK)
        if (line.length > 0)
            taken = reader->collector->take_header(reader->state, &reader->context, &line, err);
    if (taken < 0)
        return fail_at(err, "%s:%llu", in->name, (unsigned long long)line.number);
    reader->context.starts_mid_file = true;
    return status == READ_FAILED ? -1 : 0;
}

struct collector_reader *collector_reader_new(const struct collector_format *collector,
                                              struct input *in,
                                              const struct collector_options *options,
                                              uint64_t lines_passed)
{
    struct collector_reader *reader = NEW(struct collector_reader, 1);
    struct row_assembler *assembler = row_assembler_new(collector->assembly_mode, in->name);
    if (collector->instant_seconds > 0)
        row_assembler_set_instant(assembler, collector->instant_seconds);
    *reader = (struct collector_reader){
        .collector = collector,
        .state = mem_zeroed(1, collector->state_size),
        .context = {.in = in,
                    .options = options->csv,
                    .readings = row_assembler_readings(assembler),
                    .starts_mid_file = lines_passed > 0,
                    .before_header = lines_passed},
        .lines = {.in = in, .ignores_quotes = true, .number = lines_passed},
        .assembler = assembler,
    };
    return reader;
}

void collector_reader_free(struct collector_reader *reader)
{
    if (!reader)
        return;
    note_total(reader->context.skipped, "lines skipped");
    if (reader->collector->free)
        reader->collector->free(reader->state);
    csv_record_free(&reader->context.record);
    row_assembler_free(reader->assembler);
    free(reader->state);
    free(reader);
}

uint64_t collector_reader_line(const struct collector_reader *reader)
{
    return reader->collector->assembly_mode == READINGS_UNSORTED ? 0 : reader->context.line;
}

static int end_round(struct collector_reader *reader, struct error *err)
{
    const struct collector_format *collector = reader->collector;
    if (collector->end_round && collector->end_round(reader->state, &reader->context, err) < 0)
        return fail_at(err, "%s", reader->context.in->name);
    row_assembler_release(reader->assembler);
    return 0;
}

static int take_line(struct collector_reader *reader, const struct line *line, struct error *err)
{
    int status = collector_take_line(reader->collector, reader->state, &reader->context, line, err);
    if (status == LINE_STARTS_ROUND)
        reader->held = *line;
    return status <= 0 ? status : end_round(reader, err);
}

/* Reads a line as line_next does, but returns READ_WOULD_BLOCK to a caller that waits if a pause
 * ends the round first. */
static enum read_status next_line(struct collector_reader *reader, bool wait, struct line *line,
                                  struct error *err)
{
    const struct input *in = reader->context.in;
    double pause = wait && in->live && reader->collector->pause_seconds
                       ? reader->collector->pause_seconds(reader->state)
                       : INFINITY;
    if (isinf(pause))
        return line_next(&reader->lines, wait, line, err);
    for (;;) {
        enum read_status status = line_next(&reader->lines, false, line, err);
        if (status != READ_WOULD_BLOCK)
            return status;
        if (poll(&(struct pollfd){in->fd, POLLIN, 0}, 1, (int)(pause * 1000)) == 0)
            return input_available(in) > 0 ? line_next(&reader->lines, true, line, err) : status;
    }
}

static enum read_status take_more(struct collector_reader *reader, bool wait, struct error *err)
{
    const struct collector_format *collector = reader->collector;
    if (collector->take_all)
        return collector->take_all(reader->state, &reader->context, err) < 0 ? READ_FAILED
                                                                             : READ_END;
    struct line line = reader->held;
    reader->held.text = NULL;
    enum read_status status = line.text ? READ_OK : next_line(reader, wait, &line, err);
    if (status == READ_WOULD_BLOCK && wait)
        return end_round(reader, err) < 0 ? READ_FAILED : READ_OK;
    if (status == READ_END && collector->end_round && end_round(reader, err) < 0)
        return READ_FAILED;
    return status == READ_OK && take_line(reader, &line, err) < 0 ? READ_FAILED : status;
}

static int finish(struct collector_reader *reader, struct error *err)
{
    struct collector_context *context = &reader->context;
    if (context->before_header > 0 && context->readings->column_names.count == 0 &&
        !context->in->stopped)
        return refuse_without_header(context->in->name, err);
    return reader->collector->finish ? reader->collector->finish(reader->state, context, err) : 0;
}

enum read_status collector_reader_next(struct collector_reader *reader, bool wait, struct row *row,
                                       struct error *err)
{
    enum read_status status;
    while ((status = row_assembler_next(reader->assembler, row)) == READ_WOULD_BLOCK) {
        status = take_more(reader, wait, err);
        if (status == READ_FAILED || status == READ_WOULD_BLOCK)
            break;
        if (status == READ_END && finish(reader, err) < 0)
            return READ_FAILED;
        if (status == READ_END)
            row_assembler_end(reader->assembler);
    }
    return status;
}
