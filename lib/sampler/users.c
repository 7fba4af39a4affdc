#include "sampler/users.h"

#include <nss.h>
#include <sys/auxv.h>

#include "base/names.h"
#include "sampler/watchdog.h"
#include "text/escape.h"
#include "text/number.h"

struct users {
    struct watchdog *watchdog;
    struct names ids;
    char **names; /* of each id; NULL if it has none */
    uid_t asked;
};

struct users *users_new(void)
{
    /* A static binary cannot safely load the modules of the node's own C library. */
    if (!getauxval(AT_BASE))
        __nss_configure_lookup("passwd", "files");
    struct users *users = NEW(struct users, 1);
    *users = (struct users){.watchdog = watchdog_new()};
    return users;
}

void users_free(struct users *users)
{
    watchdog_free(users->watchdog);
    for (size_t i = 0; i < users->ids.count; i++)
        free(users->names[i]);
    free(users->names);
    names_free(&users->ids);
    free(users);
}

static void name_latest_id(void *context, size_t item, struct watched_thread *thread)
{
    struct users *users = context;
    (void)item;
    const char *name = watched_user_name(thread, users->asked);
    if (!name)
        return;
    struct buf text = {0};
    add_as_utf8(&text, name, strlen(name));
    users->names[users->ids.count - 1] = buf_text(&text);
}

const char *user_name(struct users *users, uid_t user)
{
    char id[NUMBER_TEXT_BYTES];
    format_count(user, id);
    size_t known = users->ids.count, number = names_add(&users->ids, id);
    if (number == known) {
        RESIZE(users->names, known + 1)[number] = NULL;
        users->asked = user;
        watchdog_for_each(users->watchdog, 1, name_latest_id, users);
    }
    return text_or(users->names[number], users->ids.items[number]);
}
