#include "format/slurm.h"

#include <strings.h>

#include "base/mem.h"
#include "text/hostlist.h"
#include "text/repeated_hour.h"
#include "text/timestamp.h"

enum { NODE, START, END, FIRST_VALUE, MAX_FIELDS = FIRST_VALUE + 2 };

struct translator {
    struct sink sink;
    struct sink *next;
    struct schema *schema; /* NULL if the table is not Slurm's */
    bool of_jobs, keeps_reasons;
    size_t slots[MAX_FIELDS];
};

static size_t slot_named(const struct schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (strcasecmp(schema->columns[i].name, name) == 0)
            return schema_field(schema, schema->columns[i].name);
    return NOT_FOUND;
}

static int take_header(struct sink *sink, const struct schema *found, struct error *err)
{
    static const char *const of_jobs[] = {"NodeList", "start", "end", "job", "JobName"};
    static const char *const of_events[] = {"node", "TimeStart", "TimeEnd", "State", "Reason"};
    struct translator *translator = (struct translator *)sink;
    schema_release(translator->schema);
    translator->schema = NULL;
    translator->of_jobs = slot_named(found, "NodeList") != NOT_FOUND;
    if (schema_find(found, "label") ||
        (!translator->of_jobs && slot_named(found, "TimeStart") == NOT_FOUND))
        return sink_header(translator->next, found, err);
    for (size_t i = 0; i < MAX_FIELDS; i++) {
        translator->slots[i] = slot_named(found, (translator->of_jobs ? of_jobs : of_events)[i]);
        /* For a task of a job array, this is the number that LDMS records. */
        if (translator->of_jobs && i == FIRST_VALUE && slot_named(found, "JobIDRaw") != NOT_FOUND)
            translator->slots[i] = slot_named(found, "JobIDRaw");
        if (translator->slots[i] == NOT_FOUND && i <= FIRST_VALUE)
            return fail(err, "a column is missing; %s",
                        translator->of_jobs
                            ? "run sacct -P -o JobID,JobName,Start,End,NodeList"
                            : "run sacctmgr -P show event format=NodeName,TimeStart,TimeEnd,State");
    }
    if (!translator->of_jobs && !translator->keeps_reasons)
        translator->slots[FIRST_VALUE + 1] = NOT_FOUND;
    struct schema *schema = translator->schema = schema_new(KIND_TABLE);
    schema_append(schema, "node", TYPE_TEXT, ROLE_KEY);
    schema_append(schema, "start", TYPE_DOUBLE, ROLE_KEY);
    schema_append(schema, "end", TYPE_DOUBLE, ROLE_KEY);
    schema_append(schema, translator->of_jobs ? "job" : "label", TYPE_TEXT, ROLE_VALUE);
    if (translator->slots[FIRST_VALUE + 1] != NOT_FOUND)
        schema_append(schema, translator->of_jobs ? "app" : "reason", TYPE_TEXT, ROLE_VALUE);
    return sink_header(translator->next, schema, err);
}

int slurm_parse_time(const char *text, double *seconds, struct error *err)
{
    *seconds = NAN;
    if (text && strcmp(text, "Unknown") != 0 && strcmp(text, "None") != 0 &&
        !parse_time(text, seconds))
        return fail(err, "'%.60s' is not a time; unset SLURM_TIME_FORMAT, or set it to %%s", text);
    return 0;
}

struct span slurm_mend_span(struct span span)
{
    if (!(span.end < span.start))
        return span;
    double start = first_reading_from(span.start, NAN);
    return (struct span){start, first_reading_from(span.end, start)};
}

bool slurm_has_run(struct span span, const char *nodes)
{
    return !isnan(span.start) && !same_text(nodes, "None assigned");
}

bool slurm_is_step(const char *id)
{
    return !id || strchr(id, '.');
}

static int read_time(const struct row *row, size_t slot, double *seconds, struct error *err)
{
    *seconds = row_time(row, slot);
    return row_text(row, slot) ? slurm_parse_time(row_text(row, slot), seconds, err) : 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct translator *translator = (struct translator *)sink;
    if (!translator->schema)
        return sink_row(translator->next, row, err);
    struct field fields[MAX_FIELDS];
    for (size_t i = 0; i < MAX_FIELDS; i++)
        fields[i] = (struct field){row_text(row, translator->slots[i]), NAN};
    struct span span;
    if (read_time(row, translator->slots[START], &span.start, err) < 0 ||
        read_time(row, translator->slots[END], &span.end, err) < 0)
        return -1;
    span = slurm_mend_span(span);
    fields[START] = (struct field){NULL, span.start};
    fields[END] = (struct field){NULL, span.end};
    const char *list = text_or(fields[NODE].text, "");
    if (!slurm_has_run(span, list) ||
        (translator->of_jobs && slurm_is_step(fields[FIRST_VALUE].text)))
        return 0;
    struct names nodes = {0};
    int status = hostlist_expand(list, &nodes, err);
    for (size_t i = 0; i < nodes.count && status == 0; i++) {
        fields[NODE].text = nodes.items[i];
        status = sink_row(translator->next, &(struct row){translator->schema, fields, NULL}, err);
    }
    names_free(&nodes);
    return status;
}

static void release(struct sink *sink)
{
    schema_release(((struct translator *)sink)->schema);
    free(sink);
}

struct sink *slurm_labels_new(struct sink *next)
{
    struct translator *translator = NEW(struct translator, 1);
    *translator = (struct translator){
        .sink = {.header = take_header, .row = take_row, .free = release}, .next = next};
    return &translator->sink;
}

struct sink *slurm_drains_new(struct sink *next)
{
    struct sink *sink = slurm_labels_new(next);
    ((struct translator *)sink)->keeps_reasons = true;
    return sink;
}
