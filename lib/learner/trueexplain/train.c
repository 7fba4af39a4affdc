#include "learner/trueexplain/train.h"

#include "base/note.h"
#include "learner/trueexplain/classes.h"
#include "learner/trueexplain/encoder.h"
#include "learner/trueexplain/replay.h"
#include "learner/trueexplain/spells.h"
#include "learner/trueexplain/state_priors.h"

enum { DEFAULT_PASSES = 5 };

/* With this prior, one harmless spell clears a service in a grave state. */
static const double spell_deviation = 1.5 * SPELL_THRESHOLD;

struct trainer {
    struct sink sink;
    struct trueexplain_model *model;
    struct encoder encoder;
    size_t *learnt; /* NULL unless it learns online */

    struct trueexplain_training training;
    struct belief_params params;
    struct spill_file rows, kept_rows; /* all, and those that their spells bring */
    struct spells spells;
    size_t labelled, unlabelled;
    bool has_label_column;
    struct names nodes;
    double latest_time;
    uint32_t restarts;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct trainer *trainer = (struct trainer *)sink;
    if (encoder_bind(&trainer->encoder, schema, err) < 0)
        return -1;
    trainer->has_label_column |= trainer->encoder.keys.label != NOT_FOUND;
    if (trainer->model->normal == NOT_FOUND && trainer->labelled == 0)
        recipe_merge(&trainer->model->recipe, &schema->recipe);
    recipe_remove(&trainer->model->recipe, RECIPE_UNLABELLED);
    return 0;
}

/* Numbers the row's node, whose spells are its own. If the rows name no nodes, a step back in time
 * marks the start of the next one. */
static uint32_t node_number(struct trainer *trainer, const struct row *row)
{
    const char *name = row_text(row, trainer->encoder.keys.node);
    double time = row_span(row, &trainer->encoder.keys).end;
    trainer->restarts += time < trainer->latest_time;
    trainer->latest_time = time;
    return name ? (uint32_t)names_add(&trainer->nodes, name) : trainer->restarts;
}

/* Each function from here to keep_first_rows takes one example, as replay_examples gives it. */

static int count_for_fleet(void *context, const struct example *example, struct error *err)
{
    (void)err;
    struct trainer *trainer = context;
    belief_table_count(&trainer->model->fleet, &trainer->params, example);
    return 0;
}

static struct belief_table *beliefs_for(struct trainer *trainer, const struct example *example)
{
    return trueexplain_beliefs_for(trainer->model, &trainer->params, example->node);
}

static int count_for_node(void *context, const struct example *example, struct error *err)
{
    (void)err;
    struct trainer *trainer = context;
    belief_table_count(beliefs_for(trainer, example), &trainer->params, example);
    return 0;
}

static int update_fleet(void *context, const struct example *example, struct error *err)
{
    (void)err;
    struct trainer *trainer = context;
    belief_table_update(&trainer->model->fleet, &trainer->params, example);
    return 0;
}

static int update_node(void *context, const struct example *example, struct error *err)
{
    (void)err;
    struct trainer *trainer = context;
    belief_table_update(beliefs_for(trainer, example), &trainer->params, example);
    return 0;
}

static int keep_first_rows(void *context, const struct example *example, struct error *err)
{
    struct trainer *trainer = context;
    if (!spells_add(&trainer->spells, example))
        return 0;
    blame_row(&trainer->model->fleet, &trainer->params, example);
    return spill_file_add(&trainer->kept_rows, example, example_bytes(example), err);
}

static void refresh_params(struct trainer *trainer)
{
    trainer->params = trueexplain_params(trainer->model);
    belief_table_extend(&trainer->model->fleet, &trainer->params);
}

static int learn_online(struct trainer *trainer, const struct example *example, struct error *err)
{
    struct trueexplain_model *model = trainer->model;
    bool by_node = model->settings[SETTING_BY_NODE] != 0;
    ++*trainer->learnt;
    refresh_params(trainer);
    if (count_for_fleet(trainer, example, err) < 0 ||
        (by_node && count_for_node(trainer, example, err) < 0))
        return -1;
    if (model->usual_state && !spells_add(&trainer->spells, example))
        return 0;
    if (model->usual_state && example->class_id != model->normal) {
        blame_row(&model->fleet, &trainer->params, example);
        weigh_grave_states(&model->fleet, &trainer->params);
    }
    if (trueexplain_has_fleet(model) && update_fleet(trainer, example, err) < 0)
        return -1;
    return by_node ? update_node(trainer, example, err) : 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct trainer *trainer = (struct trainer *)sink;
    struct trueexplain_model *model = trainer->model;
    const char *label = row_label(row, trainer->encoder.keys.label), *rest = NULL;
    if (!row_text(row, trainer->encoder.keys.label) && !trainer->learnt &&
        (rest = recipe_text(&row->schema->recipe, RECIPE_UNLABELLED)))
        label = model->normal != NOT_FOUND ? model->classes.items[model->normal]
                                           : text_or(trainer->training.healthy, rest);
    if (!label) {
        trainer->unlabelled++;
        return 0;
    }
    struct example *example = encoder_read(&trainer->encoder, row, err);
    if (!example || trueexplain_count_label(model, label, &example->class_id, err) < 0)
        return -1;
    if (model->settings[SETTING_BY_NODE] == 0)
        example->node = node_number(trainer, row);
    else if (trueexplain_add_node(model, row_text(row, trainer->encoder.keys.node), &example->node,
                                  err) < 0)
        return -1;
    trainer->labelled++;
    return trainer->learnt ? learn_online(trainer, example, err)
                           : spill_file_add(&trainer->rows, example, example_bytes(example), err);
}

