/* What every tool does: the shared options, its input and output, errors and exit status. */
#pragma once

#include "cli/options.h"
#include "stream/pump.h"

struct job {
    struct text_list operands;
    struct read_options reading;
    struct write_options writing;
    unsigned threads;
    struct reader *in;
    struct writer *out;
    struct sink *sink; /* the writer's */
};

struct tool {
    const char *name, *operands, *summary, *example;
    const struct cli_option *options;
    /* Runs before the input and output open, and may change how they will. Optional. */
    int (*prepare)(struct job *job, struct error *err);
    /* The output is finished for it if it succeeds. */
    int (*run)(struct job *job, struct error *err);
    bool needs_whole_input; /* a result from a part of the input would be wrong */
    bool writes_model;
};

int cli_main(const struct tool *tool, int argc, char **argv);

/* For output that is read by people more than by tools: a table even into a pipe, unless --to is
 * given. */
void job_is_a_listing(struct job *job);

/* Pumps the job's input through a stage, and frees the stage. */
MUST_CHECK int job_pump(struct job *job, struct sink *stage, struct error *err);
