#include "select/selector.h"

#include "select/chi_square.h"
#include "select/examples.h"
#include "stream/report.h"
#include "stream/spool.h"

struct selector {
    struct sink sink;
    struct sink *next;
    size_t keep;
    struct examples examples;
    struct chi_square *sums;
    struct spool spool; /* not open when only the ranking is wanted */
};

/* The second pass. */
struct cutter {
    struct sink sink;
    struct sink *next;
    struct names kept;
    struct binding binding;
    struct schema *schema;
    struct field *fields;
    double *values;
};

static int cut_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct cutter *cutter = (struct cutter *)sink;
    if (binding_require(&cutter->binding, &cutter->kept, schema, "the earlier input", err) < 0)
        return -1;
    schema_release(cutter->schema);
    cutter->schema = schema_with_keys_of(schema, KIND_FEATURES);
    for (size_t i = 0; i < cutter->kept.count; i++)
        if (schema_add(cutter->schema, cutter->kept.items[i], TYPE_DOUBLE,
                       cutter->binding.columns[i]->role, err) < 0)
            return -1;
    RESIZE(cutter->fields, cutter->schema->field_count);
    return sink_header(cutter->next, cutter->schema, err);
}

static int cut_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct cutter *cutter = (struct cutter *)sink;
    row_copy_keys(row, cutter->fields);
    binding_gather(&cutter->binding, row->cells, cutter->values);
    return sink_row(cutter->next,
                    &(struct row){cutter->schema, cutter->fields, as_cells(cutter->values)}, err);
}

static int write_rows(struct selector *selector, const struct ranked *ranking, size_t count,
                      struct error *err)
{
    const struct schema *columns = selector->examples.columns;
    struct cutter cutter = {.sink = {cut_header, cut_row, NULL, NULL},
                            .next = selector->next,
                            .values = NEW(double, count)};
    bool *chosen = NEW(bool, columns->count);
    for (size_t i = 0; i < count; i++)
        chosen[ranking[i].column] = true;
    for (size_t i = 0; i < columns->count; i++)
        if (chosen[i])
            names_add(&cutter.kept, columns->columns[i].name);
    int status = spool_replay(&selector->spool, &cutter.sink, err);
    free(chosen);
    names_free(&cutter.kept);
    binding_free(&cutter.binding);
    schema_release(cutter.schema);
    free(cutter.fields);
    free(cutter.values);
    return status;
}

static int write_ranking(struct selector *selector, const struct ranked *ranking, size_t count,
                         struct error *err)
{
    struct report report = {.out = selector->next};
    report_begin(&report);
    report_add_number(&report, "rank");
    report_add_text(&report, "feature");
    report_add_number(&report, "score");
    for (size_t i = 0; i < count; i++) {
        report_number(&report, (double)i + 1);
        report_text(&report, selector->examples.columns->columns[ranking[i].column].name);
        report_number(&report, ranking[i].score);
    }
    return report_end(&report, err);
}

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    struct selector *selector = (struct selector *)sink;
    if (examples_bind(&selector->examples, schema, err) < 0)
        return -1;
    if (!selector->sums)
        selector->sums = chi_square_new(selector->examples.columns->count);
    return selector->spool.writer ? sink_header(writer_sink(selector->spool.writer), schema, err)
                                  : 0;
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    struct selector *selector = (struct selector *)sink;
    size_t class_id;
    int labelled = examples_read(&selector->examples, row, &class_id, err);
    if (labelled < 0)
        return -1;
    if (labelled)
        chi_square_add(selector->sums, class_id, selector->examples.values);
    return selector->spool.writer ? sink_row(writer_sink(selector->spool.writer), row, err) : 0;
}

static int finish(struct sink *sink, struct error *err)
{
    struct selector *selector = (struct selector *)sink;
    if (examples_check(&selector->examples, err) < 0)
        return -1;
    struct ranked *ranking = chi_square_rank(selector->sums);
    size_t count = min_size(selector->keep, selector->examples.columns->count);
    int status =
        (selector->spool.writer ? write_rows : write_ranking)(selector, ranking, count, err);
    free(ranking);
    return status;
}

static void release(struct sink *sink)
{
    struct selector *selector = (struct selector *)sink;
    examples_free(&selector->examples);
    chi_square_free(selector->sums);
    spool_close(&selector->spool);
    free(selector);
}

struct sink *selector_new(size_t keep, bool writes_ranking, struct sink *next, struct error *err)
{
    struct selector *selector = NEW(struct selector, 1);
    *selector = (struct selector){
        .sink = {take_header, take_row, finish, release}, .next = next, .keep = keep};
    if (writes_ranking || spool_open(&selector->spool, err) == 0)
        return &selector->sink;
    release(&selector->sink);
    return NULL;
}
