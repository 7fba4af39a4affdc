#include "detect/events/log_source.h"

#include "base/note.h"
#include "base/progress.h"
#include "detect/events/event_rows.h"
#include "detect/events/job_events.h"
#include "detect/events/kernel_events.h"
#include "detect/events/nagios_events.h"
#include "format/journal_json.h"
#include "frame/decode.h"
#include "stream/foreign_format.h"
#include "text/escape.h"
#include "text/hostlist.h"
#include "text/moment.h"

/* A log may start with this many lines of no known form, such as the end of a long message. */
enum { LINES_TO_RECOGNISE = 100, PROGRESS_LINES = 4096 };

enum log_format { UNRECOGNISED, KERNEL_TEXT, JOURNAL_JSON, NAGIOS, SACCT, EVENT_ROWS };

struct log_source {
    struct input in;
    struct line_reader lines;
    struct event_sink sink;
    enum log_format format;
    bool started;
    struct kernel_events *kernel;
    enum uptime_layout uptime_layout;
    struct journal_reader *journal;
    struct decoder *frames;
    struct event_slots slots;
    struct sacct_header sacct; /* its count is 0 until one is read */
    struct buf text;
    size_t unknown_lines, bad_lines;
};

static char *as_utf8(struct log_source *source, const struct line *line)
{
    source->text.length = 0;
    add_as_utf8(&source->text, line->text, line->length);
    return buf_text(&source->text);
}

static int load_header(struct log_source *source, const char *path, struct error *err)
{
    struct input in;
    if (input_open(&in, path, err) < 0)
        return -1;
    struct line_reader lines = {.in = &in, .ignores_quotes = true};
    struct line line;
    enum read_status status = line_next(&lines, true, &line, err);
    int found =
        status == READ_OK ? sacct_parse_header(as_utf8(source, &line), &source->sacct, err) : 0;
    input_close(&in);
    if (status == READ_FAILED)
        return -1;
    if (found == 0)
        return fail(err, "%s: this is not a header of sacct -P, such as JobID|Start|End|NodeList",
                    path);
    return found < 0 ? fail_at(err, "%s:1", path) : 0;
}

struct log_source *log_source_open(const char *path, const struct log_reading *reading,
                                   struct event_sink sink, struct error *err)
{
    struct log_source *source = NEW(struct log_source, 1);
    source->sink = sink;
    source->lines = (struct line_reader){.in = &source->in, .ignores_quotes = true};
    if (input_open(&source->in, path, err) < 0 ||
        (reading->header && load_header(source, reading->header, err) < 0)) {
        log_source_close(source);
        return NULL;
    }
    struct log_dates dates = reading->dates;
    dates.boot = source->in.is_kmsg && isnan(dates.boot) ? local_boot_time() : dates.boot;
    source->kernel = kernel_events_new(&source->in, dates, reading->messages, sink);
    return source;
}

void log_source_close(struct log_source *source)
{
    journal_reader_free(source->journal);
    decoder_free(source->frames);
    kernel_events_free(source->kernel);
    input_close(&source->in);
    buf_free(&source->text);
    free(source);
}

const struct input *log_source_input(const struct log_source *source)
{
    return &source->in;
}

void log_source_cover(const struct log_source *source, struct log_extent *extent)
{
    kernel_events_cover(source->kernel, extent);
}

bool log_source_has_jobs(const struct log_source *source)
{
    return source->format == SACCT;
}

static int skip(struct log_source *source, const struct line *line, const char *why)
{
    note_tally(&source->bad_lines, "%s:%llu: skipped: %s", source->in.name,
               (unsigned long long)line->number, why);
    return 0;
}

/* A log that was captured from a terminal has the codes that coloured it. */
static void add_without_colours(struct buf *to, const char *text, const char *end)
{
    for (const char *code; (code = memchr(text, '\033', (size_t)(end - text)));) {
        const char *last = code[1] == '[' ? code + 2 + strspn(code + 2, "0123456789;") : code;
        bool is_colour = *last == 'm';
        buf_add(to, text, (size_t)(code - text) + !is_colour);
        text = (is_colour ? last : code) + 1;
    }
    buf_add(to, text, (size_t)(end - text));
}

/* A crash leaves NULs in a log, in place of what was not yet written. The next boot's first line
 * follows them, at times after the start of a line that they cut. */
