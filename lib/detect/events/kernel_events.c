#include "detect/events/kernel_events.h"

#include <math.h>

#include "base/limits.h"
#include "base/names.h"
#include "base/note.h"
#include "detect/events/rule_index.h"
#include "format/slurm_cgroup.h"
#include "text/escape.h"
#include "text/units.h"

/* In seconds. */
static const double repeat_span = 5, oom_report_span = 60, link_settling = 120, storm_span = 120;
enum { STORM_ERRORS = 20, RECENT_EVENTS = 16, JOB_BYTES = 16 };

/* What the earlier lines of an OOM report said about the kill. */
struct oom_report {
    double time;
    char job[JOB_BYTES];
    char numa_nodes[JOB_BYTES]; /* to which the process was bound, if that is the cause */
    bool at_limit, kills_group;
};

/* A log may hold the lines of many nodes, interleaved. */
struct node_state {
    uint64_t boot_id; /* its hash, or 0 */
    double boot_time;
    struct oom_report oom;
    double storm_start, storm_errors;
    struct {
        uint64_t key;
        double time;
    } recent[RECENT_EVENTS];
    size_t event_count;
};

/* The start of a line. Its stamp is read only if it is asked for. */
struct kept_line {
    enum stamp_form form;
    char stamp[48], host[72];
};

struct kernel_events {
    struct event_sink sink;
    struct rule_index *rules;
    struct log_clock clock;
    struct names hosts;
    struct node_state *nodes;
    size_t node_capacity;
    struct kept_line ends[2];    /* the first and the latest */
    struct message journal_boot; /* the journal can show a boot without the kernel's first line */
    bool boot_marked;
    bool has_syslog_name, has_programs, is_trusted;
    size_t entries, kernel_entries, repeats;
    struct buf host, culprit, evidence, key;
};

struct kernel_events *kernel_events_new(const struct input *in, struct log_dates dates,
                                        const struct messages *messages, struct event_sink sink)
{
    struct kernel_events *self = NEW(struct kernel_events, 1);
    self->sink = sink;
    self->is_trusted = messages->trusts_any_log;
    self->rules = rule_index_new(messages);
    for (size_t i = messages->count; i-- > 0;)
        if (messages->items[i].role == MESSAGE_BOOT)
            self->journal_boot = (struct message){.type = messages->items[i].type,
                                                  .evidence = "The node booted",
                                                  .role = MESSAGE_BOOT};
    self->has_syslog_name = glob_matches("syslog*", basename(in->name)) ||
                            glob_matches("messages*", basename(in->name));
    log_clock_init(&self->clock, in, dates);
    return self;
}

void kernel_events_free(struct kernel_events *self)
{
    if (!self)
        return;
    rule_index_free(self->rules);
    names_free(&self->hosts);
    free(self->nodes);
    buf_free(&self->host);
    buf_free(&self->culprit);
    buf_free(&self->evidence);
    buf_free(&self->key);
    free(self);
}

static struct node_state *node_of(struct kernel_events *self, const char *host, struct error *err)
{
    size_t known = self->hosts.count, index = names_add(&self->hosts, text_or(host, ""));
    if (index >= MAX_SERIES) {
        error_set(err, ERROR_DATA, "%s: it names more than the limit of %d nodes; split it",
                  self->clock.file, MAX_SERIES);
        return NULL;
    }
    if (index == known) {
        RESERVE(self->nodes, self->node_capacity, known + 1);
        self->nodes[index] = (struct node_state){.boot_time = NAN, .storm_start = NAN};
    }
    return &self->nodes[index];
}

static void read_job(struct capture cgroup, char job[JOB_BYTES])
{
    size_t length;
    const char *id = slurm_job_of_cgroup(cgroup.text, cgroup.length, &length);
    if (id && length < JOB_BYTES)
        *(char *)mempcpy(job, id, length) = '\0';
}

static void follow_oom_report(struct oom_report *oom, enum message_role role, double time,
                              const struct captures *captures)
{
    if (role == MESSAGE_OOM_START || fabs(time - oom->time) > oom_report_span)
        *oom = (struct oom_report){0};
    oom->time = time;
    oom->at_limit |= role == MESSAGE_OOM_LIMIT || role == MESSAGE_OOM_LIMIT_KILL;
    oom->kills_group |= role == MESSAGE_OOM_GROUP;
    if (role >= MESSAGE_OOM_CGROUP && role <= MESSAGE_OOM_GROUP)
        read_job(captured(captures, 't'), oom->job);
    if (role == MESSAGE_OOM_NUMA) {
        struct capture nodes = captured(captures, 'w');
        size_t length = min_size(strspn(nodes.text, "0123456789,-"), nodes.length);
        *(char *)mempcpy(oom->numa_nodes, nodes.text, min_size(length, JOB_BYTES - 1)) = '\0';
    }
}

