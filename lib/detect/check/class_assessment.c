#include "detect/check/class_assessment.h"

#include "detect/check/words.h"

int class_assessment_parse(struct class_assessments *all, const char *text, struct error *err)
{
    enum { NAME, SEVERITY, SCOPE, ACTION, WORDS };
    struct buf words[WORDS] = {0};
    int status = 0;
    for (size_t i = 0; i < WORDS && status == 0; i++)
        status = take_word(&text, &words[i], err);
    struct assessment given = assessment_named(buf_text(&words[SEVERITY]), buf_text(&words[SCOPE]),
                                               buf_text(&words[ACTION]));
    if (status == 0 &&
        (!words[NAME].length || !is_fault(given) || !given.scope || !given.action || *text))
        status =
            fail(err, "write it as: class NAME warning|critical node|job|shared none|notify|drain");
    else if (status == 0 && given.action == ACTION_DRAIN && given.scope != SCOPE_NODE)
        status = fail(err, "only a fault of the node may drain it; change the scope or the action");
    if (status == 0) {
        size_t number = names_add(&all->names, buf_text(&words[NAME]));
        RESIZE(all->of, all->names.count)[number] = given;
    }
    for (size_t i = 0; i < WORDS; i++)
        buf_free(&words[i]);
    return status;
}

void add_class_statement(struct buf *to, const char *name, struct assessment assessment)
{
    if (!strpbrk(name, "\"\r\n"))
        buf_add_format(to, "class \"%s\" %s %s %s\n", name, severity_names[assessment.severity],
                       scope_names[assessment.scope], action_names[assessment.action]);
}

void class_assessments_free(struct class_assessments *all)
{
    names_free(&all->names);
    free(all->of);
}
