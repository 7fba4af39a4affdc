/* The file of nmon -f: remarks (AAA, BBB), a line of names for each section, and for each snapshot
 * a line ZZZZ with its time, followed by a line of values for each section. */
#include "collector/format.h"
#include "collector/process_leaders.h"
#include "text/number.h"

enum { SECTION, SNAPSHOT, FIRST_VALUE };

static const struct {
    const char *heading;
    enum leader_kind kind;
    double scale;
} leading[] = {{"%CPU", LEADER_CPU, 0.01},
               {"%Sys", LEADER_KERNEL, 0.01},
               {"ResSet", LEADER_SIZE, 1024},
               {"Threads", LEADER_TASKS, 1}};

struct nmon {
    struct names sections;
    struct csv_record *headers; /* by section */
    size_t header_capacity;
    struct process_leaders leaders;
    char *host;
    double interval;
    struct buf name;

    char *snapshot; /* the present one, as T0001 */
    double time;
    size_t lines, previous_lines;
};

static bool is_snapshot(const char *text)
{
    size_t digits = *text == 'T' ? strspn(text + 1, "0123456789") : 0;
    return digits >= 4 && (text[1 + digits] == ',' || !text[1 + digits]);
}

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    (void)rest;
    size_t length = strspn(first->text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    const char *next = first->text + length;
    if (line_starts_with(first, "TOP,"))
        next += 1 + strspn(next + 1, "0123456789");
    return line_starts_with(first, "AAA,progname,") || line_starts_with(first, "AAA,AIX,") ||
                   line_starts_with(first, "AAA,OS,") || line_starts_with(first, "AAA,boottime,") ||
                   line_starts_with(first, "AAA,command,") ||
                   line_starts_with(first, "AAA,host,") ||
                   (length > 1 && !is_digit(first->text[0]) && *next == ',' &&
                    is_snapshot(next + 1))
               ? FORMAT_MATCHES
               : FORMAT_DIFFERS;
}

static void take_remark(struct nmon *nmon, const struct csv_record *record)
{
    if (strcmp(csv_field(record, 1), "host") == 0) {
        free(nmon->host);
        nmon->host = mem_strdup(csv_field(record, 2));
    }
    if (strcmp(csv_field(record, 1), "interval") == 0 &&
        !parse_number(csv_field(record, 2), &nmon->interval))
        nmon->interval = 0;
}

/* Takes the record for its section's names, and leaves it empty. */
static void take_names(struct nmon *nmon, struct csv_record *record)
{
    /* The first snapshot lists no process, but should have the columns of the others. */
    for (size_t i = 0; i < COUNT_OF(leading) && strcmp(csv_field(record, SECTION), "TOP") == 0; i++)
        if (csv_field_index(record, leading[i].heading) != NOT_FOUND)
            process_leaders_expect(&nmon->leaders, leading[i].kind);
    size_t known = nmon->sections.count;
    size_t number = names_add(&nmon->sections, csv_field(record, SECTION));
    RESERVE(nmon->headers, nmon->header_capacity, number + 1);
    if (number < known)
        csv_record_free(&nmon->headers[number]);
    nmon->headers[number] = *record;
    *record = (struct csv_record){0};
}

/* A section of disks or file systems has a column for each, and one of links has DEVICE-read-KB/s.
 * VM counts events in the interval, which for the first snapshot is not known. */
static int add_value(struct nmon *nmon, struct readings *readings, const char *section,
                     const char *name, double value, struct error *err)
{
    const char *device = section;
    const char *way = strstr(name, "-read") ? strstr(name, "-read") : strstr(name, "-write");
    nmon->name.length = 0;
    if (strncmp(section, "DISK", 4) == 0 || strncmp(section, "DG", 2) == 0 ||
        strncmp(section, "JFS", 3) == 0) {
        buf_add(&nmon->name, section, strcspn(section, "0123456789"));
        device = name;
        name = buf_text(&nmon->name);
    } else if (strncmp(section, "NET", 3) == 0 && way) {
        buf_add(&nmon->name, name, (size_t)(way - name));
        device = buf_text(&nmon->name);
        name = way + 1;
    } else if (strcmp(section, "VM") == 0 && strncmp(name, "nr_", 3) != 0) {
        buf_add_format(&nmon->name, "%s/s", name);
        name = buf_text(&nmon->name);
        bool is_first = strtoul(nmon->snapshot + 1, NULL, 10) == 1;
        value = is_first || !(nmon->interval > 0) ? NAN : value / nmon->interval;
    }
    return reading_add(readings, device, name, (struct field){NULL, value}, err);
}

static int take_values(struct nmon *nmon, struct collector_context *context,
                       const struct csv_record *names, struct error *err)
{
    const struct csv_record *record = &context->record;
    for (size_t i = FIRST_VALUE; i < min_size(names->count, record->count); i++) {
        const char *text = csv_field(record, i);
        double value;
        if (!*csv_field(names, i))
            continue;
        if (!parse_reading(text, "", &value))
            return fail(err, "'%.60s' is not a number; correct it, or use --skip-bad", text);
        /* What the kernel does not count is -1, or -0 if it was scaled. */
        if (add_value(nmon, context->readings, csv_field(record, SECTION), csv_field(names, i),
                      signbit(value) ? NAN : value, err) < 0)
            return -1;
    }
    return 0;
}