static void add_oom_cause(struct buf *to, const struct oom_report *oom)
{
    if (oom->at_limit)
        buf_add_text(to, ", as its cgroup reached its memory limit");
    else if (*oom->numa_nodes)
        buf_add_format(to, ", as NUMA node %s, to which it was bound, ran out of memory",
                       oom->numa_nodes);
    else
        buf_add_text(to, ", as the node ran out of memory");
}

/* Returns whether the errors have become a storm, and if so adds that to the evidence. */
static bool count_corrected(struct node_state *node, double time, const struct captures *captures,
                            struct buf *evidence)
{
    if (!(time >= node->storm_start && time - node->storm_start < storm_span)) {
        node->storm_start = time;
        node->storm_errors = 0;
    }
    node->storm_errors += strtod(captured(captures, 'n').text, NULL);
    if (node->storm_errors < STORM_ERRORS)
        return false;
    buf_add_text(evidence, "; the node has had ");
    add_rounded_number(evidence, node->storm_errors);
    buf_add_text(evidence, " within ");
    add_rounded_duration(evidence, storm_span);
    return true;
}

/* Returns whether the node has just had the same event, and else remembers this one. */
static bool is_repeat(struct kernel_events *self, struct node_state *node,
                      const struct message *rule, const struct captures *captures,
                      const struct event *event)
{
    if (rule->role == MESSAGE_STATE)
        return false;
    self->key.length = 0;
    buf_add_text(&self->key, event->texts[EVENT_KIND]);
    buf_add_text(&self->key, text_or(event->texts[EVENT_VERDICT], ""));
    if (rule->role != MESSAGE_NODE_WIDE)
        buf_add_text(&self->key, text_or(event->texts[EVENT_CULPRIT], ""));
    if (strstr(rule->evidence, "%k"))
        pattern_fill(&self->key, " %k", captures);
    uint64_t key = hash_text(buf_text(&self->key));
    for (size_t i = 0; i < min_size(node->event_count, RECENT_EVENTS); i++)
        if (node->recent[i].key == key && fabs(event->time - node->recent[i].time) < repeat_span)
            return true;
    size_t slot = node->event_count++ % RECENT_EVENTS;
    node->recent[slot].key = key;
    node->recent[slot].time = event->time;
    return false;
}

static const char *text_of(struct buf *text)
{
    return text->length ? buf_text(text) : NULL;
}

/* A program can give its line the kernel's tag. kern.log and journalctl -k take no such line, and
 * are known by their having nothing else. */
static bool may_be_forged(const struct kernel_events *self, const struct log_line *line)
{
    return !self->is_trusted && line->is_of_syslog && (self->has_programs || self->has_syslog_name);
}

