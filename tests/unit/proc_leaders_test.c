/* The leaders that tsproc --all finds in a made-up /proc, whose uptime the tests advance. */
#include "support.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sampler/kernel_files.h"
#include "sampler/sampler.h"

enum { BOOT_AGE = 1000, SELF = 999, MIB = 1 << 20 };

/* Times are in hundredths of a second. */
struct fake {
    int pid, parent, start, user, system, child_user, child_faults, threads, mib, written, switches;
    const char *command, *cgroup;
    char state;
};

static char root[PATH_MAX];
static struct proc_sampler *sampler;
static struct row row;
static int uptime, node_forks, node_switches;

static void write_file(const char *name, const char *text)
{
    char path[PATH_MAX];
    format_path(path, "%s/%s", root, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void end_process(int pid)
{
    char path[PATH_MAX];
    nftw(format_path(path, "%s/%d", root, pid), remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(struct fake p)
{
    char name[PATH_MAX], text[PATH_MAX];
    write_file(
        format_path(name, "%d/stat", p.pid),
        format_path(text, "%d (%s) %c %d 0 0 0 -1 0 0 %d 0 0 %d %d %d 0 20 0 %d 0 %d 0 %ld 0\n",
                    p.pid, p.command, p.state ? p.state : 'S', p.parent ? p.parent : 1,
                    p.child_faults, p.user, p.system, p.child_user, p.threads ? p.threads : 1,
                    p.start, (long)p.mib * MIB / sysconf(_SC_PAGESIZE)));
    write_file(format_path(name, "%d/cgroup", p.pid), text_or(p.cgroup, "0::/\n"));
    if (p.written)
        write_file(
            format_path(name, "%d/io", p.pid),
            format_path(text, "wchar: %d\nread_bytes: 0\nwrite_bytes: %d\n", p.written, p.written));
    if (p.switches)
        write_file(format_path(name, "%d/task/%d/status", p.pid, p.pid),
                   format_path(text,
                               "\nvoluntary_ctxt_switches:\t%d\nnonvoluntary_ctxt_switches:\t0\n",
                               p.switches));
}

#define PUT(number, name, ...) put((struct fake){.pid = (number), .command = (name), __VA_ARGS__})

/* Takes a sample, and moves on by a second. */
static void tick(void)
{
    char text[PATH_MAX];
    write_file("uptime", format_path(text, "%d.00 0.00\n", uptime++));
    write_file("stat", format_path(text, "ctxt %d\nprocesses %d\n", node_switches, node_forks));
    assert_int_equal(proc_sample(sampler, uptime, &row, &(struct error){0}), 0);
}

static const char *text_of(const char *column)
{
    assert_non_null(schema_find(row.schema, column));
    return text_or(row_text(&row, schema_field(row.schema, column)), "nobody");
}

static double number_of(const char *name)
{
    const struct column *column = schema_find(row.schema, name);
    assert_non_null(column);
    return cell_number(row.cells[column->slot], column->type);
}

static int set_up(__attribute__((unused)) void **state)
{
    char path[PATH_MAX], self[PATH_MAX];
    assert_non_null(mkdtemp(format_path(root, "%s/procXXXXXX", text_or(getenv("TMPDIR"), "/tmp"))));
    assert_int_equal(symlink(format_path(self, "%d", SELF), format_path(path, "%s/self", root)), 0);
    write_file("meminfo", "");
    write_file("vmstat", "");
    PUT(1, "init", .parent = -1);
    uptime = BOOT_AGE;
    node_forks = node_switches = 0;
    sampler = proc_sampler_new(&(struct proc_options){root, root, "n1", true, false});
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    proc_sampler_free(sampler);
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TEST(workers_of_one_command_and_cgroup_count_together)
{
    for (int t = 0; t < 2; t++, tick()) {
        for (int i = 0; i < 4; i++)
            PUT(10 + i, "worker", .user = t * (i == 2 ? 40 : 30), .cgroup = "0::/a\n");
        PUT(20, "worker", .user = t * 90, .cgroup = "0::/b\n");
        PUT(21, "other", .user = t * 80, .cgroup = "0::/b\n");
        PUT(SELF, "tsproc", .user = t * 500);
    }
    assert_true(number_of("cpu_value::top") == 1.3);
    assert_string_equal(text_of("cpu_command::top"), "worker");
    assert_string_equal(text_of("cpu_pid::top"), "12");
    assert_string_equal(text_of("cpu_owner::top"), "/a");
    assert_string_equal(text_of("cpu_group::top"), "/b");
    assert_true(number_of("cpu_group_value::top") == 1.7);
    assert_string_equal(text_of("io_command::top"), "nobody");
}

TEST(the_newcomer_is_at_first_the_youngest_and_then_a_daemon_that_wakes)
{
    for (int t = 0; t < 20; t++) {
        PUT(10, "job", .start = 5000, .user = t * 200);
        PUT(11, "later", .start = 9000, .user = t * 50);
        PUT(12, "trickle", .start = 9900, .user = t * 5);
        PUT(13, "daemon", .start = 10, .user = t > 10 ? (t - 10) * 60 : 0);
        tick();
        assert_string_equal(text_of("newcomer_command::top"), t == 0    ? "nobody"
                                                              : t <= 10 ? "later"
                                                                        : "daemon");
    }
    assert_true(number_of("newcomer_value::top") == 0.6);
}

TEST(the_compilers_of_a_build_are_as_old_as_the_build)
{
    for (int t = 0; t < 60; t++) {
        end_process(100 + t - 1);
        if (t % 15 < 8)
            PUT(100 + t, "cc1", .start = uptime * 100 - 90, .user = 90);
        if (t >= 20)
            PUT(50, "hog", .start = (BOOT_AGE + 19) * 100, .user = (t - 19) * 70);
        tick();
        if (t >= 20)
            assert_string_equal(text_of("newcomer_command::top"), "hog");
    }
}

TEST(steady_growth_leads_and_steps_and_short_lives_do_not)
{
    for (int t = 0; t < 60; t++) {
        char name[PATH_MAX];
        PUT(10, "leaker", .mib = 10 * t);
        PUT(11, "leaker", .mib = 5000);
        PUT(12, "job", .mib = t < 30 ? 1 : 9000, .threads = t < 30 ? 1 : 900);
        PUT(13, "threads", .threads = 1 + 10 * t);
        write_file(format_path(name, "13/fd/%d", t), "");
        end_process(100 + t / 5 - 1);
        PUT(100 + t / 5, "cc1", .mib = 200 * (t % 5));
        tick();
        assert_string_equal(text_of("memory_command::top"), t < 21 ? "nobody" : "leaker");
        assert_string_equal(text_of("tasks_command::top"), t < 21 ? "nobody" : "threads");
    }
    assert_true(number_of("memory_value::top") == 10 * MIB);
    assert_string_equal(text_of("memory_pid::top"), "10");
    assert_true(number_of("tasks_value::top") == 10);
    assert_string_equal(text_of("files_command::top"), "threads");
    assert_string_equal(text_of("size_command::top"), "job");
}

TEST(zombies_count_for_their_parent)
{
    PUT(10, "parent");
    PUT(11, "leaderless", .state = 'Z', .threads = 3);
    for (int t = 0; t < 25; t++, tick())
        PUT(100 + t, "child", .parent = 10, .state = 'Z');
    assert_true(number_of("zombie_count::processes") == 25);
    assert_string_equal(text_of("tasks_command::top"), "parent");
    assert_true(number_of("tasks_value::top") == 1);
}

TEST(unseen_forks_count_for_the_parent_that_reaps_them)
{
    for (int t = 0; t < 2; t++, tick()) {
        PUT(10, "storm", .system = 30 * t, .child_user = 30 * t, .child_faults = 70000 * t);
        PUT(11, "make", .user = t, .child_user = 150 * t, .child_faults = 300000 * t);
        PUT(12, "solver", .user = 400 * t, .child_faults = 100 * t);
        node_forks = 3000 * t;
    }
    assert_string_equal(text_of("forks_command::top"), "storm");
    assert_in_range(number_of("forks_value::top"), 2500, 3000);
}

TEST(forks_that_leave_no_trace_count_for_the_parent_of_the_newest_task)
{
    PUT(10, "storm");
    write_file("loadavg", "1.00 1.00 1.00 1/100 5000\n");
    write_file("5000/status", "Name:\tstorm\nTgid:\t10\nPid:\t5000\nPPid:\t1\n");
    tick();
    node_forks = 3000;
    tick();
    assert_string_equal(text_of("forks_command::top"), "storm");
    assert_true(number_of("forks_value::top") == 3000);
}

TEST(what_a_child_used_is_not_counted_again_when_it_is_reaped)
{
    PUT(10, "shell", .written = 1);
    PUT(11, "dd", .parent = 10, .user = 5000, .written = 900 * MIB);
    tick();
    end_process(11);
    PUT(10, "shell", .child_user = 5020, .written = 1 + 901 * MIB);
    tick();
    assert_true(number_of("cpu_value::top") == 0.2);
    assert_true(number_of("writes_value::top") == MIB);
}

TEST(a_pid_that_is_used_again_starts_afresh)
{
    PUT(10, "old", .user = 9000);
    tick();
    PUT(10, "new", .start = BOOT_AGE * 100 + 10, .user = 50);
    tick();
    assert_string_equal(text_of("cpu_command::top"), "new");
    assert_true(number_of("cpu_value::top") == 0.5);
}

TEST(a_flood_of_switches_leads_over_more_time_in_the_kernel)
{
    for (int t = 0; t < 3; t++, tick()) {
        PUT(10, "copy", .system = 90 * t, .switches = 1 + 10 * t);
        PUT(11, "flood", .system = 40 * t, .switches = 1 + 200000 * t);
        node_switches = 200000 * t;
    }
    assert_string_equal(text_of("kernel_command::top"), "flood");
    assert_true(number_of("kernel_value::top") == 0.4);
}

TEST(slurm_jobs_are_found_in_both_versions_of_cgroups)
{
    PUT(10, "lmp", .mib = 5,
        .cgroup = "3:name=systemd:/system.slice/slurmd.service\n2:cpuset:/slurm/uid_7/job_4412/"
                  "step_0\n0::/system.slice/slurmd.service\n");
    PUT(11, "cron", .cgroup = "0::/system.slice/job_1\n");
    tick();
    assert_string_equal(text_of("job"), "4412");
    assert_string_equal(text_of("size_owner::top"), "job 4412");
    PUT(12, "gmx", .mib = 9,
        .cgroup = "0::/system.slice/slurmstepd.scope/job_77/step_0/user/task_0\n");
    tick();
    assert_string_equal(text_of("job"), "nobody");
    assert_true(number_of("slurm_jobs::processes") == 2);
    end_process(10);
    tick();
    assert_string_equal(text_of("job"), "77");
}

TEST(a_cgroup_leads_in_io_if_its_processes_hide_theirs)
{
    for (int t = 0; t < 3; t++, tick()) {
        char text[PATH_MAX];
        PUT(10, "dd", .system = 10 * t, .cgroup = "0::/slurmstepd.scope/job_7/step_0\n");
        write_file("fs/cgroup/slurmstepd.scope/job_7/io.stat",
                   format_path(text, "8:0 rbytes=%d wbytes=%d rios=5\n", 100 * t, 20 * t));
    }
    assert_string_equal(text_of("io_command::top"), "nobody");
    assert_string_equal(text_of("io_group::top"), "job 7");
    assert_true(number_of("io_group_value::top") == 120);
}

TEST(a_command_may_hold_any_bytes)
{
    PUT(10, "a) R 1 (\n\xe9", .mib = 1);
    write_file("11/stat", "11 (cut short) S 1");
    tick();
    assert_string_equal(text_of("size_command::top"), "a) R 1 (\n\u00e9");
    assert_true(number_of("process_count::processes") == 2);
}

#define IN_TREE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_TREE(workers_of_one_command_and_cgroup_count_together),
        IN_TREE(the_newcomer_is_at_first_the_youngest_and_then_a_daemon_that_wakes),
        IN_TREE(the_compilers_of_a_build_are_as_old_as_the_build),
        IN_TREE(steady_growth_leads_and_steps_and_short_lives_do_not),
        IN_TREE(zombies_count_for_their_parent),
        IN_TREE(unseen_forks_count_for_the_parent_that_reaps_them),
        IN_TREE(forks_that_leave_no_trace_count_for_the_parent_of_the_newest_task),
        IN_TREE(what_a_child_used_is_not_counted_again_when_it_is_reaped),
        IN_TREE(a_pid_that_is_used_again_starts_afresh),
        IN_TREE(a_flood_of_switches_leads_over_more_time_in_the_kernel),
        IN_TREE(slurm_jobs_are_found_in_both_versions_of_cgroups),
        IN_TREE(a_cgroup_leads_in_io_if_its_processes_hide_theirs),
        IN_TREE(a_command_may_hold_any_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
