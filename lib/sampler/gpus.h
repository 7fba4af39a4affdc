/* Samples NVIDIA's GPUs on a thread of their own, so that a driver that hangs stalls nothing. */
#pragma once

#include "sampler/sample.h"
#include "sampler/top.h"

struct gpus;

struct gpus *gpus_new(void);
void gpus_free(struct gpus *gpus);

/* `top` names the GPUs' processes. */
void add_gpu_columns(struct sample *sample, struct gpus *gpus, struct top *top);
