#include "detect/baseline/state_tables.h"

#include <float.h>

#include "base/arith.h"

enum member_type { AS_DOUBLE, AS_FLOAT, AS_SIZE, AS_BOOL };

struct member {
    const char *name;
    size_t offset;
    enum member_type type;
};

// clang-format off
#define MEMBER(name, member) {name, offsetof(OWNER, member), _Generic(((OWNER *)0)->member, \
    double: AS_DOUBLE, float: AS_FLOAT, floats: AS_FLOAT, size_t: AS_SIZE, bool: AS_BOOL)}

#define OWNER struct watched_node
static const struct member node_members[] = {
    MEMBER("time", stepped.last_time),
    MEMBER("spacing", stepped.ordered.spacing),
    MEMBER("open_samples", stepped.samples),
    MEMBER("silent", stepped.is_silent),
    MEMBER("period", stepped.clock.period),
    MEMBER("step", stepped.clock.step),
    MEMBER("step_start", stepped.clock.start),
    MEMBER("step_end", stepped.clock.end),
    MEMBER("samples", stepped.clock.count),
    MEMBER("no_data_since", no_data_since),
    MEMBER("steps", baseline.steps),
    MEMBER("age", baseline.age),
    MEMBER("next_refit", baseline.next_refit),
    MEMBER("next_anchoring", baseline.next_anchoring),
    MEMBER("score", baseline.score),
    MEMBER("applied_threshold", baseline.applied_threshold),
    MEMBER("verdict", baseline.verdict),
    MEMBER("extremes_block", baseline.block_start),
    MEMBER("extremes_week", baseline.week_start),
    MEMBER("episode_score", baseline.episode.score),
    MEMBER("scheduled", baseline.episode.is_scheduled),
    MEMBER("fitted_blocks", baseline.threshold.fitted_blocks),
    MEMBER("episode_start", baseline.episode.start),
    MEMBER("episode_end", baseline.episode.end),
    MEMBER("episode_age", baseline.episode_age),
    MEMBER("calm_until", baseline.calm_until),
    MEMBER("crept_up", baseline.has_crept_up),
    MEMBER("linger", baseline.linger),
    MEMBER("next_held", baseline.next_held),
    MEMBER("usual_peak", baseline.threshold.usual_peak),
    MEMBER("peak", baseline.threshold.peak),
    MEMBER("block_start", baseline.threshold.block_start),
    MEMBER("blocks", baseline.threshold.blocks),
    {0},
};
#undef OWNER

#define OWNER struct metric_mean
static const struct member mean_members[] = {
    MEMBER("sum", step.total),
    MEMBER("count", step.count),
    MEMBER("steps_a_unit", steps_a_unit),
    MEMBER("counter", trend.is_counter),
    MEMBER("change", change),
    MEMBER("has_value", history.has_value),
    MEMBER("time", history.time),
    MEMBER("raw", history.raw),
    MEMBER("result", history.result),
    MEMBER("gap", history.gap),
    MEMBER("interval", history.interval),
    MEMBER("before_zero", history.before_zero),
    MEMBER("before_zero_time", history.before_zero_time),
    MEMBER("latest", trend.latest),
    MEMBER("values", trend.values),
    MEMBER("rises", trend.rises),
    MEMBER("falls", trend.falls),
    {0},
};
#undef OWNER

#define OWNER struct tracked_metrics
static const struct member metric_members[] = {
    MEMBER("residual", residual),
    MEMBER("lasting", lasting),
    MEMBER("noise", noise),
    MEMBER("drift", drift),
    MEMBER("peak", peak),
    MEMBER("previous", previous),
    MEMBER("anchor_low", anchor.low),
    MEMBER("anchor_high", anchor.high),
    MEMBER("anchor_inverse_width", anchor.inverse_width),
    MEMBER("next_anchor_low", next_anchor.low),
    MEMBER("next_anchor_high", next_anchor.high),
    MEMBER("next_anchor_inverse_width", next_anchor.inverse_width),
    MEMBER("high_open", highs.open),
    MEMBER("high_first", highs.first),
    MEMBER("high_second", highs.second),
    MEMBER("high_earlier", highs.earlier),
    MEMBER("low_open", lows.open),
    MEMBER("low_first", lows.first),
    MEMBER("low_second", lows.second),
    MEMBER("low_earlier", lows.earlier),
    MEMBER("freeze", freeze.run),
    MEMBER("longest_freeze", freeze.longest),
    MEMBER("changes", freeze.breaks),
    MEMBER("absence", absence.run),
    MEMBER("longest_absence", absence.longest),
    MEMBER("presences", absence.breaks),
    {0},
};
#undef OWNER

