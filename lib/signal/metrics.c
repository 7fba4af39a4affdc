#include "signal/metrics.h"

#include <pthread.h>
#include <stdio.h>

#include "format/virtual_links.h"
#include "frame/declared_types.h"
#include "signal/pattern.h"
#include "signal/quantities.h"

/* Whole families of names come last, so that they take no column that a collector knows. */
static const struct metric_group *const collectors[] = {
    device_groups,  ldms_groups,     tsproc_groups,   sysstat_groups,    node_exporter_groups,
    vmstat_groups,  dstat_groups,    collectl_groups, nvidia_smi_groups, dcgm_groups,
    ganglia_groups, ipmi_groups,     telegraf_groups, atop_groups,       nmon_groups,
    pcp_groups,     collectd_groups, common_groups,   ldms_family_groups};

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
    for (size_t i = 0; i < COUNT_OF(collectors); i++)
        for (const struct metric_group *group = collectors[i]; group->rows; group++)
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
    bool resembles_counter;
};

static bool has_column(const struct schema *schema, const char *name, const char *suffix)
{
    char column[4 * METRIC_KEY_BYTES];
    if (!schema || strlen(name) + strlen(suffix) >= sizeof column)
        return false;
    stpcpy(stpcpy(column, name), suffix);
    return schema_find(schema, column) != NULL;
}

static bool has_match(const struct schema *schema, const char *pattern)
{
    char device[DEVICE_NAME_BYTES];
    for (size_t i = 0; schema && i < schema->count; i++)
        if (pattern_matches(pattern, schema->columns[i].name, device, sizeof device))
            return true;
    return false;
}

static bool has_signature(const struct metric_group *group, const struct search *search)
{
    const char *source = search->source, *labels = strchr(search->column, '{');
    for (const char *const *name = group->signature; name && *name; name++)
        if ((strchr(*name, '*') && has_match(search->schema, *name)) ||
            (*source && strcmp(source + 2, *name) == 0) ||
            has_column(search->schema, *name, source) ||
            (labels && has_column(search->schema, *name, labels)))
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

static void try_entry(struct search *search, const struct entry *entry)
{
    struct column_meaning *found = search->found;
    const struct metric_row *row = entry->row;
    char device[DEVICE_NAME_BYTES];
    if (!pattern_matches(row->pattern, search->name, device, sizeof device))
        return;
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

static bool find_signal(const char *name, struct column_meaning *found)
{
    const char *colon = strrchr(name, ':');
    size_t quantity = signal_find(colon ? colon + 1 : name);
    if (quantity == NOT_FOUND)
        return false;
    found->nature = NATURE_GAUGE;
    found->group = 0;
    add_meaning(found, &(struct metric_row)GAUGE(name, quantities[quantity].name, 1), "");
    snprintf(found->meanings[0].device, DEVICE_NAME_BYTES, "%.*s", colon ? (int)(colon - name) : 0,
             name);
    return true;
}

void metric_look_up(const struct schema *schema, const char *column, struct column_meaning *found)
{
    need_index();
    forget_meanings(found, NOT_FOUND);
    const char *source = metric_source(column);
    char *name = mem_text(column, (size_t)(source - column));
    if (!find_signal(name, found))
        search_table(&(struct search){.schema = schema,
                                      .column = column,
                                      .name = name,
                                      .source = source,
                                      .pairs = byte_pairs_of(name, false),
                                      .found = found,
                                      .excluded_by = NOT_FOUND});
    enum declared_type type =
        schema && found->count == 0 ? declared_type_of(&schema->recipe, name) : DECLARED_TYPES;
    if (type != DECLARED_TYPES)
        found->nature = type == DECLARED_COUNTER ? NATURE_COUNTER : NATURE_GAUGE;
    const struct meaning *first = found->meanings;
    if (found->count > 0 && quantities[first->quantity].kind == OF_LINK &&
        is_virtual_link(first->device))
        found->count = 0;
    free(name);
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
