#include "forensics/investigation.h"

#include <pthread.h>

#include "forensics/job/privacy.h"

size_t investigation_node(struct investigation *self, const char *name)
{
    size_t known = self->node_names.count, node = names_add(&self->node_names, text_or(name, ""));
    if (node == known)
        RESIZE(self->nodes, known + 1)
    [node] = (struct node_record){.name = self->node_names.items[node]};
    return node;
}

const char *investigation_text(struct investigation *self, const char *text)
{
    if (!text || !*text)
        return NULL;
    char *private = self->options->job ? without_long_paths(text) : NULL;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    size_t number = names_add(&self->texts, text_or(private, text));
    text = self->texts.items[number];
    pthread_mutex_unlock(&lock);
    free(private);
    return text;
}

struct detection *investigation_list_detection(struct investigation *self,
                                               struct detection_list *list,
                                               struct detection detection)
{
    const char **texts[] = {&detection.verdict, &detection.evidence, &detection.culprit,
                            &detection.program, &detection.device,   &detection.job,
                            &detection.user};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = investigation_text(self, *texts[i]);
    if (detection.origin != BY_MODEL)
        detection.check = rules_find_check(&self->rules, detection.verdict);
    RESERVE(list->items, list->capacity, list->count + 1)[list->count] = detection;
    return &list->items[list->count++];
}

struct job_span *investigation_add_job(struct investigation *self, size_t node, const char *id,
                                       struct span span)
{
    char *title = mem_format("Job %s", id);
    struct job_span job = {.node = node,
                           .id = investigation_text(self, id),
                           .span = span,
                           .title = investigation_text(self, title)};
    free(title);
    return job_list_add(&self->jobs, job);
}

void investigation_cover(struct investigation *self, struct span span)
{
    self->extent.start = fmin(self->extent.start, span.start);
    self->extent.end = fmax(self->extent.end, span.end);
}

void investigation_free(struct investigation *self)
{
    for (size_t i = 0; i < self->node_names.count; i++) {
        trace_free(&self->nodes[i].trace);
        free(self->nodes[i].coverage);
        free(self->nodes[i].detections.items);
        free(self->nodes[i].asked);
    }
    incident_list_free(&self->incidents);
    finding_list_free(&self->findings);
    free(self->given.items);
    job_usage_free(&self->usage);
    free(self->nodes);
    job_list_free(&self->jobs);
    rules_free(&self->rules);
    metric_table_free(&self->metrics);
    ranking_free(&self->peers);
    names_free(&self->node_names);
    names_free(&self->texts);
    names_free(&self->context);
    names_free(&self->remarks);
}
