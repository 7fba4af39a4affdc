#include "frame/reason_columns.h"

#include "base/mem.h"

static const char *const stems[REASON_PARTS] = {"reason", "share", "effect", "feature",
                                                "value",  "low",   "high"};

char *reason_column_name(enum reason_part part, size_t number)
{
    return mem_format("%s%zu", stems[part], number);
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
