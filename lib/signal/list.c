#include "signal/list.h"

#include "base/buf.h"
#include "signal/expression/plan.h"
#include "signal/formulas.h"
#include "signal/metrics.h"
#include "signal/quantities.h"
#include "stream/table_builder.h"

/* What one collector can give, with --cores and --memory if need be. */
struct reach {
    const char *collector;
    const struct formulas *formulas;
    struct plan plan;
};

/* Calls `visit` for each of the collector's rows that gives a quantity. */
static void visit_rows(const struct reach *reach,
                       void (*visit)(const struct metric_row *row, uint32_t input, void *context),
                       void *context)
{
    const struct metric_group *group;
    for (size_t place = 0; (group = metric_group_at(place)); place++)
        for (const struct metric_row *row = group->rows; row->pattern; row++)
            if (row->quantity && strcmp(group->collector, reach->collector) == 0)
                visit(row, reach->formulas->inputs[quantity_find(row->quantity)], context);
}

static void mark_given(const struct metric_row *row, uint32_t input, void *is_given)
{
    (void)row;
    ((bool *)is_given)[input] = true;
}

static void find_reach(struct reach *reach)
{
    bool *is_given = NEW(bool, reach->formulas->program.count);
    visit_rows(reach, mark_given, is_given);
    reach->plan.program = &reach->formulas->program;
    plan_make(&reach->plan, (size_t[DEVICE_KINDS]){0}, is_given);
    free(is_given);
}

struct metric_list {
    bool *is_used; /* of each operation */
    struct names patterns;
};

static void add_if_used(const struct metric_row *row, uint32_t input, void *context)
{
    struct metric_list *list = context;
    if (list->is_used[input])
        names_add(&list->patterns, row->pattern);
}

/* Adds the patterns of the metrics that the quantity is made from. */
static void add_metrics(struct buf *to, const struct reach *reach, size_t quantity)
{
    const struct expression_program *program = &reach->formulas->program;
    struct metric_list list = {.is_used = NEW(bool, program->count)};
    list.is_used[reach->formulas->results[quantity]] = true;
    for (size_t i = program->count; i-- > 0;) {
        const struct operation *op = &program->operations[i];
        if (list.is_used[i] && op->code > OP_INPUT && plan_can_know(&reach->plan, (uint32_t)i))
            list.is_used[op->left] = list.is_used[op->right] = true;
    }
    /* The converter tells a restart from these, by no formula. */
    static const char *const signs[] = {"raw.boot_time", "raw.uptime", "raw.restart_mark"};
    const uint32_t *inputs = reach->formulas->inputs;
    for (size_t i = 0; i < COUNT_OF(signs) && quantity == quantity_find("node.restarts"); i++)
        list.is_used[inputs[quantity_find(signs[i])]] = true;
    visit_rows(reach, add_if_used, &list);
    for (size_t i = 0; i < list.patterns.count; i++) {
        buf_add_text(to, i ? ", " : "");
        buf_add_text(to, list.patterns.items[i]);
    }
    names_free(&list.patterns);
    free(list.is_used);
}

static void put_row(struct table_builder *table, const struct quantity *signal,
                    const char *collector, const char *from)
{
    const char *cells[] = {signal->name, signal->unit, signal->meaning, collector, from};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        table_put_text(table, cells[i]);
}

int signal_list_write(struct sink *out, struct error *err)
{
    static const char *const columns[] = {"signal", "unit", "meaning", "collector", "from"};
    struct formulas formulas;
    formulas_compile(&formulas, (struct machine_size){1, 1});
    struct names collectors = {0};
    for (size_t place = 0; metric_group_at(place); place++)
        names_add(&collectors, metric_group_at(place)->collector);
    struct reach *reaches = NEW(struct reach, collectors.count);
    for (size_t i = 0; i < collectors.count; i++) {
        reaches[i] = (struct reach){.collector = collectors.items[i], .formulas = &formulas};
        find_reach(&reaches[i]);
    }

    struct table_builder table = {.out = out};
    struct buf from = {0};
    table_begin(&table);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_text(&table, columns[i]);
    for (size_t quantity = 0; quantity < quantity_count; quantity++) {
        const struct quantity *signal = &quantities[quantity];
        for (size_t i = 0; i < collectors.count && quantity_is_signal(signal); i++) {
            from.length = 0;
            add_metrics(&from, &reaches[i], quantity);
            if (from.length)
                put_row(&table, signal, collectors.items[i], buf_text(&from));
        }
        if (signal->other_source)
            put_row(&table, signal, "any", signal->other_source);
    }
    for (size_t i = 0; i < collectors.count; i++)
        plan_free(&reaches[i].plan);
    free(reaches);
    buf_free(&from);
    names_free(&collectors);
    formulas_free(&formulas);
    return table_end(&table, err);
}
