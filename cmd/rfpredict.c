#include "cli/cli.h"
#include "learn/committee.h"

static struct text_list models;

static const struct cli_option options[] = {
    LIST('m', "model", "FILE", &models, "the model; several make a committee"),
    {0},
};

static int run(struct job *job, struct error *err)
{
    if (models.count == 0)
        return fail_usage(err, "name a model with -m");
    struct committee committee;
    int status = committee_load(&committee, &models, err);
    if (status == 0)
        status = committee_predict(&committee, job->in, job->out, job->threads, err);
    committee_free(&committee);
    return status;
}

int main(int argc, char **argv)
{
    static const struct tool tool = {
        .name = "rfpredict",
        .operands = "-m MODEL [FILE]...",
        .summary = "Give each row of features a class, and the probability of every class.",
        .example = "tswin -m mem.model meminfo | tsfeat -m mem.model | rfpredict -m mem.model",
        .options = options,
        .run = run,
    };
    return cli_main(&tool, argc, argv);
}
