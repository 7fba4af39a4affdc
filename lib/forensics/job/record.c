#include "forensics/job/record.h"

#include "base/note.h"
#include "format/sacct.h"
#include "frame/leaders.h"
#include "series/input/log_reading.h"
#include "text/escape.h"
#include "text/hostlist.h"

struct job_record job_record_named(const char *id)
{
    return (struct job_record){.id = id,
                               .shown_id = id,
                               .span = {NAN, NAN},
                               .cpus = NAN,
                               .memory = NAN,
                               .gpus = NAN,
                               .time_limit = NAN,
                               .cpu_seconds = NAN,
                               .peak_memory = NAN,
                               .peak_memory_a_node = NAN};
}

void job_record_free(struct job_record *job)
{
    names_free(&job->nodes);
    names_free(&job->programs);
    names_free(&job->texts);
}

static const char *keep(struct job_record *job, const char *text)
{
    size_t number = text ? names_add(&job->texts, text) : NOT_FOUND;
    return text ? job->texts.items[number] : NULL;
}

/* A job that was requeued has several lines, and the last counts. */
static int take_job(struct job_record *job, const struct sacct_job *line, struct error *err)
{
    const char *const *fields = line->fields;
    names_free(&job->nodes);
    if (hostlist_expand(text_or(line->nodes, ""), &job->nodes, err) < 0)
        return -1;
    job->id = keep(job, line->id);
    job->shown_id = keep(job, text_or(fields[SACCT_ID], line->id));
    job->name = keep(job, line->name);
    job->user = keep(job, line->user);
    job->state = keep(job, text_or(line->state, ""));
    job->exit_code = keep(job, line->exit_code);
    job->failed_node = keep(job, fields[SACCT_FAILED_NODE]);
    job->span = line->span;
    struct sacct_request asked = sacct_request(line, job->nodes.count);
    job->cpus = asked.cpus;
    job->memory = asked.memory;
    job->gpus = asked.gpus;
    job->time_limit = asked.seconds;
    job->cpu_seconds = sacct_seconds(fields[SACCT_TOTAL_CPU]);
    job->peak_memory = job->peak_memory_a_node = NAN;
    char *programs = mem_strdup(fields[SACCT_PROGRAMS]);
    for (char *rest = programs, *program; (program = strsep(&rest, "/"));)
        names_add(&job->programs, program);
    free(programs);
    return 0;
}

static void take_peak(struct job_record *job, const struct sacct_job *line)
{
    size_t nodes = hostlist_count(text_or(line->nodes, ""));
    double peak = sacct_peak_memory(line);
    job->peak_memory = fmax(job->peak_memory, peak);
    job->peak_memory_a_node =
        fmax(job->peak_memory_a_node, peak / (double)(nodes && nodes != NOT_FOUND ? nodes : 1));
}

static bool is_of_job(const char *field, const char *id)
{
    size_t length = strlen(id);
    return field && strncmp(field, id, length) == 0 && (!field[length] || field[length] == '.');
}

struct sacct_search {
    struct job_record *job;
    const char *id;
    bool is_waiting; /* it is there, and has not run */
};

static int take_line(struct sacct_search *search, char *text, const struct sacct_header *header,
                     struct error *err)
{
    struct sacct_job line;
    int has_run = sacct_parse_job(text, header, &line, &(struct error){0});
    if (has_run < 0 ||
        !(is_of_job(line.fields[SACCT_ID], search->id) || is_of_job(line.id, search->id)))
        return 0;
    if (has_run && take_job(search->job, &line, err) < 0)
        return -1;
    search->is_waiting |= !has_run && !slurm_is_step(line.id);
    take_peak(search->job, &line);
    return 0;
}

