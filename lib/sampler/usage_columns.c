#include "sampler/usage_columns.h"

static const double least[USE_PARTS] = {[USE_CORES] = 0.02, [USE_IO] = 1 << 16};

struct usage_columns {
    char *names[USAGE_TABLES][MOST_USAGE_ROWS][USE_PARTS];
    struct use *uses;
    size_t count, capacity;
};

struct usage_columns *usage_columns_new(void)
{
    struct usage_columns *columns = NEW(struct usage_columns, 1);
    for (enum usage_table table = 0; table < USAGE_TABLES; table++)
        for (size_t row = 0; row < usage_rows(table); row++)
            for (enum usage_part part = 0; part < USE_PARTS; part++)
                columns->names[table][row][part] = usage_column_name(table, row, part);
    return columns;
}

void usage_columns_free(struct usage_columns *columns)
{
    if (!columns)
        return;
    for (enum usage_table table = 0; table < USAGE_TABLES; table++)
        for (size_t row = 0; row < usage_rows(table); row++)
            for (enum usage_part part = 0; part < USE_PARTS; part++)
                free(columns->names[table][row][part]);
    free(columns->uses);
    free(columns);
}

/* A job's user is not root, whose stepd it also holds. */
static void add_use(struct usage_columns *columns, enum usage_table table, const struct use *use,
                    bool is_root)
{
    enum usage_part key = table == USAGE_BY_USER ? USE_USER : USE_JOB;
    size_t at = table == USAGE_BY_PROGRAM ? columns->count : 0;
    while (at < columns->count && !same_text(columns->uses[at].texts[key], use->texts[key]))
        at++;
    if (at == columns->count) {
        RESERVE(columns->uses, columns->capacity, at + 1)[columns->count++] = *use;
        return;
    }
    for (enum usage_part part = USE_PROCESSES; part < USE_PARTS; part++)
        columns->uses[at].amounts[part] += use->amounts[part];
    if (!is_root)
        columns->uses[at].texts[USE_USER] = use->texts[USE_USER];
}

static void sum_up(struct usage_columns *columns, enum usage_table table,
                   const struct programs *programs, struct users *users)
{
    columns->count = 0;
    struct use use;
    uid_t user;
    for (size_t at = 0; programs_next_use(programs, &at, &use, &user);) {
        use.texts[USE_USER] = user_name(users, user);
        bool uses_any = use.amounts[USE_BYTES] > 0 || use.amounts[USE_CORES] >= least[USE_CORES];
        if (uses_any && (table != USAGE_BY_JOB || use.texts[USE_JOB]))
            add_use(columns, table, &use, user == 0);
    }
}

/* The rows go in turn to whoever has the most of each. What is too little to matter passes its turn
 * to memory. */
static struct use take_leader(struct usage_columns *columns, size_t row)
{
    static const enum usage_part turns[MOST_USAGE_ROWS] = {USE_CORES, USE_BYTES, USE_IO,
                                                           USE_CORES, USE_CORES, USE_BYTES};
    if (columns->count == 0)
        return (struct use){.amounts = {NAN, NAN, NAN, NAN, NAN, NAN, NAN}};
    struct use *best = columns->uses;
    for (enum usage_part part = turns[row];; part = part == USE_IO ? USE_CORES : USE_BYTES) {
        for (struct use *use = columns->uses; use < columns->uses + columns->count; use++)
            best = use->amounts[part] > best->amounts[part] ? use : best;
        if (best->amounts[part] >= least[part])
            break;
    }
    struct use taken = *best;
    *best = columns->uses[--columns->count];
    return taken;
}

void add_usage_columns(struct sample *sample, struct usage_columns *columns,
                       const struct programs *programs, struct users *users)
{
    /* Digits that nobody reads would only fill the history. */
    static const double steps[USE_PARTS] = {
        [USE_PROCESSES] = 1, [USE_CORES] = 1.0 / 64, [USE_BYTES] = 1 << 16, [USE_IO] = 1 << 10};
    for (enum usage_table table = 0; table < USAGE_TABLES; table++) {
        sum_up(columns, table, programs, users);
        for (size_t row = 0; row < usage_rows(table); row++) {
            struct use use = take_leader(columns, row);
            char *const *names = columns->names[table][row];
            for (enum usage_part part = 0; part < USE_PARTS; part++)
                if (names[part] && part < USE_PROCESSES)
                    sample_add_text(sample, names[part], use.texts[part]);
                else if (names[part])
                    sample_add_number(sample, NULL, names[part], NULL,
                                      round(use.amounts[part] / steps[part]) * steps[part]);
        }
    }
}
