/* The metrics that the models of -m read, for the tools that come before tsfeat. */
#pragma once

#include "stream/source.h"

/* Zeroed means that there is no model. */
struct model_metrics {
    struct schema *schema; /* with the models' recipe */
    struct names forms;    /* of the names, as a binding matches them */
    struct names last_words;
};

/* With no paths it does nothing. If `reading` is not NULL, it is set to read only such metrics, and
 * `metrics` must outlive it. Free it either way. */
MUST_CHECK int model_metrics_load(struct model_metrics *metrics, const struct text_list *paths,
                                  struct read_options *reading, struct error *err);
void model_metrics_free(struct model_metrics *metrics);
