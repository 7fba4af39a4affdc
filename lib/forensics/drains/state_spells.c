#include "forensics/drains/state_spells.h"

#include <stdio.h>

#include "base/sort.h"
#include "forensics/drains/replay.h"
#include "stream/table_builder.h"

enum { NUMBER_BYTES = 24 };

/* The start or the end of a state, or with NOT_FOUND of a drain. */
struct edge {
    double time;
    size_t service;
    enum service_state state;
    int step;
};

/* How many detections hold a service at each state. */
struct holding {
    int counts[STATE_CRITICAL + 1];
};

/* Returns the number of its column, and adds that if it is new; or NOT_FOUND if it is no state. A
 * job's own fault is none, as it may not drain. */
static size_t service_of(struct names *services, const struct detection *detection)
{
    bool is_check = detection->origin <= BY_EVENT && detection->check &&
                    detection->assessment.scope == SCOPE_NODE;
    if (!is_fault(detection->assessment) || (!is_check && detection->origin != BY_STATE))
        return NOT_FOUND;
    char *name = mem_format("%s:%s", is_check ? "check" : "service",
                            is_check ? detection->verdict : text_or(detection->culprit, "host"));
    size_t number = names_add(services, name);
    free(name);
    return number;
}

static void begin_table(struct table_builder *table, const struct investigation *investigation,
                        struct names *services)
{
    for (size_t node = 0; node < investigation->node_names.count; node++)
        FOR_EACH_DETECTION(detection, &investigation->nodes[node].detections)
            service_of(services, detection);
    free(names_sort(services));
    for (size_t i = 0; i < services->count; i++)
        table_add_text(table, services->items[i]);
}

/* Returns the drain that followed the fault, or NULL; `is_during` tells that one held already. */
static const struct site_drain *drain_after(const struct investigation *investigation,
                                            const struct site_drains *drains, size_t node,
                                            const struct detection *fault, bool *is_during)
{
    double raised = time_raised(fault);
    const struct site_drain *next = site_drain_from(drains, node, raised);
    const struct extent *log = &investigation->nodes[node].log;
    *is_during =
        next && (next->span.start < raised - log->period || next->span.start <= log->start);
    return next && !*is_during && next->span.start <= fault->span.end + DRAIN_HORIZON ? next : NULL;
}

static int by_time(const void *left, const void *right)
{
    return compare_doubles(&((const struct edge *)left)->time, &((const struct edge *)right)->time);
}

/* An event lasts for a step. A state that is stamped a step after its drain is put before it. */
static size_t find_edges(struct edge *edges, const struct investigation *investigation,
                         const struct site_drains *drains, size_t node, struct names *services)
{
    size_t count = 0;
    double step = fmax(investigation->nodes[node].log.period, 60);
    FOR_EACH_DETECTION(fault, &investigation->nodes[node].detections) {
        size_t service = service_of(services, fault);
        bool is_during;
        const struct site_drain *drain =
            drain_after(investigation, drains, node, fault, &is_during);
        if (service == NOT_FOUND)
            continue;
        double start = fmin(time_raised(fault), drain ? drain->span.start - step : INFINITY);
        struct edge edge = {start, service, state_of_severity(fault->assessment.severity), 1};
        edges[count++] = edge;
        edge.time = fmax(fault->span.end, start + step), edge.step = -1;
        edges[count++] = edge;
    }
    for (const struct site_drain *drain = site_drain_from(drains, node, -INFINITY);
         drain && drain < drains->items + drains->count && drain->node == node; drain++) {
        edges[count++] = (struct edge){drain->span.start, NOT_FOUND, STATE_OK, 1};
        edges[count++] = (struct edge){drain->span.end, NOT_FOUND, STATE_OK, -1};
    }
    edges[count++] = (struct edge){investigation->nodes[node].log.start, NOT_FOUND, STATE_OK, 0};
    qsort(edges, count, sizeof *edges, by_time);
    return count;
}

static enum service_state state_held(const struct holding *holding)
{
    return holding->counts[STATE_CRITICAL]  ? STATE_CRITICAL
           : holding->counts[STATE_WARNING] ? STATE_WARNING
                                            : STATE_OK;
}

