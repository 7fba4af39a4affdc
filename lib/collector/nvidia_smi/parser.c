/* nvidia-smi --query-gpu --format=csv has a line for each GPU, with times that differ a little. */
#include <ctype.h>
#include <stdio.h>

#include "collector/format.h"
#include "text/number.h"

enum { MAX_GPUS = 32 };

/* Without a column that names the GPU, a pause this long ends a round. */
static const double round_gap_seconds = 0.09;
/* A round that lacks a GPU is not waited for longer than this. */
static const double lost_gpu_seconds = 2;

/* The first of these that the header has tells the GPUs apart. */
static const char *const id_names[] = {"index",      "uuid",   "gpu_uuid",   "pci.bus_id",
                                       "gpu_bus_id", "serial", "gpu_serial", NULL};

struct nvidia {
    struct csv_record names;
    char separator;
    size_t time_column, id_column;
    struct names ids;
    size_t gpu; /* of the line before */
    struct time_order times;
    double time, round_time;
    bool started, ends_at_pause;
};

bool nvidia_names_device(const char *name)
{
    return text_index(id_names, name) != NOT_FOUND || strcmp(name, "name") == 0;
}

/* A spreadsheet or a database may have saved it with another separator or case. Then only a name
 * that no other tool has shows whose it is. */
static bool is_header(const struct line *line)
{
    static const char *const fields[] = {"utilization.", "memory.",   "temperature.", "power.",
                                         "clocks.",      "fan.speed", "_reasons."};
    static const char *const own_fields[] = {"utilization.gpu", "temperature.gpu", "power.draw",
                                             "memory.used [MiB]"};
    if (is_digit(*line->text))
        return false;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (line_holds(line, fields[i]) && line_holds(line, ", "))
            return true;
    for (size_t i = 0; i < COUNT_OF(own_fields); i++)
        if (line_holds_in_any_case(line, own_fields[i]) && !line_holds(line, ":"))
            return true;
    return false;
}

/* nvidia-smi prints its errors among its lines, on standard output. */
static bool is_error(const struct line *line)
{
    static const char *const starts[] = {
        "Unable to ", "Failed to ", "No devices were found", "NVIDIA-SMI ",
        "NVML ",      "WARNING:",   "Unknown Error"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (line_starts_with(line, starts[i]))
            return true;
    return false;
}

/* Returns whether the line is of a lost GPU, and cannot say which, or when. */
static bool is_anonymous(const struct nvidia *nvidia, const struct csv_record *record)
{
    static const char *const losses[] = {"[GPU is lost]", "[Unknown Error]", "[GPU requires reset]",
                                         NULL};
    const size_t keys[] = {nvidia->time_column, nvidia->id_column};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i] < record->count && text_index(losses, csv_field(record, keys[i])) != NOT_FOUND)
            return true;
    return false;
}

static int take_header(struct nvidia *nvidia, const struct line *line, struct error *err)
{
    int status =
        csv_split_header(&nvidia->names, line->text, line->length, &nvidia->separator, err);
    for (size_t i = 0; status == 0 && i < nvidia->names.count; i++)
        for (char *at = csv_field(&nvidia->names, i); *at && *at != '['; at++)
            *at = (char)tolower((unsigned char)*at);
    nvidia->time_column = csv_field_index(&nvidia->names, "timestamp");
    nvidia->id_column = NOT_FOUND;
    for (const char *const *name = id_names; *name && nvidia->id_column == NOT_FOUND; name++)
        nvidia->id_column = csv_field_index(&nvidia->names, *name);
    return status < 0 || nvidia->time_column != NOT_FOUND
               ? status
               : fail(err, "the header has no timestamp; add it to --query-gpu");
}

/* Finds the line's GPU, and the time of the round that it is in. */
static int place_line(struct nvidia *nvidia, const struct csv_record *record, struct error *err)
{
    double time;
    if (nvidia->time_column == NOT_FOUND)
        return fail(err, "the line has no timestamp; add it to --query-gpu");
    if (csv_expect_fields(record, nvidia->names.count, true, err) < 0 ||
        collector_read_time(&nvidia->times, csv_field(record, nvidia->time_column), "", "", &time,
                            err) < 0)
        return -1;
    bool paused = !nvidia->started || fabs(time - nvidia->time) >= round_gap_seconds;
    size_t gpu = nvidia->id_column != NOT_FOUND
                     ? names_add(&nvidia->ids, csv_field(record, nvidia->id_column))
                 : paused ? 0
                          : nvidia->gpu + 1;
    if (!nvidia->started || gpu <= nvidia->gpu)
        nvidia->round_time = time;
    nvidia->started = true;
    nvidia->gpu = gpu;
    nvidia->time = time;
    return 0;
}

