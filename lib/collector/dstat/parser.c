/* The CSV of dstat, dool and pcp-dstat: remarks that name the host and the date, a sparse line of
 * groups, and a line of names. Its times have no year. */
#include <stdio.h>

#include "base/clock.h"
#include "collector/format.h"
#include "text/number.h"

struct dstat {
    char separator;
    struct csv_record groups, names;
    int header_lines; /* read since the last remark */
    size_t time_column;
    char host[256], zone[16];
    int year;
    struct time_order times;
    double latest;
    bool past_first_row;
};

static bool is_title(const struct line *line)
{
    struct line bare = {line->text + (line->text[0] == '"'), line->length - (line->text[0] == '"'),
                        0, false};
    return (line_starts_with(&bare, "dstat ") || line_starts_with(&bare, "dool ") ||
            line_starts_with(&bare, "pcp-dstat ")) &&
           (line_holds(line, " CSV output") || line_holds(line, " CSV Output"));
}

/* A run that finds its output file there already writes no title. */
static enum format_match recognise(const struct line *first, struct peek *rest)
{
    (void)rest;
    return is_title(first) ||
                   (line_starts_with(first, "\"Host:\"") && line_holds(first, "\"User:\""))
               ? FORMAT_MATCHES
               : FORMAT_DIFFERS;
}

/* Takes the year and the zone from a date such as 16 Jun 2015 11:06:42 CDT. */
static int take_date(struct dstat *dstat, const char *date, struct error *err)
{
    struct csv_record words = {0};
    uint64_t year = 0;
    int status = split_words(&words, date, strlen(date), err);
    if (status == 0 && words.count >= 4 && parse_count(csv_field(&words, 2), &year) &&
        year < 10000) {
        dstat->year = (int)year;
        /* The rows may start much later, where --header gives this date. */
        char day[32];
        snprintf(day, sizeof day, "%d-%.3s-%.2s", dstat->year, csv_field(&words, 1),
                 csv_field(&words, 0));
        if (collector_read_time(NULL, day, "00:00:00", "UTC", &dstat->latest, &(struct error){0}) <
            0)
            dstat->latest = NAN;
        snprintf(dstat->zone, sizeof dstat->zone, "%s",
                 words.count > 4 ? csv_field(&words, 4) : "");
    }
    csv_record_free(&words);
    return status;
}

static int take_remark(struct dstat *dstat, const struct csv_record *record, struct error *err)
{
    dstat->header_lines = 0;
    dstat->past_first_row = false;
    if (record->count > 1 && strcmp(csv_field(record, 0), "Host:") == 0)
        snprintf(dstat->host, sizeof dstat->host, "%s", csv_field(record, 1));
    for (size_t i = 1; i < record->count; i++)
        if (strcmp(csv_field(record, i - 1), "Date:") == 0)
            return take_date(dstat, csv_field(record, i), err);
    return 0;
}

