/* Each stage of the analysis of forensics, on detections and traces that are made by hand. */
#include "support.h"

#include "forensics/analysis/classify.h"
#include "forensics/analysis/correlate.h"
#include "forensics/analysis/edges.h"
#include "forensics/analysis/explain.h"
#include "forensics/analysis/narrative.h"
#include "forensics/analysis/recurrence.h"
#include "forensics/analysis/suppress.h"

static const double tolerance = 15, hour = 3600;
static const struct assessment info = {SEVERITY_INFO, SCOPE_JOB, ACTION_NONE};
static const struct assessment warning = {SEVERITY_WARNING, SCOPE_JOB, ACTION_NOTIFY};
static const struct assessment critical = {SEVERITY_CRITICAL, SCOPE_JOB, ACTION_NOTIFY};
static const struct assessment drain = {SEVERITY_CRITICAL, SCOPE_NODE, ACTION_DRAIN};

static const struct forensics_options options = {.healthy = {NAN, NAN}};
static struct investigation past;
static struct detection_list *detections;

static int open_investigation(void **state)
{
    (void)state;
    past = (struct investigation){.options = &options};
    investigation_node(&past, "n1");
    job_list_finish(&past.jobs);
    detections = &past.nodes[0].detections;
    past.metrics.items = NEW(struct traced_metric, quantity_count);
    for (size_t i = 0; i < quantity_count; i++) {
        names_add(&past.metrics.names, quantities[i].name);
        past.metrics.items[i].signal = &quantities[i];
    }
    return 0;
}

static int close_investigation(void **state)
{
    (void)state;
    investigation_free(&past);
    return 0;
}

/* Detections must be added in order of time. */
static struct detection *check(const char *verdict, struct assessment assessment, double start,
                               double end)
{
    return investigation_add_detection(&past, 0,
                                       (struct detection){.origin = BY_CHECK,
                                                          .assessment = assessment,
                                                          .span = {start, end},
                                                          .verdict = verdict,
                                                          .evidence = verdict});
}

static void rise(double start, double end, double kept_until)
{
    struct detection *detection = check("memory-leak", warning, start, end);
    detection->is_rise = true;
    detection->kept_until = kept_until;
}

static const struct finding *analyse(size_t expected)
{
    finding_list_free(&past.findings);
    FOR_EACH_DETECTION(detection, detections)
        detection->disposition = UNREPORTED;
    past.findings = correlate(detections, tolerance);
    for (size_t i = 0; i < past.findings.count; i++)
        classify(&past.findings.items[i], tolerance);
    rank_findings(&past.findings);
    assert_int_equal(past.findings.count, expected);
    return past.findings.items;
}

static void sample(const char *signal, double (*value)(double), double period, double end)
{
    struct trace *trace = &past.nodes[0].trace;
    uint32_t cell = 0;
    for (int row = 0; row * period < end; row++) {
        trace_put(trace, signal_find(signal), false, &cell, value(row * period));
        trace_add_sample(trace, row * period);
    }
    trace->series[signal_find(signal)]->least_change = quantities[signal_find(signal)].least_change;
    trace_finish(trace);
}

TEST(a_rise_that_is_kept_is_a_warm_up)
{
    rise(100, 200, 1000);
    suppress_warm_ups(detections, tolerance);
    assert_true(detections->items[0].is_warm_up);
    analyse(0);
}

TEST(a_rise_that_is_freed_at_once_stays_a_leak)
{
    rise(100, 200, 202);
    suppress_warm_ups(detections, tolerance);
    assert_string_equal(analyse(1)->verdict, "memory-leak");
}

TEST(a_rise_that_levels_off_for_lack_of_memory_is_no_warm_up)
{
    rise(100, 200, 1000);
    check("memory-pressure", warning, 195, 400);
    suppress_warm_ups(detections, tolerance);
    assert_false(detections->items[0].is_warm_up);
    assert_int_equal(analyse(1)->member_count, 2);
}

TEST(a_rise_that_only_pauses_is_judged_by_the_next)
{
    rise(100, 400, 700);
    rise(420, 700, 700);
    suppress_warm_ups(detections, tolerance);
    assert_false(detections->items[0].is_warm_up);
    detections->items[1].kept_until = 2000;
    suppress_warm_ups(detections, tolerance);
    assert_true(detections->items[0].is_warm_up && detections->items[1].is_warm_up);
}

