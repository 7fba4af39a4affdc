/* The rows that tscheck writes: a verdict with its evidence, or the state of each check. */
#pragma once

#include "detect/check/check_detail.h"
#include "detect/check/checker.h"
#include "frame/evidence.h"
#include "frame/sink.h"

/* The columns. Zeroed, but for the first four, at the start. */
struct check_writer {
    const struct rules *rules;
    bool writes_states, writes_detail;
    struct sink *next;
    size_t key_count, job_slot;
    struct schema *schema;
    struct evidence_slots evidence_slots;
    struct field *fields;
};

/* Room for making a row. Zeroed means empty. */
struct check_draft {
    struct field *fields;
    size_t capacity;
    double numbers[2];
    struct check_detail detail;
    struct buf faults, info, evidence, all_clear;
    unsigned char *clauses; /* under which `all_clear` lists each check */
};

/* What a row is about. */
struct check_report {
    double end;
    struct check_result *results; /* NULL if no sample has come */
    double no_data_since;
};

MUST_CHECK int check_writer_bind(struct check_writer *writer, const struct schema *keys,
                                 struct error *err);
/* Returns a row whose keys are missing, but for a job that is at fault. It is valid until the draft
 * or the results change. */
struct row check_row_of(const struct check_writer *writer, struct check_draft *draft,
                        const struct check_report *report);
/* Writes such a row under these keys. */
MUST_CHECK int check_writer_write(struct check_writer *writer, const struct field *keys,
                                  const struct row *row, struct error *err);
void check_writer_free(struct check_writer *writer);
void check_draft_free(struct check_draft *draft);
