#include "summary/stream_summary.h"

#include "base/limits.h"
#include "base/mem.h"
#include "base/note.h"
#include "frame/keys.h"
#include "frame/prediction.h"
#include "stream/table_builder.h"
#include "text/number.h"
#include "text/timestamp.h"

enum { BRIEF_ENTRIES = 10 };

/* How often each value of one key occurs. */
struct value_counts {
    struct names values;
    uint64_t *counts;
    size_t capacity, slot;
};

enum entry_kind { ENTRY_CLASS, ENTRY_METRIC, ENTRY_COLUMN, ENTRY_KINDS };

struct model_entry {
    enum entry_kind kind;
    char *name;
    double value;
};

struct summary {
    struct sink sink;
    struct sink *next;
    bool brief;
    struct schema *all; /* the first header, with the columns of all the later ones */
    uint64_t rows, headers;
    struct key_slots keys;
    double first, last;
    struct value_counts nodes, jobs, labels, classes;
    struct model_entry *entries;
    size_t entry_count, entry_capacity;
};

static void count_value(struct value_counts *tally, const struct row *row)
{
    const char *value = row_text(row, tally->slot);
    size_t known = tally->values.count;
    if (!value || known >= MAX_SERIES)
        return;
    size_t number = names_add(&tally->values, value);
    RESERVE(tally->counts, tally->capacity, known + 1);
    tally->counts[number] = number == known ? 1 : tally->counts[number] + 1;
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct summary *summary = (struct summary *)sink;
    if (summary->headers++ == 0)
        summary->all = schema_like(schema);
    for (size_t i = 0; i < schema->count; i++) {
        const struct column *column = &schema->columns[i];
        if (!schema_find(summary->all, column->name) &&
            schema_add(summary->all, column->name, column->type, column->role, err) < 0)
            return -1;
    }
    summary->keys = key_slots_of(schema);
    summary->nodes.slot = summary->keys.node;
    summary->jobs.slot = summary->keys.job;
    summary->labels.slot = summary->keys.label;
    summary->classes.slot = prediction_columns_of(schema).predicted_slot;
    return 0;
}

static void add_entry(struct summary *summary, enum entry_kind kind, const char *name, double value)
{
    RESERVE(summary->entries, summary->entry_capacity, summary->entry_count + 1);
    summary->entries[summary->entry_count++] = (struct model_entry){kind, mem_strdup(name), value};
}

static void add_model_row(struct summary *summary, const struct row *row)
{
    bool of_class = same_text(row->schema->part, "classes");
    const char *name = row_text(row, schema_field(row->schema, "name"));
    size_t cell = schema_cell(row->schema, of_class ? "rows" : "importance");
    if (name && cell != NOT_FOUND)
        add_entry(summary, of_class ? ENTRY_CLASS : ENTRY_COLUMN, name, row->cells[cell].real);
}

/* Where the columns are features of metrics, sums their importance by metric. */
static void add_metric_entries(struct summary *summary)
{
    struct names metrics = {0};
    size_t first = summary->entry_count;
    for (size_t i = 0; i < first; i++) {
        struct model_entry entry = summary->entries[i];
        size_t length = metric_name_length(entry.name), known = metrics.count;
        if (entry.kind != ENTRY_COLUMN || !entry.name[length])
            continue;
        char *metric = mem_text(entry.name, length);
        size_t number = names_add(&metrics, metric);
        if (number == known)
            add_entry(summary, ENTRY_METRIC, metric, 0);
        summary->entries[first + number].value += entry.value;
        free(metric);
    }
    names_free(&metrics);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    (void)err;
    struct summary *summary = (struct summary *)sink;
    summary->rows++;
    if (row->schema->kind == KIND_MODEL)
        add_model_row(summary, row);
    struct span span = row_span(row, &summary->keys);
    summary->first = fmin(summary->first, span.start);
    summary->last = fmax(summary->last, isnan(span.end) ? span.start : span.end);
    count_value(&summary->nodes, row);
    count_value(&summary->jobs, row);
    count_value(&summary->labels, row);
    count_value(&summary->classes, row);
    return 0;
}

static void info_begin(struct table_builder *table)
{
    table_begin(table);
    table_add_text(table, "section");
    table_add_text(table, "name");
    table_add_text(table, "value");
}