#define OWNER struct scale
static const struct member scale_members[] = {
    MEMBER("center", center), MEMBER("inverse_width", inverse_width),
    MEMBER("low", low), MEMBER("high", high), {0}};
#undef OWNER

#define OWNER struct reference_record
static const struct member reference_members[] = {
    MEMBER("hour", hour), MEMBER("usable_from", usable_from), {0}};
#undef OWNER

#define OWNER struct past_episode
static const struct member episode_members[] = {
    MEMBER("from", start), MEMBER("until", end), MEMBER("score", score),
    MEMBER("scheduled", is_scheduled), {0}};
#undef OWNER

static const struct {
    struct table_layout layout;
    const struct member *members;
} tables[STATE_TABLES] = {
    [TABLE_KEYS] = {{.name = "keys", .text = "name"}, NULL},
    [TABLE_COLUMNS] = {{.name = "columns", .text = "name"}, NULL},
    [TABLE_NODE] = {{.name = "node", .text = "name", .is_wide = true}, node_members},
    [TABLE_NODE_KEYS] = {{.name = "node_keys", .text = "value"}, NULL},
    [TABLE_MEANS] = {{.name = "means"}, mean_members},
    [TABLE_METRICS] = {{.name = "metrics", .is_wide = true}, metric_members},
    [TABLE_SCALES] = {{.name = "scales"}, scale_members},
    [TABLE_REFERENCES] = {{.name = "references", .is_wide = true}, reference_members},
    [TABLE_PEAKS] = {{.name = "peaks", .numbers = {"peak"}}, NULL},
    [TABLE_EPISODES] = {{.name = "episodes", .is_wide = true}, episode_members},
};
// clang-format on

_Static_assert(COUNT_OF(node_members) <= MAX_TABLE_NUMBERS + 1, "the node's table is too wide");

void state_layouts(struct table_layout layouts[STATE_TABLES])
{
    for (size_t table = 0; table < STATE_TABLES; table++) {
        const struct member *members = tables[table].members;
        layouts[table] = tables[table].layout;
        for (size_t i = 0; members && members[i].name; i++)
            layouts[table].numbers[i] = members[i].name;
    }
}

void state_pack(enum state_table table, const void *from, size_t lane, double *numbers)
{
    for (const struct member *member = tables[table].members; member->name; member++) {
        const void *at = (const char *)from + member->offset + lane * sizeof(float);
        *numbers++ = member->type == AS_DOUBLE  ? *(const double *)at
                     : member->type == AS_FLOAT ? *(const float *)at
                     : member->type == AS_SIZE  ? (double)*(const size_t *)at
                                                : *(const bool *)at;
    }
}

const char *state_unpack(enum state_table table, const double *numbers, void *to, size_t lane)
{
    for (const struct member *member = tables[table].members; member->name; member++) {
        void *at = (char *)to + member->offset + lane * sizeof(float);
        double number = *numbers++;
        if (member->type == AS_DOUBLE)
            *(double *)at = number;
        else if (member->type == AS_FLOAT && (!isfinite(number) || fabs(number) <= FLT_MAX))
            *(float *)at = (float)number;
        else if (member->type == AS_SIZE && is_index(number, UINT64_C(1) << 53))
            *(size_t *)at = (size_t)number;
        else if (member->type == AS_BOOL && is_index(number, 2))
            *(bool *)at = number != 0;
        else
            return member->name;
    }
    return NULL;
}
