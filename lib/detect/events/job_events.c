#include "detect/events/job_events.h"

#include "base/buf.h"
#include "text/units.h"

#define STARTED "started on "
#define EXIT_CODE ", with exit code "

static const struct assessment routine = {SEVERITY_INFO, SCOPE_JOB, ACTION_NONE};
static const struct assessment failure = {SEVERITY_WARNING, SCOPE_JOB, ACTION_NONE};
static const struct assessment shortage = {SEVERITY_WARNING, SCOPE_JOB, ACTION_NOTIFY};
/* sacct does not say which of the job's nodes it was, so none is drained for it. */
static const struct assessment lost_node = {SEVERITY_CRITICAL, SCOPE_NODE, ACTION_NOTIFY};

/* The first whose state starts the job's applies, as in "CANCELLED by 501". */
static const struct ending {
    const char *state, *words;
    const struct assessment *assessment;
    const char *verdict;
} endings[] = {
    {"COMPLETED", "completed", &routine, NULL},
    {"CANCELLED", "was cancelled", &routine, NULL},
    {"PREEMPTED", "was preempted", &routine, NULL},
    {"REQUEUED", "was requeued", &routine, NULL},
    {"TIMEOUT", "reached its time limit", &routine, NULL},
    {"FAILED", "failed", &failure, NULL},
    {"OUT_OF_MEMORY", "ran out of memory", &shortage, "oom-kill"},
    {"NODE_FAIL", "lost a node", &lost_node, NULL},
    {"BOOT_FAIL", "could not boot a node", &lost_node, NULL},
    {"", "ended", &routine, NULL},
};

static const struct ending *ending_of(const char *state)
{
    const struct ending *ending = endings;
    while (strncmp(text_or(state, ""), ending->state, strlen(ending->state)) != 0)
        ending++;
    return ending;
}

/* Adds nothing if the text is NULL. */
static void add_between(struct buf *to, const char *before, const char *text, const char *after)
{
    if (!text)
        return;
    buf_add_text(to, before);
    buf_add_text(to, text);
    buf_add_text(to, after);
}

static int emit_on_nodes(struct event event, const struct names *nodes, struct event_sink sink,
                         struct error *err)
{
    for (size_t i = 0; i < nodes->count; i++) {
        event.texts[EVENT_NODE] = nodes->items[i];
        if (event_emit(sink, &event, err) < 0)
            return -1;
    }
    return 0;
}

size_t job_title_length(const char *evidence)
{
    size_t length = 0;
    for (const char *at = evidence; (at = strstr(at, " " STARTED)); at++)
        length = (size_t)(at - evidence);
    return length;
}

const char *job_title_user(const char *title)
{
    const char *space = strrchr(title, ' ');
    return space && space - title > 3 && strncmp(space - 3, " of", 3) == 0 && !strchr(space, ')')
               ? space + 1
               : NULL;
}

const char *job_ending_words(const char *state)
{
    return ending_of(state)->words;
}

bool job_was_killed(const char *evidence)
{
    const char *code = strrchr(evidence, ',');
    return code && strncmp(code, EXIT_CODE, strlen(EXIT_CODE)) == 0 &&
           sacct_signal(code + strlen(EXIT_CODE)) != 0;
}

int emit_job_events(const struct sacct_job *job, const struct names *nodes, struct event_sink sink,
                    struct error *err)
{
    struct buf text = {0};
    add_between(&text, "Job ", job->id, " ");
    add_between(&text, "(", job->name, ") ");
    add_between(&text, "of ", job->user, " ");
    size_t subject = text.length;
    buf_add_text(&text, STARTED);
    add_rounded_number(&text, (double)nodes->count);
    buf_add_text(&text, nodes->count == 1 ? " node" : " nodes");
    struct event event = {
        job->span.start,
        {[EVENT_JOB] = job->id, [EVENT_KIND] = "job-start", [EVENT_EVIDENCE] = buf_text(&text)}};
    event_assess(&event, routine);
    int status = emit_on_nodes(event, nodes, sink, err);
    if (status == 0 && !isnan(job->span.end)) {
        const struct ending *ending = ending_of(job->state);
        text.length = subject;
        add_between(&text, "", ending->words, " after ");
        add_rounded_duration(&text, job->span.end - job->span.start);
        if (!same_text(job->exit_code, "0:0"))
            add_between(&text, EXIT_CODE, job->exit_code, "");
        event.time = job->span.end;
        event.texts[EVENT_KIND] = "job-end";
        event_assess(&event, *ending->assessment);
        /* sacct does not say on which of several nodes it happened. */
        event.texts[EVENT_VERDICT] = nodes->count == 1 ? ending->verdict : NULL;
        event.texts[EVENT_CULPRIT] = event.texts[EVENT_VERDICT] ? job->name : NULL;
        event.texts[EVENT_EVIDENCE] = buf_text(&text);
        status = emit_on_nodes(event, nodes, sink, err);
    }
    buf_free(&text);
    return status;
}
