/* Records kept in a nameless temporary file, compressed, to be gone through again. */
#pragma once

#include "base/input.h"
#include "base/output.h"

/* Zeroed means empty. The file is made only when the records outgrow a buffer. */
struct journal {
    struct buf recent;
    struct output file;
    bool has_file;
};

/* Moves the recent records to the file. */
MUST_CHECK int journal_settle(struct journal *journal, struct error *err);

MUST_CHECK static inline int journal_add(struct journal *journal, const void *record, size_t bytes,
                                         struct error *err)
{
    enum { BLOCK_BYTES = 1 << 20 };
    buf_add(&journal->recent, record, bytes);
    return journal->recent.length < BLOCK_BYTES ? 0 : journal_settle(journal, err);
}

/* Gives the records in order, in aligned blocks of whole ones. */
MUST_CHECK int journal_replay(struct journal *journal,
                              int (*take)(void *context, const void *records, size_t bytes,
                                          struct error *err),
                              void *context, struct error *err);
void journal_free(struct journal *journal);
