#include "sampler/spin.h"
#include "support.h"

/* Writes every `pause` seconds for 100 s, and returns the spin after 150 s more. */
static double spin_after(unsigned pause, struct program_activity silent)
{
    struct output_history history = {0};
    double spin = 0;
    for (unsigned now = 0; now <= 250; now++) {
        struct program_activity activity = silent;
        activity.has_written = now <= 100 && now % pause == 0;
        activity.size = 1000 + silent.size * now;
        spin = follow_spin(&history, activity, now);
    }
    return spin;
}

TEST(ranks_spin_from_their_last_regular_write)
{
    assert_true(spin_after(2, (struct program_activity){.busy_processes = 4}) == 150);
}

TEST(rare_output_one_process_and_signs_of_progress_are_no_spin)
{
    assert_true(spin_after(20, (struct program_activity){.busy_processes = 4}) == 0);
    assert_true(spin_after(2, (struct program_activity){.busy_processes = 1}) == 0);
    assert_true(spin_after(2, (struct program_activity){.busy_processes = 4,
                                                        .has_new_process = true}) == 0);
    assert_true(spin_after(2, (struct program_activity){.busy_processes = 4, .size = 1}) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_spin_from_their_last_regular_write),
        cmocka_unit_test(rare_output_one_process_and_signs_of_progress_are_no_spin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
