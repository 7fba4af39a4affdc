#include "cli/sample_input.h"

#include "base/note.h"
#include "series/input/log_reading.h"

int job_open_logs(struct job *job, struct log_options options, struct log_set *logs,
                  struct error *err)
{
    options.reading = &job->reading;
    int status = log_set_open(logs, &job->operands, options, err);
    for (size_t i = 0; i < logs->remarks.count; i++)
        note("%s", logs->remarks.items[i]);
    return status;
}

int job_read_logs(struct job *job, struct log_set *logs, struct sink *sink, struct error *err)
{
    job->has_read_a_file = !log_set_has_pipe(logs);
    return log_set_read_samples(logs, false, sink, job->out, err) < 0 ? -1 : 0;
}

int job_read_samples(struct job *job, struct log_options options, struct sink *sink,
                     struct error *err)
{
    struct log_set logs;
    int status =
        job_open_logs(job, options, &logs, err) < 0 ? -1 : job_read_logs(job, &logs, sink, err);
    log_set_free(&logs);
    return status;
}

int job_pump_samples(struct job *job, struct log_options options, struct sink *stage,
                     struct error *err)
{
    int status =
        !stage || job_read_samples(job, options, stage, err) < 0 ? -1 : sink_finish(stage, err);
    sink_free(stage);
    return status;
}
