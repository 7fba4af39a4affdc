#include "forensics/job/privacy.h"

#include "forensics/detectors/related_events.h"
#include "frame/leaders.h"
#include "signal/pattern.h"

/* The columns that tell of one process, as slots of the input and of the output. */
struct process_slots {
    size_t in[LEADER_PARTS], out[LEADER_PARTS];
};

struct copy {
    size_t from, to;
};

struct privacy_stage {
    struct sink sink;
    struct sink *next;
    const struct job_record *job;
    struct span kept;
    struct key_slots keys;
    struct schema *schema;
    struct names processes;
    struct process_slots *slots; /* of each */
    struct copy *key_copies, *cell_copies;
    size_t key_count;
    struct field *fields;
    union cell *cells;
};

static bool is_of_other_job(const char *column, const char *id)
{
    const char *job = job_of_owner(column);
    return job && strchr(job, ':') && (strncmp(job, id, strlen(id)) != 0 || job[strlen(id)] != ':');
}

/* Returns the name of the process that the column tells of, or NULL. The caller frees it. */
static char *process_of(const struct schema *schema, const struct column *column,
                        enum leader_part *part)
{
    char *device = holder_column_device(column->name, part);
    for (enum leader_kind kind = 0;
         !device && is_leader_column(column->name) && kind < LEADER_KINDS; kind++)
        for (*part = 0; *part < LEADER_PARTS && strncasecmp(column->name, leader_kind_names[kind],
                                                            strlen(leader_kind_names[kind])) == 0;
             ++*part)
            if (leader_column(schema, kind, *part) == column)
                return mem_strdup(leader_kind_names[kind]);
    return device;
}

static void bind_text(struct privacy_stage *stage, const struct schema *schema,
                      const struct column *column)
{
    enum leader_part part;
    char *process = process_of(schema, column, &part);
    if (!process)
        return;
    size_t known = stage->processes.count, number = names_add(&stage->processes, process);
    if (number == known)
        memset(&RESIZE(stage->slots, known + 1)[number], 0xff, sizeof *stage->slots);
    stage->slots[number].in[part] = column->slot;
    stage->slots[number].out[part] =
        schema_append(stage->schema, column->name, TYPE_TEXT, ROLE_VALUE);
    free(process);
}

static bool is_pid(const struct column *column)
{
    return is_leader_column(column->name) && strstr(column->name, "_pid::");
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct privacy_stage *stage = (struct privacy_stage *)sink;
    schema_release(stage->schema);
    stage->schema = schema_like(schema);
    stage->keys = key_slots_of(schema);
    stage->key_count = 0;
    names_free(&stage->processes);
    RESIZE(stage->key_copies, schema->field_count + 1);
    RESIZE(stage->cell_copies, schema->width + 1);
    RESIZE(stage->fields, schema->field_count + 1);
    RESIZE(stage->cells, schema->width + 1);
    for (const struct column *c = schema->columns; c < schema->columns + schema->count; c++) {
        if (is_of_other_job(c->name, stage->job->id) || (!column_is_field(c) && is_pid(c)))
            continue;
        if (c->role != ROLE_KEY && c->type == TYPE_TEXT) {
            bind_text(stage, schema, c);
            continue;
        }
        struct copy copy = {c->slot, schema_append(stage->schema, c->name, c->type, c->role)};
        *(c->role == ROLE_KEY ? &stage->key_copies[stage->key_count++]
                              : &stage->cell_copies[copy.to]) = copy;
    }
    return sink_header(stage->next, stage->schema, err);
}

/* Returns what to call the process, or NULL if it is the job's own. */
static const char *alias_of(const struct job_record *job, const char *command, const char *owner,
                            const char *user)
{
    bool is_users = user && same_text(user, job->user);
    if (job->programs.count > 0)
        return is_users && names_find(&job->programs, command) != NOT_FOUND ? NULL : OUTSIDER;
    if (job_of_owner(owner))
        return same_text(job_of_owner(owner), job->id) ? NULL : ANOTHER_JOB;
    return is_users ? NULL : user && job->user ? OUTSIDER : SOME_PROCESS;
}

static void copy_process(struct privacy_stage *stage, const struct process_slots *slots,
                         const struct row *row)
{
    const char *texts[LEADER_PARTS];
    for (enum leader_part part = 0; part < LEADER_PARTS; part++)
        texts[part] = row_text(row, slots->in[part]);
    const char *command = texts[LEADER_COMMAND], *group = job_of_owner(texts[LEADER_GROUP]);
    const char *alias =
        command ? alias_of(stage->job, command, texts[LEADER_OWNER], texts[LEADER_USER]) : NULL;
    if (alias || !command)
        texts[LEADER_PID] = texts[LEADER_USER] = texts[LEADER_WAIT] = texts[LEADER_OWNER] = NULL;
    texts[LEADER_COMMAND] = text_or(alias, command);
    texts[LEADER_VALUE] = texts[LEADER_GROUP_VALUE] = NULL;
    if (!same_text(job_of_owner(texts[LEADER_OWNER]), stage->job->id))
        texts[LEADER_OWNER] = NULL;
    if (!same_text(group, stage->job->id))
        texts[LEADER_GROUP] = group && stage->job->programs.count == 0 ? ANOTHER_JOB : NULL;
    for (enum leader_part part = 0; part < LEADER_PARTS; part++)
        if (slots->out[part] != NOT_FOUND)
            stage->fields[slots->out[part]] = (struct field){texts[part], NAN};
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct privacy_stage *stage = (struct privacy_stage *)sink;
    double time = row_span(row, &stage->keys).start;
    if (time < stage->kept.start || time > stage->kept.end)
        return 0;
    for (size_t i = 0; i < stage->schema->field_count; i++)
        stage->fields[i] = MISSING_FIELD;
    for (size_t i = 0; i < stage->key_count; i++)
        stage->fields[stage->key_copies[i].to] = row->fields[stage->key_copies[i].from];
    for (size_t i = 0; i < stage->schema->width; i++)
        stage->cells[i] = row->cells[stage->cell_copies[i].from];
    for (size_t i = 0; i < stage->processes.count; i++)
        copy_process(stage, &stage->slots[i], row);
    return sink_row(stage->next, &(struct row){stage->schema, stage->fields, stage->cells}, err);
}

