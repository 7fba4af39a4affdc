/* The sentence of a check's evidence: a text with values in braces. */
#pragma once

#include "base/buf.h"
#include "signal/expression/evaluate.h"
#include "signal/expression/parse.h"

enum piece_kind {
    PIECE_TEXT,
    PIECE_NUMBER,
    PIECE_PERCENT,
    PIECE_BYTES,
    PIECE_DURATION,
    PIECE_ELAPSED,
    PIECE_DEVICE,
    PIECE_PROCESS,
    PIECE_OPEN, /* of a part that is left out if a value in it is unknown */
    PIECE_CLOSE,
};

struct piece {
    enum piece_kind kind;
    uint32_t operation;
    char *text;
};

/* Zeroed means empty. */
struct sentence {
    struct piece *pieces;
    size_t count;
    uint32_t *deferred; /* the summaries that it uses, and the operations on them, in order */
    size_t deferred_count;
};

/* What a sentence is about. The deferred operations must be up to date. */
struct sentence_subject {
    const struct evaluator *values;
    size_t device;
    const char *device_name, *process; /* NULL or empty if unknown */
    double elapsed;
};

/* Reads the rest of the parser's text. Free the sentence even if it fails. */
MUST_CHECK int sentence_parse(struct sentence *sentence, struct expression_parser *parser,
                              struct error *err);
/* Sets the flag of each operation whose value it shows or sums up. */
void sentence_mark_operations(const struct sentence *sentence, bool *flags);
void sentence_write(const struct sentence *sentence, const struct sentence_subject *subject,
                    struct buf *to);
void sentence_free(struct sentence *sentence);
