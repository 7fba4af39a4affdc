#include "report/document.h"

#include <stdarg.h>
#include <stdio.h>

void add_line(struct names *lines, const char *format, ...)
{
    va_list arguments;
    char *line;
    va_start(arguments, format);
    int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    if (length < 0)
        mem_exhausted();
    names_add(lines, line);
    free(line);
}

struct list *document_add_list(struct document *document, const char *heading, const char *if_empty)
{
    struct list *list = &document->lists[document->list_count++];
    *list = (struct list){.heading = heading, .if_empty = if_empty};
    return list;
}

void list_add_item(struct list *list, const char *text, size_t entry)
{
    RESERVE(list->items, list->capacity, list->count + 1)
    [list->count] = (struct list_item){text, entry};
    list->count++;
}

const struct span *entry_next_span(const struct entry *entry, const char *node, size_t *at)
{
    if (entry->part_count == 0 || !node)
        return (*at)++ == 0 && (!node || same_text(entry->node, node)) ? &entry->span : NULL;
    while (*at < entry->part_count)
        if (same_text(entry->parts[(*at)++].node, node))
            return &entry->parts[*at - 1].span;
    return NULL;
}

void document_free(struct document *document)
{
    for (size_t i = 0; i < document->count; i++) {
        free(document->entries[i].figures);
        free(document->entries[i].parts);
    }
    for (size_t i = 0; i < document->list_count; i++)
        free(document->lists[i].items);
    free(document->entries);
    names_free(&document->remarks);
    names_free(&document->context);
    names_free(&document->coverage);
    names_free(&document->texts);
    buf_free(&document->text_overview);
    buf_free(&document->page_overview);
}

bool is_in_short_narrative(const struct narrative_line *lines, size_t count, size_t line,
                           size_t most)
{
    size_t ahead = line;
    for (size_t i = line; i < count && ahead < most; i++)
        ahead += lines[i].is_essential;
    return lines[line].is_essential || ahead < most;
}

char *entry_name(const struct document *document, const struct entry *entry)
{
    struct buf name = {0};
    buf_add_text(&name, entry->verdict);
    if (entry->culprit && !entry->hosts)
        buf_add_format(&name, " (%s)", entry->culprit);
    if (document->has_nodes)
        buf_add_format(&name, " on %s", text_or(entry->hosts, entry->node));
    return buf_text(&name);
}

struct phrase entry_anchor(const struct document *document, size_t number)
{
    struct phrase anchor;
    bool is_detailed = number <= document->count && document->entries[number - 1].is_detailed;
    snprintf(anchor.text, sizeof anchor.text, "%c%zu", is_detailed ? 'e' : 'r', number);
    return anchor;
}

struct phrase phrase_entry_span(const struct document *document, const struct entry *entry)
{
    return span_length(entry->span) < 1e-3
               ? phrase_time(document->extent, entry->span.start, NAN)
               : phrase_span(document->extent, entry->span.start, entry->span.end, NAN);
}
