#include "active/query/stretch_choice.h"

#include "frame/prediction.h"
#include "label/label_lock.h"

/* Until this many stretches have answers, a model has seen too little for its doubts to count. */
enum { COVERED_FIRST = 10, MOST_ANOMALIES_FIRST = 20 };
static const double like_anomalies = 0.01;
/* Coverage takes time in the square of the stretches, so a large pool is judged by a sample. */
enum { MOST_COVERED = 500, MOST_CANDIDATES = 2000 };

struct chooser {
    const struct stretches *stretches;
    struct candidate *candidates;
    size_t count, chosen;
    const struct stretch_tally *tallies;
    size_t *targets, target_count; /* the stretches to cover */
    double *covered; /* each target's likeness to the nearest that is answered or chosen */
    size_t *asked, asked_count; /* those stretches */
};

static void cover_with(struct chooser *chooser, size_t stretch)
{
    for (size_t i = 0; i < chooser->target_count; i++)
        chooser->covered[i] =
            fmax(chooser->covered[i],
                 stretches_likeness(chooser->stretches, stretch, chooser->targets[i]));
}

/* What the checks or the detector found counts double. */
static double coverage_gain(const struct chooser *chooser, size_t stretch)
{
    double gain = 0;
    for (size_t i = 0; i < chooser->target_count; i++) {
        size_t target = chooser->targets[i];
        double added =
            stretches_likeness(chooser->stretches, stretch, target) - chooser->covered[i];
        gain += fmax(added, 0) * (chooser->stretches->items[target].verdict ? 2 : 1);
    }
    return gain;
}

/* A doubt that a stretch of this batch shares counts half. */
static double doubt(const struct chooser *chooser, const struct candidate *candidate,
                    enum strategy strategy)
{
    double likeness = 0;
    for (size_t i = 0; i < chooser->chosen; i++)
        likeness = fmax(likeness, stretches_likeness(chooser->stretches, candidate->stretch,
                                                     chooser->candidates[i].stretch));
    double own = candidate->unknown            ? 1
                 : strategy == STRATEGY_MARGIN ? 1 - candidate->score
                                               : candidate->score;
    return own * (1 - likeness / 2);
}

/* Returns whether the stretch is of a kind that no answer and no question of this batch has. Each
 * anomaly that no check names is a kind of its own, unless it looks like another. */
static bool is_of_new_kind(const struct chooser *chooser, size_t stretch)
{
    const struct stretch *items = chooser->stretches->items;
    bool is_unnamed = same_text(items[stretch].verdict, VERDICT_ANOMALOUS);
    if (is_unnamed && chooser->asked_count >= MOST_ANOMALIES_FIRST)
        return false;
    for (size_t i = 0; i < chooser->asked_count; i++)
        if (items[chooser->asked[i]].verdict == items[stretch].verdict &&
            (!is_unnamed ||
             stretches_likeness(chooser->stretches, stretch, chooser->asked[i]) > like_anomalies))
            return false;
    return true;
}

/* The windows of one stretch are alike, so a long one is worth only a little more. */
static size_t find_best(const struct chooser *chooser, enum strategy strategy, bool by_coverage)
{
    size_t best = chooser->chosen;
    double most = -1;
    bool has_new_kind = false;
    for (size_t i = chooser->chosen; i < chooser->count; i++) {
        const struct candidate *candidate = &chooser->candidates[i];
        const struct stretch_tally *tally = &chooser->tallies[candidate->stretch];
        bool is_new = strategy != STRATEGY_RANDOM && is_of_new_kind(chooser, candidate->stretch);
        if (has_new_kind && !is_new)
            continue;
        most = is_new && !has_new_kind ? -1 : most;
        has_new_kind = is_new;
        double worth = strategy == STRATEGY_RANDOM
                           ? candidate->score
                           : sqrt(sqrt((double)(tally->windows - tally->answered))) *
                                 (by_coverage ? coverage_gain(chooser, candidate->stretch)
                                              : doubt(chooser, candidate, strategy));
        if (worth > most) {
            most = worth;
            best = i;
        }
    }
    return best;
}

static void begin_coverage(struct chooser *chooser, size_t wanted)
{
    const struct stretches *stretches = chooser->stretches;
    chooser->count = min_size(chooser->count, max_size(MOST_CANDIDATES, wanted));
    chooser->target_count = min_size(chooser->count, MOST_COVERED);
    for (size_t i = 0; i < chooser->target_count; i++)
        chooser->targets[i] = chooser->candidates[i].stretch;
    for (size_t i = 0; i < stretches->count; i++)
        if (chooser->tallies[i].answered > 0)
            cover_with(chooser, i);
}

/* A stretch that is answered in part keeps the edges of its other windows. */
static void set_edges(struct candidate *candidate, const struct stretch *stretch)
{
    struct key_slots keys = key_slots_of(candidate->row->schema);
    struct field *fields = (struct field *)candidate->row->fields;
    if (keys.start == NOT_FOUND || keys.end == NOT_FOUND)
        return;
    fields[keys.start].number = stretch->scope.start;
    fields[keys.end].number = stretch->scope.end;
}

/* Those that the checks or the detector found come first, and the rest in a random order. */
static int by_draw(const void *left, const void *right, void *context)
{
    const struct stretch *stretches = context;
    const struct candidate *a = left, *b = right;
    return !stretches[a->stretch].verdict - !stretches[b->stretch].verdict
               ?: ORDER(a->tie_breaker, b->tie_breaker);
}

size_t choose_stretches(struct candidate *candidates, size_t count,
                        const struct stretch_tally *tallies, const struct query_options *options,
                        bool has_model)
{
    const struct stretches *stretches = options->stretches;
    size_t targets[MOST_COVERED], answered = 0;
    double covered[MOST_COVERED] = {0};
    struct chooser chooser = {stretches, candidates, count,
                              0,         tallies,    targets,
                              0,         covered,    NEW(size_t, stretches->count + count + 1),
                              0};
    for (size_t i = 0; i < stretches->count; i++) {
        answered += tallies[i].answered > 0 && tallies[i].answered == tallies[i].windows;
        if (2 * tallies[i].answered > tallies[i].windows)
            chooser.asked[chooser.asked_count++] = i;
    }
    bool by_coverage =
        options->strategy != STRATEGY_RANDOM && (!has_model || answered < COVERED_FIRST);
    qsort_r(candidates, count, sizeof *candidates, by_draw, stretches->items);
    if (by_coverage)
        begin_coverage(&chooser, options->count);
    while (chooser.chosen < min_size(options->count, chooser.count)) {
        size_t at = find_best(&chooser, options->strategy, by_coverage);
        struct candidate best = candidates[at];
        if (tallies[best.stretch].answered == 0)
            set_edges(&best, &stretches->items[best.stretch]);
        struct scope scope = scope_of(best.row);
        bool is_taken = options->asked_path && label_is_claimed(options->asked_path, &scope);
        size_t place = is_taken ? --chooser.count : chooser.chosen++;
        candidates[at] = candidates[place];
        candidates[place] = best;
        cover_with(&chooser, best.stretch);
        chooser.asked[chooser.asked_count++] = best.stretch;
    }
    free(chooser.asked);
    return chooser.chosen;
}
