/* The table of what metrics mean: its rows, its patterns and look-ups in it. */
#include "support.h"

#include "report/phrases.h"
#include "signal/metrics.h"
#include "signal/pattern.h"
#include "signal/quantities.h"

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Looks up the first of the columns, among the others. */
static struct column_meaning look_up(const char *const *columns)
{
    struct schema *schema = schema_new(KIND_SAMPLES);
    struct error err;
    for (const char *const *name = columns; *name; name++)
        assert_int_equal(schema_add(schema, *name, TYPE_DOUBLE, ROLE_VALUE, &err), 0);
    struct column_meaning found;
    metric_look_up(schema, columns[0], &found);
    schema_release(schema);
    return found;
}

static void for_each_row(void (*check)(const struct metric_group *, const struct metric_row *))
{
    const struct metric_group *group;
    for (size_t place = 0; (group = metric_group_at(place)); place++)
        for (const struct metric_row *row = group->rows; row->pattern; row++)
            check(group, row);
}

static bool is_rate(const struct quantity *quantity)
{
    /* A time that adds up gives a share, and that of several tasks or requests their number. */
    return strstr(quantity->unit, "/s") ||
           text_index((const char *const[]){"share", "requests", "cores", "tasks", NULL},
                      quantity->unit) != NOT_FOUND;
}

static void check_quantity(const struct metric_group *group, const struct metric_row *row)
{
    if (!row->quantity) {
        assert_int_not_equal(row->type, METRIC_TALLY);
        return;
    }
    size_t place = quantity_find(row->quantity);
    if (place == NOT_FOUND)
        fail_msg("%s: %s gives the unknown %s\n", group->collector, row->pattern, row->quantity);
    const struct quantity *quantity = &quantities[place];
    static const char *const tallies[] = {"raw.cores_seen", "raw.gpu_series", NULL};
    bool is_tally = text_index(tallies, row->quantity) != NOT_FOUND;
    /* That a column is there at all may say what kind of file system it is. */
    bool may_be_tally =
        is_tally || (quantity->kind == OF_MOUNT && same_text(quantity->unit, "flag"));
    if (row->type == METRIC_EXCLUDED || !(row->scale > 0) ||
        (row->type == METRIC_COUNTER && !is_rate(quantity)) ||
        (row->type == METRIC_TALLY ? !may_be_tally : is_tally))
        fail_msg("%s: %s does not fit %s\n", group->collector, row->pattern, row->quantity);
}

TEST(every_row_gives_a_quantity_that_fits_its_type)
{
    for_each_row(check_quantity);
}

/* Makes a name that the pattern matches. The result is the caller's. */
static char *example_of(const char *pattern)
{
    char *name = mem_strdup(pattern), *end = name;
    for (const char *at = pattern; *at; at++)
        if (at[0] != '@' || at[1] != '$')
            *end++ = (char)(*at == '$' ? '7' : *at == '*' || *at == '@' ? 'q' : *at);
    *end = '\0';
    return name;
}

static void check_reach(const struct metric_group *group, const struct metric_row *row)
{
    char *name = example_of(row->pattern), device[DEVICE_NAME_BYTES];
    assert_true(pattern_matches(row->pattern, name, false, device, sizeof device));
    assert_true(pattern_may_match(byte_pairs_of(row->pattern, true), byte_pairs_of(name, false)));
    const char *sign = group->signature ? group->signature[0] : NULL;
    struct column_meaning found =
        look_up(COLUMNS(name, sign && strcmp(sign, name) != 0 ? sign : NULL));
    bool is_reached = !row->quantity;
    for (size_t i = 0; i < found.count && !is_reached; i++)
        is_reached = found.meanings[i].quantity == quantity_find(row->quantity) &&
                     found.meanings[i].scale == row->scale;
    if (!is_reached)
        fail_msg("%s: another row hides %s\n", group->collector, row->pattern);
    for (size_t i = 0; i < found.count; i++)
        for (size_t k = 0; k < i; k++)
            if (found.meanings[i].quantity == found.meanings[k].quantity)
                fail_msg("%s: %s counts twice\n", group->collector, name);
    free(name);
}

TEST(every_row_is_reached_and_counts_once)
{
    for_each_row(check_reach);
}

