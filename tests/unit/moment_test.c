/* The times that people give as options. */
#include "support.h"

#include <time.h>

#include "text/moment.h"

/* Summer time has begun in the night before. */
static const char present[] = "2026-03-29 09:30:00";

static void assert_moment(const char *text, const char *after, const char *expected)
{
    double now, start = NAN, seconds;
    char shown[TIME_TEXT_BYTES];
    assert_true(parse_time(present, &now) && (!after || parse_time(after, &start)));
    assert_int_equal(read_moment(text, now, start, &seconds), TIME_READ);
    assert_string_equal(format_time(seconds, shown), expected);
}

TEST(days_and_ages_count_back_from_the_present)
{
    assert_moment("now", NULL, present);
    assert_moment("today", NULL, "2026-03-29 00:00:00");
    assert_moment("Yesterday", NULL, "2026-03-28 00:00:00");
    assert_moment("yesterday 22:15", NULL, "2026-03-28 22:15:00");
    assert_moment("-2h", NULL, "2026-03-29 07:30:00");
    assert_moment("1d ago", NULL, "2026-03-28 08:30:00");
    assert_moment("-5", NULL, "-5");
}

TEST(a_clock_is_its_latest_time_or_the_first_after_the_start)
{
    assert_moment("22:00", NULL, "2026-03-28 22:00:00");
    assert_moment("9:00", NULL, "2026-03-29 09:00:00");
    assert_moment("10:00", "2026-03-29 09:00", "2026-03-29 10:00:00");
    assert_moment("06:00", "2026-02-28 22:00", "2026-03-01 06:00:00");
}

TEST(other_words_are_no_times)
{
    static const char *const texts[] = {"", "2h", "todays", "yesterday noon", "25:00", "ago", "-"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_int_not_equal(read_moment(texts[i], 1e9, NAN, &(double){0}), TIME_READ);
}

int main(void)
{
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(days_and_ages_count_back_from_the_present),
        cmocka_unit_test(a_clock_is_its_latest_time_or_the_first_after_the_start),
        cmocka_unit_test(other_words_are_no_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
