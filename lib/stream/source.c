#include "stream/source.h"

#include "base/note.h"
#include "collector/collectd/parser.h"
#include "collector/ldms/file_names.h"
#include "collector/reader.h"
#include "collector/sysstat/sa_file.h"
#include "format/csv/ldms_devices.h"
#include "format/csv/ldms_list.h"
#include "format/csv/reader.h"
#include "format/json_lines.h"
#include "frame/decode.h"
#include "stream/foreign_format.h"
#include "stream/source_name.h"

/* Frames are read for this long after a stop request, so that the earlier stages can drain when
 * Ctrl-C reaches a whole pipeline. */
static const double frames_drain_seconds = 1;

struct source {
    struct input in;
    const struct read_options *options;
    char *header_path;
    struct decoder *frames;
    struct csv_reader *csv;
    struct json_lines *json;
    struct collector_reader *collector_reader;
    uint64_t lines_passed; /* before the first header */
    bool is_recognised, at_end;

    struct ldms_devices *devices; /* for CSV, and for other rows if they are to be wide */
    struct ldms_list *list;
    struct row held; /* a CSV row that was held back so that a folded row could go first */
    enum read_status held_status;
    bool has_held;
};

/* Returns the --header for this source, else one for any source, else LDMS's, else NULL. */
static char *choose_header(const char *path, const char *name, const struct text_list *headers)
{
    const char *for_any = NULL;
    for (size_t i = 0; i < headers->count; i++) {
        const char *file;
        char *given_name = split_source_name(headers->items[i], &file);
        bool is_own = same_text(given_name, name);
        for_any = given_name ? for_any : file;
        free(given_name);
        if (is_own)
            return mem_strdup(file);
    }
    return for_any ? mem_strdup(for_any) : ldms_header_path(path);
}

static struct collector_options collector_options_of(const struct read_options *options)
{
    return (struct collector_options){&options->csv, options->wide};
}

static void use_collector(struct source *source, const struct collector_format *collector)
{
    struct collector_options options = collector_options_of(source->options);
    source->collector_reader =
        collector_reader_new(collector, &source->in, &options, source->lines_passed);
}

struct source *source_open(const char *path, const char *name, const struct read_options *options,
                           struct error *err)
{
    struct source *source = NEW(struct source, 1);
    source->options = options;
    if (input_open(&source->in, path, err) < 0) {
        free(source);
        return NULL;
    }
    char *own_name = source_name_of(path);
    source->header_path = choose_header(path, text_or(name, own_name), &options->headers);
    free(own_name);
    if (source->in.live && is_collectd_folder(path)) {
        source->in.live = false;
        source->is_recognised = true;
        use_collector(source, &collectd_folder_format);
    }
    return source;
}

struct source *source_attach(int fd, const char *description, const struct read_options *options)
{
    struct source *source = NEW(struct source, 1);
    source->options = options;
    input_attach(&source->in, fd, description);
    return source;
}

void source_close(struct source *source)
{
    if (!source)
        return;
    ldms_list_free(source->list);
    ldms_devices_free(source->devices);
    csv_reader_free(source->csv);
    json_lines_free(source->json);
    collector_reader_free(source->collector_reader);
    decoder_free(source->frames);
    input_close(&source->in);
    free(source->header_path);
    free(source);
}

void source_read_only_needed(struct source *source, const struct schema *schema)
{
    if (source->csv && !source->list)
        csv_reader_read_only(source->csv, schema, source->options->needed,
                             source->options->needed_span);
}

struct input *source_input(struct source *source)
{
    return &source->in;
}

struct decoder *source_decoder(struct source *source)
{
    return source->at_end ? NULL : source->frames;
}

struct line_reader *source_lines(struct source *source, struct line *latest)
{
    bool are_rows = source->csv && !source->list && !source->options->wide &&
                    ldms_devices_passes(source->devices);
    return are_rows ? csv_reader_lines(source->csv, latest) : NULL;
}

