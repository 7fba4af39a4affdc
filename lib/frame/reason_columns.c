#include "frame/reason_columns.h"

#include "base/mem.h"

static const char *const stems[REASON_PARTS] = {"reason", "share", "effect", "feature",
                                                "value",  "low",   "high"};

char *reason_column_name(enum reason_part part, size_t number)
{
    return mem_format("%s%zu", stems[part], number);
}

int schema_add_reasons(struct schema *schema, size_t count, struct error *err)
{
    int status = 0;
    for (size_t number = 1; number <= count; number++) {
        for (enum reason_part part = 0; part < REASON_PARTS && status == 0; part++) {
            char *name = reason_column_name(part, number);
            bool text = part == REASON_METRIC || part == REASON_FEATURE;
            status = schema_add(schema, name, text ? TYPE_TEXT : TYPE_DOUBLE, ROLE_VALUE, err);
            free(name);
        }
    }
    return status;
}

void put_reason(const struct metric_reason *reason, size_t at, struct field *texts, double *numbers)
{
    static const struct metric_reason none = {NULL, NAN, NAN, NULL, NAN, NAN, NAN};
    reason = reason ? reason : &none;
    double own[NUMBERS_A_REASON] = {reason->share, reason->effect, reason->value, reason->low,
                                    reason->high};
    memcpy(numbers + at * NUMBERS_A_REASON, own, sizeof own);
    texts[at * TEXTS_A_REASON] = (struct field){reason->metric, NAN};
    texts[at * TEXTS_A_REASON + 1] = (struct field){reason->feature, NAN};
}

bool is_reason_column(const struct column *column)
{
    for (size_t part = 0; part < REASON_PARTS && column->role != ROLE_KEY; part++) {
        size_t length = strlen(stems[part]);
        if (strncmp(column->name, stems[part], length) == 0 && column->name[length] &&
            !column->name[length + strspn(column->name + length, "0123456789")])
            return true;
    }
    return false;
}

size_t metric_name_length(const char *column)
{
    const char *from = text_or(strstr(column, "::"), column);
    const char *end = *from ? strstr(from + 1, "__") : NULL;
    return end ? (size_t)(end - column) : strlen(column);
}
