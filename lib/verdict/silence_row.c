#include "verdict/silence_row.h"

#include "base/mem.h"
#include "frame/evidence.h"
#include "frame/prediction.h"

static void set_field(struct field *fields, size_t slot, const char *text, double number)
{
    if (slot != NOT_FOUND)
        fields[slot] = (struct field){text, number};
}

int write_silence_row(const struct schema *schema, const struct silence *silence, struct sink *next,
                      struct error *err)
{
    struct field *fields = NEW(struct field, schema->field_count);
    union cell *cells = NEW(union cell, schema->width + 1);
    for (size_t i = 0; i < schema->field_count; i++)
        fields[i] = MISSING_FIELD;
    for (size_t i = 0; i < schema->width; i++)
        cells[i].count = MISSING_COUNT;
    struct key_slots keys = key_slots_of(schema);
    struct evidence_slots evidence = evidence_slots_of(schema);
    set_field(fields, keys.node, silence->node, NAN);
    set_field(fields, keys.job, silence->job, NAN);
    if (keys_have_span(&keys)) {
        set_field(fields, keys.start, NULL, silence->span.start);
        set_field(fields, keys.end, NULL, silence->span.end);
    } else {
        set_field(fields, keys.time, NULL, silence->span.end);
    }
    set_field(fields, prediction_columns_of(schema).predicted_slot, VERDICT_SILENT, NAN);
    evidence_put((struct evidence){.since = silence->span.start,
                                   .sentence = silence->evidence,
                                   .assessment = NO_DATA_ASSESSMENT},
                 &evidence, fields, cells);
    int status = sink_row(next, &(struct row){schema, fields, cells}, err);
    free(fields);
    free(cells);
    return status;
}
