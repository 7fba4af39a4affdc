/* Turns a job of sacct into events: its start and its end, on each of its nodes. */
#pragma once

#include "base/names.h"
#include "detect/events/event.h"
#include "format/sacct.h"

MUST_CHECK int emit_job_events(const struct sacct_job *job, const struct names *nodes,
                               struct event_sink sink, struct error *err);
/* Returns the length of the words that name the job, in the evidence of its start. */
size_t job_title_length(const char *evidence);
/* Returns the user in those words, or NULL. */
const char *job_title_user(const char *title);
/* Returns the words for a state of sacct, such as "ran out of memory". */
const char *job_ending_words(const char *state);
/* Returns whether a signal ended the job, by the evidence of its end. */
bool job_was_killed(const char *evidence);
