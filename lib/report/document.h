/* A report, in the words that it will be shown in. tsreport and forensics each fill one in, and it
 * is then rendered as text or as a page. */
#pragma once

#include "frame/keys.h"
#include "report/phrases.h"

/* A metric that shows an entry. Only the label is needed. */
struct figure {
    const char *label, *caption, *sparkline, *svg, *footnote;
};

/* The time that an entry took on one of its nodes. */
struct entry_part {
    const char *node;
    struct span span;
};

/* An episode or an incident. A text may be NULL. */
struct entry {
    const char *verdict, *node, *culprit;
    /* Only if it has several nodes, of which `node` is the one that it shows. */
    const char *hosts, *summary;
    struct entry_part *parts;
    size_t part_count;
    const char *colour; /* a CSS class */
    struct span span;
    struct assessment assessment;
    const char *gist; /* for the list */
    bool is_standing; /* it held all along, so the others are drawn over it */
    bool is_detailed; /* only then does it need the rest */
    const struct narrative_line *lines;
    size_t line_count;
    const char *job, *conclusion, *advice;
    struct figure *figures;
    size_t figure_count;
};

struct list_item {
    const char *text;
    size_t entry; /* that it refers to, from 1; or 0 */
};

/* Some lines that come before the entries. */
struct list {
    const char *heading;
    const char *if_empty; /* NULL leaves an empty list out */
    struct list_item *items;
    size_t count, capacity;
};

enum { MOST_LISTS = 4 };

struct document {
    const char *headline;
    const struct extent *extent;
    bool has_nodes, has_assessments;
    bool is_of_instant; /* which the headline names */
    bool is_of_job;     /* the headline is a sentence, and the lists are never cut */
    const char *entries_heading;
    const char *script, *script_hash; /* that the page runs, and its SHA-256 in Base64; or NULL */
    struct list lists[MOST_LISTS];
    size_t list_count;
    bool is_ranked; /* the gravest come first, and the text is cut to a screen */
    struct names remarks;
    struct entry *entries;
    size_t count, left_out;
    struct names context, coverage;          /* lines that follow the entries */
    struct buf text_overview, page_overview; /* ready to be shown */
    struct names texts;
};

/* Returns a copy that lasts as long as the document, or NULL for no text. Frees the buffer. */
static inline const char *document_keep(struct document *document, struct buf *text)
{
    size_t number = text->length ? names_add(&document->texts, buf_text(text)) : NOT_FOUND;
    buf_free(text);
    return number == NOT_FOUND ? NULL : document->texts.items[number];
}

/* Adds a line to such a list as `context`. */
void add_line(struct names *lines, const char *format, ...) PRINTF_LIKE(2);
struct list *document_add_list(struct document *document, const char *heading,
                               const char *if_empty);
void list_add_item(struct list *list, const char *text, size_t entry);
/* Returns the entry's times on this node, or with NULL on any, in turn, and then NULL. `at` starts
 * as 0. */
const struct span *entry_next_span(const struct entry *entry, const char *node, size_t *at);
void document_free(struct document *document);
/* Returns whether a short account of `most` lines has this one. */
bool is_in_short_narrative(const struct narrative_line *lines, size_t count, size_t line,
                           size_t most);
/* Returns the entry's verdict, culprit and node. The caller frees it. */
char *entry_name(const struct document *document, const struct entry *entry);
/* Returns the id on the page of the entry with this number, from 1. */
struct phrase entry_anchor(const struct document *document, size_t number);
struct phrase phrase_entry_span(const struct document *document, const struct entry *entry);

void document_add_text(struct buf *to, const struct document *document);
/* The page is one HTML file, which loads nothing. */
MUST_CHECK int document_write_page(const struct document *document, const char *path,
                                   struct error *err);
void page_add_figures(struct buf *to, const struct entry *entry);
