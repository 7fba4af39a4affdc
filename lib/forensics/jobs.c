#include "forensics/jobs.h"

#include "base/mem.h"
#include "base/sort.h"

struct job_span *job_list_add(struct job_list *list, struct job_span job)
{
    char *key = mem_format("%zu %s", job.node, job.id);
    size_t number = names_add(&list->keys, key);
    free(key);
    RESERVE(list->latest, list->latest_capacity, list->keys.count)[number] = list->count;
    RESERVE(list->items, list->capacity, list->count + 1)[list->count] = job;
    return &list->items[list->count++];
}

struct job_span *job_list_find(struct job_list *list, size_t node, const char *id)
{
    char *key = mem_format("%zu %s", node, id);
    size_t number = names_find(&list->keys, key);
    free(key);
    return number == NOT_FOUND ? NULL : &list->items[list->latest[number]];
}

static int by_node_and_start(const void *left, const void *right)
{
    const struct job_span *a = ((const struct timed_job *)left)->job;
    const struct job_span *b = ((const struct timed_job *)right)->job;
    int order = a->node != b->node ? (a->node > b->node ? 1 : -1)
                                   : compare_doubles(&a->span.start, &b->span.start);
    return order ? order : ORDER(a, b);
}

void job_list_finish(struct job_list *list)
{
    struct timed_job *jobs = RESIZE(list->by_start, list->count + 1);
    for (size_t i = 0; i < list->count; i++)
        jobs[i] = (struct timed_job){&list->items[i], list->items[i].span.end};
    qsort(jobs, list->count, sizeof *jobs, by_node_and_start);
    for (size_t i = 1; i < list->count; i++)
        if (jobs[i].job->node == jobs[i - 1].job->node)
            jobs[i].latest_end = fmax(jobs[i].latest_end, jobs[i - 1].latest_end);
}

/* Returns the node's first job that starts after the time, or else that reaches it. */
static const struct timed_job *bisect(const struct job_list *list, size_t node, double time,
                                      bool by_start)
{
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct timed_job *timed = &list->by_start[middle];
        bool is_before = timed->job->node != node ? timed->job->node < node
                         : by_start               ? timed->job->span.start <= time
                                                  : timed->latest_end < time;
        *(is_before ? &low : &high) = middle + is_before;
    }
    return list->by_start + low;
}

struct timed_jobs jobs_near(const struct job_list *list, size_t node, struct span span)
{
    return (struct timed_jobs){bisect(list, node, span.start, false),
                               bisect(list, node, span.end, true)};
}

void job_list_free(struct job_list *list)
{
    free(list->items);
    free(list->latest);
    free(list->by_start);
    names_free(&list->keys);
}
