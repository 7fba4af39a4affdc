#include "active/ask/silence_offer.h"

#include <errno.h>
#include <stdio.h>

#include "base/note.h"
#include "forensics/investigate.h"
#include "frame/leaders.h"

/* A process chooses its name, so that may not widen the pattern or end the statement. */
static void add_matcher(struct buf *to, const char *key, const char *value)
{
    if (!value || !*value)
        return;
    const char *quote = strpbrk(value, " #\\") ? "\"" : "";
    buf_add_format(to, " %s=%s", key, quote);
    for (; *value; value++) {
        if (strchr("*?[\\", *value))
            buf_add_format(to, *value == '\\' ? "\\%c" : "[%c]", *value);
        else if (*value == '"' || (unsigned char)*value < ' ')
            buf_add_char(to, '?');
        else
            buf_add_char(to, *value);
    }
    buf_add_text(to, quote);
}

static void add_statement(struct buf *to, const struct detection *fault, const char *node)
{
    buf_add_format(to, "silence %s", fault->verdict);
    add_matcher(to, "node", node);
    add_matcher(to, "program", fault->program);
    add_matcher(to, "user", fault->user);
    /* A job's number does not come again. */
    add_matcher(to, "device", job_of_owner(fault->device) ? NULL : fault->device);
}

static const struct detection *find_again(const struct investigation *investigation,
                                          const struct detection *fault, const char *name)
{
    const struct detection *best = fault;
    double most = 0;
    size_t node = names_find(&investigation->node_names, name);
    if (node == NOT_FOUND || !investigation->nodes)
        return fault;
    FOR_EACH_DETECTION(other, &investigation->nodes[node].detections)
        if (same_text(other->verdict, fault->verdict) && is_fault(other->assessment) &&
            shared_length(other->span, fault->span) > most)
            most = shared_length((best = other)->span, fault->span);
    return best;
}

int add_narrowest_silence(struct buf *to, const struct detection *fault, const char *node,
                          const struct text_list *samples, struct error *err)
{
    enum { LONGEST_TREND = 7200 };
    struct span around = {fault->span.start - LONGEST_TREND, fault->span.end + LONGEST_TREND};
    struct forensics_options options = usual_forensics_options();
    struct investigation investigation = {.options = &options};
    struct log_set logs = {0};
    int status = 0;
    note_mute(true);
    if (samples->count > 0)
        status = log_set_open(&logs, samples,
                              (struct log_options){
                                  .reading = &(struct read_options){.needed_span = &around}},
                              err) < 0
                     ? -1
                     : gather_detections(&investigation, &logs, NULL, err);
    note_mute(false);
    if (status == 0)
        add_statement(to, find_again(&investigation, fault, node), node);
    log_set_free(&logs);
    investigation_free(&investigation);
    return status;
}

int append_silence(const char *path, const char *statement, struct error *err)
{
    FILE *file = fopen(path, "a+e");
    bool lacks_end = file && fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n';
    bool is_written = file && fseek(file, 0, SEEK_END) == 0 &&
                      fprintf(file, "%s%s\n", lacks_end ? "\n" : "", statement) > 0;
    if (!file || fclose(file) != 0 || !is_written)
        return fail(err, "%s: cannot write: %s", path, strerror(errno));
    return 0;
}
