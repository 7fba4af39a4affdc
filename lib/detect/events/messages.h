/* The kernel's messages that matter, and what each one means, as the rules files give them. */
#pragma once

#include "base/limits.h"
#include "base/names.h"
#include "frame/assessment.h"

/* What a message does besides giving its event. The roles in an OOM report come last, and the kills
 * last among them. */
enum message_role {
    MESSAGE_PLAIN,
    MESSAGE_NODE_WIDE,      /* its repeats are one event even if they name other culprits */
    MESSAGE_BOOT,           /* it starts a new boot */
    MESSAGE_STATE,          /* it is never a repeat, and is no fault just after a boot */
    MESSAGE_STORM,          /* it counts %n errors, and has its verdict only once they are many */
    MESSAGE_OOM_START,      /* an OOM report begins */
    MESSAGE_OOM_CGROUP,     /* the next kill is in the cgroup %t */
    MESSAGE_OOM_LIMIT,      /* and a cgroup's limit is its cause */
    MESSAGE_OOM_NUMA,       /* or its binding to the NUMA nodes %w is */
    MESSAGE_OOM_GROUP,      /* all processes of the cgroup %t are killed */
    MESSAGE_OOM_KILL,       /* it takes the job and the cause from those lines */
    MESSAGE_OOM_LIMIT_KILL, /* likewise, but it gives a cgroup's limit as the cause itself */
};

/* Any of the texts may be NULL. */
struct event_type {
    const char *kind;    /* NULL if its messages are no events */
    const char *verdict; /* the check that it speaks for */
    const char *until;   /* the kind of event that ends it */
    struct assessment assessment;
};

/* pattern.h describes the pattern and the two templates. */
struct message {
    const char *pattern, *culprit, *evidence;
    struct event_type type;
    enum message_role role;
    const char *place; /* FILE:LINE */
};

/* Zeroed means empty. */
struct messages {
    struct message *items; /* the first that matches applies */
    size_t count;
    struct names texts;
    bool trusts_any_log; /* a replay asks what the kernel's own log would have led to */
    bool xid_drains[XID_LIMIT];
};

/* Reads the entries of one file, whose messages come before those of earlier files. Zeroed, but for
 * `messages`, at the start. */
struct message_parser {
    struct messages *messages;
    bool is_open; /* a line `event` is above */
    struct event_type type;
    size_t next;                   /* the place of the file's next message */
    size_t event_start, run_start; /* the first message of the entry, and of the latest run */
    bool run_has_ended;
};

/* Takes what follows the word `event`. */
MUST_CHECK int message_parser_open(struct message_parser *parser, const char *kind,
                                   struct error *err);
/* Takes a statement of the open entry. */
MUST_CHECK int message_parser_take(struct message_parser *parser, const char *statement,
                                   const char *place, struct error *err);
/* Fails if the open entry, if any, is incomplete. */
MUST_CHECK int message_parser_close(struct message_parser *parser, struct error *err);

/* Returns the kind of event that ends one of this kind and verdict, or NULL. */
const char *messages_ending(const struct messages *messages, const char *kind, const char *verdict);
/* Returns whether an event of this kind ends some other. */
bool messages_have_ending(const struct messages *messages, const char *kind);
/* Returns whether an event of this kind may name a process, as one of an unknown kind may. */
bool messages_name_process(const struct messages *messages, const char *kind);
void messages_free(struct messages *messages);
