#include "frame/binding.h"

#include <ctype.h>

#include "base/buf.h"
#include "base/mem.h"
#include "base/note.h"
#include "frame/former_names.h"
#include "frame/kernel/compact_cells.h"

#define AMBIGUOUS (NOT_FOUND - 1)

char *name_without_source(const char *name)
{
    const char *source = NULL;
    for (const char *at = name; (at = strstr(at, "::")); at += 2)
        source = at;
    if (!source)
        return NULL;
    return mem_format("%.*s%s", (int)(source - name), name, text_or(strstr(source, "__"), ""));
}

static char *name_in_lower_case(const char *name)
{
    char *lower = mem_strdup(name);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

char *loosest_form(const char *name)
{
    char *form = name_in_lower_case(name), *source = strstr(form, "::");
    if (source)
        *source = '\0';
    return form;
}

/* Maps a simplified form of a name, such as its lower case, to the name that has it. */
struct form_index {
    struct names forms;
    size_t *owner; /* the number of that name, or AMBIGUOUS if several have the form */
};

static void index_forms(struct form_index *index, const struct names *names,
                        char *(*form_of)(const char *name))
{
    if (index->owner)
        return;
    index->owner = NEW(size_t, names->count);
    for (size_t i = 0; i < names->count; i++) {
        char *form = form_of(names->items[i]);
        if (form) {
            size_t known = index->forms.count, number = names_add(&index->forms, form);
            index->owner[number] = number == known ? i : AMBIGUOUS;
        }
        free(form);
    }
}

static size_t owner_of(const struct form_index *index, const char *form)
{
    size_t number = names_find(&index->forms, form);
    return number == NOT_FOUND ? NOT_FOUND : index->owner[number];
}

static void form_index_free(struct form_index *index)
{
    names_free(&index->forms);
    free(index->owner);
}

struct loose_matcher {
    const struct names *wanted, *found;
    struct form_index of_wanted, of_found, by_lower_case;
    struct former_names former;
    bool has_noted;
};

/* Refuses a column that is wanted under its own name. */
static size_t take_for(struct loose_matcher *matcher, size_t number, const char *name)
{
    if (number >= AMBIGUOUS ||
        names_find(matcher->wanted, matcher->found->items[number]) != NOT_FOUND)
        return NOT_FOUND;
    if (!matcher->has_noted)
        note("took column '%s' for '%s', and any others likewise", matcher->found->items[number],
             name);
    matcher->has_noted = true;
    return number;
}

static size_t match_loosely(struct loose_matcher *matcher, const char *name)
{
    index_forms(&matcher->of_wanted, matcher->wanted, name_without_source);
    index_forms(&matcher->of_found, matcher->found, name_without_source);
    size_t number = owner_of(&matcher->of_found, name);
    char *bare = number == NOT_FOUND ? name_without_source(name) : NULL;
    if (bare) {
        number = names_find(matcher->found, bare);
        if (number != NOT_FOUND && (owner_of(&matcher->of_wanted, bare) == AMBIGUOUS ||
                                    names_find(matcher->wanted, bare) != NOT_FOUND))
            number = AMBIGUOUS;
    }
    free(bare);
    return number;
}

static size_t match_in_any_case(struct loose_matcher *matcher, const char *name)
{
    index_forms(&matcher->by_lower_case, matcher->found, name_in_lower_case);
    char *lower = name_in_lower_case(name);
    size_t number = owner_of(&matcher->by_lower_case, lower);
    free(lower);
    return take_for(matcher, number, name);
}

static void begin(struct binding *binding, size_t count)
{
    binding_free(binding);
    binding->count = count;
    binding->columns = NEW(const struct column *, count);
    binding->slots = NEW(uint32_t, count);
}

static void finish(struct binding *binding, const struct schema *found)
{
    bool plain = true, in_order = binding->count == found->width;
    for (size_t i = 0; i < binding->count; i++) {
        const struct column *column = binding->columns[i];
        binding->slots[i] = column ? (uint32_t)column->slot : 0;
        plain = plain && column && column->type == TYPE_DOUBLE;
        in_order = in_order && binding->slots[i] == i;
    }
    binding->plain = plain;
    binding->identity = plain && in_order;
}

/* A list that is too long for an error goes before it, in notes. */
static void explain_absent(const struct names *absent, const char *owner, struct error *err)
{
    enum { LONGEST_LIST = 600, MOST_NAMED = 300 };
    struct buf list = {0};
    size_t named = min_size(absent->count, MOST_NAMED), first = 0;
    for (size_t i = 0; i < named; i++) {
        buf_add_format(&list, "%s'%s'", i > first ? ", " : "", absent->items[i]);
        if (list.length > LONGEST_LIST && i + 1 < named) {
            note("no column %s", buf_text(&list));
            list.length = 0;
            first = i + 1;
        }
    }
    if (named < absent->count)
        buf_add_format(&list, " and %zu more", absent->count - named);
    error_set(
        err, ERROR_DATA,
        "no column %s, which %s needs; give it input that has %s, or --rename in tscat or tswin",
        buf_text(&list), owner, absent->count > 1 ? "them" : "it");
    buf_free(&list);
}

static int explain_unbound(const char *name, size_t number, const char *owner, struct error *err)
{
    if (number == AMBIGUOUS)
        return fail(err,
                    "'%s' of %s is ambiguous, as more than one source has that metric; name the "
                    "sources with tsjoin",
                    name, owner);
    return fail(err, "column '%s' holds text, but %s needs numbers; correct its cells", name,
                owner);
}

/* `columns` are those of the wanted names, or NULL if none may be absent. */
static long bind_names(struct binding *binding, const struct names *wanted,
                       const struct column *columns, const struct schema *found, const char *owner,
                       struct error *err)
{
    begin(binding, wanted->count);
    struct loose_matcher matcher = {
        .wanted = wanted, .found = &found->names, .former.found = found};
    struct names absent = {0};
    size_t unbound = 0, unused = 0;
    for (size_t i = 0; i < wanted->count; i++) {
        size_t number = names_find(&found->names, wanted->items[i]);
        if (number == NOT_FOUND)
            number = match_loosely(&matcher, wanted->items[i]);
        if (number == NOT_FOUND)
            number = match_in_any_case(&matcher, wanted->items[i]);
        if (number == NOT_FOUND)
            number = take_for(&matcher, former_names_find(&matcher.former, wanted->items[i]),
                              wanted->items[i]);
        if (number < AMBIGUOUS && !column_is_field(&found->columns[number]))
            binding->columns[i] = &found->columns[number];
        else if (columns && (columns[i].may_be_absent || (matcher.former.forms.count > 0 &&
                                                          was_number_of_device(wanted->items[i]))))
            unused++;
        else if (number == NOT_FOUND)
            names_add(&absent, wanted->items[i]);
        else if (unbound++ == 0)
            (void)explain_unbound(wanted->items[i], number, owner, err);
    }
    if (unbound == 0 && absent.count > 0)
        explain_absent(&absent, owner, err);
    unbound += absent.count;
    names_free(&absent);
    form_index_free(&matcher.of_wanted);
    form_index_free(&matcher.of_found);
    form_index_free(&matcher.by_lower_case);
    former_names_free(&matcher.former);
    finish(binding, found);
    return unbound > 0 && unbound + unused == wanted->count ? -1 : (long)unbound;
}

long binding_tolerate(struct binding *binding, const struct schema *wanted,
                      const struct schema *found, const char *owner, struct error *err)
{
    return bind_names(binding, &wanted->names, wanted->columns, found, owner, err);
}

int binding_require(struct binding *binding, const struct names *wanted, const struct schema *found,
                    const char *owner, struct error *err)
{
    return bind_names(binding, wanted, NULL, found, owner, err) == 0 ? 0 : -1;
}

void binding_allow_absent(struct binding *binding, const struct names *wanted,
                          const struct schema *found)
{
    begin(binding, wanted->count);
    for (size_t i = 0; i < wanted->count; i++) {
        const struct column *column = schema_find(found, wanted->items[i]);
        binding->columns[i] = column && !column_is_field(column) ? column : NULL;
    }
    finish(binding, found);
}

/* CSV cannot say which columns were differenced, so the roles are trusted only if the recipe comes
 * from tswin. */
static bool knows_differencing(const struct schema *schema)
{
    return recipe_number(&schema->recipe, RECIPE_LEAD, -1) >= 0;
}

int binding_conform(struct binding *binding, const struct schema *wanted,
                    const struct schema *found, const char *owner, struct error *err)
{
    if (recipe_check(&found->recipe, &wanted->recipe, owner, err) < 0 ||
        binding_tolerate(binding, wanted, found, owner, err) != 0)
        return -1;
    if (!knows_differencing(wanted) || !knows_differencing(found))
        return 0;
    for (size_t i = 0; i < wanted->count; i++) {
        if (!binding->columns[i])
            continue;
        bool differenced = binding->columns[i]->role == ROLE_DIFFERENCE;
        if (differenced != (wanted->columns[i].role == ROLE_DIFFERENCE))
            return fail(err,
                        "differencing differs: '%s' is %sdifferenced here, unlike in %s; make "
                        "both with the same --counters",
                        binding->columns[i]->name, differenced ? "" : "not ", owner);
    }
    return 0;
}

struct schema *schema_of_metrics(const struct schema *found, struct error *err)
{
    struct schema *metrics = schema_like(found);
    for (size_t i = 0; i < found->count; i++) {
        const struct column *column = &found->columns[i];
        if (column_is_metric(column))
            schema_append(metrics, column->name, TYPE_DOUBLE, column->role);
        else if (column->type == TYPE_TEXT && column->role != ROLE_KEY)
            note("left out column '%s', which holds text", column->name);
    }
    if (metrics->count > 0)
        return metrics;
    schema_release(metrics);
    error_set(err, ERROR_DATA, "no column of numbers; check the header and the separator");
    return NULL;
}

void binding_gather(const struct binding *binding, const union cell *cells, double *values)
{
    if (binding->identity) {
        memcpy(values, cells, binding->count * sizeof *values);
    } else if (binding->plain) {
        for (size_t i = 0; i < binding->count; i++)
            values[i] = cells[binding->slots[i]].real;
    } else {
        for (size_t i = 0; i < binding->count; i++) {
            const struct column *column = binding->columns[i];
            values[i] = column ? cell_number(cells[column->slot], column->type) : NAN;
        }
    }
}

void binding_gather_compact(const struct binding *binding, const struct compact_cell *cells,
                            double *values)
{
    if (binding->identity)
        BEST_BUILD(expand_cells)(cells, binding->count, values);
    else
        for (size_t i = 0; i < binding->count; i++)
            values[i] = binding->columns[i] ? cells[binding->slots[i]].real : NAN;
}

void binding_free(struct binding *binding)
{
    free(binding->columns);
    free(binding->slots);
    *binding = (struct binding){0};
}
