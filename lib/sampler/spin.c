#include "sampler/spin.h"

#include <math.h>

enum { FEWEST_WRITES = 8, FEWEST_RANKS = 2 };

static const double least_writing_seconds = 15, least_pauses = 8, least_change = 0.01;

/* A silence counts only once it is far longer than any that the program has come back from. One
 * process alone waits for no other, so its silence is taken for work. */
double follow_spin(struct output_history *history, struct program_activity activity, double now)
{
    if (activity.has_written) {
        if (history->writes++ == 0)
            history->first_write = history->last_write = now;
        history->longest_pause = fmax(history->longest_pause, now - history->last_write);
        history->last_write = now;
    }
    if (activity.has_written || activity.has_new_process ||
        activity.busy_processes < FEWEST_RANKS ||
        fabs(activity.size - history->size) > least_change * history->size) {
        history->still_since = now;
        history->size = activity.size;
    }
    double still = now - history->still_since;
    bool was_regular = history->writes >= FEWEST_WRITES &&
                       history->last_write - history->first_write >= least_writing_seconds;
    return was_regular && still > least_pauses * history->longest_pause ? still : 0;
}
