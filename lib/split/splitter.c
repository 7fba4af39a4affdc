#include "split/splitter.h"

#include "stream/report.h"
#include "stream/spool.h"

struct splitter {
    struct sink sink;
    struct sink *next;
    enum split_output output;
    struct split_plan plan;
    struct spool spool; /* not open for a list, or when each row shows its own part */
};

/* The second pass. */
struct marker {
    struct sink sink;
    const struct splitter *splitter;
    size_t rows;
    struct schema *schema;
    size_t part_slot, *field_slots;
    struct field *fields;
};

static const char *key_name(const struct splitter *splitter)
{
    return split_has_test_part(splitter->plan.options) ? "part" : "fold";
}

static int mark_header(struct sink *sink, const struct schema *found, struct error *err)
{
    struct marker *marker = (struct marker *)sink;
    const struct splitter *splitter = marker->splitter;
    if (splitter->output != MARK_PARTS)
        return sink_header(splitter->next, found, err);
    schema_release(marker->schema);
    struct schema *schema = marker->schema = schema_with_keys_of(found, found->kind);
    schema->depth = found->depth;
    if (schema_need_key(schema, key_name(splitter), &marker->part_slot, err) < 0)
        return -1;
    RESIZE(marker->field_slots, found->field_count);
    for (const struct column *c = found->columns; c != found->columns + found->count; c++) {
        if (c->role != ROLE_KEY && schema_find(schema, c->name))
            return fail(err, "the input has a column '%s' already; leave it out with tscat --drop",
                        c->name);
        if (c->role != ROLE_KEY && schema_add(schema, c->name, c->type, c->role, err) < 0)
            return -1;
        if (column_is_field(c))
            marker->field_slots[c->slot] = schema_field(schema, c->name);
    }
    RESIZE(marker->fields, schema->field_count);
    return sink_header(splitter->next, schema, err);
}

static int mark_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct marker *marker = (struct marker *)sink;
    const struct splitter *splitter = marker->splitter;
    uint32_t part = splitter->plan.cards[marker->rows++].part;
    if (splitter->output != MARK_PARTS || part == NO_PART)
        return part == splitter->output ? sink_row(splitter->next, row, err) : 0;
    for (size_t i = 0; i < row->schema->field_count; i++)
        marker->fields[marker->field_slots[i]] = row->fields[i];
    marker->fields[marker->part_slot] = (struct field){splitter->plan.parts.items[part], NAN};
    return sink_row(splitter->next, &(struct row){marker->schema, marker->fields, row->cells}, err);
}

static int write_rows(struct splitter *splitter, struct error *err)
{
    struct marker marker = {.sink = {mark_header, mark_row, NULL, NULL}, .splitter = splitter};
    int status = spool_replay(&splitter->spool, &marker.sink, err);
    schema_release(marker.schema);
    free(marker.field_slots);
    free(marker.fields);
    return status;
}

static int write_list(const struct splitter *splitter, struct error *err)
{
    const struct split_plan *plan = &splitter->plan;
    struct tally {
        double rows, labelled, anomalous;
    } *tallies = NEW(struct tally, plan->parts.count);
    for (const struct card *card = plan->cards; card < plan->cards + plan->count; card++) {
        if (card->part == NO_PART)
            continue;
        tallies[card->part].rows++;
        tallies[card->part].labelled += card->class_id != CLASS_NONE;
        tallies[card->part].anomalous += card->class_id >= FIRST_ANOMALY;
    }
    struct report report = {.out = splitter->next};
    report_begin(&report);
    report_add_text(&report, key_name(splitter));
    report_add_number(&report, "rows");
    report_add_number(&report, "labelled");
    report_add_number(&report, "anomalous");
    for (size_t part = 0; part < plan->parts.count; part++) {
        report_text(&report, plan->parts.items[part]);
        report_number(&report, tallies[part].rows);
        report_number(&report, tallies[part].labelled);
        report_number(&report, tallies[part].anomalous);
    }
    free(tallies);
    return report_end(&report, err);
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct splitter *splitter = (struct splitter *)sink;
    if (split_plan_bind(&splitter->plan, schema, err) < 0)
        return -1;
    if (splitter->spool.writer)
        return sink_header(writer_sink(splitter->spool.writer), schema, err);
    return splitter->output == LIST_PARTS ? 0 : sink_header(splitter->next, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct splitter *splitter = (struct splitter *)sink;
    if (split_plan_add(&splitter->plan, row, err) < 0)
        return -1;
    if (splitter->spool.writer)
        return sink_row(writer_sink(splitter->spool.writer), row, err);
    bool taken = splitter->output != LIST_PARTS &&
                 split_plan_latest_side(&splitter->plan) == splitter->output;
    return taken ? sink_row(splitter->next, row, err) : 0;
}

static int finish(struct sink *sink, struct error *err)
{
    struct splitter *splitter = (struct splitter *)sink;
    if (split_plan_decide(&splitter->plan, err) < 0)
        return -1;
    if (splitter->spool.writer)
        return write_rows(splitter, err);
    return splitter->output == LIST_PARTS ? write_list(splitter, err) : 0;
}

static void release(struct sink *sink)
{
    struct splitter *splitter = (struct splitter *)sink;
    split_plan_free(&splitter->plan);
    spool_close(&splitter->spool);
    free(splitter);
}

struct sink *splitter_new(const struct split_options *options, enum split_output output,
                          struct sink *next, struct error *err)
{
    struct splitter *splitter = NEW(struct splitter, 1);
    *splitter = (struct splitter){.sink = {take_header, take_row, finish, release},
                                  .next = next,
                                  .output = output,
                                  .plan.options = options};
    bool one_pass =
        output == LIST_PARTS ||
        (output != MARK_PARTS && options->method == SPLIT_VALUES && options->anomaly_share == 0);
    if (one_pass || spool_open(&splitter->spool, err) == 0)
        return &splitter->sink;
    release(&splitter->sink);
    return NULL;
}
