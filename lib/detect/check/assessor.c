#include "detect/check/assessor.h"

#include "frame/evidence.h"
#include "frame/normal_class.h"
#include "frame/prediction.h"

struct assessor {
    struct sink sink;
    struct sink *next;
    const struct rules *rules;
    struct rules of_model;
    struct normal_class normal;
    struct schema *schema;
    struct evidence_slots slots;
    size_t verdict_slot;
    struct field *fields;
};

static int take_header(struct sink *sink, const struct schema *in, struct error *err)
{
    static const char *const names[] = {COLUMN_SEVERITY, COLUMN_SCOPE, COLUMN_ACTION};
    struct assessor *self = (struct assessor *)sink;
    if ((self->verdict_slot = prediction_columns_of(in).predicted_slot) == NOT_FOUND)
        return fail(err, "no column 'predicted'; give it the output of rfpredict");
    rules_free(&self->of_model);
    if (rules_parse(&self->of_model, text_or(recipe_text(&in->recipe, RECIPE_CLASSES), ""),
                    "the model", err) < 0)
        return -1;
    normal_class_bind(&self->normal, in);
    schema_release(self->schema);
    self->schema = schema_copy(in);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (schema_field(in, names[i]) == NOT_FOUND &&
            schema_add(self->schema, names[i], TYPE_TEXT, ROLE_VALUE, err) < 0)
            return -1;
    self->slots = evidence_slots_of(self->schema);
    RESIZE(self->fields, self->schema->field_count);
    return sink_header(self->next, self->schema, err);
}

static struct assessment assessment_of(const struct assessor *self, const char *class)
{
    const struct class_assessments *sources[] = {&self->rules->classes, &self->of_model.classes};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        size_t number = names_find(&sources[i]->names, class);
        if (number != NOT_FOUND)
            return sources[i]->of[number];
    }
    const struct check *check = rules_find_check(self->rules, class);
    return check ? (struct assessment){SEVERITY_WARNING, check->scope, check->action}
                 : (struct assessment){0};
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct assessor *self = (struct assessor *)sink;
    for (size_t i = 0; i < self->schema->field_count; i++)
        self->fields[i] = i < row->schema->field_count ? row->fields[i] : MISSING_FIELD;
    const char *class = row_text(row, self->verdict_slot);
    if (class && !normal_class_is(&self->normal, class) &&
        !self->fields[self->slots.severity].text) {
        struct assessment assessment = assessment_of(self, class);
        self->fields[self->slots.severity].text = severity_names[assessment.severity];
        self->fields[self->slots.scope].text = scope_names[assessment.scope];
        self->fields[self->slots.action].text = action_names[assessment.action];
    }
    return sink_row(self->next, &(struct row){self->schema, self->fields, row->cells}, err);
}

static void release(struct sink *sink)
{
    struct assessor *self = (struct assessor *)sink;
    rules_free(&self->of_model);
    normal_class_free(&self->normal);
    schema_release(self->schema);
    free(self->fields);
    free(self);
}

struct sink *assessor_new(const struct rules *rules, struct sink *next)
{
    struct assessor *self = NEW(struct assessor, 1);
    *self = (struct assessor){.sink = {.header = take_header, .row = take_row, .free = release},
                              .next = next,
                              .rules = rules};
    return &self->sink;
}
