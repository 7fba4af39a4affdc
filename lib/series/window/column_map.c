#include "series/window/column_map.h"

#include "base/limits.h"
#include "base/note.h"
#include "frame/keys.h"

static bool has_word(const struct text_list *list, const char *word)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], word) == 0)
            return true;
    return false;
}

static void add_metric(struct column_map *column_map, const char *name, bool is_counter)
{
    size_t known = column_map->metrics.count;
    if (names_add(&column_map->metrics, name) == known)
        column_map->is_counter[known] = is_counter;
}

static void add_chosen_metric(struct column_map *column_map, const struct schema *schema,
                              const struct column *column)
{
    const char *name = column->name;
    if (names_find(&column_map->metrics, name) != NOT_FOUND)
        return;
    const struct text_list *counters = &column_map->options->counters;
    struct column_meaning meaning;
    metric_look_up(schema, name, &meaning);
    enum column_nature nature = column_nature_of(column, &meaning, counters);
    if (nature != NATURE_GAUGE && has_word(counters, "none") &&
        !any_pattern_matches(counters, name))
        nature = NATURE_UNKNOWN;
    /* A column that comes later is not looked into. */
    if ((nature == NATURE_AMBIGUOUS && column_map->ambiguous_are_counters) ||
        (nature == NATURE_LIKELY_COUNTER && column_map->is_settled))
        nature = NATURE_COUNTER;
    column_map->has_ambiguous |= nature == NATURE_AMBIGUOUS || nature == NATURE_LIKELY_COUNTER;
    column_map->natures[column_map->metrics.count] = nature;
    add_metric(column_map, name, nature == NATURE_COUNTER);
}

static int bind_wanted(struct column_map *column_map, const struct schema *schema,
                       struct error *err)
{
    const struct schema *wanted = column_map->options->wanted;
    RESIZE(column_map->is_counter, wanted->count);
    for (size_t i = 0; i < wanted->count; i++)
        add_metric(column_map, wanted->columns[i].name, wanted->columns[i].role == ROLE_DIFFERENCE);
    long unbound = binding_tolerate(&column_map->binding, wanted, schema, "the model", err);
    /* Input that has never had any of them is not the model's at all. */
    if (unbound != 0 && (!column_map->options->keeps_going || (unbound < 0 && !column_map->schema)))
        return -1;
    if (unbound != 0)
        note("%.*s; going on without it", (int)strcspn(err->message, ";"), err->message);
    return 0;
}

static int bind_chosen(struct column_map *column_map, const struct schema *schema,
                       struct error *err)
{
    const struct column_map_options *options = column_map->options;
    if (column_map->metrics.count == 0 &&
        check_keep_patterns(&options->columns.keep, schema, err) < 0)
        return -1;
    RESIZE(column_map->is_counter, column_map->metrics.count + schema->count);
    RESIZE(column_map->natures, column_map->metrics.count + schema->count);
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        if (c->role == ROLE_KEY || !column_is_chosen(&options->columns, c))
            continue;
        size_t told = column_map->left_out.count;
        if (column_is_metric(c))
            add_chosen_metric(column_map, schema, c);
        else if (c->type == TYPE_TEXT && names_add(&column_map->left_out, c->name) == told)
            note("left out column '%s', which holds text", c->name);
    }
    if (column_map->metrics.count == 0)
        return fail(err,
                    "no column of numbers is left; check the header, the separator and --drop");
    if (column_map->metrics.count > MAX_COLUMNS)
        return fail(err, "more than %d columns, which is the limit; use fewer", MAX_COLUMNS);
    binding_allow_absent(&column_map->binding, &column_map->metrics, schema);
    return 0;
}

int column_map_bind(struct column_map *column_map, const struct schema *schema, struct error *err)
{
    if (schema_expect(schema, KIND_SAMPLES, err) < 0 ||
        (column_map->options->wanted ? bind_wanted : bind_chosen)(column_map, schema, err) < 0)
        return -1;
    schema_assign(&column_map->schema, schema);
    column_map->slots = key_slots_of(schema);
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++)
        if (c->role == ROLE_KEY && !is_time_key(c->name) && c->slot != column_map->slots.node &&
            c->slot != column_map->slots.job && column_is_chosen(&column_map->options->columns, c))
            names_add(&column_map->keys, c->name);
    RESIZE(column_map->key_slots, column_map->keys.count);
    for (size_t i = 0; i < column_map->keys.count; i++)
        column_map->key_slots[i] = schema_field(schema, column_map->keys.items[i]);

    struct sample *sample = &column_map->sample;
    sample->width = column_map->metrics.count;
    sample->key_count = column_map->keys.count;
    RESIZE(sample->values, sample->width);
    RESIZE(sample->keys, sample->key_count);
    free(sample->residuals);
    sample->residuals = NEW(double, sample->width);
    return 0;
}

