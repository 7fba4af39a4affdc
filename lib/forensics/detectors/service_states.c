#include "forensics/detectors/service_states.h"

#include <ctype.h>

/* Returns whether one of the name's runs of letters is one of the words, in any case. */
static bool has_word(const char *name, const char *const *words)
{
    for (size_t length; *name; name += length + (length == 0)) {
        for (length = 0; isalpha((unsigned char)name[length]);)
            length++;
        for (const char *const *word = words; *word; word++)
            if (strlen(*word) == length && strncasecmp(name, *word, length) == 0)
                return true;
    }
    return false;
}

static struct detection detection_of(const struct state_change *change)
{
    static const char *const drains[] = {"drain", "drained", "draining", "nagiosdrained", NULL};
    static const char *const hardware[] = {"nvidia", "gpu",   "gpus", "ecc",   "edac", "bmc",
                                           "ipmi",   "psu",   "psus", "power", "fan",  "fans",
                                           "raid",   "smart", "dimm", "dimms", NULL};
    static const enum severity severities[] = {[STATE_WARNING] = SEVERITY_WARNING,
                                               [STATE_CRITICAL] = SEVERITY_CRITICAL,
                                               [STATE_UNKNOWN] = SEVERITY_INFO};
    bool is_drain = has_word(change->service, drains) && change->state != STATE_UNKNOWN;
    bool is_hardware =
        change->state == STATE_CRITICAL && !is_drain && has_word(change->service, hardware);
    enum severity severity = is_drain ? SEVERITY_CRITICAL : severities[change->state];
    return (struct detection){.origin = is_drain ? BY_OPERATOR : BY_STATE,
                              .assessment = service_assessment(severity),
                              .span = {change->time, INFINITY},
                              .verdict = is_hardware ? "hardware-error" : VERDICT_ANOMALOUS,
                              .evidence =
                                  is_drain ? "An operator drained the node" : change->evidence,
                              .culprit = is_drain ? NULL : change->service,
                              .confidence = severity_confidence(severity),
                              .state = change->state};
}

static struct detection *open_detection(const struct service_states *states, size_t service)
{
    const struct open_state *open = &states->open[service];
    return open->count ? &states->investigation->nodes[open->node].detections.items[open->count - 1]
                       : NULL;
}

void service_states_take(struct service_states *states, const struct state_change *change)
{
    struct investigation *investigation = states->investigation;
    char *key = mem_format("%zu %s", change->node, change->service);
    size_t known = states->services.count, number = names_add(&states->services, key);
    free(key);
    if (number == known)
        RESIZE(states->open, known + 1)[number] = (struct open_state){.node = change->node};
    struct detection *open = open_detection(states, number);
    /* A failed service that can no longer be asked has not recovered. */
    if (open && (open->state == change->state || change->state == STATE_UNKNOWN))
        return;
    if (open)
        open->span.end = fmax(change->time, open->span.start);
    states->open[number].count = 0;
    investigation->has_states = true;
    if (change->state != STATE_OK) {
        investigation_add_detection(investigation, change->node, detection_of(change));
        states->open[number].count = investigation->nodes[change->node].detections.count;
    }
}

void service_states_close(struct service_states *states, double time)
{
    for (size_t i = 0; i < states->services.count; i++) {
        struct detection *open = open_detection(states, i);
        if (open)
            open->span.end = fmax(time, open->span.start);
    }
    names_free(&states->services);
    free(states->open);
}

struct table_reader {
    struct sink sink;
    struct service_states states;
    struct key_slots keys;
    struct span span;
    double spacing;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    (void)err;
    ((struct table_reader *)sink)->keys = key_slots_of(schema);
    return 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct table_reader *reader = (struct table_reader *)sink;
    (void)err;
    struct state_change change = {.time = row_span(row, &reader->keys).start};
    if (!(fabs(change.time) < 1e12))
        return 0;
    change.node =
        investigation_node(reader->states.investigation, row_text(row, reader->keys.node));
    reader->spacing =
        change.time > reader->span.end ? change.time - reader->span.end : reader->spacing;
    reader->span =
        (struct span){fmin(reader->span.start, change.time), fmax(reader->span.end, change.time)};
    for (size_t i = 0; i < row->schema->count; i++) {
        const struct column *column = &row->schema->columns[i];
        size_t state = column->role == ROLE_KEY ? NOT_FOUND : state_in(row, column);
        if (state > STATE_UNKNOWN)
            continue;
        change.service = column->name;
        change.state = (enum service_state)state;
        service_states_take(&reader->states, &change);
    }
    return 0;
}

int read_state_table(struct investigation *investigation, const struct log_set *logs,
                     const struct log_file *file, struct error *err)
{
    struct table_reader reader = {.sink = {.header = take_header, .row = take_row},
                                  .states.investigation = investigation,
                                  .span = {NAN, NAN}};
    struct filter_options of_nodes = node_filter(investigation->options);
    struct sink *filter = filter_new(&of_nodes, &reader.sink, err);
    int status = filter ? log_set_read_file(logs, file, filter, err) : -1;
    reader.span.end += reader.spacing;
    service_states_close(&reader.states, reader.span.end);
    investigation_cover(investigation, reader.span);
    sink_free(filter);
    free(of_nodes.conditions.items);
    return status;
}