static enum log_line_kind split_kernel_line(struct log_source *source, const struct line *line,
                                            struct log_line *entry)
{
    const char *hole = memrchr(line->text, '\0', line->length);
    const char *start = hole && hole > line->text && !hole[-1] ? hole + 1 : line->text;
    source->text.length = 0;
    add_without_colours(&source->text, start, line->text + line->length);
    return log_line_split(buf_text(&source->text), &source->uptime_layout, entry);
}

static int take_kernel_line(struct log_source *source, const struct line *line, struct error *err)
{
    struct log_line entry;
    enum log_line_kind kind = split_kernel_line(source, line, &entry);
    if (kind == LOG_BOOT_MARK)
        kernel_events_mark_boot(source->kernel);
    /* The later lines of one message are indented. */
    source->unknown_lines += kind == LOG_UNKNOWN && *line->text != ' ' && *line->text != '\t';
    return kind == LOG_ENTRY ? kernel_events_add(source->kernel, &entry, err) : 0;
}

static int take_nagios_line(struct log_source *source, const struct line *line, struct error *err)
{
    struct nagios_record record;
    struct error malformed;
    if (nagios_log_parse(line, &source->text, &record, &malformed) < 0)
        return skip(source, line, malformed.message);
    return emit_nagios_event(&record, source->sink, err);
}

/* A job's name can hold a line break, so a bad line is no reason to stop. */
static int take_sacct_line(struct log_source *source, const struct line *line, struct error *err)
{
    struct sacct_job job;
    struct error malformed;
    struct names nodes = {0};
    int found = sacct_parse_job(as_utf8(source, line), &source->sacct, &job, &malformed);
    if (found < 0 && sacct_parse_header(as_utf8(source, line), &source->sacct, err) > 0)
        return 0;
    if (found < 0 || (found && hostlist_expand(text_or(job.nodes, ""), &nodes, &malformed) < 0))
        return skip(source, line, malformed.message);
    int status = found ? emit_job_events(&job, &nodes, source->sink, err) : 0;
    names_free(&nodes);
    return status;
}

static int refuse(const struct log_source *source, struct error *err)
{
    return fail(
        err,
        "%s: this is not a log of a known form; give dmesg, syslog or journalctl with their "
        "stamps and under LC_ALL=C, nagios.log, or sacct -P with its header",
        source->in.name);
}

/* Sets the format if the line shows it. Returns 1 if the line is then still to be taken. */
static int recognise(struct log_source *source, const struct line *line, struct error *err)
{
    struct log_line entry;
    struct nagios_record record;
    struct sacct_job job;
    struct error ignored;
    int is_header = 0;
    if (split_kernel_line(source, line, &entry) != LOG_UNKNOWN)
        source->format = KERNEL_TEXT;
    else if (nagios_log_parse(line, &source->text, &record, &ignored) == 0 &&
             record.kind != NAGIOS_BLANK)
        source->format = NAGIOS;
    else if ((is_header = sacct_parse_header(as_utf8(source, line), &source->sacct, err)) < 0)
        return fail_at(err, "%s:%llu", source->in.name, (unsigned long long)line->number);
    else if (is_header ||
             (source->sacct.count &&
              sacct_parse_job(as_utf8(source, line), &source->sacct, &job, &ignored) >= 0))
        source->format = SACCT;
    else if (++source->unknown_lines > LINES_TO_RECOGNISE)
        return refuse(source, err);
    return source->format != UNRECOGNISED && !is_header;
}

static bool starts_as_event_rows(struct log_source *source)
{
    struct error ignored;
    struct row row;
    source->frames = decoder_new(&source->in);
    return decoder_next(source->frames, true, &row, &ignored) == READ_HEADER &&
           event_slots_bind(&source->slots, row.schema);
}

static bool starts_as_event_text(struct log_source *source)
{
    struct error ignored;
    struct line line;
    enum read_status status;
    while ((status = line_next(&source->lines, true, &line, &ignored)) == READ_OK && !line.length)
        continue;
    return status == READ_OK &&
           (line_holds(&line, "\"__REALTIME_TIMESTAMP\"") || line_starts_with(&line, "-- ") ||
            line_holds(&line, " kernel: ") ||
            (recognise(source, &line, &ignored) >= 0 && source->format != UNRECOGNISED));
}

