#include "sampler/hardware.h"

#include "sampler/attributes.h"
#include "sampler/kernel_files.h"
#include "sampler/watchdog.h"

static const double search_period = 300;

struct hardware {
    const char *sys;
    struct attribute_list attributes;
    struct watchdog *watchdog;
    double now, search_due;
};

struct hardware *hardware_new(const char *sys)
{
    struct hardware *hardware = NEW(struct hardware, 1);
    hardware->sys = sys;
    hardware->watchdog = watchdog_new();
    return hardware;
}

void hardware_free(struct hardware *hardware)
{
    watchdog_free(hardware->watchdog);
    attribute_list_free(&hardware->attributes);
    free(hardware);
}

/* Files of one period fall due at different times, which spreads their cost over the samples. */
static void read_if_due(void *context, size_t item, struct watched_thread *thread)
{
    struct hardware *hardware = context;
    struct attribute *attribute = &hardware->attributes.items[item];
    if (hardware->now < attribute->due)
        return;
    if (attribute->period > 0)
        attribute->due = hardware->now + attribute->period -
                         fmod(hardware->now + (double)item, attribute->period);
    const char *text = watched_read(thread, attribute->path);
    if (attribute->type == ATTRIBUTE_COUNT)
        attribute->value.count = leading_count(text);
    else
        attribute->value.real =
            leading_number(text) / (attribute->type == ATTRIBUTE_TEMPERATURE ? 1000 : 1);
}

/* Adds the column that starts at `first`, and returns where the next one starts. A sum that lacks a
 * term is missing, as it would pass for a counter's reset. */
static const struct attribute *add_column(struct sample *sample, const struct attribute *first,
                                          const struct attribute *end)
{
    uint64_t sum = 0;
    double extreme = NAN;
    const struct attribute *at = first;
    for (; at < end && same_text(at->metric, first->metric) && same_text(at->device, first->device);
         at++) {
        if (at->type != ATTRIBUTE_COUNT)
            extreme = (at->type == ATTRIBUTE_LEAST ? fmin : fmax)(extreme, at->value.real);
        else if (sum != MISSING_COUNT)
            sum = at->value.count == MISSING_COUNT ? MISSING_COUNT : sum + at->value.count;
    }
    if (first->type != ATTRIBUTE_COUNT)
        sample_add_number(sample, first->device, first->metric, first->source, extreme);
    else
        sample_add_count(sample, first->device, first->metric, first->source, sum);
    return at;
}

void add_hardware_columns(struct sample *sample, struct hardware *hardware, double now)
{
    struct attribute_list *list = &hardware->attributes;
    if (now >= hardware->search_due) {
        attribute_list_free(list);
        *list = find_attributes(hardware->sys);
        hardware->search_due = now + search_period;
    }
    if (list->count == 0)
        return;
    hardware->now = now;
    for (size_t i = 0; i < list->count; i++)
        if (now >= list->items[i].due)
            list->items[i].value.count = MISSING_COUNT;
    watchdog_for_each(hardware->watchdog, list->count, read_if_due, hardware);
    const struct attribute *end = list->items + list->count;
    for (const struct attribute *at = list->items; at < end;)
        at = add_column(sample, at, end);
}
