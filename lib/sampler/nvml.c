#include "sampler/nvml.h"

#include <dlfcn.h>

#include "base/mem.h"

/* The numbers and layouts of NVML's interface, which stay the same in every driver. */
enum { SUCCESS = 0, DRIVER_NOT_LOADED = 9, GPU_LOST = 15, RESET_REQUIRED = 16 };
enum { CORE_SENSOR = 0, SM_CLOCK = 1, CORRECTED = 0, UNCORRECTED = 1, SINCE_RESET = 0 };
enum { MAX_NVLINKS = 18, LINK_RECOVERIES = 1, LINK_CRC_DATA = 3, MAX_PROCESSES = 256 };

struct nvml_process {
    unsigned pid;
    unsigned long long bytes;
    unsigned instances[2];
};

typedef void *handle;

/* One that an old driver lacks is NULL. */
struct nvml {
    int (*init)(void), (*shutdown)(void), (*count)(unsigned *), (*find)(unsigned, handle *);
    int (*utilization)(handle, unsigned[2]), (*memory)(handle, unsigned long long[3]);
    int (*temperature)(handle, unsigned, unsigned *), (*clock)(handle, unsigned, unsigned *);
    int (*power)(handle, unsigned *), (*power_limit)(handle, unsigned *);
    int (*lanes)(handle, unsigned *), (*possible_lanes)(handle, unsigned *),
        (*replays)(handle, unsigned *);
    int (*reasons)(handle, unsigned long long *);
    int (*ecc_errors)(handle, unsigned, unsigned, unsigned long long *);
    int (*remapped_rows)(handle, unsigned *, unsigned *, unsigned *, unsigned *);
    int (*retires_pages)(handle, unsigned *);
    int (*link_state)(handle, unsigned, unsigned *);
    int (*link_errors)(handle, unsigned, unsigned, unsigned long long *);
    int (*processes)(handle, unsigned *, struct nvml_process *);
    bool is_open;
};

struct nvml *nvml_load(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    if (!library)
        return NULL;
#define FUNCTION(member, name) .member = dlsym(library, "nvml" name)
    struct nvml found = {FUNCTION(init, "Init_v2"),
                         FUNCTION(shutdown, "Shutdown"),
                         FUNCTION(count, "DeviceGetCount_v2"),
                         FUNCTION(find, "DeviceGetHandleByIndex_v2"),
                         FUNCTION(utilization, "DeviceGetUtilizationRates"),
                         FUNCTION(memory, "DeviceGetMemoryInfo"),
                         FUNCTION(temperature, "DeviceGetTemperature"),
                         FUNCTION(clock, "DeviceGetClockInfo"),
                         FUNCTION(power, "DeviceGetPowerUsage"),
                         FUNCTION(power_limit, "DeviceGetEnforcedPowerLimit"),
                         FUNCTION(lanes, "DeviceGetCurrPcieLinkWidth"),
                         FUNCTION(possible_lanes, "DeviceGetMaxPcieLinkWidth"),
                         FUNCTION(replays, "DeviceGetPcieReplayCounter"),
                         FUNCTION(reasons, "DeviceGetCurrentClocksThrottleReasons"),
                         FUNCTION(ecc_errors, "DeviceGetTotalEccErrors"),
                         FUNCTION(remapped_rows, "DeviceGetRemappedRows"),
                         FUNCTION(retires_pages, "DeviceGetRetiredPagesPendingStatus"),
                         FUNCTION(link_state, "DeviceGetNvLinkState"),
                         FUNCTION(link_errors, "DeviceGetNvLinkErrorCounter"),
                         FUNCTION(processes, "DeviceGetComputeRunningProcesses_v2")};
    if (!found.init || !found.shutdown || !found.count || !found.find)
        return NULL;
    struct nvml *nvml = NEW(struct nvml, 1);
    *nvml = found;
    return nvml;
}

void nvml_release(struct nvml *nvml)
{
    if (nvml->is_open)
        nvml->shutdown();
    nvml->is_open = false;
}

void nvml_free(struct nvml *nvml)
{
    if (nvml)
        nvml_release(nvml);
    free(nvml);
}

struct gpu {
    const struct nvml *nvml;
    handle device;
    uint64_t *values;
};

/* Any call may be the one that finds the GPU broken. */
static bool succeeded(const struct gpu *gpu, int status)
{
    gpu->values[GPU_IS_LOST] |= status == GPU_LOST;
    if (status == RESET_REQUIRED)
        gpu->values[GPU_WANTS_RESET] = 1;
    return status == SUCCESS;
}

#define ASK(gpu, function, ...)                                                                    \
    ((gpu)->nvml->function && succeeded(gpu, (gpu)->nvml->function((gpu)->device, __VA_ARGS__)))

