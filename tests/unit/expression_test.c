/* The expressions of rules and formulas, and their functions over time beside plain versions. */
#include "support.h"

#include "signal/expression/evaluate.h"
#include "signal/expression/parse.h"
#include "text/units.h"

/* Operation 0 is the input x, and operation 1 the input d of each disk. */
static int resolve(void *context, const char *name, bool quoted, uint32_t *operation,
                   struct error *err)
{
    (void)context, (void)quoted, (void)err;
    *operation = *name == 'd';
    return 0;
}

struct machine {
    struct expression_program program;
    struct evaluator evaluator;
    struct plan plan;
    struct slot_states histories;
    uint32_t result;
};

static void compile(struct machine *machine, const char *text)
{
    *machine = (struct machine){.plan.program = &machine->program};
    program_add(&machine->program, (struct operation){.code = OP_INPUT});
    program_add(&machine->program, (struct operation){.code = OP_INPUT, .kind = OF_DISK});
    struct expression_parser parser = {
        .program = &machine->program, .at = text, .resolve = resolve};
    struct error err;
    assert_int_equal(parse_expression(&parser, &machine->result, &err), 0);
    assert_string_equal(parser.at, "");
    bool *is_given = NEW(bool, machine->program.count);
    is_given[0] = is_given[1] = true;
    plan_make(&machine->plan, (size_t[DEVICE_KINDS]){[OF_DISK] = 3}, is_given);
    free(is_given);
    slot_states_grow(&machine->histories, &machine->plan.histories, sizeof(struct history));
}

/* Runs so many steps of 5 s at once. */
static void run_steps(struct machine *machine, const double *x, size_t count, double time)
{
    struct history_step steps[MOST_LANES];
    evaluator_start(&machine->evaluator, &machine->plan, count);
    for (size_t i = 0; i < count; i++) {
        evaluator_lanes(&machine->evaluator, 0, 0)[i] = x[i];
        evaluator_lanes(&machine->evaluator, 1, 0)[i] = 2;
        evaluator_lanes(&machine->evaluator, 1, 2)[i] = 5;
        steps[i] = history_step_at(machine->histories.items, time + 5.0 * (double)i, 5);
    }
    evaluator_run(&machine->evaluator, steps);
}

static double step(struct machine *machine, double x, double time)
{
    run_steps(machine, &x, 1, time);
    return *evaluator_value(&machine->evaluator, machine->result, 0);
}

static void release(struct machine *machine)
{
    free(machine->histories.items);
    plan_free(&machine->plan);
    evaluator_free(&machine->evaluator);
    program_free(&machine->program);
}

static void assert_near(double found, double wanted, const char *what)
{
    if (isnan(found) != isnan(wanted) || fabs(found - wanted) > 1e-9)
        fail_msg("%s: %g, not %g\n", what, found, wanted);
}

TEST(operators_bind_as_the_manual_says_and_pass_the_unknown_on)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + 2 * 3", 7},       {"8 - 2 - 1", 5},      {"-2 * 3 + abs(0 - 1)", -5},
        {"50% * 2MiB", 0x1p20}, {"10 / 1m * 1h", 600}, {"1 / 0", NAN},
        {"x + 1", NAN},         {"x > 1", NAN},        {"not x", NAN},
        {"x else 1 + 2", 3},    {"x else 3 > 2", 1},   {"not 1 > 2", 1},
        {"0 and x", NAN},       {"0 or x", 0},         {"1 or x", 1},
        {"x or x", NAN},        {"1 or 0 and 0", 1},   {"4 if 1 > 2", NAN},
        {"4 if x", NAN},        {"4 if 2 >= 2", 4},    {"total(d)", 7},
        {"highest(d * 2)", 10}, {"lowest(d)", 2},      {"total(d else 1)", 8},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct machine machine;
        compile(&machine, cases[i].text);
        assert_near(step(&machine, NAN, 0), cases[i].value, cases[i].text);
        release(&machine);
    }
}

/* Over 50 s in steps of 5 s. `now` points at the latest of `seen` values. */
static double plain(size_t function, const double *now, size_t seen)
{
    double sum = 0, count = 0, low = INFINITY, high = -INFINITY, growth = INFINITY;
    for (size_t i = 0; i < 10 && i < seen; i++, count++) {
        sum += *(now - i);
        low = fmin(low, *(now - i));
        high = fmax(high, *(now - i));
    }
    for (size_t i = 0; i <= 8 && seen > 10; i++)
        growth = fmin(growth, (*(now - i) - *(now - i - 2)) / 10);
    double results[] = {sum / count,
                        low,
                        high,
                        seen > 10 ? (*now - now[-10]) / 50 : 0,
                        seen > 10 ? growth : 0,
                        seen > 1 ? now[-1] : *now};
    return results[function];
}

