#include "inject/stressor.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/rng.h"
#include "base/stop.h"
#include "base/ticker.h"

enum {
    MIB = 1 << 20,
    PAGE_BYTES = 4096,
    BLOCK_BYTES = 256 << 10,
    MESSAGE_BYTES = 1024,
    STACK_BYTES = 256 << 10,
};
static const double TICK_SECONDS = 0.1;

struct worker {
    struct rng rng;
    int to, from; /* descriptors of its pipes or its connection */
};

/* The functions return false on failure, with errno set. */
struct stressor {
    const char *name;
    double default_rate; /* 0 means as fast as it can */
    size_t default_limit;
    bool (*prepare)(void); /* optional */
    /* A leak has `take`, which takes one more unit. The others have `operate`, which each worker
     * calls in a loop, after the optional `connect`. */
    bool (*take)(void);
    bool (*connect)(struct worker *worker);
    bool (*operate)(struct worker *worker);
    bool uses_path;
};

/* The threads outlive stressor_run, so what they use is static. */
static const struct stressor *stressor;
static struct stress_settings settings;
static int file;
static char *region;
static size_t region_bytes;
static _Alignas(PAGE_BYTES) char block[BLOCK_BYTES];
static atomic_size_t operations;
static atomic_int worker_errno;

static bool start_thread(void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int status = pthread_create(&thread, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    errno = status;
    return status == 0;
}

/* Reserves address space for the limit. Pages are taken only when they are first written. */
static bool map_memory(int sharing)
{
    region_bytes = settings.limit * MIB;
    region = mmap(NULL, region_bytes, PROT_READ | PROT_WRITE,
                  sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return region != MAP_FAILED;
}

static bool map_private_memory(void)
{
    return map_memory(MAP_PRIVATE);
}

static bool map_shared_memory(void)
{
    return map_memory(MAP_SHARED);
}

static bool take_memory(void)
{
    static size_t taken;
    for (size_t end = taken + MIB; taken < end; taken += PAGE_BYTES)
        region[taken] = 1;
    return true;
}

static bool raise_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return false;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

static bool take_file(void)
{
    return open("/dev/null", O_RDONLY) >= 0;
}

static void *sleep_until_exit(void *unused)
{
    while (pause() < 0)
        continue;
    return unused;
}

static bool take_thread(void)
{
    return start_thread(sleep_until_exit, NULL);
}

static pid_t fork_and_exit(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return child;
}

static bool take_zombie(void)
{
    return fork_and_exit() > 0;
}

/* The file has no name, so its space is freed however the process ends. */
static bool create_file(int flags)
{
    struct rng rng = {0};
    for (size_t i = 0; i < sizeof block; i++) /* so that no file system compresses it */
        block[i] = (char)rng_next(&rng);
    file = open(settings.path, O_TMPFILE | O_WRONLY | flags, 0600);
    return file >= 0;
}

static bool create_buffered_file(void)
{
    return create_file(0);
}

static bool create_direct_file(void)
{
    return create_file(O_DIRECT | O_DSYNC) &&
           fallocate(file, 0, 0, (off_t)(settings.limit * MIB)) == 0;
}

static bool take_space(void)
{
    for (size_t written = 0; written < MIB; written += sizeof block)
        if (write(file, block, sizeof block) < 0)
            return false;
    return true;
}

static bool write_random_block(struct worker *worker)
{
    off_t index = rng_below(&worker->rng, (uint32_t)(settings.limit * (MIB / BLOCK_BYTES)));
    return pwrite(file, block, sizeof block, index * BLOCK_BYTES) >= 0;
}

static bool spin(struct worker *worker)
{
    for (int i = 0; i < 100000; i++)
        worker->rng.state = rng_next(&worker->rng);
    return true;
}

static bool fork_and_wait(struct worker *worker)
{
    (void)worker;
    pid_t child = fork_and_exit();
    return child > 0 && waitpid(child, NULL, 0) == child;
}

static char *random_page(struct worker *worker)
{
    uint32_t pages = (uint32_t)((region_bytes + PAGE_BYTES - 1) / PAGE_BYTES);
    return region + (size_t)rng_below(&worker->rng, pages) * PAGE_BYTES;
}

static bool write_random_page(struct worker *worker)
{
    __atomic_fetch_add(random_page(worker), 1, __ATOMIC_RELAXED);
    return true;
}

static bool map_file(void)
{
    struct stat status;
    if ((file = open(settings.path, O_RDONLY)) < 0 || fstat(file, &status) < 0)
        return false;
    region_bytes = (size_t)status.st_size;
    region = mmap(NULL, region_bytes, PROT_READ, MAP_SHARED, file, 0);
    return region != MAP_FAILED && madvise(region, region_bytes, MADV_RANDOM) == 0;
}

static bool read_random_page(struct worker *worker)
{
    (void)*(volatile char *)random_page(worker);
    return true;
}

/* The far end of a worker's pipes or connection, which sends back what it receives. */
static void *echo(void *argument)
{
    const struct worker *peer = argument;
    char message[MESSAGE_BYTES];
    for (ssize_t size; (size = read(peer->from, message, sizeof message)) > 0;)
        if (write(peer->to, message, (size_t)size) < 0)
            break;
    return NULL;
}

/* A worker's peer follows it in memory. */
static bool connect_pipes(struct worker *worker)
{
    int out[2], back[2];
    if (pipe(out) < 0 || pipe(back) < 0)
        return false;
    worker[0].to = out[1], worker[0].from = back[0];
    worker[1].to = back[1], worker[1].from = out[0];
    return start_thread(echo, worker + 1);
}

static bool connect_loopback(struct worker *worker)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    int server, on = 1;
    if (listener < 0 || client < 0 || bind(listener, (struct sockaddr *)&address, size) < 0 ||
        listen(listener, 1) < 0 || getsockname(listener, (struct sockaddr *)&address, &size) < 0 ||
        setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) < 0 ||
        connect(client, (struct sockaddr *)&address, size) < 0 ||
        (server = accept(listener, NULL, NULL)) < 0)
        return false;
    close(listener);
    worker[0].to = worker[0].from = client;
    worker[1].to = worker[1].from = server;
    return start_thread(echo, worker + 1);
}

