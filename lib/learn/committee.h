/* One or more models that are applied together. */
#pragma once

#include "learn/model.h"
#include "stream/transform.h"

struct committee {
    struct model **members;
    size_t count;
    struct schema *columns; /* that any member reads, with the first one's recipe */
    struct names classes;   /* that any member knows, in alphabetical order */
};

/* Fails if the members need their input made in different ways. Free it either way. */
MUST_CHECK int committee_load(struct committee *committee, const struct text_list *paths,
                              struct error *err);
void committee_free(struct committee *committee);

/* The stage that turns features into predictions. */
MUST_CHECK int committee_predict(const struct committee *committee, struct reader *in,
                                 struct writer *out, unsigned threads, struct error *err);