TEST(faults_that_start_together_are_one_finding)
{
    check("io-saturation", warning, 100, 200);
    check("cpu-contention", warning, 105, 210);
    const struct finding *finding = analyse(1);
    assert_true(finding->span.start == 100 && finding->span.end == 210);
}

TEST(faults_of_two_subsystems_that_only_overlap_stay_apart)
{
    check("io-saturation", warning, 100, 500);
    check("cpu-contention", warning, 300, 600);
    analyse(2);
}

TEST(the_phases_of_one_run_are_one_finding)
{
    check("io-saturation", warning, 100, 200)->run = 1;
    check("io-saturation", warning, 400, 500)->run = 1;
    analyse(1);
    detections->items[1].run = 2;
    analyse(2);
}

TEST(a_warning_that_keeps_coming_back_is_told_once)
{
    for (int i = 0; i < 3; i++)
        check("cpu-contention", warning, i * hour, i * hour + 100);
    analyse(3);
    check("cpu-contention", warning, 3 * hour, 3 * hour + 100);
    analyse(1);
    narrate(&past, past.findings.items);
    assert_non_null(
        strstr(past.findings.items->narrative[past.findings.items->narrative_length - 1].text,
               "(4 times)"));
}

TEST(a_critical_fault_that_comes_back_is_told_each_time)
{
    for (int i = 0; i < 5; i++)
        check("memory-pressure", critical, i * hour, i * hour + 100);
    analyse(5);
}

TEST(info_makes_no_finding)
{
    check("io-saturation", info, 100, 5000);
    analyse(0);
}

TEST(a_finding_is_named_by_its_worst_part)
{
    rise(100, 1000, 1000);
    check("oom-kill", critical, 1000, 1005)->is_instant = true;
    detections->items[0].culprit = "lmp, pid 7";
    const struct finding *finding = analyse(1);
    assert_string_equal(finding->verdict, "oom-kill");
    assert_int_equal(finding->assessment.severity, SEVERITY_CRITICAL);
    assert_string_equal(finding->culprit, "lmp, pid 7");
    assert_string_equal(finding->advice, builtin_check("oom-kill")->advice);
}

TEST(of_parts_as_grave_the_much_longer_names_it_and_else_the_cause)
{
    check("memory-leak", warning, 100, 160);
    check("cpu-contention", warning, 105, 3000);
    assert_string_equal(analyse(1)->verdict, "cpu-contention");
    detections->items[1].span.end = 200;
    assert_string_equal(analyse(1)->verdict, "memory-leak");
}

TEST(what_follows_a_drain_does_not_name_it)
{
    check("overheating", warning, 100, 400);
    check("anomalous", warning, 300, 2000)->origin = BY_OPERATOR;
    check("reboot", critical, 1000, 1005);
    const struct finding *finding = analyse(1);
    assert_true(finding->was_drained);
    assert_string_equal(finding->verdict, "overheating");
}

TEST(a_drain_ranks_first_and_then_the_severity)
{
    check("cpu-contention", warning, 0, 10 * hour);
    check("memory-pressure", critical, 20 * hour, 21 * hour);
    check("disk-filling", drain, 40 * hour, 40 * hour + 60);
    const struct finding *findings = analyse(3);
    assert_string_equal(findings[0].verdict, "disk-filling");
    assert_string_equal(findings[1].verdict, "memory-pressure");
}

static double step_at_300(double time)
{
    return time >= 300 && time < 500 ? 0.8 : 0.1;
}

static double ramp_at_300(double time)
{
    return 0.1 + 0.002 * fmin(fmax(time - 300, 0), 300);
}

TEST(the_edges_move_to_the_steps_of_the_signal)
{
    sample("cpu.pressure", step_at_300, 1, 900);
    const struct detection *found = check("cpu-contention", warning, 320, 515);
    explain(&past, 0, detections);
    assert_true(found->span.start == 300 && found->span.end == 500);
    assert_int_equal(found->reason_count, 1);
    assert_int_equal(found->reasons[0].kind, RISE);
    assert_float_equal(found->reasons[0].value, 0.8, 1e-6);
    assert_float_equal(found->reasons[0].high, 0.1, 1e-6);
}