void source_locate(const struct source *source, struct error *err)
{
    unsigned long long place = source->csv    ? csv_reader_line(source->csv)
                               : source->json ? json_lines_line(source->json)
                               : source->collector_reader
                                   ? collector_reader_line(source->collector_reader)
                               : source->frames ? decoder_rows(source->frames)
                                                : 0;
    if (place == 0)
        error_locate(err, "%s", source->in.name);
    else
        error_locate(err, source->frames ? "%s: row %llu" : "%s:%llu", source->in.name, place);
}

/* The file of the header tells the format, as the input may start with any line. */
static int borrow_header(struct source *source, struct input *header, struct error *err)
{
    struct collector_options options = collector_options_of(source->options);
    const struct collector_format *collector;
    uint64_t lines_passed = 0;
    enum format_match answer;
    for (bool ended = false;
         (answer = collector_recognise_header(header, ended, &options, &lines_passed,
                                              &collector)) == FORMAT_UNDECIDED;) {
        enum read_status status = input_fill(header, true, err);
        if (status == READ_FAILED)
            return -1;
        ended = status == READ_END;
    }
    if (answer == FORMAT_MATCHES) {
        use_collector(source, collector);
        return collector_reader_load_header(source->collector_reader, header, err);
    }
    source->csv = csv_reader_new(&source->in, &source->options->csv);
    return csv_reader_load_header(source->csv, header, err);
}

static enum read_status choose_by_header(struct source *source, struct error *err)
{
    struct input header;
    if (input_open(&header, source->header_path, err) < 0)
        return READ_FAILED;
    int status = borrow_header(source, &header, err);
    input_close(&header);
    return status < 0 ? READ_FAILED : READ_OK;
}

static enum read_status choose_by_text(struct source *source, bool ended, struct error *err)
{
    struct input *in = &source->in;
    struct line first;
    if (source->lines_passed == 0) {
        enum read_status status = peek_line(&(struct peek){in, ended, 0}, &first);
        if (status == READ_OK && refuse_foreign_text(in, &first, err) < 0)
            return READ_FAILED;
        int is_json = json_lines_recognise(in, ended);
        if (is_json > 0)
            source->json = json_lines_new(in, &source->options->csv);
        if (is_json != 0)
            return is_json > 0 ? READ_OK : READ_WOULD_BLOCK;
    }
    struct collector_options options = collector_options_of(source->options);
    const struct collector_format *collector;
    enum format_match answer =
        collector_recognise(in, ended, &options, &source->lines_passed, &collector);
    if (answer == FORMAT_UNDECIDED)
        return READ_WOULD_BLOCK;
    if (answer == FORMAT_MATCHES)
        use_collector(source, collector);
    else if (source->lines_passed == 0)
        source->csv = csv_reader_new(in, &source->options->csv);
    else
        return in->stopped ? READ_END : refuse_without_header(in->name, err);
    return READ_OK;
}

/* Chooses a format from the unread bytes. With `ended`, no more will come. */
static enum read_status choose_reader(struct source *source, bool ended, struct error *err)
{
    struct input *in = &source->in;
    if (source->lines_passed > 0)
        return choose_by_text(source, ended, err);
    if (input_available(in) < 2 && !ended)
        return READ_WOULD_BLOCK;
    if (input_available(in) == 0 && !source->header_path)
        return in->stopped ? READ_END
                           : fail(err, "%s: the input is empty; check what writes it", in->name);
    if (refuse_foreign_format(in, err) < 0)
        return READ_FAILED;
    if (starts_as_sa_file(in)) {
        if (sa_file_convert(in, source->options->salvage, err) < 0)
            return READ_FAILED;
        return READ_WOULD_BLOCK;
    }
    if (input_available(in) > 0 && starts_as_frames(in)) {
        in->stop_grace_seconds = frames_drain_seconds;
        source->frames = decoder_new(in);
        return READ_OK;
    }
    in->may_be_cut = source->options->salvage;
    return source->header_path ? choose_by_header(source, err) : choose_by_text(source, ended, err);
}

