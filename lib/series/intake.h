/* Which columns of the samples go into windows, and how a row becomes a sample. Columns that a
 * later header adds go after those known, and those that it lacks are missing. */
#pragma once

#include "frame/binding.h"
#include "series/probe.h"
#include "series/segment.h"
#include "stream/picker.h"

struct intake_options {
    struct column_choice columns;
    struct text_list counters;   /* patterns, "auto" or "none" */
    const struct schema *wanted; /* a model's metrics, in place of the two above; or NULL */
};

/* Zeroed, but for `options`, at the start. */
struct intake {
    const struct intake_options *options;
    struct names metrics, keys; /* the keys are those besides node, job and the times */
    struct names left_out;
    bool *is_counter;
    struct schema *schema; /* the latest header */
    struct binding binding;
    size_t time_slot, node_slot, job_slot, *key_slots;
    struct sample sample;
};

MUST_CHECK int intake_bind(struct intake *intake, const struct schema *schema, struct error *err);
bool intake_guesses_counters(const struct intake *intake);
/* For --counters auto. */
void intake_guess_counters(struct intake *intake, const struct probe *probe);
bool intake_has_counters(const struct intake *intake);
/* The sample is valid as long as the row. */
struct sample *intake_read(struct intake *intake, const struct row *row);
void intake_free(struct intake *intake);
