/* The steps that the tools share which turn any mix of logs into a report. */
#pragma once

#include "cli/cli.h"
#include "report/document.h"
#include "series/input/log_set.h"
#include "stream/filter.h"

/* Opens the operands, and adds the given remarks and its own. Refuses a page that would replace a
 * log. Free the set either way. */
MUST_CHECK int report_open_logs(struct log_set *logs, struct job *job, const char *page,
                                const struct text_list *given, struct names *remarks,
                                struct error *err);
/* Writes the joined samples, for a model, and says nothing of what is amiss with them. */
MUST_CHECK int report_write_samples(struct log_set *logs, const struct filter_options *filtering,
                                    struct job *job, struct error *err);
/* Writes the text, if that is the output, and then the page, if one is named. */
MUST_CHECK int report_deliver(const struct document *document, struct job *job, const char *page,
                              struct error *err);
