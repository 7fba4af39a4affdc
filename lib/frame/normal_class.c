#include "frame/normal_class.h"

#include <strings.h>

#include "base/limits.h"
#include "base/note.h"
#include "frame/evidence.h"
#include "frame/prediction.h"

/* The most usual comes first. Those from FIRST_BINARY on mean normal only beside one other class:
 * the 0 of the classes 0 to 9 is just a number. */
static const char *const usual_names[] = {VERDICT_HEALTHY, "normal", "ok", "none", "0",
                                          "0.0",           "false",  "no", "up",   "available"};
enum { FIRST_BINARY = 4 };

/* Returns the name's place among the usual ones, or NOT_FOUND. */
static size_t rank_of(const char *name)
{
    for (size_t rank = 0; name && rank < COUNT_OF(usual_names); rank++)
        if (strcasecmp(name, usual_names[rank]) == 0)
            return rank;
    return NOT_FOUND;
}

bool is_usual_normal_name(const char *name)
{
    return rank_of(name) != NOT_FOUND;
}

/* Of two spellings of one name, the one in lower case wins. */
static bool is_more_usual(const char *name, const char *other)
{
    size_t rank = rank_of(name), other_rank = rank_of(other);
    return rank < other_rank ||
           (rank == other_rank && rank != NOT_FOUND && strcmp(name, usual_names[rank]) == 0);
}

size_t normal_class_among(const struct names *classes, const char *given,
                          const struct recipe *recipe)
{
    const char *named = given || !recipe ? given : recipe_text(recipe, RECIPE_HEALTHY);
    if (named)
        return names_find(classes, named);
    const char *best = NULL;
    for (size_t i = 0; i < classes->count; i++)
        if (is_more_usual(classes->items[i], best))
            best = classes->items[i];
    return best && (rank_of(best) < FIRST_BINARY || classes->count <= 2) ? names_find(classes, best)
                                                                         : NOT_FOUND;
}

void recipe_set_normal_class(struct recipe *recipe, const struct names *classes, const char *name)
{
    size_t implied = normal_class_among(classes, NULL, recipe);
    if (name && (implied == NOT_FOUND || strcmp(classes->items[implied], name) != 0))
        recipe_set_text(recipe, RECIPE_HEALTHY, name);
}

static bool is_stated(const struct normal_class *normal)
{
    return normal->given || normal->is_settled;
}

void normal_class_bind(struct normal_class *normal, const struct schema *schema)
{
    struct names classes = {0};
    normal->excuses_learning = has_step_verdicts(schema);
    for (size_t i = 0; i < schema->count; i++) {
        size_t member;
        const char *name = probability_class(&schema->columns[i], &member);
        if (name)
            names_add(&classes, name);
    }
    const char *name = text_or(normal->given, recipe_text(&schema->recipe, RECIPE_HEALTHY));
    size_t usual = normal_class_among(&classes, NULL, NULL);
    if (!name && usual != NOT_FOUND)
        name = classes.items[usual];
    if ((normal->is_settled = name != NULL)) {
        size_t number = names_add(&normal->declared, name);
        normal->latest = normal->declared.items[number];
    }
    for (size_t i = 0; i < classes.count; i++)
        normal_class_observe(normal, classes.items[i]);
    names_free(&classes);
}

void normal_class_warn_if_unknown(struct normal_class *normal)
{
    if (normal->has_warned || normal->declared.count || normal->guess || normal->seen.count < 2)
        return;
    normal->has_warned = true;
    note("no class is named '%s'; name the normal class with --healthy", VERDICT_HEALTHY);
}

void normal_class_observe(struct normal_class *normal, const char *name)
{
    size_t known = normal->seen.count;
    /* The special verdicts are not classes: 0 stays normal beside 1 and `silent`. */
    if (!name || is_stated(normal) || known > MAX_CLASSES || verdict_lacks_data(name) ||
        strcmp(name, VERDICT_UNKNOWN) == 0 || names_add(&normal->seen, name) < known)
        return;
    size_t number = normal_class_among(&normal->seen, NULL, NULL);
    normal->guess = number == NOT_FOUND ? NULL : normal->seen.items[number];
}

const char *normal_class_name(const struct normal_class *normal)
{
    if (normal->guess && !is_stated(normal))
        return normal->guess;
    return text_or(normal->given, text_or(normal->latest, VERDICT_HEALTHY));
}

bool normal_class_is(const struct normal_class *normal, const char *name)
{
    if (!name)
        return false;
    return strcmp(name, normal_class_name(normal)) == 0 ||
           (normal->excuses_learning && strcmp(name, VERDICT_LEARNING) == 0) ||
           (!normal->given &&
            (same_text(name, normal->guess) || names_find(&normal->declared, name) != NOT_FOUND));
}

bool normal_class_is_provisional(const struct normal_class *normal)
{
    return normal->guess && !is_stated(normal) && rank_of(normal->guess) >= FIRST_BINARY;
}

void normal_class_free(struct normal_class *normal)
{
    names_free(&normal->declared);
    names_free(&normal->seen);
    *normal = (struct normal_class){.given = normal->given};
}