static void read_load(const struct gpu *gpu)
{
    unsigned small[2];
    unsigned long long large[3];
    if (ASK(gpu, utilization, small)) {
        gpu->values[GPU_BUSY] = small[0];
        gpu->values[GPU_MEMORY_BUSY] = small[1];
    }
    if (ASK(gpu, memory, large)) {
        gpu->values[GPU_MEMORY_TOTAL] = large[0];
        gpu->values[GPU_MEMORY_USED] = large[2];
    }
    if (ASK(gpu, temperature, CORE_SENSOR, small))
        gpu->values[GPU_TEMPERATURE] = *small;
    if (ASK(gpu, power, small))
        gpu->values[GPU_POWER] = *small;
    if (ASK(gpu, clock, SM_CLOCK, small))
        gpu->values[GPU_CLOCK] = *small;
    if (ASK(gpu, reasons, large))
        gpu->values[GPU_REASONS] = *large;
}

static void read_health(const struct gpu *gpu)
{
    unsigned small, rows[2], has_failed = 0;
    unsigned long long large;
    if (ASK(gpu, power_limit, &small))
        gpu->values[GPU_POWER_LIMIT] = small;
    if (ASK(gpu, lanes, &small))
        gpu->values[GPU_LANES] = small;
    if (ASK(gpu, possible_lanes, &small))
        gpu->values[GPU_POSSIBLE_LANES] = small;
    if (ASK(gpu, replays, &small))
        gpu->values[GPU_REPLAYS] = small;
    if (ASK(gpu, ecc_errors, CORRECTED, SINCE_RESET, &large))
        gpu->values[GPU_CORRECTED] = large;
    if (ASK(gpu, ecc_errors, UNCORRECTED, SINCE_RESET, &large))
        gpu->values[GPU_UNCORRECTED] = large;
    /* Before Ampere a GPU retires pages, and since then it remaps rows. */
    if (ASK(gpu, remapped_rows, &rows[0], &rows[1], &small, &has_failed) ||
        ASK(gpu, retires_pages, &small))
        gpu->values[GPU_WANTS_RESET] = gpu->values[GPU_WANTS_RESET] == 1 || small || has_failed;
}

static void read_nvlinks(const struct gpu *gpu)
{
    uint64_t active = 0, errors = 0;
    for (unsigned link = 0, is_active; link < MAX_NVLINKS; link++) {
        if (!ASK(gpu, link_state, link, &is_active))
            continue;
        gpu->values[GPU_NVLINKS] = active += is_active != 0;
        unsigned long long recoveries, bad_data;
        if (ASK(gpu, link_errors, link, LINK_RECOVERIES, &recoveries) &&
            ASK(gpu, link_errors, link, LINK_CRC_DATA, &bad_data))
            gpu->values[GPU_NVLINK_ERRORS] = errors += recoveries + bad_data;
    }
}

static pid_t find_holder(const struct gpu *gpu)
{
    struct nvml_process processes[MAX_PROCESSES], *largest = processes;
    unsigned count = MAX_PROCESSES;
    if (!ASK(gpu, processes, &count, processes) || count == 0)
        return 0;
    for (size_t i = 1; i < min_size(count, MAX_PROCESSES); i++)
        largest = processes[i].bytes > largest->bytes ? &processes[i] : largest;
    return (pid_t)largest->pid;
}

static void read_gpu(const struct nvml *nvml, unsigned index, bool wants_all,
                     struct gpu_reading *reading)
{
    struct gpu gpu = {nvml, NULL, reading->values};
    for (size_t i = 0; i < (wants_all ? GPU_METRICS : GPU_POWER_LIMIT); i++)
        reading->values[i] = i == GPU_IS_LOST ? 0 : MISSING_COUNT;
    reading->holder = wants_all ? 0 : reading->holder;
    if (!succeeded(&gpu, nvml->find(index, &gpu.device)))
        return;
    read_load(&gpu);
    if (!wants_all)
        return;
    read_health(&gpu);
    read_nvlinks(&gpu);
    reading->holder = find_holder(&gpu);
}

void nvml_read(struct nvml *nvml, bool wants_all, struct gpu_readings *readings)
{
    int status = nvml->is_open ? SUCCESS : nvml->init();
    nvml->is_open = status == SUCCESS;
    unsigned count = 0;
    if (status != DRIVER_NOT_LOADED && (!nvml->is_open || nvml->count(&count) != SUCCESS)) {
        readings->count = MISSING_COUNT;
        return;
    }
    wants_all |= count != readings->count;
    readings->count = min_size(count, MAX_GPUS);
    for (unsigned i = 0; i < readings->count; i++)
        read_gpu(nvml, i, wants_all, &readings->of[i]);
}
