/* sysstat's pidstat: in each interval, a block for each activity with a line for each process. With
 * -h there is one block, headed "# Time". The processes of a program are summed. */
#include "collector/sysstat/pidstat.h"

#include "collector/process_leaders.h"
#include "collector/sysstat/report.h"

/* These tell which process it is, or do not add up. */
static const char *const unsummed[] = {"UID", "USER", "PID",    "TGID", "TID",
                                       "CPU", "prio", "policy", NULL};

static const struct {
    const char *heading;
    enum leader_kind kind;
    double scale;
} leading[] = {
    {"%CPU", LEADER_CPU, 0.01},   {"%system", LEADER_KERNEL, 0.01},
    {"RSS", LEADER_SIZE, 1024},   {"kB_rd/s", LEADER_IO, 1024},
    {"kB_wr/s", LEADER_IO, 1024}, {"kB_wr/s", LEADER_WRITES, 1024},
    {"threads", LEADER_TASKS, 1}, {"fd-nr", LEADER_FILES, 1},
};

bool is_sum_of_program(const struct schema *schema, const char *column)
{
    /* No other collector that names the leading processes has one of these for a device. */
    static const char *const headings[] = {
        "%usr",    "%system",   "%guest",  "%wait",   "%CPU",    "minflt/s",  "majflt/s",
        "VSZ",     "RSS",       "%MEM",    "kB_rd/s", "kB_wr/s", "kB_ccwr/s", "iodelay",
        "cswch/s", "nvcswch/s", "threads", "fd-nr",   "StkSize", "StkRef",    NULL};
    const char *source = text_or(strstr(column, "::"), strchr(column, '\0'));
    const char *colon = memrchr(column, ':', (size_t)(source - column));
    char *heading = colon ? mem_text(colon + 1, (size_t)(source - colon - 1)) : NULL;
    bool may_be = heading && text_index(headings, heading) != NOT_FOUND, is_found = false;
    free(heading);
    for (enum leader_kind kind = 0; kind < LEADER_KINDS && may_be && !is_found; kind++) {
        char *leader = leader_column_name(kind, LEADER_VALUE),
             *beside = mem_format("%s%s", leader, source);
        is_found = schema_find(schema, beside) != NULL;
        free(leader);
        free(beside);
    }
    return is_found;
}

struct pidstat {
    struct sysstat_report report;
    struct csv_record names;
    struct process_leaders leaders;
    struct buf text;

    /* Of the present interval. */
    struct names columns;
    double *sums, time;
    size_t sum_capacity, lines;
};

/* Returns the length of the time that starts the line, or 0. `epoch` is NaN for a time of day. */
static size_t scan_time(const struct line *line, struct time_of_day *clock, double *epoch)
{
    size_t indent = strspn(line->text, " "), digits = strspn(line->text + indent, "0123456789");
    *epoch = NAN;
    if (digits < 9 || digits > 11)
        return sar_scan_clock(line, clock);
    *epoch = strtod(line->text + indent, NULL);
    return indent + digits;
}

static bool is_header(const struct line *line)
{
    size_t start =
        line->text[0] == '#' ? 1 : scan_time(line, &(struct time_of_day){0}, &(double){0});
    return start > 0 && line_holds(line, "  Command") &&
           (line_holds(line, " PID ") || line_holds(line, " TGID ")) &&
           sysstat_is_header(line, start);
}

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    struct line header;
    enum format_match answer = sysstat_first_header(first, rest, &header);
    return answer == FORMAT_MATCHES && !is_header(&header) ? FORMAT_DIFFERS : answer;
}

static int take_names(struct pidstat *pidstat, const struct line *line, struct error *err)
{
    const char *time = line->text[0] == '#' ? memmem(line->text, line->length, "Time", 4) : NULL;
    size_t start = time ? (size_t)(time + 4 - line->text)
                        : scan_time(line, &(struct time_of_day){0}, &(double){0});
    return split_words(&pidstat->names, line->text + start, line->length - start, err);
}

static void add_to_sum(struct pidstat *pidstat, const char *program, const char *metric,
                       double value)
{
    char *column = mem_format("%s:%s", program, metric);
    size_t known = pidstat->columns.count, number = names_add(&pidstat->columns, column);
    free(column);
    RESERVE(pidstat->sums, pidstat->sum_capacity, number + 1);
    pidstat->sums[number] = (number == known ? 0 : pidstat->sums[number]) + value;
}