static void release(void *state)
{
    csv_record_free(&((struct nvidia *)state)->names);
    names_free(&((struct nvidia *)state)->ids);
}

/* The first line that is no error must be a GPU's. */
static enum format_match recognise_gpu(struct nvidia *nvidia, struct peek *rest)
{
    struct line line;
    enum read_status status;
    while ((status = peek_line(rest, &line)) == READ_OK && is_error(&line))
        continue;
    if (status != READ_OK)
        return status == READ_WOULD_BLOCK ? FORMAT_UNDECIDED : FORMAT_DIFFERS;
    struct csv_record record = {0};
    struct error ignored;
    bool is_of_gpu = csv_split(&record, line.text, line.length, nvidia->separator, &ignored) == 0 &&
                     place_line(nvidia, &record, &ignored) == 0;
    csv_record_free(&record);
    return is_of_gpu ? FORMAT_MATCHES : FORMAT_DIFFERS;
}

/* A table with a node or label column is the user's own, not nvidia-smi's. */
static bool has_other_key(const struct nvidia *nvidia)
{
    for (size_t i = 0; i < nvidia->names.count; i++)
        if (i != nvidia->time_column && csv_names_key(csv_field(&nvidia->names, i)))
            return true;
    return false;
}

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    if (!is_header(first))
        return FORMAT_DIFFERS;
    struct nvidia nvidia = {0};
    enum format_match answer =
        take_header(&nvidia, first, &(struct error){0}) == 0 && !has_other_key(&nvidia)
            ? recognise_gpu(&nvidia, rest)
            : FORMAT_DIFFERS;
    release(&nvidia);
    return answer;
}

/* Parses Active, Not Active, or a bit mask such as 0x0000000000000004. */
static bool parse_flags(const char *text, double *value)
{
    if (strncmp(text, "0x", 2) == 0 && text[2] &&
        !text[2 + strspn(text + 2, "0123456789abcdefABCDEF")]) {
        *value = (double)strtoull(text, NULL, 16);
        return true;
    }
    *value = strcmp(text, "Active") == 0;
    return *value == 1 || strcmp(text, "Not Active") == 0;
}

static int add_cell(struct collector_context *context, const char *device, const char *name,
                    const char *text, struct error *err)
{
    double flags;
    if (parse_flags(text, &flags))
        return reading_add(context->readings, device, name, (struct field){NULL, flags}, err);
    return reading_add_cell(context->readings, device, name, text, err);
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct nvidia *nvidia = state;
    const struct csv_record *names = &nvidia->names, *record = &context->record;
    if (is_header(line))
        return take_header(nvidia, line, err);
    if (is_error(line))
        return collector_skip(context, "an error of nvidia-smi");
    if (csv_split(&context->record, line->text, line->length, nvidia->separator, err) < 0)
        return -1;
    if (is_anonymous(nvidia, record))
        return collector_skip(context, "a GPU that is lost");
    if (place_line(nvidia, record, err) < 0)
        return -1;
    nvidia->ends_at_pause = true;
    char device[32];
    if (nvidia->id_column != NOT_FOUND && strcmp(csv_field(names, nvidia->id_column), "index") == 0)
        snprintf(device, sizeof device, "gpu%s", csv_field(record, nvidia->id_column));
    else
        snprintf(device, sizeof device, "gpu%zu", nvidia->gpu);
    int status = reading_start(context->readings, NULL, NULL, nvidia->round_time, err);
    for (size_t i = 0; i < names->count && status == 0; i++)
        if (i != nvidia->time_column && i != nvidia->id_column)
            status = add_cell(context, device, csv_field(names, i), csv_field(record, i), err);
    return status;
}

static int take_borrowed_header(void *state, struct collector_context *context,
                                const struct line *line, struct error *err)
{
    (void)context;
    return take_header(state, line, err) < 0 ? -1 : 1;
}

static double pause_seconds(const void *state)
{
    return ((const struct nvidia *)state)->ends_at_pause ? lost_gpu_seconds : INFINITY;
}

static int end_round(void *state, struct collector_context *context, struct error *err)
{
    (void)context, (void)err;
    ((struct nvidia *)state)->ends_at_pause = false;
    return 0;
}

const struct collector_format nvidia_format = {
    .assembly_mode = READINGS_IN_ORDER,
    .is_csv = true,
    .state_size = sizeof(struct nvidia),
    .recognise = recognise,
    .take_line = take_line,
    .take_header = take_borrowed_header,
    .pause_seconds = pause_seconds,
    .end_round = end_round,
    .free = release,
};