static void info_text(struct table_builder *table, const char *section, const char *name,
                      const char *value)
{
    table_put_text(table, section);
    table_put_text(table, name);
    table_put_text(table, value);
}

static void info_number(struct table_builder *table, const char *section, const char *name,
                        double value)
{
    char text[NUMBER_TEXT_BYTES];
    format_number(value, text);
    info_text(table, section, name, text);
}

static void info_recipe(struct table_builder *table, const struct recipe *recipe)
{
    for (size_t i = 0; i < recipe->count; i++) {
        const struct setting *setting = &recipe->settings[i];
        if (setting->text)
            info_text(table, "recipe", setting->name, setting->text);
        else
            info_number(table, "recipe", setting->name, setting->number);
    }
}

static void info_counts(struct table_builder *table, const char *section,
                        const struct value_counts *tally)
{
    for (size_t i = 0; i < tally->values.count; i++)
        info_number(table, section, tally->values.items[i], (double)tally->counts[i]);
}

static int by_kind_then_largest(const void *left, const void *right)
{
    const struct model_entry *a = left, *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->value > b->value ? -1 : a->value < b->value ? 1 : strcmp(a->name, b->name);
}

static int finish_model(struct summary *summary, struct table_builder *table, struct error *err)
{
    static const char *const sections[ENTRY_KINDS] = {"class", "metric", "importance"};
    size_t counts[ENTRY_KINDS] = {0};
    info_recipe(table, &summary->all->recipe);
    add_metric_entries(summary);
    if (summary->entry_count)
        qsort(summary->entries, summary->entry_count, sizeof *summary->entries,
              by_kind_then_largest);
    for (size_t i = 0; i < summary->entry_count; i++) {
        const struct model_entry *entry = &summary->entries[i];
        if (++counts[entry->kind] <= BRIEF_ENTRIES || !summary->brief || entry->kind == ENTRY_CLASS)
            info_number(table, sections[entry->kind], entry->name, round(entry->value * 1e6) / 1e6);
    }
    if (summary->brief && counts[ENTRY_COLUMN] > BRIEF_ENTRIES)
        note("showing %d of %zu columns; --to table shows all", BRIEF_ENTRIES,
             counts[ENTRY_COLUMN]);
    return table_end(table, err);
}

static int finish(struct sink *sink, struct error *err)
{
    struct summary *summary = (struct summary *)sink;
    const struct schema *all = summary->all;
    struct table_builder table = {.out = summary->next};
    char time[TIME_TEXT_BYTES];
    info_begin(&table);
    if (!all)
        return table_end(&table, err);
    info_text(&table, "stream", "kind", kind_names[all->kind]);
    if (all->kind == KIND_MODEL)
        return finish_model(summary, &table, err);
    info_number(&table, "stream", "rows", (double)summary->rows);
    info_number(&table, "stream", "columns", (double)all->count);
    info_number(&table, "stream", "headers", (double)summary->headers);
    info_number(&table, "stream", "nodes", (double)summary->nodes.values.count);
    info_number(&table, "stream", "jobs", (double)summary->jobs.values.count);
    if (summary->first <= summary->last) {
        info_text(&table, "stream", "from", format_time(summary->first, time));
        info_text(&table, "stream", "to", format_time(summary->last, time));
    }
    info_recipe(&table, &all->recipe);
    info_counts(&table, "label", &summary->labels);
    info_counts(&table, COLUMN_PREDICTED, &summary->classes);
    for (size_t i = 0; i < all->count; i++) {
        const struct column *column = &all->columns[i];
        info_text(&table, "column", column->name,
                  column->role == ROLE_VALUE ? type_names[column->type] : role_names[column->role]);
    }
    return table_end(&table, err);
}

static void release(struct sink *sink)
{
    struct summary *summary = (struct summary *)sink;
    struct value_counts *all[] = {&summary->nodes, &summary->jobs, &summary->labels,
                                  &summary->classes};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        names_free(&all[i]->values);
        free(all[i]->counts);
    }
    for (size_t i = 0; i < summary->entry_count; i++)
        free(summary->entries[i].name);
    free(summary->entries);
    schema_release(summary->all);
    free(summary);
}

struct sink *summary_new(bool brief, struct sink *next)
{
    struct summary *summary = NEW(struct summary, 1);
    *summary = (struct summary){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .next = next,
        .brief = brief,
        .first = INFINITY,
        .last = -INFINITY};
    return &summary->sink;
}
