#include "collector/sysstat/report.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/note.h"
#include "text/number.h"
#include "text/timestamp.h"

void sysstat_report_free(struct sysstat_report *report)
{
    free(report->host);
    free(report->date);
    buf_free(&report->lone_header);
}

bool sysstat_is_banner(const struct line *line)
{
    return line_starts_with(line, "Linux ") && line_holds(line, " (") && line_holds(line, ")");
}

void sysstat_take_cpus(struct sysstat_report *report, const struct line *line)
{
    const char *count = memrchr(line->text, '(', line->length);
    if (count && is_digit(count[1]) && line_holds(line, " CPU)"))
        report->cpus = (double)strtoul(count + 1, NULL, 10);
}

/* The banner is "Linux RELEASE (HOST) DATE _MACHINE_ (N CPU)". */
int sysstat_take_banner(struct sysstat_report *report, const struct line *line, struct error *err)
{
    const char *end = line->text + line->length, *host = memchr(line->text, '(', line->length);
    const char *host_end = memchr(host, ')', (size_t)(end - host));
    if (!host_end)
        return fail(err, "the first line of the report names no host; correct it");
    const char *date = host_end + 1, *date_end = memchr(date, '_', (size_t)(end - date));
    for (date_end = date_end ? date_end : end; date_end > date && strchr(" \t", date_end[-1]);)
        date_end--;
    while (date < date_end && strchr(" \t", *date))
        date++;
    sysstat_report_free(report);
    memset(report, 0, sizeof *report);
    report->host = mem_text(host + 1, (size_t)(host_end - host - 1));
    report->date = mem_text(date, (size_t)(date_end - date));
    /* Kernels for POWER have pages of 64 KiB, and those for ARM that do say so in their names. */
    report->has_large_pages =
        line_holds(line, "_ppc64") || line_holds(line, "+64k ") || line_holds(line, "-64k ");
    sysstat_take_cpus(report, line);
    return 0;
}

enum format_match sysstat_first_header(const struct line *first, struct peek *rest,
                                       struct line *header)
{
    *header = *first;
    enum read_status status = sysstat_is_banner(first) ? peek_line(rest, header) : READ_OK;
    return status == READ_WOULD_BLOCK                   ? FORMAT_UNDECIDED
           : status == READ_OK && !header->unterminated ? FORMAT_MATCHES
                                                        : FORMAT_DIFFERS;
}

bool sysstat_is_header(const struct line *line, size_t start)
{
    for (size_t i = start; i < line->length; i++) {
        const char *word = line->text + i + (line->text[i] == '-' && i + 1 < line->length);
        if (is_digit(*word) && (i == start || line->text[i - 1] == ' ') &&
            word[strspn(word, "0123456789")] != '/')
            return false;
    }
    return true;
}

bool sysstat_is_summary(const struct line *line)
{
    /* Some versions leave the colon out of the summary of USB devices. */
    bool is_of_usb = line->length > strlen("Summary ") &&
                     memcmp(line->text, "Summary ", strlen("Summary ")) == 0;
    return is_of_usb ||
           (!is_digit(line->text[0]) && (line_holds(line, ":") || line_holds(line, "\uff1a")));
}

/* Returns where the names start, or 0 if the line is no header. */
static size_t header_start(const struct line *line)
{
    size_t start = sar_scan_clock(line, &(struct time_of_day){0});
    const char *time = line->text[0] == '#' ? memmem(line->text, line->length, "Time", 4) : NULL;
    start = start  ? start
            : time ? (size_t)(time + 4 - line->text)
                   : strspn(line->text, "0123456789");
    return sysstat_is_header(line, start) && !line_holds(line, "RESTART") ? start : 0;
}

int sysstat_borrow(struct sysstat_report *report, const struct line *line, struct error *err)
{
    if (sysstat_is_banner(line) && sysstat_take_banner(report, line, err) < 0)
        return -1;
    report->is_borrowed = true;
    size_t start = header_start(line), length = line->length - start;
    struct buf *lone = &report->lone_header;
    if (start == 0 || length == 0)
        return 0;
    if (lone->length == 0) {
        buf_add(lone, line->text + start, length);
        return 0;
    }
    if (lone->length != length || memcmp(lone->data, line->text + start, length) != 0)
        lone->length = 0;
    return 1;
}

/* Takes the time of a pipe that looks live for today's. Otherwise the day is that of a borrowed
 * banner, or the last before the file was written. */
static int guess_first_time(struct sysstat_report *report, const struct input *in,
                            const struct time_of_day *clock, struct error *err)
{
    static const double longest_backlog = 7200, most_of_a_day = DAY_SECONDS - 900;
    struct stat status;
    double written =
        in->live || fstat(in->fd, &status) < 0 ? unix_seconds() : (double)status.st_mtime;
    report->latest = sar_next_time(written - most_of_a_day, clock);
    if (report->date && !(in->live && written - report->latest < longest_backlog) &&
        sar_first_time(report->date, clock, false, &report->latest, err) < 0)
        return -1;
    char text[TIME_TEXT_BYTES];
    note("%s: its lines have no date; took the first for %s", in->name,
         format_time(report->latest, text));
    return 0;
}

int sysstat_advance(struct sysstat_report *report, const struct input *in,
                    const struct time_of_day *clock, struct error *err)
{
    if (report->has_latest)
        report->latest = sar_follow_time(&report->steps, report->latest, clock);
    else if ((report->date && !report->is_borrowed
                  ? sar_first_time(report->date, clock, in->live, &report->latest, err)
                  : guess_first_time(report, in, clock, err)) < 0)
        return -1;
    report->has_latest = true;
    return 0;
}

int sysstat_add_machine(const struct sysstat_report *report, struct collector_context *context,
                        struct error *err)
{
    if (report->has_large_pages &&
        reading_add(context->readings, NULL, "PAGESIZE", (struct field){NULL, 65536}, err) < 0)
        return -1;
    return report->cpus > 0 ? reading_add(context->readings, NULL, "CPUs",
                                          (struct field){NULL, report->cpus}, err)
                            : 0;
}

int sysstat_read_number(const char *word, double *number, struct error *err)
{
    if (parse_reading(word, "", number))
        return 0;
    return fail(err,
                "'%.60s' is not a plain number; make the report without --human, "
                "and for sar and iostat without -h",
                word);
}
