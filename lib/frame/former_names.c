#include "frame/former_names.h"

#include <ctype.h>

#include "base/mem.h"

/* DEVICE:METRIC{LABELS}::SOURCE__FEATURE, of which only the metric need be there. */
struct parts {
    const char *metric, *labels, *source, *feature; /* each ends where the next starts */
};

static struct parts parts_of(const char *name)
{
    const char *end = strchr(name, '\0'), *brace = strrchr(name, '}'),
               *after = text_or(brace, name);
    struct parts parts = {.feature = text_or(strstr(after, "__"), end)};
    parts.source = memmem(after, (size_t)(parts.feature - after), "::", 2);
    parts.source = text_or(parts.source, parts.feature);
    parts.labels = text_or(memchr(name, '{', (size_t)(parts.source - name)), parts.source);
    const char *colon = memrchr(name, ':', (size_t)(parts.labels - name));
    parts.metric = colon ? colon + 1 : name;
    return parts;
}

/* The source may have been left out of either name. It takes the stem over. */
static void add_form(struct former_names *index, char *stem, struct parts parts, size_t column)
{
    for (int pass = 0; pass < 1 + (parts.source < parts.feature); pass++) {
        char *form = mem_format("%s%s", stem, pass ? parts.feature : parts.source);
        size_t known = index->forms.count, number = names_add(&index->forms, form);
        RESERVE(index->owners, index->capacity, number + 1);
        index->owners[number] = number == known ? column : NOT_FOUND;
        free(form);
    }
    free(stem);
}

static char *text_between(const char *start, const char *end)
{
    return mem_text(start, (size_t)(end - start));
}

/* Returns the length of the MEASUREMENT_ that all the metrics start with, or 0. */
static size_t shared_prefix(const struct schema *schema)
{
    const char *first = NULL;
    size_t length = 0;
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        if (!column_is_metric(c))
            continue;
        length = first ? length : (size_t)(parts_of(c->name).labels - c->name);
        first = text_or(first, c->name);
        while (length > 0 && (first[length - 1] != '_' || strncmp(first, c->name, length) != 0))
            length--;
    }
    return length;
}

/* A list's entries were numbered in the order in which they came, as their columns now are. */
static void add_numbered(struct former_names *index, struct names *devices, const char *name,
                         struct parts parts, size_t column)
{
    char *source = text_between(parts.source, parts.feature),
         *device = mem_format("%s %.*s", source, (int)(parts.metric - name), name);
    size_t number = names_add(devices, device), earlier = 0;
    for (size_t i = 0; i < number; i++)
        earlier += strncmp(devices->items[i], device, strlen(source) + 1) == 0;
    add_form(index,
             mem_format("_%.*s%zu", (int)(parts.source - parts.metric), parts.metric, earlier),
             parts, column);
    free(source);
    free(device);
}

static void build(struct former_names *index)
{
    const struct schema *found = index->found;
    struct names devices = {0};
    size_t prefix = shared_prefix(found);
    RESERVE(index->owners, index->capacity, 1);
    for (size_t i = 0; i < found->count; i++) {
        const char *name = found->columns[i].name;
        struct parts parts = parts_of(name);
        if (!column_is_metric(&found->columns[i]))
            continue;
        if (parts.metric > name) {
            add_form(index, text_between(parts.metric, parts.source), parts, i);
            add_numbered(index, &devices, name, parts, i);
        } else if (strncmp(name, "nfs_retrans/s", 13) == 0) {
            add_form(index, text_between(name + 4, parts.source), parts, i);
        }
        for (size_t length = 1; parts.metric == name && length <= prefix; length++)
            if (name[length - 1] == '_' && name + length < parts.labels)
                add_form(index, text_between(name + length, parts.source), parts, i);
    }
    names_free(&devices);
}

static size_t find_form(const struct former_names *index, const char *mark, const char *stem,
                        struct parts parts)
{
    char *form = mem_format("%s%s", mark, stem);
    size_t number = names_find(&index->forms, form);
    free(form);
    if (number == NOT_FOUND && parts.source < parts.feature) {
        form = mem_format("%s%.*s%s", mark, (int)(parts.source - stem), stem, parts.feature);
        number = names_find(&index->forms, form);
        free(form);
        if (number != NOT_FOUND && index->owners[number] != NOT_FOUND &&
            strstr(index->found->columns[index->owners[number]].name, "::"))
            return NOT_FOUND;
    }
    return number == NOT_FOUND ? NOT_FOUND : index->owners[number];
}

static bool has_labels_of(struct parts whole, struct parts part)
{
    for (const char *at = part.labels; at + 1 < part.source;) {
        size_t length = strcspn(++at, ",}");
        const char *own = whole.labels;
        while (own + 1 < whole.source &&
               (strcspn(own + 1, ",}") != length || strncmp(own + 1, at, length) != 0))
            own += 1 + strcspn(own + 1, ",}");
        if (own + 1 >= whole.source)
            return false;
        at += length;
    }
    return true;
}

/* In Prometheus's answers, DCGM's series had the labels of pods and jobs. */
static size_t find_with_fewer_labels(const struct schema *found, const char *former,
                                     struct parts parts)
{
    for (size_t i = 0; i < found->count; i++) {
        const char *name = found->columns[i].name;
        if (strncmp(name, former, (size_t)(parts.labels - former) + 1) != 0)
            continue;
        struct parts own = parts_of(name);
        bool lacks_source = own.source == own.feature || parts.source == parts.feature;
        if ((lacks_source ? same_text(own.feature, parts.feature)
                          : same_text(own.source, parts.source)) &&
            has_labels_of(parts, own))
            return i;
    }
    return NOT_FOUND;
}

size_t former_names_find(struct former_names *index, const char *former)
{
    struct parts parts = parts_of(former);
    if (parts.metric > former)
        return NOT_FOUND;
    if (strncmp(former, "DCGM_", 5) == 0 && parts.labels < parts.source)
        return find_with_fewer_labels(index->found, former, parts);
    if (!index->owners)
        build(index);
    size_t number = find_form(index, "", former, parts);
    /* A member had its list's name before it. */
    for (const char *at = former + 1; number == NOT_FOUND && at < parts.labels; at++) {
        if (at[-1] == '_' || at[-1] == '.')
            number = find_form(index, "_", at, parts);
        if (number == NOT_FOUND && at[-1] == '.')
            number = find_form(index, "", at, parts);
    }
    return number;
}

void former_names_free(struct former_names *index)
{
    names_free(&index->forms);
    free(index->owners);
}

bool was_number_of_device(const char *former)
{
    static const char *const names[] = {"index", "gpu_id", "port", "CPU",  "TTY", "INTR",
                                        "FAN",   "TEMP",   "IN",   "NODE", "BAT", NULL};
    char *name = text_between(former, parts_of(former).source);
    bool is_found = text_index(names, name) != NOT_FOUND;
    free(name);
    return is_found;
}

char *last_word_of(const char *name)
{
    struct parts parts = parts_of(name);
    const char *start = parts.labels, *end = parts.labels;
    while (start > parts.metric && start[-1] != '_' && start[-1] != '.')
        start--;
    while (end > start && isdigit((unsigned char)end[-1]))
        end--;
    return text_between(start, end);
}
