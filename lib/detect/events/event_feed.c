#include "detect/events/event_feed.h"

#include <poll.h>

#include "base/note.h"
#include "base/stop.h"
#include "detect/events/event_rows.h"
#include "stream/source_name.h"
#include "text/hostname.h"

/* A live log may hold the lines of nodes that give no samples. */
enum { MOST_LIVE_EVENTS = 4096 };

struct held_event {
    double time;
    size_t serial;
    struct field *fields; /* as event_as_row makes them */
};

struct queue {
    struct held_event *items; /* from `first` to `count` */
    size_t first, count, capacity;
    bool is_unsorted;
};

struct log {
    struct event_feed *feed;
    char *node;
    struct log_source *source; /* NULL once it has ended */
};

struct event_feed {
    const struct messages *messages;
    struct log *logs;
    size_t log_count, serial;
    size_t drained;     /* queues that event_feed_next_of_any has emptied */
    struct names hosts; /* by host_key; the first is empty, for events that name none */
    struct queue *queues;
    struct field *given; /* of the event that was handed out last */
    bool is_following, has_nameless_log;
};

static struct queue *queue_for(struct event_feed *feed, const char *host)
{
    char *key = host_key(text_or(host, ""));
    size_t known = feed->hosts.count, number = names_add(&feed->hosts, key);
    free(key);
    if (number == known)
        RESIZE(feed->queues, known + 1)[number] = (struct queue){0};
    return &feed->queues[number];
}

static int hold_event(void *context, const struct event *found, struct error *err)
{
    struct log *log = context;
    struct event_feed *feed = log->feed;
    (void)err;
    struct event event = *found;
    event.texts[EVENT_NODE] = text_or(event.texts[EVENT_NODE], log->node);
    struct queue *queue = queue_for(feed, event.texts[EVENT_NODE]);
    if (isnan(event.time) || !(event.texts[EVENT_VERDICT] ||
                               messages_have_ending(feed->messages, event.texts[EVENT_KIND])))
        return 0;
    if (feed->is_following && queue->count - queue->first >= MOST_LIVE_EVENTS)
        free(queue->items[queue->first++].fields);
    if (queue->first > queue->count / 2) {
        queue->count -= queue->first;
        memmove(queue->items, queue->items + queue->first, queue->count * sizeof *queue->items);
        queue->first = 0;
    }
    struct field fields[1 + EVENT_TEXTS];
    event_as_row(&event, NULL, fields);
    queue->is_unsorted |=
        queue->count > queue->first && event.time < queue->items[queue->count - 1].time;
    RESERVE(queue->items, queue->capacity, queue->count + 1)
    [queue->count] =
        (struct held_event){event.time, feed->serial++, fields_clone(fields, COUNT_OF(fields))};
    queue->count++;
    return 0;
}

static void note_hosts(struct log *log)
{
    struct log_extent extent = {.span = {NAN, NAN}};
    log_source_cover(log->source, &extent);
    for (size_t i = 0; i < extent.hosts.count; i++)
        queue_for(log->feed, extent.hosts.items[i]);
    if (log->node)
        queue_for(log->feed, log->node);
    log->feed->has_nameless_log |= !log->node && extent.hosts.count == 0;
    names_free(&extent.hosts);
}

static void close_log(struct log *log)
{
    if (log->source)
        log_source_close(log->source);
    log->source = NULL;
}

static int open_log(struct log *log, const char *operand, const struct log_reading *reading,
                    bool is_live, struct error *err)
{
    const char *path;
    log->node = split_source_name(operand, &path);
    if (!(log->source = log_source_open(path, reading, (struct event_sink){hold_event, log}, err)))
        return -1;
    const struct input *in = log_source_input(log->source);
    enum read_status status;
    while ((status = log_source_read(log->source, err)) == READ_WOULD_BLOCK && !is_live &&
           !in->is_kmsg)
        poll((struct pollfd[]){{in->fd, POLLIN, 0}, {stop_descriptor(), POLLIN, 0}}, 2, -1);
    note_hosts(log);
    if (status != READ_WOULD_BLOCK || !is_live)
        close_log(log);
    return status == READ_FAILED ? -1 : 0;
}

struct event_feed *event_feed_open(const struct text_list *paths, const struct log_reading *reading,
                                   bool is_live, struct error *err)
{
    struct event_feed *feed = NEW(struct event_feed, 1);
    *feed = (struct event_feed){.messages = reading->messages,
                                .logs = NEW(struct log, paths->count),
                                .log_count = paths->count};
    queue_for(feed, NULL);
    for (size_t i = 0; i < paths->count; i++) {
        feed->logs[i].feed = feed;
        if (open_log(&feed->logs[i], paths->items[i], reading, is_live, err) < 0) {
            event_feed_free(feed);
            return NULL;
        }
    }
    feed->is_following = is_live;
    return feed;
}

