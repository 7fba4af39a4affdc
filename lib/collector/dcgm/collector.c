/* NVIDIA's DCGM, as dcgm-exporter, LDMS's dcgm_sampler and Ganglia pass it on. Checked against
 * dcgm_fields.h, the exporter's default-counters.csv, dcgm_sampler.c and M100 ExaData's docs.
 *
 * - The time of a thermal violation is in nanoseconds; older headers say microseconds.
 * - LDMS writes a missing value as a huge number, which is_dcgm_blank knows.
 * - An Xid may have no series until it occurs, so it is not among a GPU's series.
 * - Under MIG each instance repeats its GPU's series, but for its own memory. */
#include "collector/collector.h"

#define NANO 1e-9

#define EXPORTED(field) "DCGM_FI_DEV_" field "{gpu=@}"

static const struct metric_row exported_xid[] = {
    GAUGE(EXPORTED("XID_ERRORS"), "gpu.xid", 1), GAUGE(EXPORTED("XID_ERROR"), "gpu.xid", 1), {0}};

static const struct metric_row exported[] = {
    GAUGE(EXPORTED("GPU_UTIL"), "gpu.busy", PERCENT),
    GAUGE(EXPORTED("FB_USED"), "raw.gpu_used", MIB),
    GAUGE(EXPORTED("FB_FREE"), "raw.gpu_free", MIB),
    GAUGE(EXPORTED("FB_TOTAL"), "raw.gpu_total", MIB),
    GAUGE(EXPORTED("GPU_TEMP"), "gpu.temp", 1),
    GAUGE(EXPORTED("MEMORY_TEMP"), "gpu.memory_temp", 1),
    GAUGE(EXPORTED("POWER_USAGE"), "gpu.power", 1),
    GAUGE(EXPORTED("GPU_TEMP_CELSIUS"), "gpu.temp", 1),
    GAUGE(EXPORTED("BOARD_POWER_WATTS"), "gpu.power", 1),
    GAUGE(EXPORTED("POWER_MGMT_LIMIT"), "gpu.power_limit", 1),
    GAUGE(EXPORTED("MEM_COPY_UTIL"), "gpu.memory_busy", PERCENT),
    GAUGE(EXPORTED("SM_CLOCK"), "gpu.clock", 1),
    GAUGE(EXPORTED("CLOCK_THROTTLE_REASONS"), "raw.gpu_reasons", 1),
    GAUGE(EXPORTED("CLOCKS_EVENT_REASONS"), "raw.gpu_reasons", 1),
    GAUGE(EXPORTED("PCIE_LINK_WIDTH"), "gpu.lanes", 1),
    GAUGE(EXPORTED("PCIE_MAX_LINK_WIDTH"), "gpu.possible_lanes", 1),
    COUNTER(EXPORTED("THERMAL_VIOLATION"), "gpu.throttled", NANO),
    COUNTER(EXPORTED("ECC_SBE_VOL_TOTAL"), "gpu.corrected", 1),
    COUNTER(EXPORTED("ECC_DBE_VOL_TOTAL"), "gpu.uncorrected", 1),
    GAUGE(EXPORTED("ECC_DBE_VOL_TOTAL"), "gpu.uncorrected_count", 1),
    COUNTER(EXPORTED("UNCORRECTABLE_REMAPPED_ROWS"), "gpu.uncorrected", 1),
    GAUGE(EXPORTED("ROW_REMAP_FAILURE"), "gpu.wants_reset", 1),
    GAUGE(EXPORTED("ROW_REMAP_PENDING"), "gpu.wants_reset", 1),
    COUNTER(EXPORTED("NVLINK_RECOVERY_ERROR_COUNT_TOTAL"), "gpu.nvlink_errors", 1),
    COUNTER(EXPORTED("NVLINK_CRC_DATA_ERROR_COUNT_TOTAL"), "gpu.nvlink_errors", 1),
    OTHER_COUNTER(EXPORTED("CORRECTABLE_REMAPPED_ROWS")),
    OTHER_COUNTER(EXPORTED("TOTAL_ENERGY_CONSUMPTION")),
    COUNTER(EXPORTED("PCIE_REPLAY_COUNTER"), "gpu.replays", 1),
    OTHER_COUNTER(EXPORTED("*_VIOLATION")),
    OTHER_COUNTER(EXPORTED("ECC_*_TOTAL")),
    OTHER_COUNTER(EXPORTED("NVLINK_*_COUNT_TOTAL")),
    TALLY("DCGM_FI_*{gpu=@}", "raw.gpu_series"),
    {0},
};

