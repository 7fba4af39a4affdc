#include "frame/leaders.h"

#include <strings.h>

#include "base/mem.h"

#define SOURCE "::top"
#define HOLDER ":holder_"

const char *const leader_kind_names[] = {"cpu",   "newcomer", "kernel",   "memory", "size",
                                         "io",    "writes",   "forks",    "tasks",  "files",
                                         "stuck", "spin",     "leftover", NULL};

static const char *const parts[] = {"value", "command", "pid",         "owner", "user",
                                    "wait",  "group",   "group_value", NULL};

char *leader_column_name(enum leader_kind kind, enum leader_part part)
{
    return mem_format("%s_%s" SOURCE, leader_kind_names[kind], parts[part]);
}

char *holder_column_name(const char *device, enum leader_part part)
{
    return mem_format("%s" HOLDER "%s" SOURCE, device, parts[part]);
}

char *holder_column_device(const char *name, enum leader_part *part)
{
    const char *mark = strcasestr(name, HOLDER);
    for (*part = 0; mark && is_leader_column(mark) && parts[*part]; ++*part)
        if (strncasecmp(mark + strlen(HOLDER), parts[*part], strlen(parts[*part])) == 0)
            return mem_text(name, (size_t)(mark - name));
    return NULL;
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
