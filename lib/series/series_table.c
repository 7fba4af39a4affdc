#include "series/series_table.h"

#include <math.h>

#include "base/limits.h"
#include "base/mem.h"

static uint64_t hash_of(const char *node, const char *job)
{
    return hash_text(text_or(node, "")) + (job ? 31 * hash_text(job) : 0);
}

static struct series **bucket_of(const struct series_table *table, uint64_t hash)
{
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void add_to_bucket(struct series_table *table, struct series *series)
{
    struct series **bucket = bucket_of(table, series->hash);
    series->next_in_bucket = *bucket;
    *bucket = series;
}

static void grow(struct series_table *table)
{
    free(table->buckets);
    table->bucket_count = max_size(16, table->bucket_count * 4);
    table->buckets = NEW(struct series *, table->bucket_count);
    for (struct series *series = table->oldest; series; series = series->newer)
        add_to_bucket(table, series);
}

static void unlink_series(struct series_table *table, struct series *series)
{
    *(series == table->oldest ? &table->oldest : &series->older->newer) = series->newer;
    *(series == table->newest ? &table->newest : &series->newer->older) = series->older;
}

static bool is_named(const struct series *series, const char *node, const char *job)
{
    return same_text(series->node, node) && same_text(series->job, job);
}

struct series *series_table_find(const struct series_table *table, const char *node,
                                 const char *job)
{
    /* Nodes mostly come in the order of the round before, each with one row or a few. */
    if (table->oldest && is_named(table->oldest, node, job))
        return table->oldest;
    if (table->newest && is_named(table->newest, node, job))
        return table->newest;
    uint64_t hash = hash_of(node, job);
    struct series *series = table->count ? *bucket_of(table, hash) : NULL;
    while (series && !(series->hash == hash && is_named(series, node, job)))
        series = series->next_in_bucket;
    return series;
}

/* The names follow the series in one allocation, so that a look-up touches few cache lines. */
static struct series *series_new(const char *node, const char *job)
{
    size_t node_bytes = node ? strlen(node) + 1 : 0, job_bytes = job ? strlen(job) + 1 : 0;
    struct series *series = mem_resize(NULL, sizeof *series + node_bytes + job_bytes, 1);
    char *names = (char *)(series + 1);
    *series = (struct series){.node = node ? memcpy(names, node, node_bytes) : NULL,
                              .job = job ? memcpy(names + node_bytes, job, job_bytes) : NULL,
                              .time = NAN,
                              .hash = hash_of(node, job)};
    return series;
}

static void link_series(struct series_table *table, struct series *series, uint64_t round)
{
    series->seen = round;
    series->older = table->newest;
    series->newer = NULL;
    *(table->newest ? &table->newest->newer : &table->oldest) = series;
    table->newest = series;
}

void series_table_renew(struct series_table *table, struct series *series, uint64_t round)
{
    unlink_series(table, series);
    link_series(table, series, round);
}

struct series *series_table_touch(struct series_table *table, const char *node, const char *job,
                                  uint64_t round, struct error *err)
{
    struct series *series = series_table_find(table, node, job);
    if (series) {
        series_table_renew(table, series, round);
        return series;
    }
    if (table->count >= MAX_SERIES) {
        error_set(err, ERROR_DATA,
                  "more than %d live series, which is the limit; check --node and --job",
                  MAX_SERIES);
        return NULL;
    }
    if (table->count >= table->bucket_count)
        grow(table);
    series = series_new(node, job);
    add_to_bucket(table, series);
    table->count++;
    link_series(table, series, round);
    return series;
}

struct series *series_table_idle(const struct series_table *table, uint64_t round, uint64_t rounds)
{
    return table->oldest && round - table->oldest->seen >= rounds ? table->oldest : NULL;
}

void series_table_remove(struct series_table *table, struct series *series)
{
    struct series **link = bucket_of(table, series->hash);
    while (*link != series)
        link = &(*link)->next_in_bucket;
    *link = series->next_in_bucket;
    unlink_series(table, series);
    table->count--;
    free(series->link);
    free(series);
}

void series_table_free(struct series_table *table, void (*free_state)(void *state))
{
    for (struct series *series = table->oldest, *newer; series; series = newer) {
        newer = series->newer;
        free_state(series->state);
        free(series->link);
        free(series);
    }
    free(table->buckets);
    *table = (struct series_table){0};
}

void series_tick(struct series *series, struct fleet_clock *clock, double time)
{
    series->link = series->link ? series->link : NEW(struct clock_link, 1);
    fleet_clock_tick(clock, series->link, time);
}
