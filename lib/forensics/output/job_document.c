#include "forensics/output/job_document.h"

#include "forensics/output/finding_document.h"
#include "forensics/output/job_plots.h"
#include "stream/table_builder.h"
#include "text/hostlist.h"

static void add_nodes(struct document *document, const struct investigation *investigation,
                      const struct job_outcome *outcome)
{
    const struct job_record *job = investigation->options->job;
    if (job->programs.count > 0 || (job->nodes.count == 1 && !*job->nodes.items[0]))
        return;
    struct buf line = {0};
    buf_add_text(&line, "On ");
    add_short_hostlist(&line, &job->nodes);
    if (outcome->odd_node != NOT_FOUND)
        buf_add_format(&line, ", of which %s is the odd one",
                       investigation->nodes[outcome->odd_node].name);
    if (investigation->usage.count > 0 && investigation->usage.count < job->nodes.count)
        buf_add_format(&line, "; there are samples of only %zu of the %zu",
                       investigation->usage.count, job->nodes.count);
    add_line(&document->remarks, "%s.%s", buf_text(&line),
             is_accounted(job) ? "" : " Only sacct's output can tell how it ended.");
    buf_free(&line);
}

void document_job(struct document *document, const struct investigation *investigation,
                  const struct job_outcome *outcome, bool with_pictures)
{
    static const char *const conclusions[] = {
        [PARTY_JOB] = "The job's own doing",
        [PARTY_NODE] = "A fault of the node: tell the operators",
        [PARTY_NEIGHBOUR] = "A neighbour's doing: tell the operators, or ask for whole nodes",
        [PARTY_SHARED] = "A fault of a shared service: tell the operators",
        [PARTY_UNKNOWN] = "The logs do not tell whose doing this was"};
    const struct job_record *job = investigation->options->job;
    *document = (struct document){.headline = outcome->sentence,
                                  .is_of_job = true,
                                  .has_nodes = job->nodes.count > 1,
                                  .entries_heading = "Faults, the gravest first"};
    add_nodes(document, investigation, outcome);
    list_use(document, job, &outcome->use, outcome->ran_its_course);
    document_incidents(document, investigation, with_pictures);
    document->has_assessments = false;
    for (size_t i = 0; i < document->count; i++) {
        const struct finding *lead = investigation->incidents.items[i].lead;
        enum party party = party_of(investigation, lead);
        if (lead->lead->origin == BY_PEERS)
            document->entries[i].conclusion =
                "Unless the job gives this node other work, tell the operators";
        else if (is_harm(lead->lead))
            document->entries[i].conclusion = conclusions[party];
        /* The advice on another's fault is for an operator. */
        if (party != PARTY_JOB && party != PARTY_UNKNOWN)
            document->entries[i].advice = NULL;
    }
    if (with_pictures)
        draw_job_plots(document, investigation, outcome);
}

int job_write_row(const struct investigation *investigation, const struct job_outcome *outcome,
                  struct sink *out, struct error *err)
{
    const struct job_record *job = investigation->options->job;
    const struct job_efficiency *use = &outcome->use;
    const struct {
        const char *name, *text;
    } texts[] = {{"state", job->state},
                 {"cause", party_names[outcome->party]},
                 {"verdict", outcome->cause ? outcome->cause->verdict : NULL},
                 {"odd_node", outcome->odd_node == NOT_FOUND
                                  ? NULL
                                  : investigation->nodes[outcome->odd_node].name},
                 {"summary", outcome->sentence}};
    const struct {
        const char *name;
        double value;
    } numbers[] = {{"cpus", use->cpus},
                   {"cpu_efficiency", use->cores / use->cpus},
                   {"memory_bytes", use->memory},
                   {"memory_efficiency", use->peak / use->memory},
                   {"gpus", use->gpus},
                   {"gpu_efficiency", use->gpu_busy},
                   {"time_efficiency", use->seconds / job->time_limit}};
    struct table_builder table = {.out = out};
    table_begin(&table);
    table_add_key(&table, "job");
    table_add_time(&table, "start");
    table_add_time(&table, "end");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        table_add_text(&table, texts[i].name);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        table_add_number(&table, numbers[i].name);
    table_put_text(&table, job->shown_id);
    table_put_number(&table, job->span.start);
    table_put_number(&table, job->span.end);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        table_put_text(&table, texts[i].text);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        table_put_number(&table, numbers[i].value);
    return table_end(&table, err);
}
