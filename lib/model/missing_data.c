#include "model/missing_data.h"

#include "base/sort.h"
#include "feature/catalog.h"
#include "signal/pattern.h"

enum { SAMPLED_ROWS = 200 };

/* A model has learnt to do without a column that this share of its training rows lacked. */
static const double usual_absence = 0.05;

struct watched_metric {
    const char *name;
    double weight;
    size_t *columns, count; /* of its features that are NaN if it has no values */
};

struct missing_data {
    struct names names;
    struct watched_metric *metrics; /* the weightiest first */
    size_t *first_columns;          /* of each, side by side */
    size_t count;
};

void missing_shares_find(struct column_stats *stats, const struct matrix *matrix)
{
    size_t taken = min_size(matrix->rows, SAMPLED_ROWS);
    for (size_t k = 0; k < taken; k++) {
        const union cell *row = matrix_row(matrix, k * matrix->rows / taken);
        for (size_t i = 0; i < matrix->width; i++)
            stats[i].missing += isnan(row[i].real) != 0;
    }
    for (size_t i = 0; i < matrix->width && taken > 0; i++)
        stats[i].missing /= (double)taken;
}

static struct watched_metric *metric_of(struct missing_data *missing, const char *column)
{
    char *name = mem_text(column, metric_name_length(column));
    size_t number = names_add(&missing->names, name);
    free(name);
    missing->metrics[number].name = missing->names.items[number];
    return &missing->metrics[number];
}

/* A model that gives no importance rests on all its columns alike. */
static void add_member(struct missing_data *missing, const struct member_model *member,
                       double share)
{
    const struct schema *columns = member->model->columns;
    double total = 0;
    for (size_t i = 0; i < columns->count; i++)
        total += member->model->stats[i].importance;
    for (size_t i = 0; i < columns->count; i++) {
        const struct column_stats *stats = &member->model->stats[i];
        const char *name = columns->columns[i].name;
        struct watched_metric *metric = metric_of(missing, name);
        if (stats->missing >= usual_absence)
            continue;
        metric->weight +=
            share * (total > 0 ? stats->importance / total : 1 / (double)columns->count);
        if (feature_needs_values(name + metric_name_length(name)))
            RESIZE(metric->columns, metric->count + 1)[metric->count] = member->columns[i];
        metric->count += feature_needs_values(name + metric_name_length(name));
    }
}

static int by_weight(const void *left, const void *right)
{
    const struct watched_metric *a = left, *b = right;
    return compare_doubles(&b->weight, &a->weight) ?: strcmp(a->name, b->name);
}

struct missing_data *missing_data_new(const struct committee *committee)
{
    struct missing_data *missing = NEW(struct missing_data, 1);
    missing->metrics = NEW(struct watched_metric, committee->columns->count);
    double share = 1 / (double)(committee->count + (committee->detector.model != NULL));
    for (size_t i = 0; i < committee->count; i++)
        add_member(missing, &committee->members[i], share);
    if (committee->detector.model)
        add_member(missing, &committee->detector, share);
    for (size_t i = 0; i < missing->names.count; i++) {
        if (missing->metrics[i].weight > 0 && missing->metrics[i].count > 0)
            missing->metrics[missing->count++] = missing->metrics[i];
        else
            free(missing->metrics[i].columns);
    }
    qsort(missing->metrics, missing->count, sizeof *missing->metrics, by_weight);
    missing->first_columns = NEW(size_t, missing->count + 1);
    for (size_t i = 0; i < missing->count; i++)
        missing->first_columns[i] = missing->metrics[i].columns[0];
    return missing;
}

void missing_data_free(struct missing_data *missing)
{
    if (!missing)
        return;
    for (size_t i = 0; i < missing->count; i++)
        free(missing->metrics[i].columns);
    free(missing->metrics);
    free(missing->first_columns);
    names_free(&missing->names);
    free(missing);
}

/* One feature may be NaN by its nature, as the skewness of a constant is. */
static inline bool is_missing(const struct watched_metric *metric, struct any_cells row)
{
    size_t at = 0;
    while (at < metric->count && isnan(any_cell(row, metric->columns[at])))
        at++;
    return at == metric->count;
}

double missing_share(const struct missing_data *missing, struct any_cells row)
{
    double share = 0;
    for (size_t i = 0; i < missing->count; i++)
        if (__builtin_expect(isnan(any_cell(row, missing->first_columns[i])), 0) &&
            is_missing(&missing->metrics[i], row))
            share += missing->metrics[i].weight;
    return share;
}

size_t missing_reasons(const struct missing_data *missing, struct any_cells row,
                       struct reason *reasons, size_t most)
{
    double total = missing_share(missing, row);
    size_t count = 0;
    for (const struct watched_metric *m = missing->metrics;
         m < missing->metrics + missing->count && count < most; m++)
        if (is_missing(m, row))
            reasons[count++] =
                (struct reason){m->name, m->weight / total, m->weight, NULL, NAN, NAN, NAN};
    return count;
}

void missing_sources(const struct missing_data *missing, struct any_cells row,
                     struct names *sources)
{
    for (const struct watched_metric *m = missing->metrics; m < missing->metrics + missing->count;
         m++)
        if (is_missing(m, row))
            names_add(sources, *metric_source(m->name) ? metric_source(m->name) + 2 : m->name);
}
