#include "signal/metrics.h"

#include <pthread.h>
#include <stdio.h>
#include <strings.h>

#include "collector/collector.h"
#include "format/virtual_links.h"
#include "frame/declared_types.h"
#include "signal/look_up_cache.h"
#include "signal/pattern.h"
#include "signal/quantities.h"
#include "signal/stacked_devices.h"
#include "text/shell_pattern.h"

struct entry {
    struct byte_pairs pairs;
    const struct metric_row *row;
    size_t group;
};

/* In the order of the table. */
struct entries {
    struct entry *items;
    size_t count, capacity;
};

/* The rows by a part of the name that they fix, so that a look-up tries few patterns. */
static struct {
    struct names keys;
    struct entries *by_key, keyless;
    size_t key_capacity;
    const struct metric_group **groups;
    size_t group_count;
} table;

static struct entries *entries_for(const char *pattern)
{
    char key[METRIC_KEY_BYTES];
    if (!metric_key(pattern, key) || strpbrk(key, WILDCARDS))
        return &table.keyless;
    size_t known = table.keys.count, number = names_add(&table.keys, key);
    RESERVE(table.by_key, table.key_capacity, number + 1);
    if (number == known)
        table.by_key[number] = (struct entries){0};
    return &table.by_key[number];
}

static void add_group(const struct metric_group *group)
{
    for (const struct metric_row *row = group->rows; row->pattern; row++) {
        struct entries *list = entries_for(row->pattern);
        RESERVE(list->items, list->capacity, list->count + 1);
        list->items[list->count++] =
            (struct entry){byte_pairs_of(row->pattern, true), row, table.group_count};
    }
    RESIZE(table.groups, table.group_count + 1)[table.group_count] = group;
    table.group_count++;
}

static void build_index(void)
{
    for (size_t i = 0; collector_at(i); i++)
        for (const struct metric_group *group = collector_at(i)->groups; group->rows; group++)
            add_group(group);
    for (size_t i = 0; collector_at(i); i++)
        for (const struct metric_group *group = collector_at(i)->families; group && group->rows;
             group++)
            add_group(group);
}

static void need_index(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_index);
}

const struct metric_group *metric_group_at(size_t place)
{
    need_index();
    return place < table.group_count ? table.groups[place] : NULL;
}

struct search {
    const struct schema *schema;
    const char *column, *name, *source; /* the last is the column's "::SOURCE", or empty */
    struct byte_pairs pairs;
    struct column_meaning *found;
    size_t excluded_by; /* the first group that does so */
    bool in_any_case;
    bool resembles_counter, has_asked_neighbours;
    struct near_misses near_misses;
    bool is_distinctive; /* its row has no plain name, or has a signature */
};

static bool has_column(const struct search *search, const char *name, const char *suffix)
{
    char column[4 * METRIC_KEY_BYTES];
    if (!search->schema || strlen(name) + strlen(suffix) >= sizeof column)
        return false;
    stpcpy(stpcpy(column, name), suffix);
    for (size_t i = 0; search->in_any_case && i < search->schema->count; i++)
        if (strcasecmp(search->schema->columns[i].name, column) == 0)
            return true;
    return schema_find(search->schema, column) != NULL;
}

static bool has_match(const struct search *search, const char *pattern)
{
    char device[DEVICE_NAME_BYTES];
    for (size_t i = 0; search->schema && i < search->schema->count; i++)
        if (pattern_matches(pattern, search->schema->columns[i].name, search->in_any_case, device,
                            sizeof device))
            return true;
    return false;
}

static bool has_signature(const struct metric_group *group, const struct search *search)
{
    const char *source = search->source, *labels = strchr(search->column, '{');
    for (const char *const *name = group->signature; name && *name; name++)
        if ((strchr(*name, '*') && has_match(search, *name)) ||
            (*source && strcasecmp(source + 2, *name) == 0) || has_column(search, *name, source) ||
            (labels && has_column(search, *name, labels)))
            return true;
    return group->signature == NULL;
}

static enum size_unit size_unit_of(const struct metric_row *row, size_t quantity)
{
    if (row->quantity && strcmp(quantities[quantity].unit, "B") != 0)
        return SIZE_NONE;
    return row->scale == KIB ? SIZE_KIBIBYTES : row->scale == 1 ? SIZE_BYTES : SIZE_NONE;
}