static int take_process(struct pidstat *pidstat, const struct collector_context *context,
                        struct error *err)
{
    const struct csv_record *names = &pidstat->names, *words = &context->record;
    size_t last = names->count - 1;
    if (words->count < names->count)
        return collector_expect_fields(context, names->count, err);
    struct process_line process = {join_words(&pidstat->text, words, last), "", pidstat->time};
    for (size_t i = 0; i < last; i++) {
        const char *name = csv_field(names, i);
        double value;
        if (strcmp(name, "PID") == 0 || strcmp(name, "TGID") == 0)
            process.pid = csv_field(words, i);
        if (text_index(unsummed, name) == NOT_FOUND &&
            sysstat_read_number(csv_field(words, i), &value, err) < 0)
            return -1;
    }
    /* The line of a thread repeats a part of its process's. */
    if (strcmp(process.pid, "-") == 0 || strcmp(process.pid, "0") == 0)
        return 0;
    for (size_t i = 0; i < last; i++) {
        const char *name = csv_field(names, i);
        double value;
        /* What pidstat may not read is -1. */
        if (text_index(unsummed, name) != NOT_FOUND ||
            !parse_reading(csv_field(words, i), "", &value) || !(value >= 0))
            continue;
        add_to_sum(pidstat, process_leaders_program(&pidstat->leaders, process.command), name,
                   value);
        for (size_t j = 0; j < COUNT_OF(leading); j++)
            if (strcmp(name, leading[j].heading) == 0)
                process_leaders_take(&pidstat->leaders, &process, leading[j].kind,
                                     value * leading[j].scale);
    }
    return 0;
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct pidstat *pidstat = state;
    const struct buf *lone = &pidstat->report.lone_header;
    if (line->unterminated)
        return fail(err, "the line is cut short");
    if (sysstat_is_banner(line))
        return pidstat->lines ? LINE_STARTS_ROUND
                              : sysstat_take_banner(&pidstat->report, line, err);
    if (is_header(line))
        return take_names(pidstat, line, err);
    struct time_of_day clock;
    double time;
    size_t start = scan_time(line, &clock, &time);
    if (start == 0)
        return sysstat_is_summary(line) ? 0
                                        : fail(err, "the line is not part of a report of pidstat; "
                                                    "correct it, or use --skip-bad");
    if (pidstat->names.count == 0 && lone->length > 0 &&
        split_words(&pidstat->names, lone->data, lone->length, err) < 0)
        return -1;
    if (pidstat->names.count == 0)
        return collector_await_header(context);
    if (isnan(time) && sysstat_advance(&pidstat->report, context->in, &clock, err) < 0)
        return -1;
    time = isnan(time) ? pidstat->report.latest : time;
    if (pidstat->lines > 0 && time != pidstat->time)
        return LINE_STARTS_ROUND;
    pidstat->time = time;
    if (split_words(&context->record, line->text + start, line->length - start, err) < 0 ||
        take_process(pidstat, context, err) < 0)
        return -1;
    pidstat->lines++;
    return 0;
}

static int take_header(void *state, struct collector_context *context, const struct line *line,
                       struct error *err)
{
    (void)context;
    return sysstat_borrow(&((struct pidstat *)state)->report, line, err);
}

/* The count of active processes varies, so no interval looks whole by its lines. */
static double pause_seconds(const void *state)
{
    return ((const struct pidstat *)state)->lines ? 0.25 : INFINITY;
}

static int end_round(void *state, struct collector_context *context, struct error *err)
{
    struct pidstat *pidstat = state;
    struct readings *readings = context->readings;
    if (pidstat->lines == 0)
        return 0;
    int status = reading_start(readings, pidstat->report.host, NULL, pidstat->time, err);
    if (status == 0)
        status = process_leaders_add(&pidstat->leaders, readings, pidstat->time, err);
    for (size_t i = 0; i < pidstat->columns.count && status == 0; i++)
        status = reading_add(readings, NULL, pidstat->columns.items[i],
                             (struct field){NULL, round(pidstat->sums[i] * 100) / 100}, err);
    names_free(&pidstat->columns);
    pidstat->lines = 0;
    return status;
}

static void release(void *state)
{
    struct pidstat *pidstat = state;
    sysstat_report_free(&pidstat->report);
    csv_record_free(&pidstat->names);
    process_leaders_free(&pidstat->leaders);
    buf_free(&pidstat->text);
    names_free(&pidstat->columns);
    free(pidstat->sums);
}

const struct collector_format pidstat_format = {
    .assembly_mode = READINGS_ONE_PER_ROW,
    .repeats_header = true,
    .state_size = sizeof(struct pidstat),
    .recognise = recognise,
    .take_line = take_line,
    .take_header = take_header,
    .pause_seconds = pause_seconds,
    .end_round = end_round,
    .free = release,
};
