#include "detect/peers/judge.h"

#include "detect/no_data.h"

static int give(struct peer_judge *judge, const struct queued_row *row,
                struct anomaly_report *report, struct error *err)
{
    row->node->verdict = report->verdict;
    return judge->take(judge->context, row, report, err);
}

/* A step with no sample keeps the verdict of the one before, until the samples are overdue. */
int judge_empty_row(struct peer_judge *judge, const struct queued_row *row, struct error *err)
{
    const struct peer_node *node = row->node;
    const struct standing *standing = &node->standing;
    struct anomaly_report report = no_data_report(VERDICT_IS_KEPT, row->silent_since);
    if (!isnan(row->silent_since))
        report.sentence =
            say_no_data(&judge->sentence, NO_SAMPLE_HAS_COME, row->span.end - row->silent_since);
    else if (!node->verdict)
        return 0;
    else if (strcmp(node->verdict, VERDICT_NO_DATA) != 0)
        report = (struct anomaly_report){node->verdict, standing->score, standing->threshold,
                                         standing->is_apart ? standing->since : NAN,
                                         .sentence = VERDICT_IS_KEPT};
    return give(judge, row, &report, err);
}

static const char *say_too_few(struct peer_judge *judge, const char *group, size_t count)
{
    judge->sentence.length = 0;
    buf_add_text(&judge->sentence, count == 1 ? "Cannot tell: it is the only node"
                                              : "Cannot tell: there are only two nodes");
    if (group)
        buf_add_format(&judge->sentence, " of %s %s", judge->group_key, group);
    buf_add_text(&judge->sentence, ", and it takes three");
    return buf_text(&judge->sentence);
}

static int judge_group(struct peer_judge *judge, const struct queued_row *const *rows,
                       const struct peer_value *const *values, size_t count, struct error *err)
{
    const char *group = rows[0]->keys->group;
    if (count >= LEAST_PEERS)
        comparison_start(&judge->comparison, values, count, judge->comparison.metrics->count);
    for (size_t i = 0; i < count; i++) {
        struct peer_node *node = rows[i]->node;
        if (!same_text(group, node->judged_group)) {
            free(node->judged_group);
            node->judged_group = mem_strdup(group);
            standing_free(&node->standing);
        }
        struct anomaly_report report =
            count < LEAST_PEERS
                ? no_data_report(say_too_few(judge, group, count), NAN)
                : comparison_judge(&judge->comparison, &node->standing, values[i], rows[i]->span);
        /* A node's first step may hold no rate and no growth yet, which is no lack of data. */
        if (count >= LEAST_PEERS && !node->verdict && isnan(report.score))
            node->verdict = VERDICT_NO_DATA;
        else if (give(judge, rows[i], &report, err) < 0)
            return -1;
    }
    return 0;
}

/* A later header may have added metrics since the row was queued. */
static const struct peer_value *values_of(struct peer_judge *judge, const struct queued_step *step,
                                          const struct queued_row *row)
{
    size_t width = judge->comparison.metrics->count;
    if (row->width == width)
        return step->values + row->first;
    struct peer_value *values = arena_take(&judge->scratch, width * sizeof *values);
    for (size_t i = 0; i < width; i++)
        values[i] =
            i < row->width ? step->values[row->first + i] : (struct peer_value){.value = NAN};
    return values;
}

/* Chains the rows of each group: `next` gives a row's follower, and `firsts` each group's first.
 * Returns the number of groups. A row with no values is in none. */
static size_t chain_groups(const struct queued_step *step, size_t *firsts, size_t *lasts,
                           size_t *next)
{
    struct names groups = {0};
    const char *latest = NULL;
    size_t group = 0, count = 0;
    for (size_t i = 0; i < step->count; i++) {
        if (step->rows[i].first == NOT_FOUND)
            continue;
        const char *name = text_or(step->rows[i].keys->group, "");
        group = same_text(name, latest) ? group : names_add(&groups, name);
        latest = name;
        *(group == count ? &firsts[count++] : &next[lasts[group]]) = i;
        lasts[group] = i;
        next[i] = NOT_FOUND;
    }
    names_free(&groups);
    return count;
}

int judge_step(struct peer_judge *judge, const struct queued_step *step, struct error *err)
{
    struct arena *scratch = &judge->scratch;
    arena_reset(scratch);
    size_t *firsts = arena_take(scratch, 3 * step->count * sizeof *firsts),
           *next = firsts + step->count;
    const struct queued_row **rows = arena_take(scratch, step->count * sizeof(void *));
    const struct peer_value **values = arena_take(scratch, step->count * sizeof(void *));
    int status = 0;
    for (const struct queued_row *row = step->rows; row < step->rows + step->count; row++) {
        row->node->queued_rows--;
        if (row->first == NOT_FOUND && status == 0)
            status = judge_empty_row(judge, row, err);
    }
    size_t groups = chain_groups(step, firsts, next + step->count, next);
    for (size_t group = 0; group < groups && status == 0; group++) {
        size_t count = 0, i = firsts[group];
        do {
            rows[count] = &step->rows[i];
            values[count++] = values_of(judge, step, &step->rows[i]);
        } while ((i = next[i]) != NOT_FOUND);
        status = judge_group(judge, rows, values, count, err);
    }
    return status;
}

void peer_judge_free(struct peer_judge *judge)
{
    comparison_free(&judge->comparison);
    buf_free(&judge->sentence);
    arena_free(&judge->scratch);
}

void peer_node_free(struct peer_node *node)
{
    row_keys_release(node->keys);
    standing_free(&node->standing);
    free(node->judged_group);
}
