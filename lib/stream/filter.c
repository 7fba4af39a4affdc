#include "stream/filter.h"

#include "base/mem.h"
#include "frame/keys.h"
#include "stream/condition.h"
#include "text/moment.h"

struct filter {
    struct sink sink;
    struct sink *next;
    const struct column_choice *choice;
    struct condition *conditions;
    size_t condition_count;
    double since, until;

    struct schema *found, *kept;
    struct key_slots keys;
    size_t *field_sources, *cell_sources;
    struct field *fields;
    union cell *cells;
};

static bool has_time_bounds(const struct filter *filter)
{
    return isfinite(filter->since) || isfinite(filter->until);
}

static void choose_columns(struct filter *filter, const struct schema *schema)
{
    schema_release(filter->kept);
    struct schema *kept = filter->kept = schema_like(schema);
    RESIZE(filter->field_sources, schema->field_count);
    RESIZE(filter->cell_sources, schema->width);
    for (size_t i = 0; i < schema->count; i++) {
        const struct column *column = &schema->columns[i];
        size_t *sources = column_is_field(column) ? filter->field_sources : filter->cell_sources;
        if (column_is_chosen(filter->choice, column))
            sources[schema_append(kept, column->name, column->type, column->role)] = column->slot;
    }
    RESIZE(filter->fields, kept->field_count);
    RESIZE(filter->cells, kept->width * kept->depth);
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct filter *filter = (struct filter *)sink;
    if (!filter->found && check_keep_patterns(&filter->choice->keep, schema, err) < 0)
        return -1;
    schema_assign(&filter->found, schema);
    for (size_t i = 0; i < filter->condition_count; i++)
        if (condition_bind(&filter->conditions[i], schema, err) < 0)
            return -1;
    filter->keys = key_slots_of(schema);
    if (has_time_bounds(filter) && !keys_have_start(&filter->keys))
        return fail(err,
                    "no column of times, which --since and --until need; name one with --time");
    choose_columns(filter, schema);
    return sink_header(filter->next, filter->kept, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct filter *filter = (struct filter *)sink;
    double time = row_span(row, &filter->keys).start;
    if (has_time_bounds(filter) && !(time >= filter->since && time < filter->until))
        return 0;
    for (size_t i = 0; i < filter->condition_count; i++)
        if (!condition_holds(&filter->conditions[i], row))
            return 0;
    const struct schema *kept = filter->kept;
    if (kept->count == row->schema->count)
        return sink_row(filter->next, &(struct row){kept, row->fields, row->cells}, err);
    for (size_t i = 0; i < kept->field_count; i++)
        filter->fields[i] = row->fields[filter->field_sources[i]];
    for (size_t sample = 0; sample < kept->depth; sample++)
        for (size_t i = 0; i < kept->width; i++)
            filter->cells[sample * kept->width + i] =
                row->cells[sample * row->schema->width + filter->cell_sources[i]];
    return sink_row(filter->next, &(struct row){kept, filter->fields, filter->cells}, err);
}

static void release(struct sink *sink)
{
    struct filter *filter = (struct filter *)sink;
    for (size_t i = 0; i < filter->condition_count; i++)
        condition_free(&filter->conditions[i]);
    free(filter->conditions);
    schema_release(filter->found);
    schema_release(filter->kept);
    free(filter->field_sources);
    free(filter->cell_sources);
    free(filter->fields);
    free(filter->cells);
    free(filter);
}

struct sink *filter_new(const struct filter_options *options, struct sink *next, struct error *err)
{
    struct filter *filter = NEW(struct filter, 1);
    *filter = (struct filter){
        .sink = {.header = take_header, .row = take_row, .free = release},
        .next = next,
        .choice = &options->columns,
        .conditions = NEW(struct condition, options->conditions.count),
        .condition_count = options->conditions.count,
        .since = -INFINITY,
        .until = INFINITY,
    };
    bool valid = parse_span_options("", options->since, options->until, &filter->since,
                                    &filter->until, err) == 0;
    for (size_t i = 0; i < filter->condition_count && valid; i++)
        valid = condition_parse(&filter->conditions[i], options->conditions.items[i], err) == 0;
    if (valid)
        return &filter->sink;
    release(&filter->sink);
    return NULL;
}