/* The reading of the events says what is wrong with a line. */
static int search_sacct(struct sacct_search *search, const char *path, struct error *err)
{
    struct input in;
    if (input_open(&in, path, err) < 0)
        return -1;
    struct line_reader lines = {.in = &in, .ignores_quotes = true};
    struct sacct_header header = {0};
    struct buf text = {0};
    struct line line;
    enum read_status status;
    while ((status = line_next(&lines, true, &line, err)) == READ_OK) {
        line = line_trimmed(&line);
        if (line.length == 0 ||
            (header.count && !line_holds(&line, search->id) && !line_holds(&line, "JobID")))
            continue;
        text.length = 0;
        add_as_utf8(&text, line.text, line.length);
        if (sacct_parse_header(buf_text(&text), &header, &(struct error){0}) > 0)
            continue;
        if (header.count == 0)
            break;
        if (take_line(search, buf_text(&text), &header, err) < 0) {
            status = fail_at(err, "%s:%llu", path, (unsigned long long)line.number);
            break;
        }
    }
    buf_free(&text);
    input_close(&in);
    return status == READ_FAILED ? -1 : 0;
}

/* A sample is the job's if it has its key, or a value of its cgroup. */
struct sample_search {
    struct sink sink;
    struct job_record *job;
    char *prefix;
    struct key_slots keys;
    const struct column *own, *user;
};

static bool is_own_column(const void *search, const struct column *column)
{
    const char *prefix = ((const struct sample_search *)search)->prefix;
    return strncmp(column->name, prefix, strlen(prefix)) == 0;
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct sample_search *search = (struct sample_search *)sink;
    (void)err;
    search->keys = key_slots_of(schema);
    search->own = search->user = NULL;
    for (const struct column *c = schema->columns; c < schema->columns + schema->count; c++) {
        enum leader_part part;
        char *device = is_own_column(search, c) ? holder_column_device(c->name, &part) : NULL;
        if (device && part == LEADER_USER && column_is_field(c))
            search->user = c;
        else if (!search->own && is_own_column(search, c) && strstr(c->name, ":job_cpu_us"))
            search->own = c;
        free(device);
    }
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct sample_search *search = (struct sample_search *)sink;
    struct job_record *job = search->job;
    (void)err;
    if (!same_text(row_text(row, search->keys.job), job->id) && isnan(row_number(row, search->own)))
        return 0;
    double time = row_span(row, &search->keys).start;
    job->span = span_union(job->span, (struct span){time, time});
    names_add(&job->nodes, text_or(row_text(row, search->keys.node), ""));
    if (!job->user && search->user)
        job->user = keep(job, row_text(row, search->user->slot));
    return 0;
}

static int search_samples(struct job_record *job, struct log_set *logs, struct error *err)
{
    struct sample_search search = {.sink = {.header = take_header, .row = take_row},
                                   .job = job,
                                   .prefix = mem_format(JOB_PREFIX "%s:", job->id)};
    logs->reading.needed = (struct column_test){is_own_column, &search};
    note_mute(true);
    long status = log_set_read_samples(logs, false, &search.sink, NULL, err);
    note_mute(false);
    logs->reading.needed = (struct column_test){0};
    free(search.prefix);
    return status < 0 ? -1 : 0;
}

int job_record_find(struct job_record *job, struct log_set *logs, const char *sacct,
                    struct error *err)
{
    struct sacct_search search = {job, job->id, false};
    for (const struct log_file *file = logs->files; file < logs->files + logs->count; file++)
        if (file->probe.kind == LOG_OF_EVENTS && !path_is_kmsg(file->path) &&
            search_sacct(&search, file->path, err) < 0)
            return -1;
    if (!is_accounted(job) && sacct && search_sacct(&search, sacct, err) < 0)
        return -1;
    if (!is_accounted(job) && search.is_waiting)
        return fail(err, "job %s has not run", job->id);
    if (!is_accounted(job) && search_samples(job, logs, err) < 0)
        return -1;
    return isnan(job->span.start)
               ? fail(err,
                      "job %s is in neither sacct's output nor the samples; check its number, "
                      "and give the logs of its time",
                      job->id)
               : 0;
}