static void add_meaning(struct column_meaning *found, const struct metric_row *row,
                        const char *device)
{
    size_t quantity = row->quantity ? quantity_find(row->quantity) : NOT_FOUND;
    if (found->size_unit == SIZE_NONE)
        found->size_unit = size_unit_of(row, quantity);
    if (!row->quantity || found->count == MAX_MEANINGS)
        return;
    struct meaning *meaning = &found->meanings[found->count++];
    meaning->quantity = quantity;
    meaning->type = row->type;
    meaning->scale = row->scale;
    /* A GPU has one name, whether a collector calls it 1 or gpu1. */
    bool is_number = *device && !device[strspn(device, "0123456789")];
    char *end =
        stpcpy(meaning->device, is_number && quantities[quantity].kind == OF_GPU ? "gpu" : "");
    device = text_or(row->device, device);
    size_t length = strnlen(device, DEVICE_NAME_BYTES - sizeof "gpu");
    *(char *)mempcpy(end, device, length) = '\0';
}

static void forget_meanings(struct column_meaning *found, size_t group)
{
    found->nature = NATURE_UNKNOWN;
    found->size_unit = SIZE_NONE;
    found->group = group;
    found->count = 0;
}

/* Anyone might choose such a name as cached, or as mem_free for atop's MEM_free. */
static bool is_plain_name(const char *pattern)
{
    return extglob_matches("@(?*([a-z])|+([A-Z])_+([a-z]))", pattern, 0);
}

static void try_entry(struct search *search, const struct entry *entry)
{
    struct column_meaning *found = search->found;
    const struct metric_row *row = entry->row;
    char device[DEVICE_NAME_BYTES];
    if (!pattern_matches(row->pattern, search->name, search->in_any_case, device, sizeof device)) {
        search->near_misses.may_differ_in_case |=
            !search->in_any_case &&
            pattern_matches(row->pattern, search->name, true, device, sizeof device);
        return;
    }
    search->has_asked_neighbours |= table.groups[entry->group]->signature != NULL;
    search->near_misses.has_row |= row->quantity && row->type != METRIC_TALLY;
    if (!has_signature(table.groups[entry->group], search)) {
        search->resembles_counter |= row->type == METRIC_COUNTER;
        return;
    }
    if (row->type == METRIC_EXCLUDED) {
        if (entry->group < search->excluded_by)
            search->excluded_by = entry->group;
        return;
    }
    if (entry->group < found->group)
        forget_meanings(found, entry->group);
    if (found->nature == NATURE_UNKNOWN && row->type != METRIC_TALLY)
        found->nature = row->type == METRIC_COUNTER ? NATURE_COUNTER : NATURE_GAUGE;
    add_meaning(found, row, device);
    search->is_distinctive |=
        row->quantity && (table.groups[entry->group]->signature || !is_plain_name(row->pattern));
}

static void try_entries(struct search *search, const struct entries *list)
{
    for (size_t i = 0; i < list->count && list->items[i].group <= search->found->group; i++)
        if (pattern_may_match(list->items[i].pairs, search->pairs))
            try_entry(search, &list->items[i]);
}

/* Of a group's rows that match, the first tells the type. Those with a fixed key are tried first.
 */
static void search_table(struct search *search)
{
    struct column_meaning *found = search->found;
    search->pairs = byte_pairs_of(search->name, false);
    char key[METRIC_KEY_BYTES];
    size_t number = metric_key(search->name, key) ? names_find(&table.keys, key) : NOT_FOUND;
    if (number != NOT_FOUND)
        try_entries(search, &table.by_key[number]);
    try_entries(search, &table.keyless);
    if (search->excluded_by <= found->group)
        found->count = 0;
    if (found->nature == NATURE_UNKNOWN && search->resembles_counter)
        found->nature = NATURE_AMBIGUOUS;
}

static void search_once(struct search *search)
{
    if (look_up_cache_find(search->name, search->found, &search->near_misses))
        return;
    search_table(search);
    if (search->schema && !search->has_asked_neighbours)
        look_up_cache_add(search->name, search->found, search->near_misses, search->schema->count);
}

