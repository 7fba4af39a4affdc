#include "collector/sysstat/sysstat.h"

#include <ctype.h>

#include "text/number.h"

static const char retransmissions[] = "retrans/s", nfs_retransmissions[] = "nfs_retrans/s";

void sysstat_free(struct sysstat *sysstat)
{
    buf_free(&sysstat->device);
    names_free(&sysstat->restarts);
}

bool sysstat_names_device(const char *name)
{
    static const char *const headings[] = {"CPU",    "DEV",        "IFACE",      "TTY", "INTR",
                                           "FCHOST", "FILESYSTEM", "MOUNTPOINT", "FAN", "TEMP",
                                           "IN",     "BAT",        "NODE",       NULL};
    for (const char *const *heading = headings; *heading; heading++)
        if (strcasecmp(*heading, name) == 0)
            return true;
    return false;
}

const char *sysstat_device(struct sysstat *sysstat, const char *heading, const char *id)
{
    sysstat->device.length = 0;
    if (strcmp(id, "-1") == 0 || strcmp(id, "all") == 0 || strcmp(id, "sum") == 0)
        id = "";
    for (const char *at = heading; is_digit(*id) && *at; at++)
        buf_add_char(&sysstat->device, (char)tolower((unsigned char)*at));
    buf_add_text(&sysstat->device, id);
    return buf_text(&sysstat->device);
}

const char *sysstat_metric(const char *activity, const char *heading)
{
    if (strcmp(heading, "CPU*") == 0 ||
        (strcmp(activity, "INTR") == 0 && strcmp(heading, "all") == 0))
        return "intr/s";
    bool is_of_nfs = strcmp(activity, "call/s") == 0 && strcmp(heading, retransmissions) == 0;
    return is_of_nfs ? nfs_retransmissions : heading;
}

int sysstat_mark_restart(struct sysstat *sysstat, struct collector_context *context,
                         struct error *err)
{
    bool is_first = false;
    if (sysstat->has_restarted || sysstat->restarts.count > 0) {
        const struct reading *reading = &context->readings->items[context->readings->count - 1];
        char *sample = mem_format("%u %.0f", reading->source, reading->time);
        if (sysstat->has_restarted)
            names_add(&sysstat->restarts, sample);
        is_first = names_find(&sysstat->restarts, sample) != NOT_FOUND;
        free(sample);
    }
    sysstat->has_restarted = false;
    return reading_add(context->readings, NULL, "LINUX-RESTART", (struct field){NULL, is_first},
                       err);
}