TEST(the_edges_of_a_rise_are_its_corners)
{
    sample("mem.anon", ramp_at_300, 1, 900);
    struct difference shown = {.metric = signal_find("mem.anon"), .kind = RISE};
    struct span found = find_edges(trace_of(&past, 0), &shown, (struct span){325, 620}, 45);
    assert_float_equal(found.start, 300, 1.5);
    assert_float_equal(found.end, 600, 1.5);
}

static double ramp_after_a_fall(double time)
{
    return time < 285 ? 0.9 : ramp_at_300(time);
}

TEST(a_rise_does_not_start_where_an_earlier_one_fell)
{
    sample("mem.anon", ramp_after_a_fall, 1, 900);
    struct difference shown = {.metric = signal_find("mem.anon"), .kind = RISE};
    struct span found = find_edges(trace_of(&past, 0), &shown, (struct span){305, 620}, 45);
    assert_float_equal(found.start, 300, 1.5);
}

TEST(a_signal_that_moves_away_from_harm_is_no_reason)
{
    sample("mem.available", step_at_300, 1, 900);
    const struct detection *found = check("memory-pressure", warning, 300, 500);
    explain(&past, 0, detections);
    assert_int_equal(found->reason_count, 0);
}

static double each_night(double time)
{
    return fmod(time, 24 * hour) >= hour && fmod(time, 24 * hour) < 2 * hour ? 0.8 : 0.01;
}

TEST(a_warning_of_each_night_is_routine_but_a_critical_fault_is_not)
{
    sample("io.pressure", each_night, 300, 5 * 24 * hour);
    for (int day = 0; day < 5; day++)
        check("io-saturation", day == 2 ? critical : warning, (24 * day + 1) * hour,
              (24 * day + 2) * hour);
    explain(&past, 0, detections);
    suppress_scheduled(&past, 0, detections);
    for (int day = 0; day < 5; day++)
        assert_int_equal(detections->items[day].disposition, day == 2 ? UNREPORTED : SCHEDULED);
    assert_int_equal(past.context.count, 1);
    assert_non_null(strstr(past.context.items[0], "Every day"));
}

TEST(a_finding_is_told_in_order_with_the_job_of_its_onset)
{
    rise(100, 1000, 1000);
    check("oom-kill", critical, 1000, 1005)->is_instant = true;
    investigation_add_job(&past, 0, "7", (struct span){0, 900});
    investigation_add_job(&past, 0, "8", (struct span){900, 5000});
    job_list_finish(&past.jobs);
    const struct finding *finding = analyse(1);
    narrate(&past, past.findings.items);
    assert_int_equal(finding->narrative_length, 2);
    assert_true(finding->narrative[0].time == 100 && !finding->narrative[0].tells_lead);
    assert_true(finding->narrative[1].time == 1000 && finding->narrative[1].tells_lead);
    assert_string_equal(finding->job_words, "Job 7 was running");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, open_investigation, close_investigation)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_rise_that_is_kept_is_a_warm_up),
        CASE(a_rise_that_is_freed_at_once_stays_a_leak),
        CASE(a_rise_that_levels_off_for_lack_of_memory_is_no_warm_up),
        CASE(a_rise_that_only_pauses_is_judged_by_the_next),
        CASE(faults_that_start_together_are_one_finding),
        CASE(faults_of_two_subsystems_that_only_overlap_stay_apart),
        CASE(the_phases_of_one_run_are_one_finding),
        CASE(a_warning_that_keeps_coming_back_is_told_once),
        CASE(a_critical_fault_that_comes_back_is_told_each_time),
        CASE(info_makes_no_finding),
        CASE(a_finding_is_named_by_its_worst_part),
        CASE(of_parts_as_grave_the_much_longer_names_it_and_else_the_cause),
        CASE(what_follows_a_drain_does_not_name_it),
        CASE(a_drain_ranks_first_and_then_the_severity),
        CASE(the_edges_move_to_the_steps_of_the_signal),
        CASE(the_edges_of_a_rise_are_its_corners),
        CASE(a_rise_does_not_start_where_an_earlier_one_fell),
        CASE(a_signal_that_moves_away_from_harm_is_no_reason),
        CASE(a_warning_of_each_night_is_routine_but_a_critical_fault_is_not),
        CASE(a_finding_is_told_in_order_with_the_job_of_its_onset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