bool column_map_guesses_counters(const struct column_map *column_map)
{
    return !column_map->options->wanted && has_word(&column_map->options->counters, "auto");
}

bool column_map_leaves_counters_open(const struct column_map *column_map)
{
    const struct column_map_options *options = column_map->options;
    return !options->wanted && !has_word(&options->counters, "auto") &&
           !has_word(&options->counters, "none");
}

/* Ambiguous columns are judged together, because counters such as `nice` and `steal` seldom move.
 * Returns whether none of them falls and one is plainly cumulative. */
static bool ambiguous_are_cumulative(const struct column_map *column_map,
                                     const struct lookahead *lookahead)
{
    bool is_plain = false;
    for (size_t i = 0; i < column_map->metrics.count; i++) {
        if (column_map->natures[i] != NATURE_AMBIGUOUS)
            continue;
        struct trend trend =
            lookahead_trend(lookahead, column_map->metrics.items[i], NATURE_AMBIGUOUS);
        if (trend.falls)
            return false;
        is_plain |= trend_stays_high(&trend) || (trend_climbs(&trend) && !trend.has_fractions);
    }
    return is_plain;
}

void column_map_settle_counters(struct column_map *column_map, const struct lookahead *lookahead)
{
    bool guesses = column_map_guesses_counters(column_map);
    column_map->is_settled = true;
    if (!guesses && !column_map->has_ambiguous)
        return;
    column_map->ambiguous_are_counters = ambiguous_are_cumulative(column_map, lookahead);
    size_t taken = 0;
    for (size_t i = 0; i < column_map->metrics.count; i++) {
        enum column_nature nature = column_map->natures[i];
        bool is_ambiguous = nature == NATURE_AMBIGUOUS;
        if (nature_is_known(nature) || (nature == NATURE_UNKNOWN && !guesses))
            continue;
        const char *name = column_map->metrics.items[i];
        struct trend trend = lookahead_trend(lookahead, name, nature);
        column_map->is_counter[i] =
            (nature == NATURE_LIKELY_COUNTER && trend.is_counter) ||
            (guesses && trend_climbs(&trend)) ||
            (is_ambiguous && (column_map->ambiguous_are_counters || trend_stays_high(&trend)));
        if (column_map->is_counter[i])
            note_tally(&taken, "took '%s' for a counter%s", name,
                       guesses ? "" : ", by its name and values; --counters none leaves it");
    }
    note_total(taken, "columns taken for counters");
}

bool column_map_has_counters(const struct column_map *column_map)
{
    for (size_t i = 0; i < column_map->metrics.count; i++)
        if (column_map->is_counter[i])
            return true;
    return false;
}

/* Returns what the count loses when it is rounded to a double. A count near 2^64 rounds to a double
 * that uint64_t cannot hold, so the double is halved first. */
static double residual_of(uint64_t count)
{
    return (double)(int64_t)(count - 2 * (uint64_t)((double)count / 2));
}

struct sample *column_map_read(struct column_map *column_map, const struct row *row)
{
    struct sample *sample = &column_map->sample;
    sample->time = row_time(row, column_map->slots.time);
    binding_gather(&column_map->binding, row->cells, sample->values);
    for (size_t i = 0; !column_map->binding.plain && i < sample->width; i++) {
        const struct column *column = column_map->binding.columns[i];
        if (column && column->type == TYPE_COUNTER)
            sample->residuals[i] =
                sample->values[i] >= 0x1p53 ? residual_of(row->cells[column->slot].count) : 0;
    }
    for (size_t i = 0; i < sample->key_count; i++)
        sample->keys[i] = (struct field){row_text(row, column_map->key_slots[i]), NAN};
    return sample;
}

void column_map_free(struct column_map *column_map)
{
    names_free(&column_map->metrics);
    names_free(&column_map->keys);
    names_free(&column_map->left_out);
    free(column_map->is_counter);
    free(column_map->natures);
    schema_release(column_map->schema);
    binding_free(&column_map->binding);
    free(column_map->key_slots);
    free(column_map->sample.values);
    free(column_map->sample.residuals);
    free(column_map->sample.keys);
}
