#include "frame/usage.h"

#include "base/mem.h"

size_t usage_rows(enum usage_table table)
{
    return table == USAGE_BY_PROGRAM ? MOST_USAGE_ROWS : 3;
}

char *usage_column_name(enum usage_table table, size_t row, enum usage_part part)
{
    static const char *const tables[] = {"program", "user", "job"};
    static const char *const parts[] = {"command", "user",  "job", "processes",
                                        "cores",   "bytes", "io"};
    if ((part == USE_COMMAND && table != USAGE_BY_PROGRAM) ||
        (part == USE_JOB && table == USAGE_BY_USER))
        return NULL;
    return mem_format("%s%zu_%s::top", tables[table], row + 1, parts[part]);
}