TEST(functions_over_time_agree_with_plain_ones)
{
    static const char *const texts[] = {"mean(x, 50s)",  "min(x, 50s)",    "max(x, 50s)",
                                        "slope(x, 50s)", "growth(x, 50s)", "previous(x)"};
    struct rng rng = {1};
    double values[200];
    for (size_t function = 0; function < COUNT_OF(texts); function++) {
        struct machine machine;
        compile(&machine, texts[function]);
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            values[i] = (double)i + 9 * random_unit(&rng);
            assert_near(step(&machine, values[i], 1.8e9 + 5 * (double)i),
                        plain(function, values + i, i + 1), texts[function]);
        }
        release(&machine);
    }
}

TEST(a_long_trend_is_exact_on_a_line_and_starts_again_after_a_gap)
{
    struct machine machine;
    compile(&machine, "growth(x, 2h)");
    for (int time = 0; time < 20000; time += 5) {
        double growth = step(&machine, 3.0 * time, time);
        assert_near(growth, time < 7800 ? 0 : 3, "a line");
    }
    assert_near(step(&machine, 1e6, 90000), 0, "after a gap");
    release(&machine);
}

static void assert_same_lane(const struct machine *many, const struct machine *one,
                             const char *text)
{
    assert_near(*evaluator_value(&many->evaluator, many->result, 0),
                *evaluator_value(&one->evaluator, one->result, 0), text);
    if (!is_trend(one->program.operations[one->result].code))
        return;
    struct reading found = evaluator_early_reading(&many->evaluator, many->result, 0),
                   wanted = evaluator_early_reading(&one->evaluator, one->result, 0);
    assert_near(found.time, wanted.time, text);
    assert_near(found.value, wanted.value, text);
}

TEST(many_lanes_give_what_one_does)
{
    static const char *const texts[] = {"growth(x, 10m)", "slope(x, 30s)",
                                        "max(x, 2m) - min(x, 1m) + mean(x, 5m)",
                                        "highest(d * x) / lowest(d) else total(d)",
                                        "abs(x - 1) if x > 0.3 and not x >= 0.9 or x < 0.1"};
    struct rng rng = {7};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct machine one, many;
        compile(&one, texts[i]);
        compile(&many, texts[i]);
        for (size_t done = 0, count = 1; count <= MOST_LANES; done += count++) {
            double x[MOST_LANES];
            for (size_t lane = 0; lane < count; lane++)
                x[lane] = random_unit(&rng) < 0.1 ? NAN : random_unit(&rng);
            run_steps(&many, x, count, 5.0 * (double)done);
            for (size_t lane = 0; lane < count; lane++) {
                step(&one, x[lane], 5.0 * (double)(done + lane));
                many.evaluator.lane = lane;
                assert_same_lane(&many, &one, texts[i]);
            }
        }
        release(&one);
        release(&many);
    }
}

TEST(amounts_are_rounded_for_people)
{
    static const struct {
        void (*add)(struct buf *to, double value);
        double value;
        const char *text;
    } cases[] = {
        {add_rounded_number, 0.034, "0.034"},
        {add_rounded_number, 99.7, "100"},
        {add_rounded_number, -1234567, "-1,230,000"},
        {add_rounded_bytes, 49.2 * 0x1p20, "49 MiB"},
        {add_rounded_bytes, 1010 * 0x1p20, "0.99 GiB"},
        {add_rounded_duration, 0.02, "20 ms"},
        {add_rounded_duration, 119, "119 s"},
        {add_rounded_duration, 420, "7 min"},
        {add_rounded_duration, 7190, "2 h"},
        {add_rounded_duration, 4e5, "5 d"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf text = {0};
        cases[i].add(&text, cases[i].value);
        assert_string_equal(buf_text(&text), cases[i].text);
        buf_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_the_manual_says_and_pass_the_unknown_on),
        cmocka_unit_test(functions_over_time_agree_with_plain_ones),
        cmocka_unit_test(a_long_trend_is_exact_on_a_line_and_starts_again_after_a_gap),
        cmocka_unit_test(many_lanes_give_what_one_does),
        cmocka_unit_test(amounts_are_rounded_for_people),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
