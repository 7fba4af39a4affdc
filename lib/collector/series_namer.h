/* The labels of a Prometheus series, and the node and the column that they name. The readers of the
 * JSON and of the text format share it, so that their columns agree. */
#pragma once

#include "base/buf.h"
#include "base/names.h"

/* The caller sets `node_label`, and zeroes the rest. */
struct series_namer {
    const char *node_label; /* from --node, or NULL */
    struct names labels;    /* of the present series, each as NAME=VALUE, __name__ included */
    /* Each node's short column names, and the full names of the series that got them. */
    struct names columns;
    struct buf name;
};

void series_namer_free(struct series_namer *namer);

/* Drops the labels of dcgm-exporter that say who uses a GPU, or what its last error was. They
 * change from job to job, and each new value would make a new column. */
void series_drop_job_labels(struct series_namer *namer);
/* Returns the node's name without a port, so that its exporters agree, or NULL if no label names
 * one. The caller frees it. */
char *series_node(const struct series_namer *namer);
/* Returns the column's name, which is valid until the next call, and forgets the labels. */
const char *series_column(struct series_namer *namer, const char *node);
/* Names one of InfluxDB's fields MEASUREMENT_FIELD{TAGS}, given the column MEASUREMENT{TAGS}. */
const char *series_field_column(struct buf *to, const char *series, size_t measurement_length,
                                const char *field);
