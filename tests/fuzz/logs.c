/* Reads the input as a log of the kernel, Nagios or sacct, and turns it into events. */
#include "detect/check/rules.h"
#include "detect/events/events.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static struct rules rules;
    REQUIRE(rules.names.count ||
            rules_load(&rules, &(struct rule_files){0}, NULL, &(struct error){0}) == 0);
    const char *path = path_holding(bytes, length);
    struct events_options options = {
        .paths = &(struct text_list){&path, 1},
        .settings = &(struct text_list){0},
        .reading = {&rules.messages, NULL, {length % 3 ? 1772323200.0 : NAN, 1772323200}},
        .sort = length % 2};
    struct error err = {0};
    REQUIRE(events_run(&options, sink_to_nowhere(), &err) == 0 || *err.message);
    return 0;
}
