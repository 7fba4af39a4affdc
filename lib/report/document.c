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

void document_free(struct document *document)
{
    for (size_t i = 0; i < document->count; i++)
        free(document->entries[i].figures);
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
    if (entry->culprit)
        buf_add_format(&name, " (%s)", entry->culprit);
    if (document->has_nodes)
        buf_add_format(&name, " on %s", entry->node);
    return buf_text(&name);
}

struct phrase phrase_entry_span(const struct document *document, const struct entry *entry)
{
    return span_length(entry->span) < 1e-3
               ? phrase_time(document->extent, entry->span.start, NAN)
               : phrase_span(document->extent, entry->span.start, entry->span.end, NAN);
}
