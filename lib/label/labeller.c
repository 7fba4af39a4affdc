#include "label/labeller.h"

#include "base/note.h"
#include "frame/keys.h"
#include "frame/normal_class.h"
#include "frame/prediction.h"

struct labeller {
    struct sink sink;
    struct sink *next;
    struct labels *labels;
    struct schema *schema;
    struct key_slots input_keys;
    size_t *key_slots, key_count;
    size_t *field_slots; /* where each of the input's fields goes */
    struct field *fields;
    const char **values;
    size_t rows, covered;
};

static int add_values(struct schema *schema, const struct schema *found, size_t *field_slots,
                      struct error *err)
{
    for (const struct column *c = found->columns; c != found->columns + found->count; c++) {
        if (c->role != ROLE_KEY && schema_find(schema, c->name))
            return fail(err, "'%s' is a column of the input and of the labels; rename one",
                        c->name);
        if (c->role != ROLE_KEY && schema_add(schema, c->name, c->type, c->role, err) < 0)
            return -1;
        if (column_is_field(c))
            field_slots[c->slot] = schema_field(schema, c->name);
    }
    return 0;
}

/* Returns the normal class, if the file lists only one fault or only Slurm's states; else NULL. */
static const char *class_of_rest(const struct labels *labels)
{
    struct names classes = {0};
    labels_list_classes(labels, &classes);
    bool lists_faults = classes.count > 0;
    for (size_t i = 0; i < classes.count; i++)
        lists_faults &= classes.count == 1 ? !is_usual_normal_name(classes.items[i])
                                           : strcasestr(classes.items[i], "drain") ||
                                                 strcasestr(classes.items[i], "down");
    const char *rest = !lists_faults                      ? NULL
                       : same_text(classes.items[0], "1") ? "0"
                                                          : VERDICT_HEALTHY;
    names_free(&classes);
    return rest;
}

static int take_header(struct sink *sink, const struct schema *found, struct error *err)
{
    struct labeller *labeller = (struct labeller *)sink;
    if (found->kind == KIND_MODEL)
        return fail(err, "expected rows to label but found a model; check the order of the files");
    schema_release(labeller->schema);
    struct schema *schema = labeller->schema = schema_with_keys_of(found, found->kind);
    schema->depth = found->depth;
    const char *rest =
        labeller->labels && found->kind <= KIND_SAMPLES ? class_of_rest(labeller->labels) : NULL;
    if (rest)
        recipe_set_text(&schema->recipe, RECIPE_UNLABELLED, rest);
    int status = 0;
    for (size_t i = 0; i < labeller->key_count && status == 0; i++)
        status = schema_need_key(
            schema, labeller->labels ? labels_keys(labeller->labels)->items[i] : "label",
            &labeller->key_slots[i], err);
    RESIZE(labeller->field_slots, found->field_count);
    if (status < 0 || add_values(schema, found, labeller->field_slots, err) < 0)
        return -1;
    RESIZE(labeller->fields, schema->field_count);
    labeller->input_keys = key_slots_of(found);
    return sink_header(labeller->next, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct labeller *labeller = (struct labeller *)sink;
    struct field *fields = labeller->fields;
    for (size_t i = 0; i < labeller->key_count; i++)
        fields[labeller->key_slots[i]] = MISSING_FIELD;
    for (size_t i = 0; i < row->schema->field_count; i++)
        fields[labeller->field_slots[i]] = row->fields[i];
    for (size_t i = 0; i < labeller->key_count; i++)
        labeller->values[i] = labeller->labels ? fields[labeller->key_slots[i]].text : NULL;
    labeller->rows++;
    const struct key_slots *keys = &labeller->input_keys;
    struct span span = row_span(row, keys);
    if (labeller->labels)
        labeller->covered +=
            labels_look_up(labeller->labels, row_text(row, keys->node), row_text(row, keys->job),
                           span.start, span.end, labeller->values);
    for (size_t i = 0; i < labeller->key_count; i++)
        fields[labeller->key_slots[i]].text = labeller->values[i];
    return sink_row(labeller->next, &(struct row){labeller->schema, fields, row->cells}, err);
}

static int finish(struct sink *sink, struct error *err)
{
    (void)err;
    const struct labeller *labeller = (struct labeller *)sink;
    if (labeller->labels && labels_row_count(labeller->labels) && labeller->rows &&
        !labeller->covered)
        note("the labels cover none of the %zu rows; check their nodes, jobs, times and time zone",
             labeller->rows);
    else if (labeller->labels && labeller->rows)
        labels_report_unmatched(labeller->labels);
    return 0;
}

static void release(struct sink *sink)
{
    struct labeller *labeller = (struct labeller *)sink;
    schema_release(labeller->schema);
    free(labeller->key_slots);
    free(labeller->field_slots);
    free(labeller->fields);
    free(labeller->values);
    free(labeller);
}

struct sink *labeller_new(struct labels *labels, struct sink *next)
{
    size_t count = labels ? labels_keys(labels)->count : 1;
    struct labeller *labeller = NEW(struct labeller, 1);
    *labeller = (struct labeller){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .next = next,
        .labels = labels,
        .key_slots = NEW(size_t, count),
        .key_count = count,
        .values = NEW(const char *, count),
    };
    return &labeller->sink;
}
