#include "label/thinning.h"

#include "base/mem.h"
#include "base/note.h"
#include "frame/keys.h"
#include "series/series_table.h"

struct kept_window {
    size_t class_id;
    struct span span;
};

struct thinner {
    struct sink sink;
    struct sink *next;
    const struct labels *labels;
    size_t enough, unlabelled, overlapping;
    struct key_slots keys;
    struct names classes;
    size_t *counts, capacity;
    struct series_table series;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct thinner *thinner = (struct thinner *)sink;
    thinner->keys = key_slots_of(schema);
    return sink_header(thinner->next, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct thinner *thinner = (struct thinner *)sink;
    const struct key_slots *keys = &thinner->keys;
    const char *label = row_label(row, keys->label);
    if (!label) {
        thinner->unlabelled++;
        return 0;
    }
    size_t known = thinner->classes.count;
    struct kept_window own = {names_add(&thinner->classes, label), row_span(row, keys)};
    if (own.class_id == known)
        RESERVE(thinner->counts, thinner->capacity, known + 1)[known] = 0;
    struct series *series = series_table_touch(&thinner->series, row_text(row, keys->node),
                                               row_text(row, keys->job), 0, err);
    if (!series)
        return -1;
    struct kept_window *last = series->state;
    if (last && last->class_id == own.class_id && own.span.start > last->span.start &&
        own.span.start < last->span.end && thinner->counts[own.class_id] >= thinner->enough) {
        thinner->overlapping++;
        return 0;
    }
    series->state = last = last ? last : NEW(struct kept_window, 1);
    *last = own;
    thinner->counts[own.class_id]++;
    return sink_row(thinner->next, row, err);
}

static void note_rare_classes(const struct thinner *thinner)
{
    enum { FEWEST_WINDOWS = 10 };
    struct names classes = {0};
    if (thinner->labels)
        labels_list_classes(thinner->labels, &classes);
    for (size_t i = 0; i < classes.count; i++) {
        size_t number = names_find(&thinner->classes, classes.items[i]),
               count = number == NOT_FOUND ? 0 : thinner->counts[number];
        if (count < FEWEST_WINDOWS)
            note("the class '%s' has %zu window%s, too few to learn it%s; label more of it",
                 classes.items[i], count, plural(count), count ? " well" : "");
    }
    names_free(&classes);
}

static int finish(struct sink *sink, struct error *err)
{
    const struct thinner *thinner = (struct thinner *)sink;
    if (thinner->classes.count == 0 && thinner->unlabelled > 0)
        return fail(err,
                    "none of the %zu windows has a label; each must lie within a labelled span",
                    thinner->unlabelled);
    note_rare_classes(thinner);
    if (thinner->overlapping > 0)
        note("left out %zu overlapping window%s of classes that have %zu; --enough keeps more",
             thinner->overlapping, plural(thinner->overlapping), thinner->enough);
    return 0;
}

static void release(struct sink *sink)
{
    struct thinner *thinner = (struct thinner *)sink;
    names_free(&thinner->classes);
    series_table_free(&thinner->series, free);
    free(thinner->counts);
    free(thinner);
}

struct sink *thinner_new(size_t enough, const struct labels *labels, struct sink *next)
{
    struct thinner *thinner = NEW(struct thinner, 1);
    *thinner = (struct thinner){
        .sink = {.header = take_header, .row = take_row, .finish = finish, .free = release},
        .next = next,
        .labels = labels,
        .enough = enough};
    return &thinner->sink;
}
