/* Reads the input up to a NUL as added rules, and applies them to the rest, or to a few fixed
 * samples. */
#include "detect/check/check_stage.h"
#include "series/input/log_reading.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const char fixed[] = "time,job,cpu.busy,mem.total,mem.anon,sda:disk.busy,/:fs.used,x\n"
                                "0,1,0,9,.1,1,.2,3\n9,1,1,9,.2,,.4,0\n18,2,1,9,.3,0,.6,1\n"
                                "27,2,,9,.4,1,.8,9\n36,2,1,9,.5,1,1,9\n999,,0,9,0,0,0,0\n";
    static const struct read_options reading = {0};
    char *text = mem_text((const char *)bytes, length);
    size_t used = strlen(text) + 1;
    struct rules rules = {0};
    struct error err = {0};
    if (rules_load(&rules, &(struct rule_files){0}, NULL, &err) == 0 &&
        rules_parse(&rules, text, "rules", &err) == 0) {
        const char *path = used < length ? path_holding(bytes + used, length - used)
                                         : path_holding(fixed, sizeof fixed - 1);
        struct check_options options = {.writes_states = length % 2, .threads = length % 3};
        struct sink *stage = check_stage_new(&rules, &options, sink_to_nowhere());
        struct log_set logs;
        struct text_list files = {.items = &path, .count = 1};
        REQUIRE(
            (log_set_open(&logs, &files, (struct log_options){.reading = &reading}, &err) == 0 &&
             log_set_read_samples(&logs, false, stage, NULL, &err) >= 0 &&
             sink_finish(stage, &err) == 0) ||
            *err.message);
        log_set_free(&logs);
        sink_free(stage);
    } else {
        REQUIRE(strncmp(err.message, "rules:", 6) == 0);
    }
    rules_free(&rules);
    free(text);
    return 0;
}