static void write_node(struct table_builder *table, const struct investigation *investigation,
                       const struct site_drains *drains, size_t node, struct names *services)
{
    struct edge *edges =
        NEW(struct edge, 2 * (investigation->nodes[node].detections.count + drains->count) + 1);
    struct holding *held = NEW(struct holding, services->count + 1);
    size_t count = find_edges(edges, investigation, drains, node, services), drained = 0;
    for (size_t i = 0, faults = 0; i < count; i++) {
        const struct edge *edge = &edges[i];
        *(edge->service == NOT_FOUND ? &drained : &faults) += (size_t)edge->step;
        if (edge->service != NOT_FOUND)
            held[edge->service].counts[edge->state] += edge->step;
        double end = i + 1 < count ? edge[1].time : investigation->nodes[node].log.end;
        if (drained || !(end > edge->time))
            continue;
        const struct site_drain *next = site_drain_from(drains, node, end);
        bool leads = faults > 0 && next && next->span.start >= end &&
                     next->span.start <= end + DRAIN_HORIZON;
        char number[NUMBER_BYTES];
        snprintf(number, sizeof number, "%zu", leads ? (size_t)(next - drains->items) + 1 : 0);
        table_put_number(table, edge->time);
        table_put_text(table, investigation->nodes[node].name);
        table_put_text(table, leads ? "drained" : VERDICT_HEALTHY);
        table_put_text(table, leads ? number : NULL);
        for (size_t service = 0; service < services->count; service++)
            table_put_text(table, service_state_names[state_held(&held[service])]);
    }
    free(edges);
    free(held);
}

int write_state_spells(const struct investigation *investigation, const struct site_drains *drains,
                       struct sink *out, struct error *err)
{
    struct table_builder table = {.out = out};
    struct names services = {0};
    table_begin(&table);
    table_add_time(&table, "time");
    table_add_key(&table, "node");
    table_add_key(&table, "label");
    table_add_key(&table, "drain");
    begin_table(&table, investigation, &services);
    for (size_t node = 0; node < investigation->node_names.count; node++)
        write_node(&table, investigation, drains, node, &services);
    names_free(&services);
    return table_end(&table, err);
}

struct lone_state {
    const struct detection *example;
    size_t times, followed, draining;
    const struct site_drain *latest; /* that followed it */
    size_t drains;
};

static void tally_states(struct lone_state *states, const struct investigation *investigation,
                         const struct site_drains *drains, size_t node, struct names *services)
{
    FOR_EACH_DETECTION(fault, &investigation->nodes[node].detections) {
        size_t service = service_of(services, fault);
        bool is_during;
        const struct site_drain *drain =
            drain_after(investigation, drains, node, fault, &is_during);
        if (service == NOT_FOUND || fault->origin == BY_STATE || is_during)
            continue;
        struct lone_state *state =
            &states[2 * service + (fault->assessment.severity == SEVERITY_CRITICAL)];
        state->example = fault;
        state->times++;
        state->followed += drain != NULL;
        state->draining += fault->assessment.action == ACTION_DRAIN;
        state->drains += drain && drain != state->latest;
        state->latest = drain;
    }
}

int write_lone_states(const struct investigation *investigation, const struct site_drains *drains,
                      struct sink *out, struct error *err)
{
    static const char *const keys[] = {"check", "level", "times", "followed", "drains", "draining"};
    struct table_builder table = {.out = out};
    struct names services = {0};
    table_begin(&table);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        table_add_key(&table, keys[i]);
    begin_table(&table, investigation, &services);
    struct lone_state *states = NEW(struct lone_state, 2 * services.count + 1);
    for (size_t node = 0; node < investigation->node_names.count; node++)
        tally_states(states, investigation, drains, node, &services);
    for (size_t i = 0; i < 2 * services.count; i++) {
        const struct detection *example = states[i].example;
        const size_t counts[] = {states[i].times, states[i].followed, states[i].drains,
                                 states[i].draining};
        char numbers[COUNT_OF(counts)][NUMBER_BYTES];
        if (!example)
            continue;
        table_put_text(&table, example->verdict);
        table_put_text(&table, severity_names[example->assessment.severity]);
        for (size_t k = 0; k < COUNT_OF(counts); k++) {
            snprintf(numbers[k], NUMBER_BYTES, "%zu", counts[k]);
            table_put_text(&table, numbers[k]);
        }
        for (size_t service = 0; service < services.count; service++)
            table_put_text(&table,
                           service_state_names[service == i / 2
                                                   ? state_of_severity(example->assessment.severity)
                                                   : STATE_OK]);
    }
    free(states);
    names_free(&services);
    return table_end(&table, err);
}