/* Some versions repeat the group in the name. */
static const char *bare_name(const struct dstat *dstat, size_t column)
{
    const char *name = csv_field(&dstat->names, column), *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static bool is_time(const char *name)
{
    return strcmp(name, "time") == 0 || strcmp(name, "date/time") == 0 ||
           strcmp(name, "epoch") == 0;
}

static int take_header(struct dstat *dstat, const struct line *line, struct error *err)
{
    bool of_names = dstat->header_lines++ > 0;
    dstat->names.count = 0;
    if (csv_split(of_names ? &dstat->names : &dstat->groups, line->text, line->length,
                  dstat->separator, err) < 0) {
        dstat->names.count = 0;
        return -1;
    }
    dstat->time_column = NOT_FOUND;
    for (size_t i = 0; i < dstat->names.count; i++)
        if (strcmp(bare_name(dstat, i), "epoch") == 0 ||
            (is_time(bare_name(dstat, i)) && dstat->time_column == NOT_FOUND))
            dstat->time_column = i;
    return 0;
}

/* dstat writes 16-06 11:06:42, and dool Jun-16 11:06:42. Any other form is the user's own. */
static int read_time_in(struct dstat *dstat, const char *text, int year, double *time,
                        struct error *err)
{
    char first[4], second[3], date[32];
    int length = 0;
    if (parse_number(text, time) ||
        sscanf(text, "%3[0-9A-Za-z]-%2[0-9]%n", first, second, &length) != 2 || text[length] != ' ')
        return collector_read_time(&dstat->times, text, "", strchr(text, ':') ? dstat->zone : "",
                                   time, err);
    if (year == 0)
        return fail(err, "'%.60s' has no year, and no Date: is above it; run dstat with --epoch",
                    text);
    bool day_first = is_digit(*first);
    snprintf(date, sizeof date, "%d-%s-%s", year, day_first ? second : first,
             day_first ? first : second);
    return collector_read_time(&dstat->times, date, text + length + 1, dstat->zone, time, err);
}

static int read_time(struct dstat *dstat, const char *text, double *time, struct error *err)
{
    static const double most_of_a_year = 300 * DAY_SECONDS;
    if (read_time_in(dstat, text, dstat->year, time, err) < 0 ||
        (*time < dstat->latest - most_of_a_year &&
         read_time_in(dstat, text, ++dstat->year, time, err) < 0))
        return -1;
    dstat->latest = *time;
    return 0;
}

static int take_row(struct dstat *dstat, struct collector_context *context, struct error *err)
{
    const struct csv_record *record = &context->record;
    double time = NAN;
    if (collector_expect_fields(context, dstat->names.count, err) < 0 ||
        (dstat->time_column != NOT_FOUND &&
         read_time(dstat, csv_field(record, dstat->time_column), &time, err) < 0))
        return -1;
    int status =
        reading_start(context->readings, *dstat->host ? dstat->host : NULL, NULL, time, err);
    const char *group = "";
    for (size_t i = 0; i < dstat->names.count && status == 0; i++) {
        const char *name = bare_name(dstat, i);
        if (i < dstat->groups.count && *csv_field(&dstat->groups, i))
            group = csv_field(&dstat->groups, i);
        if (*name && !is_time(name))
            status = reading_add_cell(context->readings, group, name, csv_field(record, i), err);
    }
    return status < 0 ? -1 : collector_skip_since_boot(context, &dstat->past_first_row);
}

static int take_line(void *state, struct collector_context *context, const struct line *line,
                     struct error *err)
{
    static const char *const remarks[] = {"Author:", "Host:", "Cmdline:", NULL};
    struct dstat *dstat = state;
    if (is_title(line))
        return 0;
    if (!dstat->separator)
        dstat->separator = commonest_separator(line->text, line->length);
    if (csv_split(&context->record, line->text, line->length, dstat->separator, err) < 0)
        return -1;
    if (csv_filled_fields(&context->record) == 0)
        return 0;
    if (text_index(remarks, csv_field(&context->record, 0)) != NOT_FOUND)
        return take_remark(dstat, &context->record, err);
    return dstat->header_lines < 2 ? take_header(dstat, line, err) : take_row(dstat, context, err);
}

static int take_borrowed_header(void *state, struct collector_context *context,
                                const struct line *line, struct error *err)
{
    struct dstat *dstat = state;
    if (take_line(dstat, context, line, err) < 0)
        return -1;
    dstat->past_first_row = true;
    return dstat->header_lines == 2;
}

static void release(void *state)
{
    csv_record_free(&((struct dstat *)state)->groups);
    csv_record_free(&((struct dstat *)state)->names);
}

const struct collector_format dstat_format = {
    .assembly_mode = READINGS_ONE_PER_ROW,
    .state_size = sizeof(struct dstat),
    .recognise = recognise,
    .take_line = take_line,
    .take_header = take_borrowed_header,
    .free = release,
};
