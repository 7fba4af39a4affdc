/* collectl's plot format (-P): remarks that name the host and the zone, then #Date Time, or #UTC,
 * and the names of the metrics. */
#include <stdio.h>

#include "collector/format.h"

struct collectl {
    struct csv_record names;
    char separator;
    char host[256], zone[16];
};

static bool is_header(const struct line *line)
{
    return (line_starts_with(line, "#Date") || line_starts_with(line, "#UTC")) &&
           line_holds(line, "]");
}

static enum format_match recognise(const struct line *first, struct peek *rest)
{
    struct line second;
    if (line_starts_with(first, "#Date Time [") || line_starts_with(first, "#UTC ["))
        return FORMAT_MATCHES;
    if (!line_starts_with(first, "########") && !line_starts_with(first, "waiting for "))
        return FORMAT_DIFFERS;
    enum read_status status = peek_line(rest, &second);
    if (status != READ_OK)
        return status == READ_END ? FORMAT_DIFFERS : FORMAT_UNDECIDED;
    return line_starts_with(&second, "# Collectl:") || is_header(&second) ? FORMAT_MATCHES
                                                                          : FORMAT_DIFFERS;
}

static int take_remark(struct collectl *collectl, struct csv_record *record,
                       const struct line *line, struct error *err)
{
    if (split_words(record, line->text, line->length, err) < 0)
        return -1;
    for (size_t i = 1; i < record->count; i++) {
        if (strcmp(csv_field(record, i - 1), "Host:") == 0)
            snprintf(collectl->host, sizeof collectl->host, "%s", csv_field(record, i));
        if (strcmp(csv_field(record, i - 1), "TZ:") == 0)
            snprintf(collectl->zone, sizeof collectl->zone, "%s", csv_field(record, i));
    }
    return 0;
}

static int split(const struct collectl *collectl, struct csv_record *record,
                 const struct line *line, struct error *err)
{
    return collectl->separator == ' '
               ? split_words(record, line->text, line->length, err)
               : csv_split(record, line->text, line->length, collectl->separator, err);
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    struct collectl *collectl = state;
    const struct csv_record *names = &collectl->names, *record = &context->record;
    if (is_header(line)) {
        collectl->separator =
            line->text[line_starts_with(line, "#UTC") ? strlen("#UTC") : strlen("#Date")];
        return split(collectl, &collectl->names, line, err);
    }
    if (line->text[0] == '#' || line_starts_with(line, "waiting for "))
        return take_remark(collectl, &context->record, line, err);
    if (line_starts_with(line, "Ouch!")) /* its answer to Ctrl-C */
        return 0;
    if (split(collectl, &context->record, line, err) < 0 ||
        collector_expect_fields(context, names->count < 2 ? 0 : names->count, err) < 0)
        return -1;
    size_t first = 0;
    const char *epoch =
        strcmp(csv_field(names, 0), "#UTC") == 0 ? csv_field(record, first++) : NULL;
    bool has_date = first + 1 < names->count && strcmp(csv_field(names, first + 1), "Time") == 0;
    double time;
    int status = epoch ? collector_read_time(NULL, epoch, "", "", &time, err)
                       : collector_read_time(&context->times, csv_field(record, 0),
                                             csv_field(record, 1), collectl->zone, &time, err);
    if (status == 0)
        status = reading_start(context->readings, *collectl->host ? collectl->host : NULL, NULL,
                               time, err);
    for (size_t i = first + (has_date ? 2 : 0); i < names->count && status == 0; i++)
        status = reading_add_cell(context->readings, NULL, csv_field(names, i),
                                  csv_field(record, i), err);
    return status;
}

static int take_header(void *state, struct collector_context *context, const struct line *line,
                       struct error *err)
{
    return take_line(state, context, line, err) < 0 ? -1 : is_header(line);
}

static void release(void *state)
{
    csv_record_free(&((struct collectl *)state)->names);
}

const struct collector_format collectl_format = {
    .assembly_mode = READINGS_ONE_PER_ROW,
    .state_size = sizeof(struct collectl),
    .recognise = recognise,
    .take_line = take_line,
    .take_header = take_header,
    .free = release,
};
