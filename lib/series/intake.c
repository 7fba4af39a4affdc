#include "series/intake.h"

#include "base/bounds.h"
#include "base/note.h"
#include "series/counters.h"

static bool has_word(const struct text_list *list, const char *word)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], word) == 0)
            return true;
    return false;
}

static bool named_as_counter(const struct text_list *counters, const char *name)
{
    return any_pattern_matches(counters, name) ||
           (!has_word(counters, "none") && is_known_counter(name));
}

static void add_metric(struct intake *intake, const char *name, bool is_counter)
{
    size_t known = intake->metrics.count;
    if (names_add(&intake->metrics, name) == known)
        intake->is_counter[known] = is_counter;
}

static int bind_wanted(struct intake *intake, const struct schema *schema, struct error *err)
{
    const struct schema *wanted = intake->options->wanted;
    RESIZE(intake->is_counter, wanted->count);
    for (size_t i = 0; i < wanted->count; i++)
        add_metric(intake, wanted->columns[i].name, wanted->columns[i].role == ROLE_DIFFERENCE);
    return binding_require(&intake->binding, &intake->metrics, schema, "the model", err);
}

static int bind_chosen(struct intake *intake, const struct schema *schema, struct error *err)
{
    const struct intake_options *options = intake->options;
    if (intake->metrics.count == 0 && check_keep_patterns(&options->columns.keep, schema, err) < 0)
        return -1;
    RESIZE(intake->is_counter, intake->metrics.count + schema->count);
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++) {
        if (c->role == ROLE_KEY || !column_is_chosen(&options->columns, c))
            continue;
        size_t told = intake->left_out.count;
        if (column_is_metric(c))
            add_metric(intake, c->name, named_as_counter(&options->counters, c->name));
        else if (c->type == TYPE_TEXT && names_add(&intake->left_out, c->name) == told)
            note("left out column '%s', which holds text", c->name);
    }
    if (intake->metrics.count == 0)
        return fail(err,
                    "no column of numbers is left; check the header, the separator and --drop");
    if (intake->metrics.count > MAX_COLUMNS)
        return fail(err, "more than %d columns, which is the limit; use fewer", MAX_COLUMNS);
    binding_allow_absent(&intake->binding, &intake->metrics, schema);
    return 0;
}

int intake_bind(struct intake *intake, const struct schema *schema, struct error *err)
{
    if (schema_expect(schema, KIND_SAMPLES, err) < 0 ||
        (intake->options->wanted ? bind_wanted : bind_chosen)(intake, schema, err) < 0)
        return -1;
    schema_assign(&intake->schema, schema);
    intake->time_slot = schema_field(schema, "time");
    intake->node_slot = schema_field(schema, "node");
    intake->job_slot = schema_field(schema, "job");
    for (const struct column *c = schema->columns; c != schema->columns + schema->count; c++)
        if (c->role == ROLE_KEY && !is_time_key(c->name) && c->slot != intake->node_slot &&
            c->slot != intake->job_slot && column_is_chosen(&intake->options->columns, c))
            names_add(&intake->keys, c->name);
    RESIZE(intake->key_slots, intake->keys.count);
    for (size_t i = 0; i < intake->keys.count; i++)
        intake->key_slots[i] = schema_field(schema, intake->keys.items[i]);

    struct sample *sample = &intake->sample;
    sample->width = intake->metrics.count;
    sample->key_count = intake->keys.count;
    RESIZE(sample->values, sample->width);
    RESIZE(sample->keys, sample->key_count);
    free(sample->residuals);
    sample->residuals = NEW(double, sample->width);
    return 0;
}

bool intake_guesses_counters(const struct intake *intake)
{
    return !intake->options->wanted && has_word(&intake->options->counters, "auto");
}

void intake_guess_counters(struct intake *intake, const struct probe *probe)
{
    size_t guessed = 0;
    for (size_t i = 0; i < intake->metrics.count; i++) {
        const char *name = intake->metrics.items[i];
        if (!intake->is_counter[i] && !is_known_gauge(name) && probe_shows_counter(probe, name)) {
            intake->is_counter[i] = true;
            note_tally(&guessed, "took '%s' for a counter", name);
        }
    }
    note_total(guessed, "columns taken for counters");
}

bool intake_has_counters(const struct intake *intake)
{
    for (size_t i = 0; i < intake->metrics.count; i++)
        if (intake->is_counter[i])
            return true;
    return false;
}

/* What rounding to a double loses. Past 2^64 - 1024 the double is out of range, hence the halves.
 */
static double residual_of(uint64_t count)
{
    return (double)(int64_t)(count - 2 * (uint64_t)((double)count / 2));
}

struct sample *intake_read(struct intake *intake, const struct row *row)
{
    struct sample *sample = &intake->sample;
    sample->time = row_time(row, intake->time_slot);
    binding_gather(&intake->binding, row->cells, sample->values);
    for (size_t i = 0; !intake->binding.plain && i < sample->width; i++) {
        const struct column *column = intake->binding.columns[i];
        if (column && column->type == TYPE_COUNTER)
            sample->residuals[i] =
                sample->values[i] >= 0x1p53 ? residual_of(row->cells[column->slot].count) : 0;
    }
    for (size_t i = 0; i < sample->key_count; i++)
        sample->keys[i] = (struct field){row_text(row, intake->key_slots[i]), NAN};
    return sample;
}

void intake_free(struct intake *intake)
{
    names_free(&intake->metrics);
    names_free(&intake->keys);
    names_free(&intake->left_out);
    free(intake->is_counter);
    schema_release(intake->schema);
    binding_free(&intake->binding);
    free(intake->key_slots);
    free(intake->sample.values);
    free(intake->sample.residuals);
    free(intake->sample.keys);
}
