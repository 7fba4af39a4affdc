/* Stands in for NVIDIA's library. Each call reads its answer from the file $FAKE_NVML, whose lines
 * are `GPU NAME VALUE`, where GPU may be `*`. The last line that matches counts. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SUCCESS = 0, NOT_SUPPORTED = 3, INSUFFICIENT_SIZE = 7, GPU_LOST = 15 };

typedef unsigned long long wide;

static long long look_up(uintptr_t gpu, const char *name)
{
    const char *path = getenv("FAKE_NVML");
    FILE *file = path ? fopen(path, "r") : NULL;
    long long found = -1;
    for (char own[16], key[32], value[32];
         file && fscanf(file, "%15s %31s %31s", own, key, value) == 3;)
        if ((*own == '*' || strtoul(own, NULL, 10) + 1 == gpu) && strcmp(key, name) == 0)
            found = strtoll(value, NULL, 0);
    if (file)
        fclose(file);
    return found;
}

static int get_wide(uintptr_t gpu, const char *name, wide *value)
{
    while (look_up(gpu, "hangs") > 0)
        usleep(50000);
    long long found = look_up(gpu, name);
    *value = (wide)found;
    return look_up(gpu, "lost") > 0 ? GPU_LOST : found < 0 ? NOT_SUPPORTED : SUCCESS;
}

static int get(uintptr_t gpu, const char *name, unsigned *value)
{
    wide found;
    int status = get_wide(gpu, name, &found);
    *value = (unsigned)found;
    return status;
}

#define PLAIN(function, name)                                                                      \
    int nvmlDeviceGet##function(uintptr_t gpu, unsigned *value)                                    \
    {                                                                                              \
        return get(gpu, name, value);                                                              \
    }
#define OF_KIND(function, name)                                                                    \
    int nvmlDeviceGet##function(uintptr_t gpu, unsigned kind, unsigned *value)                     \
    {                                                                                              \
        (void)kind;                                                                                \
        return get(gpu, name, value);                                                              \
    }

PLAIN(PowerUsage, "milliwatts")
PLAIN(EnforcedPowerLimit, "limit")
PLAIN(CurrPcieLinkWidth, "lanes")
PLAIN(MaxPcieLinkWidth, "possible_lanes")
PLAIN(PcieReplayCounter, "replays")
PLAIN(RetiredPagesPendingStatus, "pending")
OF_KIND(Temperature, "celsius")
OF_KIND(TemperatureThreshold, "slowdown_celsius")
OF_KIND(ClockInfo, "megahertz")
OF_KIND(MaxClockInfo, "full_megahertz")
OF_KIND(ApplicationsClock, "full_megahertz")

int nvmlInit_v2(void)
{
    return look_up(0, "init") > 0 ? (int)look_up(0, "init") : SUCCESS;
}

int nvmlInitWithFlags(unsigned flags)
{
    (void)flags;
    return nvmlInit_v2();
}

int nvmlShutdown(void)
{
    return SUCCESS;
}

const char *nvmlErrorString(int status)
{
    return status == GPU_LOST ? "GPU is lost" : "failed";
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    return get(0, "count", count);
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, uintptr_t *gpu)
{
    *gpu = index + 1;
    return look_up(*gpu, "lost") > 0 ? GPU_LOST : SUCCESS;
}

int nvmlDeviceGetUtilizationRates(uintptr_t gpu, unsigned rates[2])
{
    return get(gpu, "busy", &rates[0]) ?: get(gpu, "memory_busy", &rates[1]);
}

int nvmlDeviceGetMemoryInfo(uintptr_t gpu, wide bytes[3])
{
    int status = get_wide(gpu, "total", &bytes[0]) ?: get_wide(gpu, "used", &bytes[2]);
    bytes[1] = bytes[0] - bytes[2];
    return status;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(uintptr_t gpu, wide *reasons)
{
    return get_wide(gpu, "reasons", reasons);
}

int nvmlDeviceGetCurrentClocksEventReasons(uintptr_t gpu, wide *reasons)
{
    return get_wide(gpu, "reasons", reasons);
}

int nvmlDeviceGetTotalEccErrors(uintptr_t gpu, unsigned is_uncorrected, unsigned since, wide *count)
{
    (void)since;
    return get_wide(gpu, is_uncorrected ? "uncorrected" : "corrected", count);
}

int nvmlDeviceGetRemappedRows(uintptr_t gpu, unsigned *corrected, unsigned *uncorrected,
                              unsigned *is_pending, unsigned *has_failed)
{
    *corrected = *uncorrected = *has_failed = 0;
    return get(gpu, "pending", is_pending);
}

int nvmlDeviceGetRetiredPages(uintptr_t gpu, unsigned cause, unsigned *count, wide *addresses)
{
    (void)gpu, (void)cause, (void)addresses;
    *count = 0;
    return SUCCESS;
}

int nvmlDeviceGetNvLinkState(uintptr_t gpu, unsigned link, unsigned *is_active)
{
    int status = get(gpu, "nvlinks", is_active);
    *is_active = link < *is_active;
    return status;
}

int nvmlDeviceGetComputeRunningProcesses_v2(uintptr_t gpu, unsigned *count, unsigned *first_process)
{
    unsigned pid, room = *count;
    *count = get(gpu, "pid", &pid) == SUCCESS;
    if (*count > room)
        return INSUFFICIENT_SIZE;
    if (*count)
        *first_process = pid;
    return SUCCESS;
}

/* Only the benchmark's peers ask for these. */
int nvmlSystemGetDriverVersion(char *text, unsigned size)
{
    snprintf(text, size, "550.54");
    return SUCCESS;
}

int nvmlDeviceGetName(uintptr_t gpu, char *text, unsigned size)
{
    snprintf(text, size, "H100");
    return look_up(gpu, "lost") > 0 ? GPU_LOST : SUCCESS;
}
