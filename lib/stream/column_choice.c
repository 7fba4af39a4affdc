#include "stream/column_choice.h"

#include "frame/binding.h"

bool any_pattern_matches(const struct text_list *patterns, const char *name)
{
    char *bare = patterns->count ? name_without_source(name) : NULL;
    bool matches = false;
    for (size_t i = 0; i < patterns->count && !matches; i++)
        matches = glob_matches(patterns->items[i], name) ||
                  (bare && glob_matches(patterns->items[i], bare));
    free(bare);
    return matches;
}

bool column_is_chosen(const struct column_choice *choice, const struct column *column)
{
    if (column->role == ROLE_KEY) {
        for (size_t i = 0; i < choice->drop.count; i++)
            if (strcmp(choice->drop.items[i], column->name) == 0)
                return false;
        return true;
    }
    return (choice->keep.count == 0 || any_pattern_matches(&choice->keep, column->name)) &&
           !any_pattern_matches(&choice->drop, column->name);
}

int check_keep_patterns(const struct text_list *keep, const struct schema *schema,
                        struct error *err)
{
    for (size_t i = 0; i < keep->count; i++) {
        struct text_list one = {&keep->items[i], 1};
        size_t at = 0;
        while (at < schema->count && !any_pattern_matches(&one, schema->columns[at].name))
            at++;
        if (at == schema->count)
            return fail(err, "no column matches --keep '%s'; tscat --info lists them",
                        keep->items[i]);
    }
    return 0;
}
