#include "sampler/attributes.h"

#include <unistd.h>

#include "sampler/kernel_files.h"

enum { MAX_PORTS = 16, MAX_SENSORS = 64, MAX_CARDS = 64, MAX_LINKS = 32 };
enum { TEMPERATURE_PERIOD = 5, CORE_PERIOD = 10, LINK_PERIOD = 15, LIMIT_PERIOD = 600 };

struct search {
    const char *sys;
    struct attribute_list list;
    struct buf text;
    struct names sensors, packages;
    char *chip; /* the name and number of the current sensor chip */
    size_t ports, cards, links;
    struct names chips;
};

static void for_each_match(struct search *search, const char *directory, const char *pattern,
                           void (*take)(struct search *search, char *path))
{
    glob_t found = find_paths(directory, pattern);
    for (size_t i = 0; i < found.gl_pathc; i++)
        take(search, found.gl_pathv[i]);
    globfree(&found);
}

/* Returns the first line of the file whose path is the two parts, or NULL. */
static const char *read_line(struct search *search, const char *start, const char *end)
{
    char path[PATH_MAX],
        *text = read_text_file(&search->text, format_path(path, "%s%s", start, end));
    return strsep(&text, "\n");
}

/* Adds the file whose path is the two parts, if it is there, after the others of its column. */
static void add(struct search *search, const char *start, const char *end, const char *device,
                struct attribute attribute)
{
    char path[PATH_MAX];
    if (access(format_path(path, "%s%s", start, end), R_OK) != 0)
        return;
    attribute.path = mem_strdup(path);
    attribute.device = mem_strdup(device);
    attribute.value.count = MISSING_COUNT;
    struct attribute_list *list = &search->list;
    size_t place = list->count;
    for (size_t i = 0; i < list->count; i++)
        if (same_text(list->items[i].metric, attribute.metric) &&
            same_text(list->items[i].device, device))
            place = i + 1;
    RESERVE(list->items, list->capacity, list->count + 1);
    memmove(list->items + place + 1, list->items + place,
            (list->count++ - place) * sizeof attribute);
    list->items[place] = attribute;
}

/* The path ends in ADAPTER/ports/NUMBER. */
static void take_port(struct search *search, char *path)
{
    static const char *const files[][2] = {
        {"/state", "ib_state"},
        {"/rate", "ib_gigabits"},
        {"/counters/port_rcv_data", "ib_rx_words"},
        {"/counters/port_xmit_data", "ib_tx_words"},
        {"/counters/port_rcv_packets", "ib_rx_packets"},
        {"/counters/port_xmit_packets", "ib_tx_packets"},
        {"/counters/port_rcv_errors", "ib_rx_errors"},
        {"/counters/symbol_error", "ib_symbol_errors"},
        {"/counters/port_xmit_discards", "ib_tx_discards"},
        {"/counters/link_downed", "ib_link_downs"},
        {"/counters/link_error_recovery", "ib_recoveries"},
        {"/counters/local_link_integrity_errors", "ib_integrity_errors"}};
    if (search->ports++ >= MAX_PORTS)
        return;
    const char *adapter = path + strlen(search->sys) + strlen("/class/infiniband/");
    char *port = mem_format("%.*s%s", (int)strcspn(adapter, "/"), adapter, strrchr(path, '/'));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        add(search, path, files[i][0], port,
            (struct attribute){.metric = files[i][1], .source = "infiniband"});
    free(port);
}

static bool has_entry(const char *directory, const char *name)
{
    char path[PATH_MAX];
    return access(format_path(path, "%s%s", directory, name), F_OK) == 0;
}

static void take_link(struct search *search, char *path)
{
    if (has_entry(path, "/device") && !has_entry(path, "/device/physfn") &&
        search->links++ < MAX_LINKS)
        add(search, path, "/speed", strrchr(path, '/') + 1,
            (struct attribute){.metric = "link_megabits", .source = "net", .period = LINK_PERIOD});
}

/* A link can have no more than the lesser of the card and the port above it. */
static void add_pcie(struct search *search, const char *path, const char *quantity,
                     const char *metric, const char *possible)
{
    char file[PATH_MAX];
    const char *address = strrchr(path, '/') + 1;
    struct attribute attribute = {
        .metric = metric, .source = "pcie", .type = ATTRIBUTE_LEAST, .period = LINK_PERIOD};
    add(search, path, format_path(file, "/current_link_%s", quantity), address, attribute);
    attribute.metric = possible;
    attribute.period = LIMIT_PERIOD;
    if (!possible)
        return;
    add(search, path, format_path(file, "/max_link_%s", quantity), address, attribute);
    add(search, path, format_path(file, "/../max_link_%s", quantity), address, attribute);
}

/* An idle GPU lowers its link's speed, and a disk's bay is often wired for fewer lanes than its
 * port has. */
