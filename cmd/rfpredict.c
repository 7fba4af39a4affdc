/* rfpredict applies one or more models to rows of features. */
#include "cli/cli.h"
#include "cli/interrupts.h"
#include "learner/learners.h"
#include "model/predict.h"

static struct predict_options predicting = {.learners = all_learners};

static const struct cli_option options[] = {
    LIST('m', "model", "FILE", &predicting.models,
         "the model, read again on SIGHUP; several make a committee"),
    COUNT(0, "explain", &predicting.reasons, 0, 1000, "give the N metrics that drove each verdict"),
    FLAG(0, "evidence", &predicting.gives_evidence,
         "add a column that says why a row is no-data or unknown"),
    FLAG(0, "extrapolate", &predicting.extrapolates,
         "give a class even far outside what training saw"),
    {0},
};

static int prepare(struct job *job, struct error *err)
{
    (void)err;
    /* An abridged table would cut off the reasons' numbers, which come last. */
    if (predicting.reasons)
        job->writing.table.abridged = false;
    return 0;
}

static int run(struct job *job, struct error *err)
{
    if (predicting.models.count == 0)
        return fail_usage(err, "name a model with -m");
    interrupts_reload_on_hangup();
    return predict_rows(&predicting, job->in, job->out, job->threads, err);
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "rfpredict",
        .operands = "-m MODEL [FILE]...",
        .summary = "Give each row of features a class, and the probability of every class.",
        .example = "tswin -m mem.model meminfo | tsfeat -m mem.model | rfpredict -m mem.model",
        .options = options,
        .prepare = prepare,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
