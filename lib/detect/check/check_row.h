/* The rows that tscheck writes: a verdict with its evidence, or the state of each check. */
#pragma once

#include "detect/check/check_detail.h"
#include "detect/check/checker.h"
#include "frame/evidence.h"
#include "frame/sink.h"

/* Zeroed, but for the first four, at the start. */
struct check_writer {
    const struct rules *rules;
    bool writes_states, writes_detail;
    struct sink *next;
    size_t key_count, job_slot;
    struct schema *schema;
    struct evidence_slots evidence_slots;
    struct field *fields;
    struct check_detail detail;
    struct buf faults, info, evidence, all_clear;
    unsigned char *clauses; /* under which `all_clear` lists each check */
};

/* What a row is about. */
struct check_report {
    const struct field *keys;
    double end;
    struct check_result *results; /* NULL if no sample has come */
    double no_data_since;
};

MUST_CHECK int check_writer_bind(struct check_writer *writer, const struct schema *keys,
                                 struct error *err);
MUST_CHECK int check_writer_write(struct check_writer *writer, const struct check_report *report,
                                  struct error *err);
void check_writer_free(struct check_writer *writer);
