#include "detect/baseline/habits.h"

#include <math.h>

#include "base/mem.h"
#include "detect/anomaly/schedule.h"

static const struct schedule *const daily = &schedules[DAILY];
/* Episodes that are closer than this are one incident. */
static const double least_pause = 1800;
static const double least_cosine = 0.7;
/* A habit may be this much longer than before. */
static const double longer_if_scheduled = 1.5, longer_if_frequent = 3;

void habits_add(struct habits *habits, const struct past_episode *episode)
{
    while (habits->count == MOST_EPISODES ||
           (habits->count > 0 &&
            habits->episodes[0].end < episode->start - WEEK_SECONDS - daily->tolerance)) {
        free(habits->episodes[0].peaks);
        memmove(habits->episodes, habits->episodes + 1, --habits->count * sizeof *episode);
    }
    struct past_episode *copy = &habits->episodes[habits->count++];
    *copy = *episode;
    size_t vectors = floats_for(episode->width);
    copy->peaks = memcpy(NEW(floats, vectors + 1), episode->peaks, vectors * sizeof(floats));
}

static double length_of(const struct past_episode *episode)
{
    return episode->end - episode->start;
}

/* The later episode has at least the metrics of the earlier. */
static bool is_alike(const struct past_episode *earlier, const struct past_episode *later)
{
    double product = 0, earlier_squares = 0, later_squares = 0;
    for (size_t i = 0; i < later->width; i++) {
        double a = i < earlier->width ? FLOAT_AT(earlier->peaks, i) : 0,
               b = FLOAT_AT(later->peaks, i);
        product += a * b;
        earlier_squares += a * a;
        later_squares += b * b;
    }
    return product > least_cosine * sqrt(earlier_squares * later_squares);
}

double habits_allow_scheduled(const struct habits *habits, const struct past_episode *episode)
{
    double score = 0;
    for (size_t i = 0; i < habits->count; i++) {
        const struct past_episode *earlier = &habits->episodes[i];
        double days = round((episode->start - earlier->start) / DAY_SECONDS);
        if (days >= 1 && days <= 7 && keeps_schedule(daily, episode->start, earlier->start, 0) &&
            length_of(episode) <= longer_if_scheduled * length_of(earlier) + daily->tolerance &&
            is_alike(earlier, episode))
            score = fmax(score, earlier->score);
    }
    return most_growth * score;
}

double habits_allow_frequent(const struct habits *habits, const struct past_episode *episode,
                             size_t least_count)
{
    double score = 0, latest = -INFINITY;
    size_t count = 0;
    for (size_t i = 0; i < habits->count; i++) {
        const struct past_episode *earlier = &habits->episodes[i];
        double pause = episode->start - earlier->end;
        if (earlier->is_scheduled || pause < least_pause || pause > WEEK_SECONDS ||
            length_of(episode) > longer_if_frequent * length_of(earlier) ||
            !is_alike(earlier, episode))
            continue;
        count += earlier->start - latest >= least_pause;
        latest = earlier->end;
        score = fmax(score, earlier->score);
    }
    return count >= least_count ? most_growth * score : 0;
}

void habits_free(struct habits *habits)
{
    for (size_t i = 0; i < habits->count; i++)
        free(habits->episodes[i].peaks);
}
