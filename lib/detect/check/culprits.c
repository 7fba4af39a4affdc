#include "detect/check/culprits.h"

enum { CANDIDATES = 3 };
static const double memory_seconds = 10;
/* A condition on a mean holds up to this long after its cause has come. */
static const double onset_seconds = 15;

/* A program is known by its command and owner, as its processes may come and go. */
struct candidate {
    struct culprit culprit;
    double since; /* when it began to lead; minus infinity if it has from the first */
    double lead;  /* the decaying mean of its value, which counts as 0 when it does not lead */
};

struct culprits {
    struct candidate processes[LEADER_KINDS][CANDIDATES], groups[LEADER_KINDS][CANDIDATES];
    size_t samples;
    double time, interval; /* of the latest sample that named the leaders, and before that */
};

void leader_columns_bind(struct leader_columns *columns, const struct schema *schema)
{
    *columns = (struct leader_columns){0};
    for (size_t i = 0; i < schema->count && !columns->are_present; i++)
        columns->are_present = is_leader_column(schema->columns[i].name);
    for (enum leader_kind kind = 0; kind < LEADER_KINDS && columns->are_present; kind++)
        for (enum leader_part part = 0; part < LEADER_PARTS; part++)
            columns->of[kind][part] = leader_column(schema, kind, part);
}

struct culprits *culprits_new(void)
{
    return NEW(struct culprits, 1);
}

void culprit_copy(struct culprit *to, const struct culprit *from)
{
    static const struct culprit nobody;
    from = from ? from : &nobody;
    char **texts[] = {&to->name, &to->pid, &to->owner, &to->user, &to->wait};
    const char *given[] = {from->name, from->pid, from->owner, from->user, from->wait};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (!same_text(*texts[i], given[i]))
            replace_text(texts[i], given[i]);
}

void culprits_free(struct culprits *culprits)
{
    for (size_t kind = 0; culprits && kind < LEADER_KINDS; kind++) {
        for (size_t i = 0; i < CANDIDATES; i++) {
            culprit_copy(&culprits->processes[kind][i].culprit, NULL);
            culprit_copy(&culprits->groups[kind][i].culprit, NULL);
        }
    }
    free(culprits);
}

/* Read back from CSV, a column of pids holds numbers. */
static char *text_in(const struct row *row, const struct column *column,
                     char room[NUMBER_TEXT_BYTES])
{
    if (column && column_is_field(column))
        return (char *)row_text(row, column->slot);
    if (isnan(row_number(row, column)))
        return NULL;
    format_number(row_number(row, column), room);
    return room;
}

struct culprit culprit_in(const struct row *row, const struct column *const of[LEADER_PARTS],
                          struct culprit_room *room)
{
    char *texts[LEADER_PARTS] = {0};
    for (enum leader_part part = LEADER_COMMAND; part <= LEADER_WAIT; part++)
        texts[part] = text_in(row, of[part], room->texts[part]);
    return (struct culprit){texts[LEADER_COMMAND], texts[LEADER_PID], texts[LEADER_OWNER],
                            texts[LEADER_USER], texts[LEADER_WAIT]};
}

static void add_lead(struct candidate candidates[CANDIDATES], const struct culprit *leader,
                     double value, double weight, double time)
{
    struct candidate *same = NULL, *weakest = candidates;
    for (struct candidate *c = candidates; c < candidates + CANDIDATES; c++) {
        c->lead *= 1 - weight;
        if (same_text(c->culprit.name, leader->name) && same_text(c->culprit.owner, leader->owner))
            same = c;
        weakest = c->lead < weakest->lead ? c : weakest;
    }
    if (!leader->name || !(value > 0 && isfinite(value)))
        return;
    /* A program that has long been away is new again. */
    if (!same || same->lead < weight * value / 20) {
        same = same ? same : weakest;
        same->lead = 0;
        same->since = time;
    }
    culprit_copy(&same->culprit, leader);
    same->lead += weight * value;
}

void culprits_add(struct culprits *culprits, const struct leader_columns *columns,
                  const struct row *row, double time, double spacing)
{
    /* A use is known from the second sample on, and tsproc's newcomer from the third. */
    enum { FIRST_SAMPLES = 3 };
    bool has_leaders = false;
    for (size_t kind = 0; kind < LEADER_KINDS; kind++)
        has_leaders |= !isnan(row_number(row, columns->of[kind][LEADER_VALUE]));
    /* The processes may be listed less often than the node is sampled. */
    double since = time - culprits->time;
    if (!has_leaders &&
        (culprits->samples == 0 || since <= 2 * fmax(culprits->interval, memory_seconds)))
        return;
    if (has_leaders) {
        culprits->interval = spacing = culprits->samples > 0 && spacing > 0 ? since : spacing;
        culprits->time = time;
    }
    double weight = spacing > 0 ? spacing / (spacing + memory_seconds) : 1;
    time = ++culprits->samples > FIRST_SAMPLES ? time : -INFINITY;
    for (size_t kind = 0; kind < LEADER_KINDS; kind++) {
        const struct column *const *of = columns->of[kind];
        struct culprit_room room;
        struct culprit process = culprit_in(row, of, &room);
        add_lead(culprits->processes[kind], &process, row_number(row, of[LEADER_VALUE]), weight,
                 time);
        struct culprit group = {.name = text_in(row, of[LEADER_GROUP], room.texts[LEADER_GROUP])};
        add_lead(culprits->groups[kind], &group, row_number(row, of[LEADER_GROUP_VALUE]), weight,
                 time);
    }
}

/* Only those count that began to lead within the span. */
static const struct culprit *strongest(const struct candidate candidates[CANDIDATES], double least,
                                       double from, double until)
{
    const struct candidate *best = NULL;
    for (const struct candidate *c = candidates; c < candidates + CANDIDATES; c++)
        if (c->culprit.name && c->lead > (best ? best->lead : least) && c->since >= from &&
            c->since <= until)
            best = c;
    return best ? &best->culprit : NULL;
}

const struct culprit *culprits_leader(const struct culprits *culprits, enum leader_kind kind,
                                      double least)
{
    const struct culprit *best = strongest(culprits->processes[kind], least, -INFINITY, INFINITY);
    return best ? best : strongest(culprits->groups[kind], least, -INFINITY, INFINITY);
}

const struct culprit *culprits_newcomer(const struct culprits *culprits, double least, double start,
                                        double step)
{
    return strongest(culprits->processes[LEADER_NEWCOMER], least, start - fmax(onset_seconds, step),
                     start + step);
}

void culprit_describe(const struct culprit *culprit, struct buf *to)
{
    const char *const parts[][2] = {{"", culprit->name},
                                    {", pid ", culprit->pid},
                                    {", ", culprit->owner},
                                    {", user ", culprit->user},
                                    {", waiting in ", culprit->wait}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i][1])
            continue;
        buf_add_text(to, parts[i][0]);
        buf_add_text(to, parts[i][1]);
    }
}
