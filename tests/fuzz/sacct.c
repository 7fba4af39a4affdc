/* Reads the input as the fields of a job in sacct's output, with their amounts and times. */
#include "format/sacct.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct sacct_header header;
    struct sacct_job job;
    struct error err;
    REQUIRE(sacct_parse_header("JobID|Start|End|NodeList|ExitCode|AllocCPUS|ReqMem|AllocTRES|"
                               "Timelimit|TotalCPU|MaxRSS|NTasks|TRESUsageInTot|JobName",
                               &header, &err) == 1);
    char *line = mem_text((const char *)bytes, length);
    if (sacct_parse_job(line, &header, &job, &err) >= 0) {
        struct sacct_request asked = sacct_request(&job, 2);
        const double amounts[] = {asked.cpus,
                                  asked.memory,
                                  asked.gpus,
                                  asked.seconds,
                                  sacct_peak_memory(&job),
                                  sacct_seconds(job.fields[SACCT_TOTAL_CPU])};
        for (size_t i = 0; i < COUNT_OF(amounts); i++)
            REQUIRE(isnan(amounts[i]) || (amounts[i] >= 0 && isfinite(amounts[i])));
        REQUIRE(sacct_signal(job.exit_code) >= 0);
    }
    free(line);
    return 0;
}
