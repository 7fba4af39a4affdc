/* The files that a command line names, each with its kind, its node and its source. Every tool that
 * takes samples finds them here; vitals(7) has the rules. */
#pragma once

#include "series/input/probe.h"

/* What to make of files that have the same metrics at the same times, and other values. */
enum twin_files {
    TWINS_ARE_NODES,   /* if their names are numbered and the rows name no node; else sources */
    TWINS_ARE_SOURCES, /* and each column is named after its source, even if there is only one */
    TWINS_ARE_RUNS,    /* and are read in turn */
};

struct log_options {
    const struct read_options *reading;
    enum twin_files twins;
    bool needs_time_order;                  /* the nodes should not come one after another */
    bool (*is_event_log)(const char *path); /* if set, such logs are told from samples */
    bool takes_drains;                      /* with the next, a table of spans is one of drains */
    bool sorts_all; /* so are tables of states, and any other file is refused */
};

struct log_file {
    char *path;
    char *stem; /* its base name up to the first dot, less the node's, or as SOURCE= gives it */
    char *log;  /* the stem and the rest of that name, less its numbers and compression */
    char *named_path; /* SOURCE=FILE, if it was given so; else NULL */
    struct probe probe;
    size_t order;  /* on the command line */
    size_t family; /* alike for files that have most of their metrics in common */
    size_t source;
};

struct log_set {
    struct log_options options;
    struct read_options reading; /* with the rule for nodes that the files' names suggest */
    struct log_file *files;      /* in order of time, where that is known */
    size_t count, capacity;
    struct names sources;
    char *only_node;      /* that the files name, which is then also that of the others; or NULL */
    struct names remarks; /* on what was left out or assumed */
};

/* No operands means standard input. Free the set either way. */
MUST_CHECK int log_set_open(struct log_set *logs, const struct text_list *operands,
                            struct log_options options, struct error *err);
void log_set_free(struct log_set *logs);
/* Returns whether the samples are of one node at most, as far as files can tell. */
bool log_set_has_one_node(struct log_set *logs);
/* Adds the paths of the logs of events, which stay the set's. */
void log_set_list_events(const struct log_set *logs, struct text_list *paths);
bool log_set_has_pipe(const struct log_set *logs);

static inline struct probed_file probed_file_of(const struct log_set *logs,
                                                const struct log_file *file)
{
    return (struct probed_file){file->path, file->stem, &logs->reading};
}
