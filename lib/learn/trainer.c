#include "learn/trainer.h"

#include "learn/model_file.h"

int train_and_write(struct reader *in,
                    struct model *(*train)(const struct dataset *data, unsigned threads),
                    unsigned threads, struct sink *out, struct error *err)
{
    struct dataset data;
    int status = dataset_load(&data, in, threads, err);
    if (status == 0) {
        struct model *model = train(&data, threads);
        status = model_write(model, out, err);
        model_free(model);
    }
    dataset_free(&data);
    return status;
}