static int check_rows(const struct trainer *trainer, struct error *err)
{
    const struct trueexplain_model *model = trainer->model;
    if (!trainer->has_label_column && model->label)
        return fail(err, "no column or service '%s' to take the labels from; name one with --label",
                    model->label);
    if (!trainer->has_label_column)
        return fail(err, "the rows have no label; name its column or service with --label (a log "
                         "has --label downtime), or attach spans: tsstates FILE | tslabel LABELS | "
                         "trueexplain train");
    if (trainer->labelled == 0)
        return fail(err, "none of the %zu rows has a label; attach labels with tslabel",
                    trainer->unlabelled);
    if (model->vocabulary.count == 0)
        return fail(err, "the labelled rows hold no states; check the columns, --keep and --drop");
    if (model->classes.count == 1 && trainer->unlabelled > 0 && model->settings[SETTING_AHEAD] == 0)
        note("if the %zu rows with no label are normal, begin the labels file with a row that has "
             "only the normal label",
             trainer->unlabelled);
    return 0;
}

/* By default the rows are learnt once and in order, as in the paper. With more than two classes or
 * with continuous columns that would forget the early rows, so they are shuffled. */
static size_t choose_passes(const struct trainer *trainer)
{
    if (trainer->training.passes != NOT_FOUND)
        return trainer->training.passes;
    const struct trueexplain_model *model = trainer->model;
    bool needs_shuffling =
        model->classes.count > 2 || model->patterns[PATTERN_CONTINUOUS].count > 0;
    return needs_shuffling && model->settings[SETTING_FORGET] == 0 ? DEFAULT_PASSES : 0;
}

/* Spells suit what monitoring reports: two classes, and services that are mostly in one state. Any
 * other table is learnt row by row, with the paper's prior. */
static void choose_priors(struct trainer *trainer)
{
    struct trueexplain_model *model = trainer->model;
    double *settings = model->settings;
    if (settings[SETTING_SHARE] != 0 && trueexplain_has_fleet(model) &&
        settings[SETTING_FORGET] == 0 && model->classes.count == 2 &&
        model->patterns[PATTERN_CONTINUOUS].count == 0)
        model->usual_state = mem_strdup(find_usual_state(&model->fleet, &trainer->params));
    if (settings[SETTING_DEVIATION] == 0)
        settings[SETTING_DEVIATION] = model->usual_state ? spell_deviation : 1;
    refresh_params(trainer);
    belief_table_reset(&model->fleet, &trainer->params);
}

static int fold_into_spells(struct trainer *trainer, struct error *err)
{
    if (replay_examples(&trainer->rows, keep_first_rows, trainer, err) < 0)
        return -1;
    weigh_grave_states(&trainer->model->fleet, &trainer->params);
    return 0;
}

/* The fleet learns from all the examples first, so that every node gets the same prior. */
static int learn(struct trainer *trainer, struct spill_file *examples, struct error *err)
{
    size_t passes = choose_passes(trainer), seed = trainer->training.seed;
    if (trueexplain_has_fleet(trainer->model) &&
        replay_shuffled(examples, passes, seed, update_fleet, trainer, err) < 0)
        return -1;
    if (trainer->model->settings[SETTING_BY_NODE] == 0)
        return 0;
    return replay_examples(&trainer->rows, count_for_node, trainer, err) < 0
               ? -1
               : replay_shuffled(examples, passes, seed, update_node, trainer, err);
}

static void note_summary(const struct trainer *trainer)
{
    const struct trueexplain_model *model = trainer->model;
    size_t services = model->vocabulary.service_names.count, spells = trainer->spells.count;
    char *unit = model->usual_state ? mem_format("as %zu spell%s", spells, plural(spells))
                                    : mem_strdup("row by row");
    note("%zu labelled rows of %zu, %zu service%s, %zu classes; learnt %s", trainer->labelled,
         trainer->labelled + trainer->unlabelled, services, plural(services), model->classes.count,
         unit);
    free(unit);
}

static int finish(struct sink *sink, struct error *err)
{
    struct trainer *trainer = (struct trainer *)sink;
    struct trueexplain_model *model = trainer->model;
    bool is_new = model->normal == NOT_FOUND;
    if (check_rows(trainer, err) < 0 ||
        (is_new && trueexplain_choose_normal(model, trainer->training.healthy, err) < 0))
        return -1;
    refresh_params(trainer);
    if (replay_examples(&trainer->rows, count_for_fleet, trainer, err) < 0)
        return -1;
    if (is_new)
        choose_priors(trainer);
    if ((model->usual_state && fold_into_spells(trainer, err) < 0) ||
        learn(trainer, model->usual_state ? &trainer->kept_rows : &trainer->rows, err) < 0)
        return -1;
    note_summary(trainer);
    return 0;
}

static void release(struct sink *sink)
{
    struct trainer *trainer = (struct trainer *)sink;
    encoder_free(&trainer->encoder);
    spill_file_free(&trainer->rows);
    spill_file_free(&trainer->kept_rows);
    spells_free(&trainer->spells);
    names_free(&trainer->nodes);
    free(trainer);
}

struct sink *trueexplain_trainer_new(struct trueexplain_model *model,
                                     const struct trueexplain_training *training)
{
    struct trainer *trainer = NEW(struct trainer, 1);
    *trainer = (struct trainer){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .model = model,
        .encoder.model = model,
        .training = *training,
        .latest_time = NAN};
    return &trainer->sink;
}

struct sink *trueexplain_updater_new(struct trueexplain_model *model, size_t *learnt)
{
    struct sink *sink = trueexplain_trainer_new(model, &(struct trueexplain_training){0});
    ((struct trainer *)sink)->learnt = learnt;
    sink->finish = NULL;
    return sink;
}
