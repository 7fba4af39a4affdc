#include "report/episode_row.h"

static const struct prediction_layout layout = {.reasons = SHOWN_METRICS};

struct schema *episode_row_schema(const char *normal, bool has_evidence, struct error *err)
{
    struct schema *keys = schema_new(KIND_PREDICTIONS);
    schema_append(keys, "node", TYPE_TEXT, ROLE_KEY);
    schema_append(keys, "start", TYPE_DOUBLE, ROLE_KEY);
    schema_append(keys, "end", TYPE_DOUBLE, ROLE_KEY);
    /* The rows have no p_CLASS columns and no normal verdict, so only the recipe can name it. */
    if (strcmp(normal, VERDICT_HEALTHY) != 0)
        recipe_set_text(&keys->recipe, RECIPE_HEALTHY, normal);
    struct schema *schema = prediction_schema(&layout, keys, err);
    static const char *const names[] = {COLUMN_EVIDENCE, COLUMN_CULPRIT, COLUMN_SEVERITY,
                                        COLUMN_SCOPE,    COLUMN_ACTION,  COLUMN_ADVICE};
    for (size_t i = 0; schema && has_evidence && i < COUNT_OF(names); i++)
        schema_append(schema, names[i], TYPE_TEXT, ROLE_VALUE);
    schema_release(keys);
    return schema;
}

int episode_row_write(const struct episode_row *episode, const struct schema *schema,
                      struct sink *out, struct error *err)
{
    enum { KEYS = 3 };
    struct field fields[KEYS + 1 + SHOWN_METRICS * REASON_PARTS + EVIDENCE_TEXTS + MORE_COLUMNS] = {
        {*episode->node ? episode->node : NULL, NAN},
        {NULL, episode->span.start},
        {NULL, episode->span.end}};
    double numbers[1 + SHOWN_METRICS * REASON_PARTS + MORE_COLUMNS];
    struct prediction row = {&layout, fields + KEYS, numbers};
    prediction_set_verdict(&row, episode->verdict, episode->confidence);
    for (size_t i = 0; i < SHOWN_METRICS; i++)
        prediction_set_reason(&row, i, i < episode->reason_count ? &episode->reasons[i] : NULL);
    struct evidence_slots slots = evidence_slots_of(schema);
    evidence_put((struct evidence){.culprit = episode->culprit,
                                   .sentence = episode->evidence,
                                   .assessment = episode->assessment,
                                   .advice = episode->advice},
                 &slots, fields, (union cell *)numbers);
    for (size_t first = slots.advice + 1, i = first;
         slots.advice != NOT_FOUND && i < schema->field_count; i++)
        fields[i] = episode->more_fields[i - first];
    memcpy(numbers + prediction_number_count(&layout), episode->more_numbers,
           sizeof episode->more_numbers);
    return sink_row(out, &(struct row){schema, fields, as_cells(numbers)}, err);
}