static bool exchange_message(struct worker *worker)
{
    char reply[MESSAGE_BYTES];
    return write(worker->to, block, sizeof reply) >= 0 &&
           read(worker->from, reply, sizeof reply) >= 0;
}

static const struct stressor stressors[] = {
    {"spin", .operate = spin},
    {"switch", .connect = connect_pipes, .operate = exchange_message},
    {"fork", .operate = fork_and_wait},
    {"io", 0, 256, create_direct_file, .operate = write_random_block, .uses_path = true},
    {"tcp", 50, .connect = connect_loopback, .operate = exchange_message},
    {"touch", 0, 256, map_private_memory, .operate = write_random_page},
    {"reread", 0, 0, map_file, .operate = read_random_page, .uses_path = true},
    {"memory", 10, 1024, map_private_memory, .take = take_memory},
    {"shared", 10, 1024, map_shared_memory, .take = take_memory},
    {"space", 1, 256, create_buffered_file, .take = take_space, .uses_path = true},
    {"files", 50, 4000, raise_file_limit, .take = take_file},
    {"threads", 10, 1000, .take = take_thread},
    {"zombies", 10, 1000, .take = take_zombie},
};

static void *work(void *worker)
{
    double tick = 0;
    while (settings.rate > 0 ? await_tick(1 / settings.rate, &tick) : !stop_requested()) {
        if (!stressor->operate(worker)) {
            worker_errno = errno;
            break;
        }
        operations++;
    }
    return NULL;
}

static bool run_workers(void)
{
    static struct worker workers[2 * MAX_STRESS_WORKERS];
    double end = monotonic_seconds() + settings.seconds, tick = 0;
    for (size_t i = 0; i < settings.workers; i++) {
        struct worker *worker = &workers[2 * i];
        worker->rng = rng_for(0, i);
        if ((stressor->connect && !stressor->connect(worker)) || !start_thread(work, worker))
            return false;
    }
    while (!worker_errno && monotonic_seconds() < end && await_tick(TICK_SECONDS, &tick))
        continue;
    errno = worker_errno;
    return errno == 0;
}

/* Catches up with the rate at each tick, and holds what it has once it reaches the limit. */
static bool run_leak(void)
{
    double start = monotonic_seconds(), elapsed = 0, tick = 0;
    while (elapsed < settings.seconds && await_tick(TICK_SECONDS, &tick)) {
        elapsed = fmin(monotonic_seconds() - start, settings.seconds);
        size_t due = (size_t)fmin(round(settings.rate * elapsed), (double)settings.limit);
        for (; operations < due && !stop_requested(); operations++)
            if (!stressor->take())
                return false;
    }
    return true;
}

int stressor_run(const char *name, const struct stress_settings *given, double *amount,
                 struct error *err)
{
    for (size_t i = 0; i < sizeof stressors / sizeof *stressors; i++)
        if (strcmp(stressors[i].name, name) == 0)
            stressor = &stressors[i];
    if (!stressor)
        return fail_usage(err, "no stressor '%s'", name);
    if (stressor->uses_path && !given->path)
        return fail_usage(err, "%s needs --path", name);
    settings = *given;
    settings.rate = given->rate > 0 ? given->rate : stressor->default_rate;
    settings.limit = given->limit ? given->limit : stressor->default_limit;

    bool succeeded = (!stressor->prepare || stressor->prepare()) &&
                     (stressor->take ? run_leak() : run_workers());
    int cause = errno;
    while (stressor->take == take_zombie && wait(NULL) > 0)
        continue;
    *amount = (double)operations;
    if (succeeded)
        return 0;
    return fail(err, "%s: stopped after %.0f: %s", stressor->uses_path ? settings.path : name,
                *amount, strerror(cause));
}
