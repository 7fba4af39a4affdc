/* Reads NVIDIA's GPUs through the driver's own library, if this machine has it. Any of these calls
 * may hang. */
#pragma once

#include <sys/types.h>

#include "frame/row.h"

enum { MAX_GPUS = 64 };

enum gpu_metric {
    GPU_BUSY,
    GPU_MEMORY_BUSY,
    GPU_MEMORY_USED,
    GPU_MEMORY_TOTAL,
    GPU_TEMPERATURE,
    GPU_POWER,
    GPU_CLOCK,
    GPU_REASONS,
    GPU_IS_LOST,
    /* These cost more or change less, and are read only when all are asked for. */
    GPU_POWER_LIMIT,
    GPU_LANES,
    GPU_POSSIBLE_LANES,
    GPU_REPLAYS,
    GPU_CORRECTED,
    GPU_UNCORRECTED,
    GPU_WANTS_RESET,
    GPU_NVLINKS,
    GPU_NVLINK_ERRORS,
    GPU_METRICS
};

struct gpu_reading {
    uint64_t values[GPU_METRICS]; /* in NVML's units; MISSING_COUNT where the GPU gives none */
    pid_t holder;                 /* the process with most of its memory, or 0 */
};

struct gpu_readings {
    uint64_t count; /* MISSING_COUNT if it is not known whether there are any */
    struct gpu_reading of[MAX_GPUS];
};

struct nvml;

/* Returns NULL if there is no such library. */
struct nvml *nvml_load(void);
void nvml_free(struct nvml *nvml);

/* Opens the driver if need be, and brings the readings up to date. */
void nvml_read(struct nvml *nvml, bool wants_all, struct gpu_readings *readings);
/* Closes the driver until the next reading. */
void nvml_release(struct nvml *nvml);