/* The line is TOP,PID,SNAPSHOT and its values. */
static void take_process(struct nmon *nmon, const struct csv_record *names,
                         const struct csv_record *record)
{
    size_t command = csv_field_index(names, "Command");
    if (command >= record->count)
        return;
    struct process_line process = {csv_field(record, command), csv_field(record, 1), nmon->time};
    process.pid += strspn(process.pid, "0");
    for (size_t i = 0; i < COUNT_OF(leading); i++) {
        size_t at = csv_field_index(names, leading[i].heading);
        double value;
        if (at < record->count && parse_number(csv_field(record, at), &value))
            process_leaders_take(&nmon->leaders, &process, leading[i].kind,
                                 value * leading[i].scale);
    }
}

static int start_snapshot(struct nmon *nmon, struct collector_context *context, struct error *err)
{
    const struct csv_record *record = &context->record;
    if (context->readings->count > 0)
        return LINE_STARTS_ROUND;
    if (record->count < 4)
        return collector_expect_fields(context, 4, err);
    if (collector_read_time(&context->times, csv_field(record, 3), csv_field(record, 2), "",
                            &nmon->time, err) < 0)
        return -1;
    free(nmon->snapshot);
    nmon->snapshot = mem_strdup(csv_field(record, SNAPSHOT));
    return 0;
}

/* Returns 1 if the line holds a snapshot's time or values, which are left in the record. */
static int take_definition(struct nmon *nmon, struct csv_record *record, const struct line *line,
                           struct error *err)
{
    if (line_starts_with(line, "BBB") || line_starts_with(line, "UARG,") ||
        line_starts_with(line, "ERROR,") || line_starts_with(line, "AAA,command,"))
        return 0;
    if (csv_split(record, line->text, line->length, ',', err) < 0)
        return -1;
    if (record->count <= FIRST_VALUE)
        return 0;
    bool is_process = strcmp(csv_field(record, SECTION), "TOP") == 0;
    if (is_snapshot(csv_field(record, SNAPSHOT + is_process)))
        return 1;
    if (strcmp(csv_field(record, SECTION), "AAA") == 0)
        take_remark(nmon, record);
    else
        take_names(nmon, record);
    return 0;
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct nmon *nmon = state;
    const struct csv_record *record = &context->record;
    if (line->unterminated)
        return fail(err, "the line is cut short");
    int status = take_definition(nmon, &context->record, line, err);
    if (status <= 0)
        return status;
    const char *section = csv_field(record, SECTION);
    if (strcmp(section, "ZZZZ") == 0)
        return start_snapshot(nmon, context, err);
    size_t number = names_find(&nmon->sections, section);
    if (number == NOT_FOUND)
        return nmon->host ? collector_skip(context, "a section that has no names")
                          : collector_await_header(context);
    bool is_process = strcmp(section, "TOP") == 0;
    if (!nmon->snapshot && context->starts_mid_file)
        return 0;
    if (!same_text(nmon->snapshot, csv_field(record, SNAPSHOT + is_process)))
        return fail(err, "the line is not under its snapshot's ZZZZ line; give the file as nmon "
                         "wrote it, not sorted");
    if (reading_start(context->readings, nmon->host, NULL, nmon->time, err) < 0)
        return -1;
    nmon->lines += !is_process;
    if (is_process)
        take_process(nmon, &nmon->headers[number], record);
    return is_process ? 0 : take_values(nmon, context, &nmon->headers[number], err);
}

/* Some sections are named only in the first snapshot. */
static int take_header(void *state, struct collector_context *context, const struct line *line,
                       struct error *err)
{
    if (take_definition(state, &context->record, line, err) < 0)
        return -1;
    return line_starts_with(line, "ZZZZ,") && !line_starts_with(line, "ZZZZ,T0001,");
}

static double pause_seconds(const void *state)
{
    const struct nmon *nmon = state;
    return collector_pause_seconds(nmon->lines, nmon->previous_lines);
}

static int end_round(void *state, struct collector_context *context, struct error *err)
{
    struct nmon *nmon = state;
    nmon->previous_lines = nmon->lines;
    nmon->lines = 0;
    return context->readings->count > 0
               ? process_leaders_add(&nmon->leaders, context->readings, nmon->time, err)
               : 0;
}

static void release(void *state)
{
    struct nmon *nmon = state;
    for (size_t i = 0; i < nmon->sections.count; i++)
        csv_record_free(&nmon->headers[i]);
    free(nmon->headers);
    names_free(&nmon->sections);
    process_leaders_free(&nmon->leaders);
    free(nmon->host);
    free(nmon->snapshot);
    buf_free(&nmon->name);
}

const struct collector_format nmon_format = {
    .assembly_mode = READINGS_UNSORTED,
    .state_size = sizeof(struct nmon),
    .recognise = recognise,
    .take_line = take_line,
    .take_header = take_header,
    .pause_seconds = pause_seconds,
    .end_round = end_round,
    .free = release,
};