TEST(patterns_match_text_numbers_devices_and_labels)
{
    static const struct {
        const char *pattern, *name, *device; /* NULL if it does not match */
    } cases[] = {
        {"load1", "load1", ""},
        {"load1", "load15", NULL},
        {"nr_*", "nr_", ""},
        {"loop$", "loop12", ""},
        {"loop$", "loop", NULL},
        {"loop$", "loop1a", NULL},
        {"sd*$", "sdab12", ""},
        {"sd*$", "sdab", NULL},
        {"@:rx", "a:b:rx", "a:b"},
        {"@:rx", ":rx", NULL},
        {"Gpu@$_*", "Gpu12_gpu_temp", "12"},
        {"Gpu@$_*", "Gpu_temp", NULL},
        {"gpu@$:*", "gpus:x", NULL},
        {"m{b=@}", "m{a=1,b=/x,c=2}", "/x"},
        {"m{a=@,b=@}", "m{b=2,a=1}", "1/2"},
        {"m{b=idle}", "m{ab=idle}", NULL},
        {"m{b=idle}", "m{b=idler}", NULL},
        {"m{*}", "m", NULL},
        {"m", "m{a=1}", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char device[16];
        bool matches =
            pattern_matches(cases[i].pattern, cases[i].name, false, device, sizeof device);
        if (matches != (cases[i].device != NULL) ||
            (matches && strcmp(device, cases[i].device) != 0))
            fail_msg("%s against %s\n", cases[i].pattern, cases[i].name);
    }
}

static void expect_nature(enum column_nature nature, const char *const *names)
{
    for (; *names; names++)
        if (look_up(COLUMNS(*names)).nature != nature)
            fail_msg("%s is of another nature\n", *names);
}

TEST(counters_and_gauges_are_told_apart)
{
    expect_nature(NATURE_COUNTER,
                  COLUMNS("pgfault", "pgscan_direct_throttle", "pgnew::vmstat", "nr_dirtied",
                          "workingset_activate_file", "user::procstat", "per_core_user3", "ctxt",
                          "cpu_list_user2", "cpu3:idle", "lo:rx_bytes", "sect_read#sda1",
                          "bytes_recv", "node_netstat_Tcp_RetransSegs", "node_netstat_Udp_NoPorts",
                          "node_vmstat_oom_kill", "node_vmstat_nr_written", "node_forks_total",
                          "process_cpu_seconds_total", "http_hits_total{path=/a}",
                          "node_disk_read_bytes_total{device=loop0}"));
    expect_nature(NATURE_GAUGE,
                  COLUMNS("nr_dirty", "workingset_nodes", "per_core_cpu_enabled0", "pgfree/s",
                          "pgpgin/s", "procs_running", "Active(anon)", "sect_read.rate#sda",
                          "node_netstat_Tcp_CurrEstab", "node_vmstat_nr_dirty", "load1",
                          "disk_total{path=/}", "mem_total{dc=a}", "cpu.busy",
                          "DCGM_FI_DEV_ROW_REMAP_FAILURE{gpu=0}"));
    expect_nature(NATURE_AMBIGUOUS, COLUMNS("user", "idle", "sys::rvitals", "processes"));
    expect_nature(NATURE_UNKNOWN, COLUMNS("r", "free", "blocked", "ambient", "orders_total"));
}

TEST(a_short_name_means_what_its_neighbours_tell)
{
    assert_int_equal(look_up(COLUMNS("user", "cores_up")).nature, NATURE_COUNTER);
    assert_int_equal(look_up(COLUMNS("user::a", "cores_up::a")).nature, NATURE_COUNTER);
    assert_int_equal(look_up(COLUMNS("user::a", "cores_up::b")).nature, NATURE_AMBIGUOUS);
    assert_int_equal(look_up(COLUMNS("mem_free", "load_one")).size_unit, SIZE_KIBIBYTES);
    assert_int_equal(look_up(COLUMNS("mem_free", "mem_buffered")).size_unit, SIZE_BYTES);
    assert_int_equal(look_up(COLUMNS("mem_free{dc=a}", "mem_buffered{dc=a}")).count, 1);
    assert_int_equal(look_up(COLUMNS("mem_free")).count, 0);
}

TEST(some_devices_give_no_signal)
{
    const char *const *names = COLUMNS(
        "lo:rxkB/s", "rx_bytes#lo", "docker0:rx_bytes", "loop3:%util", "time_ios#zram0",
        "nvme0n1p2:rkB/s", "sect_read#dm-1", "/dev/loop2:MBfsfree", "/snap/core/12:MBfsfree",
        "node_filesystem_free_bytes{fstype=squashfs,mountpoint=/opt}",
        "disk_used{mode=ro,path=/opt}", "[NET:lo]RxKB", "net/lo:recv", "pgscan_direct_throttle");
    for (; *names; names++)
        if (look_up(COLUMNS(*names)).count)
            fail_msg("%s gives a signal\n", *names);
    names = COLUMNS("lowpan0:rxkB/s", "enp1s0p1:rxkB/s", "nvme0n1:rkB/s", "dm-1:await",
                    "node_disk_io_time_seconds_total{device=md0}");
    for (; *names; names++)
        if (!look_up(COLUMNS(*names)).count)
            fail_msg("%s gives no signal\n", *names);
}

TEST(sizes_are_known_with_no_neighbours)
{
    static const struct {
        const char *name;
        enum size_unit unit;
    } cases[] = {
        {"MemFree::meminfo", SIZE_KIBIBYTES},
        {"NewCounter::meminfo", SIZE_KIBIBYTES},
        {"HugePages_Free::meminfo", SIZE_NONE},
        {"kbcommit", SIZE_KIBIBYTES},
        {"node_memory_Mapped_bytes", SIZE_BYTES},
        {"node_memory_MemFree_bytes", SIZE_BYTES},
        {"pgpgin::vmstat", SIZE_NONE},
        {"procs_running", SIZE_NONE},
        {"free", SIZE_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct column_meaning found;
        metric_look_up(NULL, cases[i].name, &found);
        if (found.size_unit != cases[i].unit)
            fail_msg("%s has another unit\n", cases[i].name);
    }
}

TEST(a_report_writes_sizes_in_binary_units)
{
    assert_string_equal(unit_for("MemFree::meminfo", 3 << 20).name, " GiB");
    assert_string_equal(unit_for("node_memory_MemFree_bytes", 3 << 20).name, " MiB");
    assert_string_equal(unit_for("node_memory_MemFree_bytes", 0).name, " B");
    assert_string_equal(unit_for("pgfault::vmstat", 3 << 20).name, "M");
}

TEST(a_long_name_is_cut_and_not_overrun)
{
    char *name = mem_format("DCGM_FI_DEV_GPU_TEMP{gpu=%02000d}", 1);
    struct column_meaning found = look_up(COLUMNS(name));
    assert_int_equal(found.count, 2);
    assert_int_equal(strlen(found.meanings[0].device), DEVICE_NAME_BYTES - 1);
    free(name);
}

TEST(a_signal_that_lacks_a_part_of_its_description_is_refused)
{
    for (size_t i = 0; i < quantity_count; i++)
        assert_null(quantity_lack(&quantities[i]));
    struct quantity signal = quantities[signal_find("cpu.busy")];
    signal.least_change = 0;
    assert_string_equal(quantity_lack(&signal), "least_change");
    signal.family = FAMILY_UNSTATED;
    assert_string_equal(quantity_lack(&signal), "family");
    signal.title = NULL;
    assert_string_equal(quantity_lack(&signal), "title");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_gives_a_quantity_that_fits_its_type),
        cmocka_unit_test(every_row_is_reached_and_counts_once),
        cmocka_unit_test(patterns_match_text_numbers_devices_and_labels),
        cmocka_unit_test(counters_and_gauges_are_told_apart),
        cmocka_unit_test(a_short_name_means_what_its_neighbours_tell),
        cmocka_unit_test(some_devices_give_no_signal),
        cmocka_unit_test(sizes_are_known_with_no_neighbours),
        cmocka_unit_test(a_report_writes_sizes_in_binary_units),
        cmocka_unit_test(a_long_name_is_cut_and_not_overrun),
        cmocka_unit_test(a_signal_that_lacks_a_part_of_its_description_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
