/* A node's BMC, through Prometheus's ipmi_exporter or as ExaMon names the sensors of an IBM AC922.
 * Checked against the exporter's docs/metrics.md and the docs of M100 ExaData.
 *
 * - The AC922 numbers its four GPUs 0, 1, 3 and 4, which to the driver are 0 to 3. The BMC still
 *   sees a GPU that the driver has lost, so these are not among a GPU's series. */
#include "collector/collector.h"

static const struct metric_row exporter[] = {
    GAUGE("ipmi_dcmi_power_consumption*_watts", "power.draw", 1),
    GAUGE("ipmi_temperature_celsius{name=@}", "temp.sensor", 1),
    /* A power supply, a CPU or a card has an inlet of its own, in air that is warm already. */
    GAUGE("ipmi_temperature_celsius{name=Inlet Temp}", "temp.inlet", 1),
    GAUGE("ipmi_temperature_celsius{name=System Inlet Temp}", "temp.inlet", 1),
    GAUGE("ipmi_temperature_celsius{name=System Board Inlet Temp}", "temp.inlet", 1),
    GAUGE("ipmi_temperature_celsius{name=Ambient Temp}", "temp.inlet", 1),
    GAUGE("ipmi_temperature_celsius{name=$-Inlet Ambient}", "temp.inlet", 1),
    {0},
};

#define GPU_SENSOR(name, into, gpu)                                                                \
    {                                                                                              \
        .pattern = (name), .type = METRIC_GAUGE, .quantity = (into), .scale = 1, .device = (gpu)   \
    }
#define GPU_ROWS(sensor, gpu)                                                                      \
    GPU_SENSOR(sensor "_core_temp", "gpu.temp", gpu),                                              \
        GPU_SENSOR(sensor "_mem_temp", "gpu.memory_temp", gpu)

static const struct metric_row examon[] = {
    GAUGE("ambient", "temp.inlet", 1),
    GAUGE("p$_core$_temp", "temp.cpu", 1),
    GAUGE("dimm$_temp", "temp.memory", 1),
    GAUGE("total_power", "power.draw", 1),
    GAUGE("@_input_voltag", "power.supply", 1),
    GAUGE("@_output_volta", "power.output", 1),
    GPU_ROWS("gpu0", "gpu0"),
    GPU_ROWS("gpu1", "gpu1"),
    GPU_ROWS("gpu3", "gpu2"),
    GPU_ROWS("gpu4", "gpu3"),
    {0},
};

static const struct metric_group groups[] = {
    {"ipmi_exporter", exporter, NULL},
    {"ExaMon IPMI", examon, SIGNATURE("ps0_input_voltag", "p0_vdd_temp", "fan_disk_power")},
    {0},
};

const struct collector ipmi_collector = {.rank = 12, .groups = groups};
