#include "detect/check/expectation.h"

#include "base/cstring.h"
#include "detect/check/words.h"
#include "text/shell_pattern.h"
#include "text/units.h"

static const struct {
    const char *name;
    enum device_kind device;
    const char *example;
} kinds[EXPECTED_KINDS] = {[EXPECTED_MOUNT] = {"mount", OF_MOUNT, "/scratch"},
                           [EXPECTED_LINK] = {"link", OF_LINK, "ib0 200Gb/s"},
                           [EXPECTED_PROCESS] = {"process", OF_SERVICE, "slurmd"},
                           [EXPECTED_GPUS] = {"gpus", OF_NODE, "8"},
                           [EXPECTED_CPUS] = {"cpus", OF_NODE, "128"},
                           [EXPECTED_MEMORY] = {"memory", OF_NODE, "512G"}};

static enum expected kind_named(const char *name)
{
    enum expected kind = EXPECTED_KINDS - 1;
    while (kind && !same_text(kinds[kind].name, name))
        kind--;
    return kind;
}

enum expected expected_named(const char *name)
{
    return glob_matches("expected.*", name) ? kind_named(strchr(name, '.') + 1) : EXPECTED_NOTHING;
}

enum device_kind expected_device_kind(enum expected kind)
{
    return kinds[kind].device;
}

/* Returns NaN if the word is no amount of this kind. A link's is given in bits. */
static double amount_of(enum expected kind, const char *word)
{
    if (kind == EXPECTED_LINK) {
        char *unit;
        double number = strtod(word, &unit);
        bool is_rate = extglob_matches("[GM]?(b/s|bps|bit/s|b)", unit, 0);
        return is_rate && number > 0 ? number * (*unit == 'G' ? 1e9 : 1e6) / 8 : NAN;
    }
    struct amount amount;
    if (kinds[kind].device != OF_NODE || !*word || scan_amount(word, &amount) != strlen(word))
        return NAN;
    bool fits = kind == EXPECTED_MEMORY
                    ? amount.dimension == IN_BYTES
                    : amount.dimension == DIMENSIONLESS && amount.value == floor(amount.value);
    return fits ? amount.value : NAN;
}

static int refuse(const struct expectation *own, struct error *err)
{
    return fail(err, "write it as: expect %s %s, and then perhaps node=PATTERN",
                kinds[own->kind].name, kinds[own->kind].example);
}

static int take_part(struct expectation *own, char *word, struct error *err)
{
    if (glob_matches("node=?*", word) && !own->nodes) {
        own->nodes = mem_strdup(strchr(word, '=') + 1);
    } else if (kinds[own->kind].device != OF_NODE && !own->device) {
        for (char *end = strchr(word, '\0');
             own->kind == EXPECTED_MOUNT && end > word + 1 && end[-1] == '/';)
            *--end = '\0';
        own->device = mem_strdup(word);
        return *word && (own->kind != EXPECTED_MOUNT || *word == '/') ? 0 : refuse(own, err);
    } else if (!isnan(own->amount) || isnan(own->amount = amount_of(own->kind, word))) {
        return refuse(own, err);
    }
    return 0;
}

int expectation_parse(struct expectation *own, const char *text, struct error *err)
{
    struct buf word = {0};
    int status = take_word(&text, &word, err);
    *own = (struct expectation){.kind = kind_named(buf_text(&word)), .amount = NAN};
    if (status == 0 && !own->kind)
        status = fail(err, "expect takes mount, link, process, gpus, cpus or memory, not '%.30s'",
                      buf_text(&word));
    while (status == 0 && *text)
        status = take_word(&text, &word, err) < 0 ? -1 : take_part(own, buf_text(&word), err);
    buf_free(&word);
    if (own->device && isnan(own->amount))
        own->amount = own->kind != EXPECTED_LINK;
    bool lacks_device = kinds[own->kind].device != OF_NODE && !own->device;
    return status == 0 && (isnan(own->amount) || lacks_device) ? refuse(own, err) : status;
}

bool expectation_is_of(const struct expectation *expectation, const char *node)
{
    return !expectation->nodes || (node && glob_matches(expectation->nodes, node));
}

void expectation_free(struct expectation *expectation)
{
    free(expectation->device);
    free(expectation->nodes);
}