void event_feed_free(struct event_feed *feed)
{
    if (!feed)
        return;
    for (size_t i = 0; i < feed->log_count; i++) {
        close_log(&feed->logs[i]);
        free(feed->logs[i].node);
    }
    for (struct queue *queue = feed->queues; queue < feed->queues + feed->hosts.count; queue++) {
        while (queue->first < queue->count)
            free(queue->items[queue->first++].fields);
        free(queue->items);
    }
    names_free(&feed->hosts);
    free(feed->queues);
    free(feed->logs);
    free(feed->given);
    free(feed);
}

void event_feed_poll(struct event_feed *feed)
{
    struct error err;
    for (struct log *log = feed->logs; feed->is_following && log < feed->logs + feed->log_count;
         log++) {
        enum read_status status =
            log->source ? log_source_read(log->source, &err) : READ_WOULD_BLOCK;
        if (status == READ_FAILED)
            note("%s; going on without that log", err.message);
        if (status != READ_WOULD_BLOCK)
            close_log(log);
    }
}

static int by_time(const void *left, const void *right)
{
    const struct held_event *a = left, *b = right;
    return ORDER(a->time, b->time) ?: ORDER(a->serial, b->serial);
}

/* Returns the queue's first event of the node from before the time, or NULL. Nodes whose names
 * differ only in their domains share a queue. */
static struct held_event *first_of(struct queue *queue, const char *node, double before)
{
    if (queue->is_unsorted)
        qsort(queue->items + queue->first, queue->count - queue->first, sizeof *queue->items,
              by_time);
    queue->is_unsorted = false;
    for (size_t i = queue->first; i < queue->count && queue->items[i].time < before; i++)
        if (!node ||
            name_one_host(node, text_or(queue->items[i].fields[1 + EVENT_NODE].text, node)))
            return &queue->items[i];
    return NULL;
}

static bool hand_out(struct event_feed *feed, struct queue *queue, struct held_event *held,
                     struct event *event)
{
    if (!held)
        return false;
    free(feed->given);
    feed->given = held->fields;
    event->time = held->time;
    for (size_t i = 0; i < EVENT_TEXTS; i++)
        event->texts[i] = feed->given[1 + i].text;
    struct held_event *first = queue->items + queue->first++;
    memmove(first + 1, first, (size_t)(held - first) * sizeof *first);
    return true;
}

/* Samples that name no node are those of the logs' only host. */
static size_t find_queue(const struct event_feed *feed, const char *node, bool is_alone)
{
    if (!node)
        return is_alone && feed->hosts.count == 2 ? 1 : NOT_FOUND;
    char *key = host_key(node);
    size_t number = names_find(&feed->hosts, key);
    free(key);
    return number;
}

bool event_feed_next(struct event_feed *feed, const char *node, bool is_alone, double before,
                     struct event *event)
{
    size_t number = find_queue(feed, node, is_alone);
    struct held_event *own =
        number == NOT_FOUND ? NULL : first_of(&feed->queues[number], node, before);
    struct held_event *nameless =
        is_alone ? first_of(feed->queues, NULL, own ? own->time : before) : NULL;
    return hand_out(feed, feed->queues + (nameless || !own ? 0 : number), nameless ? nameless : own,
                    event);
}

bool event_feed_next_of_any(struct event_feed *feed, struct event *event)
{
    struct queue *queue = feed->queues + feed->drained;
    for (; feed->drained + 1 < feed->hosts.count && queue->first == queue->count; feed->drained++)
        queue++;
    return hand_out(feed, queue, first_of(queue, NULL, INFINITY), event);
}

bool event_feed_covers(const struct event_feed *feed, const char *node, bool is_alone)
{
    return (is_alone && feed->has_nameless_log) || find_queue(feed, node, is_alone) != NOT_FOUND;
}

bool event_feed_has_nameless(const struct event_feed *feed)
{
    return feed->has_nameless_log;
}

size_t event_feed_left_over(const struct event_feed *feed)
{
    size_t count = 0;
    for (const struct queue *queue = feed->queues; queue < feed->queues + feed->hosts.count;
         queue++)
        for (size_t i = queue->first; i < queue->count; i++)
            count += queue->items[i].fields[1 + EVENT_VERDICT].text != NULL;
    return count;
}
