#include "cli/report_steps.h"

#include <sys/stat.h>

#include "base/note.h"
#include "detect/events/log_source.h"
#include "series/input/log_reading.h"

static int refuse_to_replace(const struct log_set *logs, const char *path, struct error *err)
{
    struct stat page, log;
    for (size_t i = 0; path && i < logs->count && stat(path, &page) == 0; i++)
        if (stat(logs->files[i].path, &log) == 0 && log.st_dev == page.st_dev &&
            log.st_ino == page.st_ino)
            return fail_usage(err, "the report would replace the log %s; name another",
                              logs->files[i].path);
    return 0;
}

int report_open_logs(struct log_set *logs, struct job *job, const char *page,
                     const struct text_list *given, struct names *remarks, struct error *err)
{
    note_drop_repeats();
    struct log_options sorting = {
        .reading = &job->reading, .is_event_log = starts_as_event_log, .sorts_all = true};
    int status = log_set_open(logs, &job->operands, sorting, err);
    for (size_t i = 0; i < given->count; i++)
        names_add(remarks, given->items[i]);
    for (size_t i = 0; i < logs->remarks.count; i++)
        names_add(remarks, logs->remarks.items[i]);
    return status < 0 ? -1 : refuse_to_replace(logs, page, err);
}

int report_write_samples(struct log_set *logs, const struct filter_options *filtering,
                         struct job *job, struct error *err)
{
    struct sink *filter = filter_new(filtering, job->sink, err);
    note_mute(true);
    int status = filter && log_set_read_samples(logs, true, filter, job->out, err) >= 0 ? 0 : -1;
    note_mute(false);
    sink_free(filter);
    return status;
}

/* The summary goes first, so that it is not lost with a page that cannot be written. */
int report_deliver(const struct document *document, struct job *job, const char *page,
                   struct error *err)
{
    if (job->writes_text)
        document_add_text(writer_plain_text(job->out), document);
    if (writer_flush(job->out, err) < 0)
        return -1;
    return page ? document_write_page(document, page, err) : 0;
}
