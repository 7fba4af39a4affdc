/* The main loop of every tool: the shared options, input and output, errors and exit status. */
#pragma once

#include "cli/verbs.h"
#include "stream/pump.h"

/* One run of a tool. */
struct job {
    size_t verb; /* its index in the tool's verbs, if it has any */
    struct text_list operands;
    struct read_options reading;
    struct write_options writing;
    unsigned threads;
    struct reader *in;
    struct writer *out;
    struct sink *sink;          /* the writer's, or the filter before it */
    struct sink *output_filter; /* cli_main frees it; or NULL */
    bool writes_text;           /* in place of rows; `prepare` may change it */
    int status;                 /* to exit with, if it succeeds */
    bool has_read_a_file;       /* and not through `in`; a signal then fails the run */
};

struct tool {
    const char *name, *operands, *summary, *example;
    const struct cli_option *options;
    const struct cli_verb *verbs; /* If set, the first operand must be one of these. */
    /* Runs before the input and output open, and may change how they will. Optional. */
    int (*prepare)(struct job *job, struct error *err);
    /* If this succeeds, cli_main finishes the output. */
    int (*run)(struct job *job, struct error *err);
    bool needs_whole_input; /* a result from a part of the input would be wrong */
    bool shares_out_nodes;  /* among threads, while it reads */
    bool writes_model;
    bool writes_text;   /* unless --to is given */
    int failure_status; /* to exit with after any error, in place of 1 and 2 */
};

int cli_main(const struct tool *tool, int argc, char **argv);

/* Takes the first operand away, so that it is not read as input. Returns it, or NULL. */
const char *job_take_operand(struct job *job);

/* Makes a table the default format even in a pipe, for output that is meant for people. */
void job_is_a_listing(struct job *job);

/* Pumps the job's input through a stage, and frees the stage. */
MUST_CHECK int job_pump(struct job *job, struct sink *stage, struct error *err);
