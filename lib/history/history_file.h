/* One file of a history: a compressed stream that opens at any time, however its writing ends. */
#pragma once

#include "frame/encode.h"
#include "io/atomic_file.h"

/* Zeroed means closed. */
struct history_file {
    char *path; /* NULL while it is closed */
    struct atomic_file file;
    struct output out;
    struct stream_totals totals;
    struct schema *schema;
    double opened_at, synced_at;
    bool has_name, is_synced;
};

/* It is named NAME-STAMP.zst, by the clock. */
MUST_CHECK int history_file_open(struct history_file *segment, const char *folder, const char *name,
                                 struct error *err);
MUST_CHECK int history_file_add(struct history_file *segment, const struct row *row,
                                struct error *err);
/* Lets readers see the rows so far. With `syncs` they also outlast a crash. */
MUST_CHECK int history_file_flush(struct history_file *segment, bool syncs, struct error *err);
/* Writes the end marker. */
MUST_CHECK int history_file_finish(struct history_file *segment, struct error *err);
void history_file_close(struct history_file *segment);

/* Returns the length of the NAME in the name of such a file, or 0 if it is some other. */
size_t history_file_name_length(const char *file);
