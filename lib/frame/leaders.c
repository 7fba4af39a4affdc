#include "frame/leaders.h"

#include <strings.h>

#include "base/mem.h"

#define SOURCE "::top"

const char *const leader_kind_names[] = {"cpu",    "newcomer", "kernel", "memory", "size", "io",
                                         "writes", "forks",    "tasks",  "files",  NULL};

char *leader_column_name(enum leader_kind kind, enum leader_part part)
{
    static const char *const parts[] = {"value", "command", "pid",        "owner",
                                        "user",  "group",   "group_value"};
    return mem_format("%s_%s" SOURCE, leader_kind_names[kind], parts[part]);
}

bool is_leader_column(const char *name)
{
    const char *source = strcasestr(name, SOURCE);
    return source && (!source[strlen(SOURCE)] || source[strlen(SOURCE)] == ':');
}

const struct column *leader_column(const struct schema *schema, enum leader_kind kind,
                                   enum leader_part part)
{
    char *name = leader_column_name(kind, part);
    size_t length = strlen(name);
    const struct column *found = NULL;
    for (size_t i = 0; i < schema->count && !found; i++) {
        const char *other = schema->columns[i].name;
        if (strncasecmp(other, name, length) == 0 && is_leader_column(other))
            found = &schema->columns[i];
    }
    free(name);
    return found;
}
