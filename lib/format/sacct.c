#include "format/sacct.h"

#include <stdlib.h>
#include <strings.h>

#include "text/number.h"

static const char *const field_names[SACCT_FIELDS] = {
    "JobID",     "JobIDRaw", "Start",      "End",       "NodeList",       "JobName", "User",
    "State",     "ExitCode", "FailedNode", "AllocCPUS", "NCPUS",          "ReqMem",  "AllocTRES",
    "Timelimit", "TotalCPU", "MaxRSS",     "NTasks",    "TRESUsageInTot", "Programs"};

int sacct_parse_header(const char *line, struct sacct_header *header, struct error *err)
{
    struct sacct_header found = {0};
    for (size_t i = 0; i < SACCT_FIELDS; i++)
        found.columns[i] = NOT_FOUND;
    for (const char *at = line;; at++) {
        size_t length = strcspn(at, "|");
        for (size_t i = 0; i < SACCT_FIELDS; i++)
            if (length == strlen(field_names[i]) && strncasecmp(at, field_names[i], length) == 0)
                found.columns[i] = found.count;
        found.count++;
        if (!*(at += length))
            break;
    }
    if (found.columns[SACCT_ID] == NOT_FOUND && found.columns[SACCT_RAW_ID] == NOT_FOUND)
        return 0;
    if (found.columns[SACCT_START] == NOT_FOUND || found.columns[SACCT_END] == NOT_FOUND ||
        found.columns[SACCT_NODES] == NOT_FOUND)
        return fail(err,
                    "a column is missing; run sacct -P -o JobID,JobName,State,Start,End,NodeList");
    *header = found;
    return 1;
}

/* Any bars beyond the header's are taken to be in the job's name. */
static int split(char *line, const struct sacct_header *header, const char **fields,
                 struct error *err)
{
    size_t count = 1;
    for (const char *at = line; (at = strchr(at, '|')); at++)
        count++;
    if (count < header->count ||
        (count > header->count && header->columns[SACCT_NAME] == NOT_FOUND))
        return fail(err, "the line has %zu of the header's %zu fields", count, header->count);
    for (size_t column = 0; column < header->count; column++) {
        char *end = strchrnul(line, '|');
        for (; column == header->columns[SACCT_NAME] && count > header->count; count--)
            end = strchrnul(end + 1, '|');
        *end = '\0';
        for (size_t i = 0; i < SACCT_FIELDS; i++)
            if (header->columns[i] == column && *line)
                fields[i] = line;
        line = end + 1;
    }
    return 0;
}

int sacct_parse_job(char *line, const struct sacct_header *header, struct sacct_job *job,
                    struct error *err)
{
    const char *fields[SACCT_FIELDS] = {0};
    if (split(line, header, fields, err) < 0)
        return -1;
    *job = (struct sacct_job){.id = text_or(fields[SACCT_RAW_ID], fields[SACCT_ID]),
                              .nodes = fields[SACCT_NODES],
                              .name = fields[SACCT_NAME],
                              .user = fields[SACCT_USER],
                              .state = fields[SACCT_STATE],
                              .exit_code = fields[SACCT_EXIT_CODE]};
    memcpy(job->fields, fields, sizeof fields);
    if (slurm_parse_time(fields[SACCT_START], &job->span.start, err) < 0 ||
        slurm_parse_time(fields[SACCT_END], &job->span.end, err) < 0)
        return -1;
    job->span = slurm_mend_span(job->span);
    return slurm_has_run(job->span, job->nodes) && !slurm_is_step(job->id);
}

/* Reads a number with perhaps a K, M, G, T or P, and returns what follows it in `rest`. */
static double amount_in(const char *text, double unit, const char **rest)
{
    static const char letters[] = "KMGTP";
    char *end = NULL;
    double value = text && is_digit(*text) ? strtod(text, &end) : NAN;
    const char *letter = end && *end ? strchr(letters, *end) : NULL;
    if (rest)
        *rest = end ? end + (letter != NULL) : "";
    value *= letter ? pow(1024, (double)(letter - letters + 1)) : unit;
    return value < 1e21 ? value : NAN;
}

/* Reads one entry of a list such as cpu=4,mem=8G,gres/gpu=2. */
static double resource_in(const char *list, const char *name, double unit)
{
    size_t length = strlen(name);
    for (const char *at = list; at; at = (at = strchr(at, ',')) ? at + 1 : NULL)
        if (strncmp(at, name, length) == 0 && at[length] == '=')
            return amount_in(at + length + 1, unit, NULL);
    return NAN;
}

static double first_positive(double a, double b)
{
    return a > 0 ? a : b > 0 ? b : NAN;
}

struct sacct_request sacct_request(const struct sacct_job *job, size_t nodes)
{
    const char *tres = job->fields[SACCT_TRES], *each;
    double cpus = first_positive(
        amount_in(text_or(job->fields[SACCT_CPUS], job->fields[SACCT_NCPUS]), 1, NULL),
        resource_in(tres, "cpu", 1));
    /* Before 21.08, ReqMem was for each node or each CPU. */
    double memory = amount_in(job->fields[SACCT_MEMORY], 0x1p20, &each);
    memory *= *each == 'n' ? (double)nodes : *each == 'c' ? cpus : 1;
    return (struct sacct_request){
        .cpus = cpus,
        .memory = first_positive(resource_in(tres, "mem", 0x1p20), memory),
        .gpus = tres ? fmax(resource_in(tres, "gres/gpu", 1), 0) : NAN,
        .seconds = first_positive(sacct_seconds(job->fields[SACCT_TIME_LIMIT]), NAN)};
}

double sacct_peak_memory(const struct sacct_job *step)
{
    return first_positive(resource_in(step->fields[SACCT_TRES_USED], "mem", 1),
                          amount_in(step->fields[SACCT_MAX_RSS], 1, NULL) *
                              fmax(amount_in(step->fields[SACCT_TASKS], 1, NULL), 1));
}

double sacct_seconds(const char *text)
{
    double days = 0, seconds = 0;
    if (!text || !strchr(text, ':'))
        return NAN;
    for (const char *rest = NULL;; text = rest + 1) {
        double part = amount_in(text, 1, &rest);
        if (*rest == '-')
            days = part;
        else
            seconds = 60 * seconds + part;
        if (*rest != '-' && *rest != ':')
            return *rest || !(86400 * days + seconds < 1e15) ? NAN : 86400 * days + seconds;
    }
}

int sacct_signal(const char *exit_code)
{
    enum { SHELL_OFFSET = 128, MOST = 64 };
    const char *rest;
    double status = amount_in(exit_code, 1, &rest) - SHELL_OFFSET,
           number = first_positive(*rest == ':' ? amount_in(rest + 1, 1, NULL) : NAN, status);
    return number <= MOST ? (int)number : 0;
}
