#include "cli/model_metrics.h"

#include "feature/catalog.h"
#include "frame/binding.h"
#include "frame/former_names.h"
#include "learner/learners.h"
#include "model/committee.h"
#include "series/conversion/retiming.h"

/* Takes the text over. */
static bool has_form(const struct names *forms, char *form)
{
    bool is_found = names_find(forms, form) != NOT_FOUND;
    free(form);
    return is_found;
}

static void add_form(struct names *forms, char *form)
{
    names_add(forms, form);
    free(form);
}

/* An earlier release may have known a column without its device, labels or first words. */
static bool may_be_read(const void *context, const struct column *column)
{
    const struct model_metrics *metrics = context;
    const char *name = column->name, *colon = strchr(name, ':');
    if (((colon && colon[1] != ':') || strchr(name, '{')) &&
        has_form(&metrics->last_words, last_word_of(name)))
        return true;
    for (const char *at = name; *at; at++)
        if ((at == name || at[-1] == '_') && has_form(&metrics->forms, loosest_form(at)))
            return true;
    return false;
}

int model_metrics_load(struct model_metrics *metrics, const struct text_list *paths,
                       struct read_options *reading, struct error *err)
{
    if (paths->count == 0)
        return 0;
    struct committee committee;
    if (committee_load(&committee, paths, all_learners, err) == 0 &&
        !(metrics->schema = metrics_of_features(committee.columns, err)))
        error_locate(err, "%s", paths->items[0]);
    committee_free(&committee);
    if (!metrics->schema)
        return -1;
    for (size_t i = 0; i < metrics->schema->count; i++) {
        const char *name = metrics->schema->columns[i].name;
        add_form(&metrics->forms, loosest_form(name));
        add_form(&metrics->last_words, last_word_of(name));
    }
    /* A signal may come from any column. */
    if (reading && !is_of_signals(metrics->schema))
        reading->needed = (struct column_test){may_be_read, metrics};
    return 0;
}

void model_metrics_free(struct model_metrics *metrics)
{
    schema_release(metrics->schema);
    names_free(&metrics->forms);
    names_free(&metrics->last_words);
}
