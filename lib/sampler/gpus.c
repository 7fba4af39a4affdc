#include "sampler/gpus.h"

#include <stdio.h>
#include <sys/auxv.h>

#include "base/clock.h"
#include "base/helper_thread.h"
#include "sampler/nvml.h"
#include "text/number.h"

/* In seconds. */
static const double least_period = 0.9, period_of_all = 9.5, period_when_released = 60;
static const double patience = 0.2, first_patience = 1;

static const char *const metric_names[GPU_METRICS] = {[GPU_BUSY] = "gpu_busy_percent",
                                                      [GPU_MEMORY_BUSY] = "gpu_memory_busy_percent",
                                                      [GPU_MEMORY_USED] = "gpu_memory_bytes",
                                                      [GPU_MEMORY_TOTAL] = "gpu_memory_total_bytes",
                                                      [GPU_TEMPERATURE] = "gpu_celsius",
                                                      [GPU_POWER] = "gpu_milliwatts",
                                                      [GPU_CLOCK] = "gpu_megahertz",
                                                      [GPU_REASONS] = "gpu_clock_reasons",
                                                      [GPU_IS_LOST] = "gpu_lost",
                                                      [GPU_POWER_LIMIT] = "gpu_limit_milliwatts",
                                                      [GPU_LANES] = "gpu_pcie_lanes",
                                                      [GPU_POSSIBLE_LANES] =
                                                          "gpu_pcie_possible_lanes",
                                                      [GPU_REPLAYS] = "gpu_pcie_replays",
                                                      [GPU_CORRECTED] = "gpu_ecc_corrected",
                                                      [GPU_UNCORRECTED] = "gpu_ecc_uncorrected",
                                                      [GPU_WANTS_RESET] = "gpu_wants_reset",
                                                      [GPU_NVLINKS] = "gpu_nvlinks",
                                                      [GPU_NVLINK_ERRORS] = "gpu_nvlink_errors"};

struct gpus {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool has_thread, has_ended, is_closing, is_orphan;
    double asked_at; /* NaN unless the thread owes an answer */
    double due;
    struct gpu_readings latest;
};

static void destroy(struct gpus *gpus)
{
    pthread_cond_destroy(&gpus->changed);
    pthread_mutex_destroy(&gpus->lock);
    free(gpus);
}

/* An open driver cannot be reset or unloaded, so it is let go while a GPU waits for that. */
static bool should_release(const struct gpu_readings *readings)
{
    bool should = readings->count == 0 || readings->count == MISSING_COUNT;
    for (size_t i = 0; !should && i < readings->count; i++) {
        const uint64_t *values = readings->of[i].values;
        should = values[GPU_IS_LOST] || values[GPU_WANTS_RESET] == 1 ||
                 (values[GPU_UNCORRECTED] && values[GPU_UNCORRECTED] != MISSING_COUNT);
    }
    return should;
}

static void *serve(void *argument)
{
    struct gpus *gpus = argument;
    helper_thread_close_output();
    struct nvml *nvml = nvml_load();
    struct gpu_readings readings = {0};
    double all_due = 0;
    for (bool goes_on = true; goes_on;) {
        double now = monotonic_seconds();
        if (nvml)
            nvml_read(nvml, now >= all_due, &readings);
        all_due = now >= all_due ? now + period_of_all : all_due;
        bool releases = nvml && should_release(&readings);
        if (releases)
            nvml_release(nvml);
        pthread_mutex_lock(&gpus->lock);
        gpus->latest = readings;
        gpus->asked_at = NAN;
        gpus->due = !nvml ? INFINITY : now + (releases ? period_when_released : least_period);
        pthread_cond_broadcast(&gpus->changed);
        while (nvml && !gpus->is_closing && isnan(gpus->asked_at))
            pthread_cond_wait(&gpus->changed, &gpus->lock);
        goes_on = nvml && !gpus->is_closing;
        pthread_mutex_unlock(&gpus->lock);
    }
    nvml_free(nvml);
    pthread_mutex_lock(&gpus->lock);
    gpus->has_ended = true;
    bool is_orphan = gpus->is_orphan;
    pthread_cond_broadcast(&gpus->changed);
    pthread_mutex_unlock(&gpus->lock);
    if (is_orphan)
        destroy(gpus);
    return NULL;
}

struct gpus *gpus_new(void)
{
    struct gpus *gpus = NEW(struct gpus, 1);
    pthread_mutex_init(&gpus->lock, NULL);
    condition_init(&gpus->changed);
    gpus->latest.count = MISSING_COUNT;
    gpus->due = INFINITY;
    double now = gpus->asked_at = monotonic_seconds();
    /* A static binary cannot safely load a library that needs the node's own C library. */
    gpus->has_thread = getauxval(AT_BASE) && helper_thread_start(&gpus->thread, 0, serve, gpus);
    pthread_mutex_lock(&gpus->lock);
    gpus->asked_at = gpus->has_thread ? gpus->asked_at : NAN;
    while (!isnan(gpus->asked_at) && monotonic_seconds() < now + first_patience)
        condition_wait_until(&gpus->changed, &gpus->lock, now + first_patience);
    pthread_mutex_unlock(&gpus->lock);
    return gpus;
}

void gpus_free(struct gpus *gpus)
{
    pthread_mutex_lock(&gpus->lock);
    gpus->is_closing = true;
    pthread_cond_broadcast(&gpus->changed);
    double deadline = monotonic_seconds() + patience;
    while (gpus->has_thread && !gpus->has_ended && monotonic_seconds() < deadline)
        condition_wait_until(&gpus->changed, &gpus->lock, deadline);
    bool is_orphan = gpus->is_orphan = gpus->has_thread && !gpus->has_ended;
    pthread_t thread = gpus->thread;
    pthread_mutex_unlock(&gpus->lock);
    if (is_orphan) {
        pthread_detach(thread);
        return;
    }
    if (gpus->has_thread)
        pthread_join(thread, NULL);
    destroy(gpus);
}

/* A driver that is slow to answer leaves the readings as they were, and its wait tells of it. */
void add_gpu_columns(struct sample *sample, struct gpus *gpus, struct top *top)
{
    pthread_mutex_lock(&gpus->lock);
    double now = monotonic_seconds();
    if (isnan(gpus->asked_at) && now >= gpus->due) {
        gpus->asked_at = now;
        pthread_cond_broadcast(&gpus->changed);
        while (!isnan(gpus->asked_at) && monotonic_seconds() < now + patience)
            condition_wait_until(&gpus->changed, &gpus->lock, now + patience);
    }
    const struct gpu_readings *latest = &gpus->latest;
    size_t count = latest->count == MISSING_COUNT ? 0 : latest->count;
    sample_add_count(sample, NULL, "gpu_count", "gpu", latest->count);
    if (count > 0 || !isnan(gpus->asked_at))
        sample_add_count(sample, NULL, "gpu_driver_wait_seconds", "gpu",
                         (uint64_t)fmax(now - gpus->asked_at, 0));
    for (size_t i = 0; i < count; i++) {
        char name[sizeof "gpu" + NUMBER_TEXT_BYTES];
        snprintf(name, sizeof name, "gpu%zu", i);
        for (size_t metric = 0; metric < GPU_METRICS; metric++)
            sample_add_count(sample, name, metric_names[metric], "gpu",
                             latest->of[i].values[metric]);
        add_holder_columns(sample, top, name, latest->of[i].holder);
    }
    pthread_mutex_unlock(&gpus->lock);
}
