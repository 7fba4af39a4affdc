#include "detect/check/alarm.h"

/* However long the period, one sample of a level does not show that something lasts. */
static bool has_lasted(double seconds, size_t samples, double wait,
                       const struct condition *condition)
{
    return seconds >= wait - 1e-6 && (samples > 1 || condition->wait == 0);
}

void alarm_reset(struct alarm *alarm)
{
    free(alarm->summaries);
    *alarm = (struct alarm){0};
}

void alarm_advance(struct alarm *alarm, const struct condition *condition,
                   const struct alarm_step *step)
{
    alarm->holds = step->raises || (alarm->is_raised && step->sustains);
    if (alarm->is_raised && alarm->holds) {
        alarm->quiet = 0;
        alarm->samples = 0;
    } else if (alarm->is_raised) {
        alarm->quiet += step->length;
        alarm->samples += step->samples;
        if (has_lasted(alarm->quiet, alarm->samples, step->clear, condition))
            alarm_reset(alarm);
    } else if (step->raises) {
        alarm->since =
            alarm->held > 0 ? alarm->since : step->start - trend_seconds(condition, step->length);
        alarm->held += step->length;
        alarm->samples += step->samples;
        alarm->is_raised = has_lasted(alarm->held, alarm->samples, step->wait, condition);
        alarm->samples = alarm->is_raised ? 0 : alarm->samples;
    } else if ((alarm->held -= 2 * step->length) <= 0) {
        /* A lapse only sets the wait back, so a noisy signal that mostly holds still counts. */
        alarm_reset(alarm);
    }
}