static void release(struct sink *sink)
{
    struct privacy_stage *stage = (struct privacy_stage *)sink;
    schema_release(stage->schema);
    names_free(&stage->processes);
    free(stage->slots);
    free(stage->key_copies);
    free(stage->cell_copies);
    free(stage->fields);
    free(stage->cells);
    free(stage);
}

struct sink *privacy_stage_new(const struct job_record *job, struct sink *next)
{
    struct privacy_stage *stage = NEW(struct privacy_stage, 1);
    *stage =
        (struct privacy_stage){.sink = {.header = take_header, .row = take_row, .free = release},
                               .next = next,
                               .job = job,
                               .kept = job_surroundings(job)};
    return &stage->sink;
}

/* The kernel's line has no job. It is the job's if the job had the node alone, and died of a signal
 * just then. */
static bool has_killed_job(const struct investigation *investigation, size_t node,
                           const struct detection *event)
{
    const struct job_span *job = job_ended_by(investigation, node, event);
    return job && same_text(job->id, investigation->options->job->id) && job->fate == JOB_KILLED &&
           !shares_node(investigation, node, event->span);
}

static bool is_of_own_program(const struct job_record *job, const struct detection *event)
{
    char *command = event->culprit ? mem_text(event->culprit, strcspn(event->culprit, ",")) : NULL;
    bool is_own = command && names_find(&job->programs, command) != NOT_FOUND;
    free(command);
    return is_own;
}

static void hide_process(struct investigation *investigation, size_t node, struct detection *event)
{
    const struct job_record *job = investigation->options->job;
    if (same_text(event->job, job->id) || is_of_own_program(job, event) ||
        has_killed_job(investigation, node, event) ||
        (!event->job && !messages_name_process(&investigation->rules.messages, event->event)))
        return;
    const char *alias = event->job ? ANOTHER_JOB : SOME_PROCESS;
    char *words =
        mem_format("The kernel logged an event of the kind %s, for %s", event->event, alias);
    event->evidence = investigation_text(investigation, words);
    event->culprit = event->program = investigation_text(investigation, alias);
    free(words);
}

static bool is_of_time(const struct detection *event, struct span job)
{
    enum { AFTERMATH = 300 };
    job.start -= event->assessment.action == ACTION_DRAIN ? JOB_LOOKS_BACK : 0;
    job.end += same_text(event->verdict, "reboot") ? JOB_LOOKS_AHEAD : AFTERMATH;
    return event->span.start <= job.end && event->span.end >= job.start;
}

/* Returns whether to keep it. */
static bool hide_in_detection(struct investigation *investigation, size_t node,
                              struct detection *detection, struct span all)
{
    bool is_others = detection->job && !may_tell_of_job(investigation->options, detection->job);
    if (detection->origin == BY_STATE)
        detection->evidence = NULL;
    if (detection->origin == BY_EVENT) {
        if (!is_of_time(detection, all) || (is_others && same_text(detection->event, "job-end")))
            return false;
        hide_process(investigation, node, detection);
    }
    detection->job = is_others ? NULL : detection->job;
    /* A check names the job of the sample's key. */
    if (detection->origin != BY_CHECK || !job_of_owner(detection->culprit))
        return true;
    const char *named = job_of_owner(detection->culprit), *id = investigation->options->job->id;
    return strncmp(named, id, strlen(id)) == 0 && (!named[strlen(id)] || named[strlen(id)] == ',');
}

void hide_other_users(struct investigation *investigation)
{
    struct span all = span_of_job(investigation);
    for (size_t node = 0; node < investigation->node_names.count; node++) {
        struct detection_list *list = &investigation->nodes[node].detections;
        size_t kept = 0;
        FOR_EACH_DETECTION(detection, list)
            if (hide_in_detection(investigation, node, detection, all))
                list->items[kept++] = *detection;
        list->count = kept;
    }
}

static bool is_systems(const char *path, size_t length)
{
    static const char *const paths[] = {"/var/tmp", "/var/log", "/var/spool", "/dev/shm", NULL};
    char *own = mem_text(path, length);
    bool is_listed = text_index(paths, own) != NOT_FOUND;
    free(own);
    return is_listed;
}

char *without_long_paths(const char *text)
{
    struct buf out = {0};
    for (const char *at = text; *at;) {
        bool starts_path = *at == '/' && (at == text || strchr(" (=", at[-1]));
        size_t length = starts_path ? strcspn(at, ",;)") : 1,
               first = starts_path ? 1 + strcspn(at + 1, "/ ,;)") : 1;
        bool is_cut = starts_path && at[first] == '/' && !is_systems(at, length);
        buf_add(&out, at, first);
        buf_add_text(&out, is_cut ? "/..." : "");
        at += is_cut ? length : first;
    }
    return buf_text(&out);
}

const char *metric_without_labels(struct investigation *investigation, const char *column)
{
    char *name = mem_text(column, (size_t)(metric_end(column) - column));
    const char *colon = strrchr(name, ':'),
               *bare = investigation_text(investigation, colon ? colon + 1 : name);
    free(name);
    return text_or(bare, "a metric");
}