static void take_card(struct search *search, char *path)
{
    static const char *const adapters[] = {"0x02*", "0x0c06*", NULL}, *const gpus[] = {
                                                                          "0x03*", "0x12*", NULL};
    const char *class = text_or(read_line(search, path, "/class"), "");
    bool is_adapter = matches_any(adapters, class), is_disk = glob_matches("0x0108*", class);
    if (!(is_adapter || is_disk || matches_any(gpus, class)) || has_entry(path, "/physfn") ||
        !has_entry(path, "/current_link_width") || search->cards++ >= MAX_CARDS)
        return;
    add_pcie(search, path, "width", "pcie_lanes", is_disk ? NULL : "pcie_possible_lanes");
    if (is_adapter)
        add_pcie(search, path, "speed", "pcie_gigatransfers", "pcie_possible_gigatransfers");
}

static void take_memory_controller(struct search *search, char *path)
{
    const char *name = strrchr(path, '/') + 1;
    add(search, path, "/ce_count", name,
        (struct attribute){.metric = "edac_corrected", .source = "edac"});
    add(search, path, "/ue_count", name,
        (struct attribute){.metric = "edac_uncorrected", .source = "edac"});
}

/* Each hardware thread repeats the counts of its core and its package. */
static void take_cpu(struct search *search, char *path)
{
    char directory[PATH_MAX];
    *strrchr(path, '/') = '\0';
    format_path(directory, "%s/thermal_throttle/", path);
    uint64_t first_thread =
        leading_count(read_line(search, path, "/topology/thread_siblings_list"));
    if (first_thread == MISSING_COUNT || first_thread == count_after(strrchr(path, '/'), "cpu"))
        add(search, directory, "core_throttle_count", NULL,
            (struct attribute){
                .metric = "core_throttles", .source = "thermal", .period = CORE_PERIOD});
    size_t known = search->packages.count;
    if (names_add(&search->packages,
                  text_or(read_line(search, path, "/topology/physical_package_id"), "")) == known)
        add(search, directory, "package_throttle_count", NULL,
            (struct attribute){.metric = "package_throttles", .source = "thermal"});
}

static void add_sensor(struct search *search, const char *name, const char *start,
                       const char *input, const char *limit)
{
    size_t known = search->sensors.count, number = names_add(&search->sensors, name);
    if (number >= MAX_SENSORS)
        return;
    struct attribute attribute = {.metric = "temp_celsius",
                                  .source = "thermal",
                                  .type = ATTRIBUTE_TEMPERATURE,
                                  .period = TEMPERATURE_PERIOD};
    add(search, start, input, name, attribute);
    attribute.metric = "temp_limit_celsius";
    attribute.period = LIMIT_PERIOD;
    if (limit && number == known)
        add(search, start, limit, name, attribute);
}

/* The sensors of a chip's cores make one column, as there may be hundreds. */
static void take_sensor(struct search *search, char *path)
{
    *strrchr(path, '_') = '\0';
    const char *label = text_or(read_line(search, path, "_label"), strrchr(path, '/') + 1);
    char *name =
        mem_format("%s/%s", search->chip, glob_matches("Core [0-9]*", label) ? "Cores" : label);
    add_sensor(search, name, path, "_input", "_crit");
    free(name);
}

/* Chips of one name are numbered from 0, as hwmon's own numbers change from boot to boot. */
static void take_chip(struct search *search, char *path)
{
    const char *name = text_or(read_line(search, path, "/name"), "hwmon");
    for (size_t number = 0, known = search->chips.count; search->chips.count == known; number++) {
        free(search->chip);
        search->chip = mem_format("%s.%zu", name, number);
        names_add(&search->chips, search->chip);
    }
    for_each_match(search, path, "/temp*_input", take_sensor);
}

static void take_thermal_zone(struct search *search, char *path)
{
    char file[PATH_MAX];
    const char *type;
    size_t trip = 0;
    while ((type = read_line(search, path, format_path(file, "/trip_point_%zu_type", trip))) &&
           !same_text(type, "critical"))
        trip++;
    const char *limit = type ? format_path(file, "/trip_point_%zu_temp", trip) : NULL;
    char *name = mem_format("%s/%s", strrchr(path, '/') + 1,
                            text_or(read_line(search, path, "/type"), "temp"));
    add_sensor(search, name, path, "/temp", limit);
    free(name);
}

struct attribute_list find_attributes(const char *sys)
{
    struct search search = {.sys = sys};
    for_each_match(&search, sys, "/class/infiniband/*/ports/*", take_port);
    for_each_match(&search, sys, "/class/net/*", take_link);
    for_each_match(&search, sys, "/bus/pci/devices/*.0", take_card);
    for_each_match(&search, sys, "/devices/system/edac/mc/mc[0-9]*", take_memory_controller);
    for_each_match(&search, sys, "/devices/system/cpu/cpu[0-9]*/thermal_throttle", take_cpu);
    for_each_match(&search, sys, "/class/hwmon/hwmon*", take_chip);
    /* Where there are both, the thermal zones mostly repeat hwmon's sensors. */
    if (search.sensors.count == 0)
        for_each_match(&search, sys, "/class/thermal/thermal_zone*", take_thermal_zone);
    buf_free(&search.text);
    names_free(&search.sensors);
    names_free(&search.packages);
    names_free(&search.chips);
    free(search.chip);
    return search.list;
}

void attribute_list_free(struct attribute_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
        free(list->items[i].device);
    }
    free(list->items);
}
