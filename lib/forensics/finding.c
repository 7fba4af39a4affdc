#include "forensics/finding.h"

static void finding_free(struct finding *finding)
{
    free(finding->members);
    free(finding->narrative);
}

struct finding *finding_list_add(struct finding_list *list, struct detection *detection)
{
    RESERVE(list->items, list->capacity, list->count + 1);
    struct finding *finding = &list->items[list->count++];
    *finding = (struct finding){.span = detection->span, .lead = detection};
    finding_add_member(finding, detection);
    return finding;
}

void finding_list_filter(struct finding_list *list, bool (*keeps)(struct finding *, const void *),
                         const void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (keeps(&list->items[i], context))
            list->items[kept++] = list->items[i];
        else
            finding_free(&list->items[i]);
    }
    list->count = kept;
}

void finding_list_free(struct finding_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        finding_free(&list->items[i]);
    free(list->items);
    *list = (struct finding_list){0};
}

void finding_add_member(struct finding *finding, struct detection *detection)
{
    size_t at = finding->member_count++;
    RESIZE(finding->members, finding->member_count);
    for (; at > 0 && finding->members[at - 1] > detection; at--)
        finding->members[at] = finding->members[at - 1];
    finding->members[at] = detection;
    detection->disposition = IN_FINDING;
}
