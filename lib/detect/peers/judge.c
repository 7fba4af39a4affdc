#include "detect/peers/judge.h"

#include "detect/no_data.h"

static const char *group_of(const struct queued_row *row)
{
    return row->fields[row->key_count].text;
}

/* A later header may have added keys since the row was queued. They come before the span. */
static int write_row(struct peer_judge *judge, const struct queued_row *row,
                     const struct anomaly_report *report, struct error *err)
{
    size_t count = judge->writer.key_count, texts = row->key_count - 2;
    const struct field *keys = row->fields;
    if (count > row->key_count) {
        keys = RESIZE(judge->keys, count);
        for (size_t i = 0; i < count - 2; i++)
            judge->keys[i] = i < texts ? row->fields[i] : MISSING_FIELD;
        memcpy(judge->keys + count - 2, row->fields + texts, 2 * sizeof *keys);
    }
    ((struct peer_node *)row->node)->verdict = report->verdict;
    return anomaly_writer_write(&judge->writer, keys, report, err);
}

/* A step with no sample keeps the verdict of the one before, until the samples are overdue. */
int judge_empty_row(struct peer_judge *judge, const struct queued_row *row, struct error *err)
{
    const struct peer_node *node = (struct peer_node *)row->node;
    const struct standing *standing = &node->standing;
    struct anomaly_report report = no_data_report(VERDICT_IS_KEPT, row->silent_since);
    if (!isnan(row->silent_since))
        report.sentence = say_no_data(&judge->sentence, NO_SAMPLE_HAS_COME,
                                      row->step.span.end - row->silent_since);
    else if (!node->verdict)
        return 0;
    else if (strcmp(node->verdict, VERDICT_NO_DATA) != 0)
        report = (struct anomaly_report){node->verdict,
                                         VERDICT_IS_KEPT,
                                         standing->score,
                                         standing->threshold,
                                         standing->is_apart ? standing->since : NAN,
                                         NULL,
                                         0};
    return write_row(judge, row, &report, err);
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

static int judge_group(struct peer_judge *judge, struct queued_row *const *rows,
                       const struct peer_value *const *values, size_t count, struct error *err)
{
    const char *group = group_of(rows[0]);
    if (count >= LEAST_PEERS)
        comparison_start(&judge->comparison, values, count, judge->comparison.metrics->count);
    for (size_t i = 0; i < count; i++) {
        struct peer_node *node = (struct peer_node *)rows[i]->node;
        if (!same_text(group, node->judged_group)) {
            free(node->judged_group);
            node->judged_group = mem_strdup(group);
            standing_free(&node->standing);
        }
        struct anomaly_report report =
            count < LEAST_PEERS ? no_data_report(say_too_few(judge, group, count), NAN)
                                : comparison_judge(&judge->comparison, &node->standing, values[i],
                                                   rows[i]->step.span, judge->writer.reasons);
        /* A node's first step may hold no rate and no growth yet, which is no lack of data. */
        if (count >= LEAST_PEERS && !node->verdict && isnan(report.score))
            node->verdict = VERDICT_NO_DATA;
        else if (write_row(judge, rows[i], &report, err) < 0)
            return -1;
    }
    return 0;
}

/* A later header may have added metrics since the row was queued. */
static void widen(struct queued_row *row, size_t width)
{
    if (row->width < width)
        RESIZE(row->values, width);
    for (size_t i = row->width; i < width; i++)
        row->values[i] = (struct peer_value){.value = NAN};
}

/* Returns each row's group by number, and the number of groups. A row with no values is in none. */
static size_t number_groups(const struct queued_step *step, size_t *numbers)
{
    struct names groups = {0};
    for (size_t i = 0; i < step->count; i++)
        numbers[i] = step->rows[i].values
                         ? names_add(&groups, text_or(group_of(&step->rows[i]), ""))
                         : NOT_FOUND;
    size_t count = groups.count;
    names_free(&groups);
    return count;
}

int judge_step(struct peer_judge *judge, struct queued_step *step, struct error *err)
{
    size_t *numbers = NEW(size_t, step->count), groups = number_groups(step, numbers);
    size_t *ends = NEW(size_t, groups + 1), width = judge->comparison.metrics->count;
    struct queued_row **rows = NEW(struct queued_row *, step->count);
    const struct peer_value **values = NEW(const struct peer_value *, step->count);
    int status = 0;
    for (size_t i = 0; i < step->count; i++) {
        ((struct peer_node *)step->rows[i].node)->queued_rows--;
        if (numbers[i] != NOT_FOUND)
            ends[numbers[i] + 1]++;
        else if (status == 0)
            status = judge_empty_row(judge, &step->rows[i], err);
    }
    for (size_t group = 1; group < groups; group++)
        ends[group] += ends[group - 1];
    for (size_t i = 0; i < step->count; i++) {
        if (numbers[i] == NOT_FOUND)
            continue;
        size_t at = ends[numbers[i]]++;
        widen(rows[at] = &step->rows[i], width);
        values[at] = rows[at]->values;
    }
    for (size_t group = 0, first = 0; group < groups && status == 0; first = ends[group++])
        status = judge_group(judge, rows + first, values + first, ends[group] - first, err);
    free(numbers);
    free(ends);
    free(rows);
    free(values);
    return status;
}

void peer_judge_free(struct peer_judge *judge)
{
    anomaly_writer_free(&judge->writer);
    comparison_free(&judge->comparison);
    buf_free(&judge->sentence);
    free(judge->keys);
}
