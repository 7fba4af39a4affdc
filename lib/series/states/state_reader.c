#include "series/states/state_reader.h"

#include "base/progress.h"
#include "format/nagios_log.h"
#include "frame/keys.h"
#include "series/states/nagios_states.h"

static const double log_period = 900;

struct state_reader {
    const struct state_reader_options *options;
    struct pivot *pivot;
    struct sink *tables;
    struct nagios_states log;
    bool has_pipe;
};

static int before_waiting(struct state_reader *self, struct error *err)
{
    const struct state_reader_options *options = self->options;
    if (!options->sort && pivot_go_live(self->pivot, err) < 0)
        return -1;
    return options->idle ? options->idle(options->context, err) : 0;
}

static enum read_status fill(struct state_reader *self, struct input *in, struct error *err)
{
    enum read_status status = input_fill(in, false, err);
    if (status != READ_WOULD_BLOCK)
        return status;
    return before_waiting(self, err) < 0 ? READ_FAILED : input_fill(in, true, err);
}

static int set_default_keys(struct state_reader *self, struct error *err)
{
    const struct text_list *settings = &self->options->reading->settings;
    int status = pivot_set_default(self->pivot, KEY_PREFIX DOWNTIME_KEY, "0", err);
    for (size_t i = 0; i < settings->count && status == 0; i++) {
        const char *setting = settings->items[i], *value = strchr(setting, '=');
        if (!value || value == setting)
            return fail_usage(err, "--set takes KEY=VALUE, not '%s'", setting);
        char *service = mem_format(KEY_PREFIX "%.*s", (int)(value - setting), setting);
        const char *key = service + strlen(KEY_PREFIX);
        status =
            is_time_key(key) || strcmp(key, "node") == 0
                ? fail_usage(err, "a log gives its own nodes and times; leave out --set %s", key)
                : pivot_set_default(self->pivot, service, value + 1, err);
        free(service);
    }
    return status;
}

static int read_log(struct state_reader *self, struct input *in, struct error *err)
{
    pivot_start(self->pivot, isnan(self->options->every) ? log_period : self->options->every);
    if (set_default_keys(self, err) < 0)
        return -1;
    struct line_reader lines = {.in = in, .ignores_quotes = true};
    for (struct line line;;) {
        enum read_status status = line_next(&lines, false, &line, err);
        if (status == READ_WOULD_BLOCK)
            status =
                before_waiting(self, err) < 0 ? READ_FAILED : line_next(&lines, true, &line, err);
        if (status != READ_OK)
            return status == READ_END ? 0 : -1;
        if (nagios_states_add_line(&self->log, in->name, &line, err) < 0)
            return -1;
        if (line.number % 256 == 0)
            progress(in->name, in->bytes_read, in->size);
    }
}

static int read_table(struct state_reader *self, struct source *source, struct reader *reader,
                      struct error *err)
{
    const struct input *in = reader_input(reader);
    struct row row;
    for (size_t rows = 1;; rows++) {
        enum read_status status = reader_next(reader, false, &row, err);
        if (status == READ_WOULD_BLOCK)
            status =
                before_waiting(self, err) < 0 ? READ_FAILED : reader_next(reader, true, &row, err);
        if (status == READ_FAILED || status == READ_END)
            return status == READ_END ? 0 : -1;
        if ((status == READ_OK ? sink_row(self->tables, &row, err)
                               : sink_header(self->tables, row.schema, err)) < 0)
            return reader_locate(reader, err);
        if (status == READ_OK && long_table_read_cached(self->tables, source, err) < 0)
            return -1;
        if (rows % 256 == 0)
            progress(in->name, in->bytes_read, in->size);
    }
}

static int read_path(struct state_reader *self, const char *path, struct error *err)
{
    const struct state_reader_options *options = self->options;
    struct source *source = source_open(path, NULL, options->reading, err);
    if (!source)
        return -1;
    struct reader *reader = reader_of(source, options->reading);
    struct input *in = source_input(source);
    self->has_pipe |= in->live;
    enum read_status filled = READ_OK;
    while (filled == READ_OK && (input_available(in) == 0 || nagios_log_recognise(in) < 0))
        filled = fill(self, in, err);
    int status = -1;
    if (filled == READ_OK && nagios_log_recognise(in))
        status = read_log(self, in, err);
    else if (filled != READ_FAILED)
        status = read_table(self, source, reader, err);
    if (status == 0 && in->stopped && !in->live)
        status = fail(err, "%s: interrupted before its end", in->name);
    reader_free(reader);
    return status;
}

int state_reader_run(const struct state_reader_options *options, struct sink *sink,
                     struct error *err)
{
    struct long_table_options table_options = {options->service, options->state, options->label,
                                               isnan(options->every) ? 0 : options->every};
    struct pivot *pivot = pivot_new(sink);
    struct state_reader self = {.options = options,
                                .pivot = pivot,
                                .tables = long_table_new(&table_options, pivot, sink),
                                .log = {.pivot = pivot, .hard_only = options->hard_only}};
    int status = options->paths->count ? 0 : read_path(&self, "-", err);
    for (size_t i = 0; i < options->paths->count && status == 0; i++)
        status = read_path(&self, options->paths->items[i], err);
    if (status == 0) {
        nagios_states_report(&self.log);
        status = pivot_finish(pivot, options->sort || !self.has_pipe, err);
    }
    nagios_states_free(&self.log);
    sink_free(self.tables);
    pivot_free(pivot);
    return status;
}