static bool find_signal(const char *name, struct column_meaning *found)
{
    const char *colon = strrchr(name, ':');
    char key[METRIC_KEY_BYTES];
    size_t quantity = !strpbrk(colon ? colon : name, "{#") && metric_key(colon ? colon : name, key)
                          ? signal_find(key)
                          : NOT_FOUND;
    if (quantity == NOT_FOUND)
        return false;
    found->nature = NATURE_GAUGE;
    found->group = 0;
    add_meaning(found, &(struct metric_row)GAUGE(name, quantities[quantity].name, 1), "");
    snprintf(found->meanings[0].device, DEVICE_NAME_BYTES, "%.*s", colon ? (int)(colon - name) : 0,
             name);
    return true;
}

static struct search search_for(const struct schema *schema, const char *column, bool in_any_case,
                                struct column_meaning *found)
{
    forget_meanings(found, NOT_FOUND);
    const char *source = metric_source(column);
    char *name = mem_text(column, (size_t)(source - column));
    struct search search = {.schema = schema,
                            .column = column,
                            .name = name,
                            .source = source,
                            .found = found,
                            .excluded_by = NOT_FOUND,
                            .in_any_case = in_any_case};
    if (!find_signal(name, found))
        (in_any_case ? search_table : search_once)(&search);
    enum declared_type type =
        schema && found->count == 0 ? declared_type_of(&schema->recipe, name) : DECLARED_TYPES;
    if (type != DECLARED_TYPES)
        found->nature = type == DECLARED_COUNTER ? NATURE_COUNTER : NATURE_GAUGE;
    free(name);
    search.name = NULL;
    return search;
}

/* A word such as `cached` may be the user's own. It is a collector's only in a header that shows,
 * by a name such as `memfree`, that a database or a script has changed its letters. */
static bool has_other_case(const struct schema *schema)
{
    static uint64_t latest_id;
    static bool answer;
    if (schema->id == latest_id)
        return answer;
    latest_id = schema->id;
    answer = false;
    struct column_meaning found;
    for (size_t i = 0; i < schema->count && !answer; i++) {
        const char *name = schema->columns[i].name;
        struct search exact = search_for(schema, name, false, &found);
        answer = exact.near_misses.may_differ_in_case && !exact.near_misses.has_row &&
                 search_for(schema, name, true, &found).is_distinctive;
    }
    return answer;
}

/* sysstat may list each file system twice: by its device, and by its mount point. */
static bool has_mount_points(const struct schema *schema, const char *column)
{
    char *of_root = mem_format("/%s", strchr(column, ':'));
    bool is_found = schema && schema_find(schema, of_root);
    free(of_root);
    return is_found;
}

/* Returns whether other columns hold what this one does. */
static bool repeats_others(const struct schema *schema, const char *column,
                           const struct meaning *meaning)
{
    const struct quantity *quantity = &quantities[meaning->quantity];
    if (quantity->kind == OF_LINK)
        return is_virtual_link(meaning->device);
    if (quantity->kind == OF_MOUNT)
        return glob_matches("/dev/*:*", column) && !same_text(meaning->device, "/dev/shm") &&
               has_mount_points(schema, column);
    return quantity->is_traffic && is_stacked_disk(meaning->device);
}

void metric_look_up(const struct schema *schema, const char *column, struct column_meaning *found)
{
    need_index();
    struct search exact = search_for(schema, column, false, found);
    if (schema &&
        (exact.near_misses.may_differ_in_case ||
         (exact.near_misses.has_row && found->count == 0)) &&
        has_other_case(schema))
        search_for(schema, column, true, found);
    if (found->count > 0 && repeats_others(schema, column, found->meanings))
        found->count = 0;
}

bool is_named_like_memory(const char *column)
{
    static const char *const amounts[] = {"mem", "rss", "heap", "resident"};
    static const char *const others[] = {"temp", "clock", "bw",  "bandwidth", "lat",   "fault",
                                         "err",  "rate",  "ops", "pressure",  "member"};
    bool is_amount = false;
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        is_amount |= strcasestr(column, amounts[i]) != NULL;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        is_amount &= strcasestr(column, others[i]) == NULL;
    return is_amount;
}

bool is_dcgm_blank(double value)
{
    /* There are four for each of DCGM's types. Those of 64-bit integers all round to 2^63. */
    static const double firsts[] = {0x7ffffff0, 0x1p47, 0x1p63};
    for (size_t i = 0; i < COUNT_OF(firsts); i++)
        if (value >= firsts[i] && value <= firsts[i] + 3)
            return true;
    return false;
}
