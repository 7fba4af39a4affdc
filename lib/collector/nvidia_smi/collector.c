/* nvidia-smi --query-gpu. Its header gives each unit, so the patterns check them. A log of one GPU
 * has no DEVICE: in its names.
 *
 * - memory.used and memory.free leave out what the driver reserves, so memory.total comes first.
 * - The aggregate counts of ECC errors include the volatile ones, and are not used. */
#include "collector/collector.h"

#define GPU_ROWS(gpu)                                                                              \
    GAUGE(gpu "utilization.gpu [%]", "gpu.busy", PERCENT),                                         \
        GAUGE(gpu "memory.used [MiB]", "raw.gpu_used", MIB),                                       \
        GAUGE(gpu "memory.free [MiB]", "raw.gpu_free", MIB),                                       \
        GAUGE(gpu "memory.total [MiB]", "raw.gpu_total", MIB),                                     \
        GAUGE(gpu "temperature.gpu", "gpu.temp", 1),                                               \
        GAUGE(gpu "temperature.memory", "gpu.memory_temp", 1),                                     \
        GAUGE(gpu "power.draw [W]", "gpu.power", 1),                                               \
        GAUGE(gpu "power.limit [W]", "gpu.power_limit", 1),                                        \
        GAUGE(gpu "utilization.memory [%]", "gpu.memory_busy", PERCENT),                           \
        GAUGE(gpu "clocks.current.sm [MHz]", "gpu.clock", 1),                                      \
        GAUGE(gpu "clocks_*_reasons.active", "raw.gpu_reasons", 1),                                \
        GAUGE(gpu "clocks_*_reasons.hw_slowdown", "raw.gpu_hardware_slow", 1),                     \
        GAUGE(gpu "clocks_*_reasons.*w_thermal_slowdown", "raw.gpu_hot", 1),                       \
        GAUGE(gpu "clocks_*_reasons.hw_power_brake_slowdown", "raw.gpu_braked", 1),                \
        GAUGE(gpu "pcie.link.width.current", "gpu.lanes", 1),                                      \
        GAUGE(gpu "pcie.link.width.max", "gpu.possible_lanes", 1),                                 \
        GAUGE(gpu "remapped_rows.pending", "gpu.wants_reset", 1),                                  \
        GAUGE(gpu "remapped_rows.failure", "gpu.wants_reset", 1),                                  \
        GAUGE(gpu "retired_pages.pending", "gpu.wants_reset", 1),                                  \
        COUNTER(gpu "remapped_rows.uncorrectable", "gpu.uncorrected", 1),                          \
        COUNTER(gpu "ecc.errors.corrected.volatile.total", "gpu.corrected", 1),                    \
        COUNTER(gpu "ecc.errors.uncorrected.volatile.total", "gpu.uncorrected", 1),                \
        GAUGE(gpu "ecc.errors.uncorrected.volatile.total", "gpu.uncorrected_count", 1),            \
        OTHER_COUNTER(gpu "ecc.errors.*")

/* Every measurement has a dot in its name, which DCGM's have not. */
static const struct metric_row several[] = {
    GPU_ROWS("gpu@$:"),
    TALLY("gpu@$:*.*", "raw.gpu_series"),
    {0},
};

static const struct metric_row one[] = {
    GPU_ROWS(""),
    TALLY("utilization.*", "raw.gpu_series"),
    TALLY("memory.*", "raw.gpu_series"),
    TALLY("temperature.*", "raw.gpu_series"),
    TALLY("power.*", "raw.gpu_series"),
    TALLY("clocks.*", "raw.gpu_series"),
    TALLY("fan.*", "raw.gpu_series"),
    TALLY("ecc.*", "raw.gpu_series"),
    TALLY("pcie.*", "raw.gpu_series"),
    {0},
};

static const struct metric_group groups[] = {
    {"nvidia-smi", several, NULL},
    {"nvidia-smi", one,
     SIGNATURE("utilization.gpu [%]", "temperature.gpu", "memory.used [MiB]", "power.draw [W]")},
    {0},
};

extern const struct collector_format nvidia_format;
const struct collector nvidia_smi_collector = {
    .rank = 9, .groups = groups, .formats = {&nvidia_format}};