bool starts_as_event_log(const char *path)
{
    static const struct messages none;
    struct error ignored;
    if (path_is_kmsg(path))
        return true;
    struct log_source *source = log_source_open(
        path, &(struct log_reading){&none, NULL, {NAN, NAN}}, (struct event_sink){0}, &ignored);
    if (!source)
        return false;
    bool is_log = input_fill(&source->in, true, &ignored) == READ_OK &&
                  (starts_as_frames(&source->in) ? starts_as_event_rows(source)
                                                 : starts_as_event_text(source));
    log_source_close(source);
    return is_log;
}

static int take_line(struct log_source *source, struct line *line, struct error *err)
{
    *line = line_trimmed(line);
    if (line->length == 0)
        return 0;
    if (line->unterminated && source->in.stopped)
        return skip(source, line, "the last line is cut short");
    int status = source->format == UNRECOGNISED ? recognise(source, line, err) : 1;
    return status <= 0                ? status
           : source->format == NAGIOS ? take_nagios_line(source, line, err)
           : source->format == SACCT  ? take_sacct_line(source, line, err)
                                      : take_kernel_line(source, line, err);
}

/* Tells JSON and binary formats from lines of text, by the first bytes. */
static enum read_status start(struct log_source *source, struct error *err)
{
    enum { MAGIC_BYTES = 16 };
    struct input *in = &source->in;
    enum read_status status = READ_OK;
    while (status == READ_OK && input_available(in) < MAGIC_BYTES)
        status = input_fill(in, false, err);
    if (status != READ_OK && status != READ_END)
        return status;
    if (refuse_foreign_format(in, err) < 0)
        return READ_FAILED;
    if (input_available(in) > 0 && starts_as_frames(in)) {
        source->format = EVENT_ROWS;
        source->frames = decoder_new(in);
    }
    struct line first = {input_bytes(in), min_size(input_available(in), MAGIC_BYTES), 0, true};
    if (line_starts_with(&first, "LPKSHHRH"))
        return fail(err, "%s: this is a binary journal; pass it through journalctl -o json --file",
                    in->name);
    if (line_starts_with(&first, "{") || line_starts_with(&first, "\xef\xbb\xbf{")) {
        source->format = JOURNAL_JSON;
        source->journal = journal_reader_new(in);
    }
    source->started = true;
    return READ_OK;
}

static enum read_status take_next_row(struct log_source *source, struct error *err)
{
    struct row row;
    enum read_status status = decoder_next(source->frames, false, &row, err);
    if (status == READ_HEADER)
        return event_slots_bind(&source->slots, row.schema) ? READ_OK : refuse(source, err);
    if (status != READ_OK)
        return status;
    struct event event = event_of_row(&row, &source->slots);
    return event_emit(source->sink, &event, err) < 0 ? READ_FAILED : READ_OK;
}

static enum read_status take_next(struct log_source *source, struct error *err)
{
    if (source->frames)
        return take_next_row(source, err);
    struct log_line entry;
    struct line line;
    enum read_status status = source->journal ? journal_next(source->journal, &entry, err)
                                              : line_next(&source->lines, false, &line, err);
    if (status != READ_OK)
        return status;
    int taken = source->journal ? kernel_events_add(source->kernel, &entry, err)
                                : take_line(source, &line, err);
    return taken < 0 ? READ_FAILED : READ_OK;
}

static enum read_status finish(struct log_source *source, struct error *err)
{
    if (source->format == UNRECOGNISED && source->unknown_lines && !source->in.stopped)
        return refuse(source, err);
    if (source->format == UNRECOGNISED && !source->in.stopped)
        note("%s: it is empty", source->in.name);
    if (source->unknown_lines)
        note("%s: skipped %zu line%s of no known form", source->in.name, source->unknown_lines,
             plural(source->unknown_lines));
    note_total(source->bad_lines, "lines skipped");
    count_unread_lines(source->unknown_lines + source->bad_lines);
    if (!source->in.is_kmsg)
        kernel_events_report(source->kernel);
    return READ_END;
}

enum read_status log_source_read(struct log_source *source, struct error *err)
{
    enum read_status status = source->started ? READ_OK : start(source, err);
    for (size_t count = 1; status == READ_OK; count++) {
        status = take_next(source, err);
        if (count % PROGRESS_LINES == 0)
            progress(source->in.name, source->in.bytes_read, source->in.size);
    }
    if (source->in.is_kmsg)
        kernel_events_date_by_arrival(source->kernel);
    return status == READ_END ? finish(source, err) : status;
}