/* The others name a field by its tag. */
#define TAG_ROWS(gpu)                                                                              \
    GAUGE(gpu "gpu_utilization", "gpu.busy", PERCENT), GAUGE(gpu "fb_used", "raw.gpu_used", MIB),  \
        GAUGE(gpu "fb_free", "raw.gpu_free", MIB), GAUGE(gpu "fb_total", "raw.gpu_total", MIB),    \
        GAUGE(gpu "gpu_temp", "gpu.temp", 1), GAUGE(gpu "memory_temp", "gpu.memory_temp", 1),      \
        GAUGE(gpu "power_usage", "gpu.power", 1),                                                  \
        COUNTER(gpu "thermal_violation", "gpu.throttled", NANO),                                   \
        COUNTER(gpu "ecc_sbe_volatile_total", "gpu.corrected", 1),                                 \
        COUNTER(gpu "ecc_dbe_volatile_total", "gpu.uncorrected", 1),                               \
        GAUGE(gpu "ecc_dbe_volatile_total", "gpu.uncorrected_count", 1),                           \
        COUNTER(gpu "uncorrectable_remapped_rows", "gpu.uncorrected", 1),                          \
        OTHER_COUNTER(gpu "total_energy_consumption"),                                             \
        COUNTER(gpu "pcie_replay_counter", "gpu.replays", 1),                                      \
        GAUGE(gpu "mem_copy_utilization", "gpu.memory_busy", PERCENT),                             \
        GAUGE(gpu "sm_clock", "gpu.clock", 1),                                                     \
        GAUGE(gpu "current_clock_throttle_reasons", "raw.gpu_reasons", 1),                         \
        GAUGE(gpu "power_management_limit", "gpu.power_limit", 1)

static const struct metric_row ldms_xid[] = {PER_DEVICE(GAUGE, "xid_errors", "gpu.xid", 1), {0}};

static const struct metric_row ldms[] = {
    TAG_ROWS("gpu@$:"),
    TALLY("gpu@$:*", "raw.gpu_series"),
    {0},
};

/* With no DEVICE:, only the name tells that a column is the GPU's. */
static const struct metric_row one_gpu[] = {
    TAG_ROWS(""),
    TALLY("gpu_utilization", "raw.gpu_series"),
    TALLY("gpu_temp", "raw.gpu_series"),
    TALLY("memory_temp", "raw.gpu_series"),
    TALLY("power_usage", "raw.gpu_series"),
    TALLY("fb_*", "raw.gpu_series"),
    TALLY("sm_clock", "raw.gpu_series"),
    {0},
};

static const struct metric_row ganglia_xid[] = {GAUGE("Gpu@$_xid_errors", "gpu.xid", 1), {0}};

static const struct metric_row ganglia[] = {
    TAG_ROWS("Gpu@$_"),
    TALLY("Gpu@$_*", "raw.gpu_series"),
    {0},
};

static const struct metric_group groups[] = {
    {"dcgm-exporter", exported_xid, NULL},
    {"dcgm-exporter", exported, NULL},
    {"LDMS", ldms_xid, NULL},
    {"LDMS", ldms, NULL},
    {"LDMS", one_gpu, SIGNATURE("gpu_temp", "gpu_id", "gpu_utilization")},
    {"Ganglia", ganglia_xid, NULL},
    {"Ganglia", ganglia, NULL},
    {0},
};

const struct collector dcgm_collector = {.rank = 10, .groups = groups};
