#include "active/stretch/infer.h"

#include "active/stretch/stretches.h"
#include "frame/prediction.h"
#include "stream/reader.h"
#include "stream/table_builder.h"

static const double least_likeness = 0.3;
/* A model that gives a guess less than this contradicts it. */
static const double least_chance = 0.1;

struct inferrer {
    struct sink sink;
    struct sink *loader, *next;
    struct stretches stretches;
    struct labels *answers;
    const char *predictions;
};

/* The answers on the stretches of one verdict. */
struct tally {
    size_t *stretches, count, capacity;
    const char *label;
    bool disagrees;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    return sink_header(((struct inferrer *)sink)->loader, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    return sink_row(((struct inferrer *)sink)->loader, row, err);
}

/* There is a tally for each of the set's texts, and a last one for no verdict. */
static struct tally *tally_of(struct tally *tallies, const struct stretches *stretches, size_t at)
{
    const char *verdict = stretches->items[at].verdict;
    return &tallies[verdict ? names_find(&stretches->texts, verdict) : stretches->texts.count];
}

static void add_answer(struct tally *tally, size_t at, const char *label)
{
    tally->disagrees |= tally->label && !same_text(tally->label, label);
    tally->label = label;
    RESERVE(tally->stretches, tally->capacity, tally->count + 1);
    tally->stretches[tally->count++] = at;
}

/* One answer covers all that a check names alike. Of the rest, it covers what looks like it. */
static bool is_settled(const struct tally *tally, const struct stretches *stretches, size_t at)
{
    const char *verdict = stretches->items[at].verdict;
    bool is_named = verdict && !same_text(verdict, VERDICT_ANOMALOUS);
    for (size_t i = 0; i < tally->count && !tally->disagrees; i++)
        if (is_named || stretches_likeness(stretches, at, tally->stretches[i]) > least_likeness)
            return true;
    return false;
}

/* The chance that a model gives to each stretch's guess, summed over its windows. */
struct opinion {
    double chance, windows;
};

struct opinion_reader {
    struct sink sink;
    const struct stretches *stretches;
    struct tally *tallies;
    struct opinion *opinions;
};

static int take_any_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    (void)sink;
    return schema_expect(schema, KIND_PREDICTIONS, err);
}

static int take_prediction(struct sink *sink, const struct row *row, struct error *err)
{
    struct opinion_reader *reader = (struct opinion_reader *)sink;
    (void)err;
    struct scope scope = scope_of(row);
    size_t at = stretches_find(reader->stretches, &scope);
    const char *guess =
        at == NOT_FOUND ? NULL : tally_of(reader->tallies, reader->stretches, at)->label;
    double chance = guess ? row_number(row, probability_column(row->schema, guess)) : NAN;
    if (!isnan(chance))
        reader->opinions[at] = (struct opinion){reader->opinions[at].chance + chance,
                                                reader->opinions[at].windows + 1};
    return 0;
}

static int write_settled(const struct inferrer *inferrer, struct tally *tallies,
                         const struct opinion *opinions, struct error *err)
{
    const struct stretches *stretches = &inferrer->stretches;
    struct table_builder table = {.out = inferrer->next};
    table_begin(&table);
    table_add_key(&table, "node");
    table_add_key(&table, "job");
    table_add_time(&table, "start");
    table_add_time(&table, "end");
    table_add_key(&table, "label");
    for (size_t i = 0; i < stretches->count; i++) {
        const struct scope *scope = &stretches->items[i].scope;
        const struct tally *tally = tally_of(tallies, stretches, i);
        if (labels_most_of(inferrer->answers, scope) || !is_settled(tally, stretches, i) ||
            opinions[i].chance < least_chance * opinions[i].windows)
            continue;
        table_put_text(&table, scope->node);
        table_put_text(&table, scope->job);
        table_put_number(&table, scope->start);
        table_put_number(&table, scope->end);
        table_put_text(&table, tally->label);
    }
    return table_end(&table, err);
}

static int finish(struct sink *sink, struct error *err)
{
    struct inferrer *inferrer = (struct inferrer *)sink;
    const struct stretches *stretches = &inferrer->stretches;
    if (sink_finish(inferrer->loader, err) < 0)
        return -1;
    struct tally *tallies = NEW(struct tally, stretches->texts.count + 1);
    for (size_t i = 0; i < stretches->count; i++) {
        const char *label = labels_most_of(inferrer->answers, &stretches->items[i].scope);
        if (label && !same_text(label, LABEL_SKIP))
            add_answer(tally_of(tallies, stretches, i), i, label);
    }
    struct opinion_reader model = {{.header = take_any_header, .row = take_prediction},
                                   stretches,
                                   tallies,
                                   NEW(struct opinion, stretches->count + 1)};
    int status = inferrer->predictions ? read_file_into(inferrer->predictions,
                                                        &(struct read_options){0}, &model.sink, err)
                                       : 0;
    status = status < 0 ? -1 : write_settled(inferrer, tallies, model.opinions, err);
    free(model.opinions);
    for (size_t i = 0; i <= stretches->texts.count; i++)
        free(tallies[i].stretches);
    free(tallies);
    return status;
}

static void release(struct sink *sink)
{
    struct inferrer *inferrer = (struct inferrer *)sink;
    sink_free(inferrer->loader);
    stretches_free(&inferrer->stretches);
    free(inferrer);
}

struct sink *inferrer_new(struct labels *answers, const char *predictions, struct sink *next)
{
    struct inferrer *inferrer = NEW(struct inferrer, 1);
    *inferrer = (struct inferrer){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .next = next,
        .answers = answers,
        .predictions = predictions};
    inferrer->loader = stretches_loader_new(&inferrer->stretches);
    return &inferrer->sink;
}
