#include "forensics/drains/site_drains.h"

#include "base/sort.h"
#include "forensics/detectors/event_logs.h"
#include "format/slurm.h"
#include "frame/normal_class.h"
#include "label/scope.h"
#include "stream/reader.h"

struct drain_reader {
    struct sink sink;
    struct site_drains *drains;
    struct investigation *investigation;
};

static void add_drain(struct site_drains *drains, struct site_drain drain)
{
    RESERVE(drains->items, drains->capacity, drains->count + 1)[drains->count] = drain;
    drains->count++;
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    (void)sink;
    return key_slots_of(schema).start == NOT_FOUND
               ? fail(err, "a table of drains needs the columns node, start and end")
               : 0;
}

/* Slurm also records planned work and nodes that sleep. */
static bool is_for_fault(const char *state)
{
    return !state || !(is_usual_normal_name(state) || same_text(state, LABEL_SKIP) ||
                       strstr(state, "MAINT") || strstr(state, "POWER") ||
                       strstr(state, "FUTURE") || strstr(state, "REBOOT"));
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct drain_reader *reader = (struct drain_reader *)sink;
    struct investigation *investigation = reader->investigation;
    struct scope scope = scope_of(row);
    size_t nodes = investigation->node_names.count;
    if (!is_for_fault(row_key(row, "label")) || isnan(scope.start))
        return 0;
    if (scope.end < scope.start)
        return fail(err, "the drain ends before it starts; swap or correct its times");
    size_t node = scope.node   ? find_host(investigation, nodes, scope.node)
                  : nodes == 1 ? 0
                               : NOT_FOUND;
    const char *reason =
        text_or(row_key(row, "reason"), text_or(row_key(row, "Reason"), row_key(row, "label")));
    if (node == NOT_FOUND)
        reader->drains->unobserved++;
    else
        add_drain(reader->drains,
                  (struct site_drain){node,
                                      {scope.start, isnan(scope.end) ? INFINITY : scope.end},
                                      investigation_text(investigation, reason)});
    return 0;
}

static void take_detections(struct site_drains *drains, const struct investigation *investigation,
                            size_t node)
{
    size_t downtime = NOT_FOUND;
    FOR_EACH_DETECTION(detection, &investigation->nodes[node].detections) {
        if (detection->origin == BY_OPERATOR)
            add_drain(drains, (struct site_drain){node, detection->span, NULL});
        if (!same_text(detection->event, "downtime"))
            continue;
        if (downtime != NOT_FOUND)
            drains->items[downtime].span.end = detection->span.start;
        downtime = glob_matches("Scheduled downtime is on*", text_or(detection->evidence, ""))
                       ? drains->count
                       : NOT_FOUND;
        if (downtime != NOT_FOUND)
            add_drain(drains, (struct site_drain){
                                  node, {detection->span.start, INFINITY}, "a downtime in Nagios"});
    }
}

static int by_node_and_time(const void *left, const void *right)
{
    const struct site_drain *a = left, *b = right;
    return ORDER(a->node, b->node) ?: compare_doubles(&a->span.start, &b->span.start) ?: strcmp(text_or(a->reason, ""), text_or(b->reason, ""));
}

/* Slurm starts a new event at each change of state or of reason. */
static void merge_and_cut(struct site_drains *drains, const struct investigation *investigation)
{
    size_t kept = 0;
    for (size_t i = 0; i < drains->count; i++) {
        struct site_drain drain = drains->items[i], *last = kept ? &drains->items[kept - 1] : NULL;
        const struct extent *log = &investigation->nodes[drain.node].log;
        bool is_outside = drain.span.start >= log->end || drain.span.end < log->start;
        drains->unobserved += is_outside;
        drain.span.end = fmin(drain.span.end, log->end);
        if (!is_outside && last && last->node == drain.node &&
            drain.span.start <= last->span.end + node_tolerance(investigation, drain.node))
            last->span = span_union(last->span, drain.span);
        else if (!is_outside)
            drains->items[kept++] = drain;
    }
    drains->count = kept;
}

int site_drains_read(struct site_drains *drains, struct investigation *investigation,
                     const struct log_set *logs, struct error *err)
{
    struct drain_reader reader = {{.header = take_header, .row = take_row}, drains, investigation};
    int status = 0;
    for (const struct log_file *file = logs->files; file < logs->files + logs->count && status == 0;
         file++) {
        if (file->probe.kind != LOG_OF_DRAINS)
            continue;
        struct sink *translator = slurm_drains_new(&reader.sink);
        status = read_file_into(file->path, &(struct read_options){.csv.all_text = true},
                                translator, err);
        sink_free(translator);
    }
    for (size_t node = 0; node < investigation->node_names.count; node++)
        take_detections(drains, investigation, node);
    if (drains->count > 1)
        qsort(drains->items, drains->count, sizeof *drains->items, by_node_and_time);
    merge_and_cut(drains, investigation);
    return status;
}

const struct site_drain *site_drain_from(const struct site_drains *drains, size_t node, double time)
{
    size_t low = 0;
    for (size_t high = drains->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct site_drain *drain = &drains->items[middle];
        bool is_before = drain->node < node || (drain->node == node && drain->span.end < time);
        *(is_before ? &low : &high) = middle + is_before;
    }
    return low < drains->count && drains->items[low].node == node ? &drains->items[low] : NULL;
}