static int apply(struct kernel_events *self, const struct message *rule,
                 const struct captures *captures, const struct log_line *line, struct error *err)
{
    struct node_state *node = node_of(self, line->host, err);
    if (!node)
        return -1;
    if (!rule->type.kind && rule->role == MESSAGE_PLAIN)
        return 0;
    double time = log_clock_time(&self->clock, line);
    if (rule->role >= MESSAGE_OOM_START)
        follow_oom_report(&node->oom, rule->role, time, captures);
    if (!rule->type.kind)
        return 0;

    self->host.length = self->culprit.length = self->evidence.length = 0;
    add_as_utf8(&self->host, line->host, strlen(text_or(line->host, "")));
    pattern_fill(&self->culprit, text_or(rule->culprit, ""), captures);
    pattern_fill(&self->evidence, rule->evidence, captures);
    struct event_type type = rule->type;
    struct oom_report oom = {0};
    if (rule->role >= MESSAGE_OOM_KILL) {
        oom = node->oom;
        if (!oom.kills_group)
            node->oom = (struct oom_report){0};
        add_oom_cause(&self->evidence, &oom);
    } else if (rule->role == MESSAGE_STORM) {
        if (!count_corrected(node, time, captures, &self->evidence)) {
            type.verdict = NULL;
            type.assessment.action = ACTION_NONE;
        }
    } else if (rule->role == MESSAGE_BOOT) {
        node->boot_time = time;
    } else if (rule->role == MESSAGE_STATE &&
               (line->uptime < link_settling || fabs(time - node->boot_time) < link_settling)) {
        /* Drivers report the state of every port as they start. */
        type =
            (struct event_type){.kind = type.kind, .assessment = lowered_to_info(type.assessment)};
    }
    if (type.assessment.action == ACTION_DRAIN && may_be_forged(self, line)) {
        type.assessment.action = ACTION_NOTIFY;
        buf_add_text(&self->evidence, " (by a log that any user can write to)");
    }
    struct event event = {time,
                          {[EVENT_NODE] = text_of(&self->host),
                           [EVENT_JOB] = *oom.job ? oom.job : NULL,
                           [EVENT_KIND] = type.kind,
                           [EVENT_VERDICT] = type.verdict,
                           [EVENT_CULPRIT] = text_of(&self->culprit),
                           [EVENT_EVIDENCE] = text_of(&self->evidence)}};
    event_assess(&event, type.assessment);
    bool repeats = is_repeat(self, node, rule, captures, &event);
    self->repeats += repeats;
    return repeats ? 0 : event_emit(self->sink, &event, err);
}

static void keep_text(char *to, size_t size, const char *text)
{
    *(char *)mempcpy(to, text, strnlen(text, size - 1)) = '\0';
}

static void keep_line(struct kept_line *kept, const struct log_line *line)
{
    kept->form = line->form;
    keep_text(kept->stamp, sizeof kept->stamp, text_or(line->stamp, ""));
    keep_text(kept->host, sizeof kept->host, text_or(line->host, ""));
}

void kernel_events_cover(const struct kernel_events *self, struct log_extent *extent)
{
    for (size_t i = 0; i < min_size(self->entries, COUNT_OF(self->ends)); i++) {
        const struct kept_line *kept = &self->ends[i];
        double time = log_clock_read(&self->clock, kept->form, kept->stamp);
        extent->span = span_union(extent->span, (struct span){time, time});
        struct buf host = {0};
        add_as_utf8(&host, kept->host, strlen(kept->host));
        if (host.length)
            names_add(&extent->hosts, buf_text(&host));
        buf_free(&host);
    }
}

int kernel_events_add(struct kernel_events *self, const struct log_line *line, struct error *err)
{
    keep_line(&self->ends[self->entries++ > 0], line);
    self->kernel_entries += line->message != NULL;
    self->has_programs |= line->is_of_syslog && !line->has_kernel_tag;
    bool booted = self->boot_marked;
    self->boot_marked = false;
    if (line->boot_id) {
        struct node_state *node = node_of(self, line->host, err);
        if (!node)
            return -1;
        uint64_t boot_id = hash_text(line->boot_id);
        booted = node->boot_id && node->boot_id != boot_id;
        node->boot_id = boot_id;
    }
    struct captures captures = {0};
    const struct message *rule =
        line->message ? rule_index_find(self->rules, line->message, &captures) : NULL;
    bool is_banner = rule && rule->role == MESSAGE_BOOT;
    if (booted || (is_banner && line->uptime < self->clock.last_uptime)) {
        struct node_state *node = node_of(self, line->host, err);
        if (!node)
            return -1;
        node->event_count = 0; /* uptimes of two boots may be close, and yet no repeats */
        log_clock_reboot(&self->clock);
    }
    log_clock_advance(&self->clock, line);
    if (booted && !is_banner && apply(self, &self->journal_boot, &captures, line, err) < 0)
        return -1;
    return rule ? apply(self, rule, &captures, line, err) : 0;
}

void kernel_events_date_by_arrival(struct kernel_events *self)
{
    self->clock.is_live = true;
}

void kernel_events_mark_boot(struct kernel_events *self)
{
    self->boot_marked = true;
}

void kernel_events_report(const struct kernel_events *self)
{
    if (self->repeats)
        note("%s: left out %zu line%s that repeated an event within %.0f s", self->clock.file,
             self->repeats, plural(self->repeats), repeat_span);
    if (self->entries && !self->kernel_entries)
        note("%s: none of its lines is the kernel's; give kern.log, or journalctl -k as root",
             self->clock.file);
}