static enum read_status recognise(struct source *source, bool wait, struct error *err)
{
    for (bool ended = false;;) {
        enum read_status status = choose_reader(source, ended, err);
        if (status != READ_WOULD_BLOCK)
            return status;
        status = input_fill(&source->in, wait, err);
        ended = status == READ_END;
        if (status != READ_OK && !ended)
            return status;
    }
}

static enum read_status next_frame(struct source *source, bool wait, struct row *row,
                                   struct error *err)
{
    enum read_status status = decoder_next(source->frames, wait, row, err);
    if (status == READ_END && source->in.stopped && source->options->must_end_whole)
        return fail(err, "%s: interrupted before its end", source->in.name);
    if (status != READ_FAILED || !source->options->salvage)
        return status;
    *strchrnul(err->message, ';') = '\0';
    note("%s; kept the %llu rows before that", err->message,
         (unsigned long long)decoder_rows(source->frames));
    return READ_END;
}

/* Reads a row as the file has it. */
static enum read_status next_line(void *context, bool wait, struct row *row, struct error *err)
{
    struct source *source = context;
    return source->frames ? next_frame(source, wait, row, err)
           : source->csv  ? csv_reader_next(source->csv, wait, row, err)
           : source->json ? json_lines_next(source->json, wait, row, err)
                          : collector_reader_next(source->collector_reader, wait, row, err);
}

static void locate_line(void *context, struct error *err)
{
    source_locate(context, err);
}

static enum read_status next_of_devices(struct source *source, bool wait, struct row *row,
                                        struct error *err)
{
    return source->devices ? ldms_devices_next(source->devices, wait, row, err)
                           : next_line(source, wait, row, err);
}

/* Reads CSV, and folds the lines of an LDMS list into one row. A sample that looks whole leaves
 * only if no more has come, as the list may have grown. */
static enum read_status next_csv(struct source *source, bool wait, struct row *row,
                                 struct error *err)
{
    for (;;) {
        enum read_status status = source->held_status;
        bool looks_whole = source->list && ldms_list_looks_whole(source->list);
        if (source->has_held)
            *row = source->held;
        else
            status = next_of_devices(source, wait && !looks_whole, row, err);
        source->has_held = false;
        if (status == READ_WOULD_BLOCK && looks_whole)
            return ldms_list_take(source->list, row, err) < 0 ? READ_FAILED : READ_OK;
        if (status == READ_FAILED || status == READ_WOULD_BLOCK)
            return status;
        int taken = 0;
        if (source->list && (status != READ_OK || ldms_list_is_next(source->list, row))) {
            source->held = *row;
            source->held_status = status;
            taken = ldms_list_take(source->list, row, err);
            source->has_held = taken > 0;
        }
        if (taken == 0 && status == READ_HEADER) {
            ldms_list_free(source->list);
            source->list = ldms_list_new(row->schema);
        }
        if (taken == 0 && (!source->list || status == READ_END))
            return status;
        if (taken == 0 && status == READ_OK)
            taken = ldms_list_add(source->list, row, err);
        if (taken < 0)
            source_locate(source, err);
        if (taken != 0)
            return taken < 0 ? READ_FAILED : READ_OK;
    }
}

enum read_status source_next(struct source *source, bool wait, struct row *row, struct error *err)
{
    enum read_status status = source->at_end ? READ_END : READ_OK;
    if (status == READ_OK && !source->is_recognised &&
        (status = recognise(source, wait, err)) == READ_OK) {
        source->is_recognised = true;
        if (source->csv || (source->options->wide && !source->collector_reader))
            source->devices = ldms_devices_new((struct line_source){next_line, locate_line, source},
                                               source->options->wide);
    }
    if (status == READ_OK)
        status = (source->csv ? next_csv : next_of_devices)(source, wait, row, err);
    source->at_end = status == READ_END;
    return status;
}
