#include "cli/verbs.h"

#include "base/names.h"

/* Returns the names of the verbs in the set, as "a, b or c". The caller frees it. */
static char *name_verbs(const struct cli_verb *verbs, unsigned set)
{
    struct text_list names = {0};
    for (size_t i = 0; verbs[i].name; i++)
        if (set & VERB_BIT(i))
            list_add(&names, verbs[i].name);
    list_add(&names, NULL);
    char *text = join_alternatives(names.items);
    free(names.items);
    return text;
}

int verb_take(const struct cli_verb *verbs, struct text_list *operands, size_t *verb,
              struct error *err)
{
    for (size_t i = 0; verbs[i].name && operands->count > 0; i++) {
        if (strcmp(operands->items[0], verbs[i].name) == 0) {
            list_take_first(operands);
            *verb = i;
            return 0;
        }
    }
    char *all = name_verbs(verbs, ~0U);
    error_set(err, ERROR_USAGE, "begin with %s", all);
    free(all);
    return -1;
}

/* Returns the set of verbs that read the option. */
static unsigned verbs_reading(const struct cli_verb *verbs, const struct cli_option *option)
{
    unsigned set = option->verbs ? option->verbs : ~0U;
    for (size_t i = 0; verbs[i].name; i++)
        if (option->describes_input && verbs[i].reads_no_rows)
            set &= ~VERB_BIT(i);
    return set;
}

int verb_check_options(const struct cli_verb *verbs, size_t verb, const struct option_list *given,
                       struct error *err)
{
    for (size_t i = 0; i < given->count; i++) {
        const struct cli_option *option = given->items[i];
        unsigned readers = verbs_reading(verbs, option);
        if (readers & VERB_BIT(verb) || option_list_has(given, option->or_with))
            continue;
        char *names = name_verbs(verbs, readers);
        error_set(err, ERROR_USAGE, "--%s is for %s%s%s", option->name, names,
                  option->or_with ? ", or goes with --" : "", text_or(option->or_with, ""));
        free(names);
        return -1;
    }
    return 0;
}
