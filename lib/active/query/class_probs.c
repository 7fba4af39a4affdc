#include "active/query/class_probs.h"

#include "base/limits.h"
#include "base/mem.h"

/* Allows for a few probabilities that are each rounded to two places. */
#define SUM_TOLERANCE 0.0201

int class_probs_bind(struct class_probs *probs, const struct schema *schema, struct error *err)
{
    class_probs_free(probs);
    probs->schema = schema_retain(schema);
    const struct column *past = schema->columns + schema->count;
    const char *name;
    size_t member;
    for (const struct column *column = schema->columns; column != past; column++) {
        if (!(name = probability_class(column, &member)))
            continue;
        if (column->type == TYPE_TEXT)
            return fail(err, "'%s' holds text; a probability is a number from 0 to 1",
                        column->name);
        names_add(&probs->classes, name);
        probs->members = max_size(probs->members, member);
        probs->has_consensus = probs->has_consensus || member == 0;
    }
    size_t classes = probs->classes.count;
    if (classes == 0)
        return fail(err, "no column p_CLASS; give it the output of rfpredict, or features with "
                         "--start if there is no model yet");
    if (classes == 1)
        return fail(err,
                    "the model knows only the class '%s', so it is unsure of nothing; find "
                    "others with --start",
                    probs->classes.items[0]);
    if (classes > MAX_CLASSES)
        return fail(err, "more than %d classes, which is the limit", MAX_CLASSES);
    probs->columns = NEW(const struct column *, (probs->members + 1) * classes);
    probs->probabilities = NEW(double, (probs->members + 1) * classes);
    for (const struct column *column = schema->columns; column != past; column++)
        if ((name = probability_class(column, &member)))
            probs->columns[member * classes + names_find(&probs->classes, name)] = column;
    return 0;
}

static int read_member(struct class_probs *probs, size_t member, const struct row *row,
                       struct error *err)
{
    size_t classes = probs->classes.count;
    double *probabilities = class_probs_of(probs, member), sum = 0;
    for (size_t i = 0; i < classes; i++) {
        const struct column *column = probs->columns[member * classes + i];
        double p = column ? cell_number(row->cells[column->slot], column->type) : 0;
        if (column && (p < 0 || p > 1 + SUM_TOLERANCE))
            return fail(err, "%s is %g; a probability is from 0 to 1", column->name, p);
        sum += probabilities[i] = isnan(p) ? 0 : p; /* the sum check catches a missing one */
    }
    if (fabs(sum - 1) > SUM_TOLERANCE)
        return fail(err,
                    "the columns p%.0zu_CLASS sum to %g, not 1; give every class's probability",
                    member, sum);
    return 0;
}

int class_probs_read(struct class_probs *probs, const struct row *row, struct error *err)
{
    for (size_t member = !probs->has_consensus; member <= probs->members; member++)
        if (read_member(probs, member, row, err) < 0)
            return -1;
    for (size_t i = 0; i < probs->classes.count && probs->members; i++) {
        double sum = 0;
        for (size_t member = 1; member <= probs->members; member++)
            sum += class_probs_of(probs, member)[i];
        probs->probabilities[i] = sum / (double)probs->members;
    }
    return 0;
}

void class_probs_free(struct class_probs *probs)
{
    schema_release(probs->schema);
    names_free(&probs->classes);
    free(probs->columns);
    free(probs->probabilities);
    *probs = (struct class_probs){0};
}
