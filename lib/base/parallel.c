#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/mem.h"

struct thread {
    pthread_t id;
    void (*body)(void *shared, unsigned worker);
    void *shared;
    unsigned worker;
};

static void *thread_main(void *argument)
{
    struct thread *thread = argument;
    thread->body(thread->shared, thread->worker);
    return NULL;
}

/* The caller is worker 0. If the system refuses a thread, the others do its share. */
static void run_threads(unsigned count, void (*body)(void *, unsigned), void *shared)
{
    struct thread *threads = NEW(struct thread, count);
    unsigned started = 1;
    for (; started < count; started++) {
        threads[started] = (struct thread){.body = body, .shared = shared, .worker = started};
        if (pthread_create(&threads[started].id, NULL, thread_main, &threads[started]) != 0)
            break;
    }
    body(shared, 0);
    for (unsigned i = 1; i < started; i++)
        pthread_join(threads[i].id, NULL);
    free(threads);
}

struct loop {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t item, unsigned worker);
    void *context;
};

static void loop_body(void *shared, unsigned worker)
{
    struct loop *loop = shared;
    for (size_t item; (item = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->work(loop->context, item, worker);
}

void parallel_for(unsigned threads, size_t count,
                  void (*work)(void *context, size_t item, unsigned worker), void *context)
{
    struct loop loop = {.count = count, .work = work, .context = context};
    run_threads((unsigned)min_size(threads, count), loop_body, &loop);
}

struct batches {
    const struct batch_steps *steps;
    void *context;
    struct error *err;
    pthread_mutex_t read_lock, write_lock;
    pthread_cond_t turn_changed;
    size_t read_count, write_turn;
    atomic_bool input_over;
    bool failed;
};

static void write_in_turn(struct batches *run, unsigned worker, size_t turn,
                          const struct error *read_error)
{
    pthread_mutex_lock(&run->write_lock);
    while (run->write_turn != turn)
        pthread_cond_wait(&run->turn_changed, &run->write_lock);
    if (!run->failed && run->steps->write(run->context, worker, run->err) < 0) {
        run->failed = true;
        run->input_over = true;
        run->steps->cancel(run->context);
    }
    if (!run->failed && read_error) {
        run->failed = true;
        *run->err = *read_error;
    }
    run->write_turn++;
    pthread_cond_broadcast(&run->turn_changed);
    pthread_mutex_unlock(&run->write_lock);
}

static void batches_body(void *shared, unsigned worker)
{
    struct batches *run = shared;
    for (;;) {
        pthread_mutex_lock(&run->read_lock);
        if (run->input_over)
            break;
        struct error read_error;
        int status = run->steps->read(run->context, worker, &read_error);
        if (status <= 0)
            run->input_over = true;
        size_t turn = run->read_count++;
        pthread_mutex_unlock(&run->read_lock);

        run->steps->compute(run->context, worker);
        write_in_turn(run, worker, turn, status < 0 ? &read_error : NULL);
    }
    pthread_mutex_unlock(&run->read_lock);
}

int parallel_batches(unsigned threads, const struct batch_steps *steps, void *context,
                     struct error *err)
{
    struct batches run = {
        .steps = steps,
        .context = context,
        .err = err,
        .read_lock = PTHREAD_MUTEX_INITIALIZER,
        .write_lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_changed = PTHREAD_COND_INITIALIZER,
    };
    run_threads(threads, batches_body, &run);
    return run.failed ? -1 : 0;
}
