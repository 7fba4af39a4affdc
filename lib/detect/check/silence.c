#include "detect/check/silence.h"

#include <math.h>

#include "base/cstring.h"
#include "detect/check/words.h"
#include "text/timestamp.h"

static int take_matcher(struct silence_rule *rule, char *word, struct error *err)
{
    static const char *const keys[] = {"node", "program", "user", "device", "until", NULL};
    char *value = strchr(word, '=');
    if (value)
        *value++ = '\0';
    size_t key = text_index(keys, word);
    if (!value || key == NOT_FOUND)
        return fail(err, "expected node=, program=, user=, device= or until=, not '%.30s'", word);
    if (!*value)
        return fail(err, "%s= has no value; give one, or leave it out", word);
    if (key < SILENCE_KEYS ? rule->patterns[key] != NULL : isfinite(rule->until))
        return fail(err, "%s= stands twice; write a silence for each", word);
    if (key < SILENCE_KEYS)
        rule->patterns[key] = mem_strdup(value);
    else if (!parse_time(value, &rule->until))
        return fail(err, "until= takes a time such as 2027-02-01, not '%.30s'", value);
    return 0;
}

int silence_rule_parse(struct silence_rule *rule, const char *text, struct error *err)
{
    struct buf word = {0};
    int status = take_word(&text, &word, err);
    rule->check = mem_strdup(buf_text(&word));
    rule->until = INFINITY;
    if (status == 0 && (!*rule->check || strchr(rule->check, '=')))
        status = fail(err, "a silence starts with the name of a check, or * for all");
    while (status == 0 && *text)
        status = take_word(&text, &word, err) < 0 ? -1 : take_matcher(rule, buf_text(&word), err);
    buf_free(&word);
    return status;
}

bool silence_rule_matches(const struct silence_rule *rule, const struct silence_subject *subject)
{
    for (size_t key = 0; key < SILENCE_KEYS; key++)
        if (rule->patterns[key] &&
            !(subject->texts[key] && glob_matches(rule->patterns[key], subject->texts[key])))
            return false;
    return !(subject->time >= rule->until) && glob_matches(rule->check, subject->check);
}

void silence_rule_free(struct silence_rule *rule)
{
    free(rule->check);
    free(rule->place);
    for (size_t key = 0; key < SILENCE_KEYS; key++)
        free(rule->patterns[key]);
}
