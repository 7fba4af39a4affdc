/* Keeps other users out of a job's report. Their names are taken out of the samples and the events
 * before the analysis sees them, so that no later sentence can hold one. */
#pragma once

#include "forensics/investigation.h"

/* What a process is called that is not the job's, or that may not be. */
#define ANOTHER_JOB "another job"
#define OUTSIDER "a process outside the job"
#define SOME_PROCESS "some process"

/* Returns a stage that passes on the samples of the job's time, without other jobs' columns and
 * without any text that is not the job's own. */
struct sink *privacy_stage_new(const struct job_record *job, struct sink *next);
/* Does the same to the events, and drops those of other times. The jobs must be known. */
void hide_other_users(struct investigation *investigation);

/* Returns the text with each path cut after its first folder. The caller frees it. */
char *without_long_paths(const char *text);
/* Returns a column's name without its device and labels. */
const char *metric_without_labels(struct investigation *investigation, const char *column);
