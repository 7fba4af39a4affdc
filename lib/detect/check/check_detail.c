#include "detect/check/check_detail.h"

static void add_name(struct buf *list, const char *name, bool belongs)
{
    if (belongs)
        buf_add_format(list, "%s%s", list->length ? " " : "", name);
}

static void add_evidence(struct buf *to, const char *name, struct check_result *result)
{
    buf_add_format(to, "%s%s (%s): ", to->length ? "\n" : "", name,
                   severity_names[result->assessment.severity]);
    for (const char *at = buf_text(&result->evidence); *at; at++)
        buf_add_char(to, (char)(*at == '\n' ? ' ' : *at));
}

void check_detail_put(struct check_detail *detail, const struct rules *rules,
                      struct check_result *results, size_t gravest, struct field *fields)
{
    struct buf *texts = detail->texts;
    for (size_t i = 0; i < DETAIL_COLUMNS; i++)
        texts[i].length = 0;
    for (size_t i = 0; results && i < rules->names.count; i++) {
        const struct check *check = &rules->checks[i];
        const struct check_result *result = &results[i];
        bool drains = result->assessment.action == ACTION_DRAIN,
             is_quiet = !result->assessment.severity;
        add_name(&texts[DETAIL_EARLY], check->name, is_quiet && check_is_undecided(result));
        add_name(&texts[DETAIL_UNCHECKED], check->name,
                 is_quiet && result->coverage == COVERAGE_NONE);
        add_name(&texts[DETAIL_REPAIR], check->name, drains && check->needs_repair);
        add_name(&texts[DETAIL_RESUMABLE], check->name,
                 !drains && !check->needs_repair && result->rules_out_drain);
    }
    for (enum severity severity = SEVERITY_CRITICAL; results && severity; severity--)
        for (size_t i = 0; i < rules->names.count; i++)
            if (i != gravest && results[i].assessment.severity == severity)
                add_evidence(&texts[DETAIL_OTHERS], rules->checks[i].name, &results[i]);
    for (size_t i = 0; i < DETAIL_COLUMNS; i++)
        fields[i].text = texts[i].length ? buf_text(&texts[i]) : NULL;
}

void check_detail_free(struct check_detail *detail)
{
    for (size_t i = 0; i < DETAIL_COLUMNS; i++)
        buf_free(&detail->texts[i]);
}
