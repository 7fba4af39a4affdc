#include "collector/series_namer.h"

/* The first of these that a series has names its node. */
static const char *const node_labels[] = {"node", "nodename", "hostname", "Hostname",
                                          "host", "instance", NULL};
/* These are left out of column names too: they differ between similar nodes, so one node's model
 * could not read another. */
static const char *const unnamed_labels[] = {"__name__", "job", "UUID", NULL};
/* The labels of dcgm-exporter that tell its series apart. Those that it takes from a pod may have
 * any name, so they cannot be listed instead. */
static const char *const dcgm_labels[] = {
    "gpu",      "device", "modelName", "pci_bus_id",  "GPU_I_PROFILE", "GPU_I_ID",     "nvlink",
    "nvswitch", "cpu",    "cpucore",   "clock_event", "xid",           "health_watch", NULL};

void series_namer_free(struct series_namer *namer)
{
    buf_free(&namer->name);
    names_free(&namer->labels);
    names_free(&namer->columns);
}

static bool has_name(const char *label, const char *name)
{
    return name && strncmp(label, name, strlen(name)) == 0 && label[strlen(name)] == '=';
}

static bool is_among(const char *label, const char *const *names)
{
    while (*names && !has_name(label, *names))
        names++;
    return *names != NULL;
}

static const char *label_value(const struct series_namer *namer, const char *name)
{
    for (size_t i = 0; i < namer->labels.count; i++)
        if (has_name(namer->labels.items[i], name))
            return namer->labels.items[i] + strlen(name) + 1;
    return NULL;
}

static bool metric_starts_with(const struct series_namer *namer, const char *prefix)
{
    return strncmp(text_or(label_value(namer, "__name__"), ""), prefix, strlen(prefix)) == 0;
}

/* Returns whether the label `node` is a NUMA node's number, or a side of a DRBD pair. */
static bool node_is_device(const struct series_namer *namer)
{
    const char *node = label_value(namer, "node");
    if (!node || same_text(namer->node_label, "node"))
        return false;
    bool is_number = *node && !node[strspn(node, "0123456789")];
    return (is_number && (label_value(namer, "instance") || label_value(namer, "__name__"))) ||
           metric_starts_with(namer, "node_drbd_");
}

static bool names_target(const struct series_namer *namer, const char *label)
{
    if (has_name(label, "node"))
        return !node_is_device(namer);
    return is_among(label, node_labels) || is_among(label, unnamed_labels) ||
           has_name(label, namer->node_label);
}

void series_drop_job_labels(struct series_namer *namer)
{
    if (!metric_starts_with(namer, "DCGM_"))
        return;
    struct names kept = {0};
    for (size_t i = 0; i < namer->labels.count; i++) {
        const char *label = namer->labels.items[i];
        if (is_among(label, dcgm_labels) || has_name(label, "node") || names_target(namer, label))
            names_add(&kept, label);
    }
    names_free(&namer->labels);
    namer->labels = kept;
}

char *series_node(const struct series_namer *namer)
{
    const char *node = label_value(namer, namer->node_label);
    /* The nodename of node_uname_info must not part it from the other series of its target. */
    bool skips_nodename =
        metric_starts_with(namer, "node_uname_info") && label_value(namer, "instance");
    for (const char *const *label = node_labels + node_is_device(namer); *label && !node; label++)
        if (!skips_nodename || strcmp(*label, "nodename") != 0)
            node = label_value(namer, *label);
    const char *colon = node ? strrchr(node, ':') : NULL;
    bool has_port = colon && !colon[1 + strspn(colon + 1, "0123456789")] &&
                    (colon == strchr(node, ':') || colon[-1] == ']');
    return has_port ? mem_text(node, (size_t)(colon - node)) : mem_strdup(node);
}

static const char *name_column(struct series_namer *namer, bool with_target)
{
    struct buf *name = &namer->name;
    name->length = 0;
    buf_add_text(name, text_or(label_value(namer, "__name__"), "value"));
    size_t bare = name->length;
    for (size_t i = 0; i < namer->labels.count; i++) {
        const char *label = namer->labels.items[i];
        if (!has_name(label, "__name__") && (with_target || !names_target(namer, label))) {
            buf_add_char(name, name->length == bare ? '{' : ',');
            buf_add_text(name, label);
        }
    }
    buf_add_text(name, name->length == bare ? "" : "}");
    return buf_text(name);
}

/* Two exporters of one node may have a metric of one name. The first keeps the short one. */
const char *series_column(struct series_namer *namer, const char *node)
{
    free(names_sort(&namer->labels));
    char *by_target = mem_format("%s\n\n%s", text_or(node, ""), name_column(namer, true));
    char *by_name = mem_format("%s\n%s", text_or(node, ""), name_column(namer, false));
    if (names_find(&namer->columns, by_name) == NOT_FOUND) {
        names_add(&namer->columns, by_name);
        names_add(&namer->columns, by_target);
    }
    const char *name = name_column(namer, names_find(&namer->columns, by_target) == NOT_FOUND);
    free(by_target);
    free(by_name);
    names_free(&namer->labels);
    return name;
}

const char *series_field_column(struct buf *to, const char *series, size_t measurement_length,
                                const char *field)
{
    to->length = 0;
    buf_add(to, series, measurement_length);
    buf_add_text(to, measurement_length ? "_" : "");
    buf_add_text(to, field);
    buf_add_text(to, series + measurement_length);
    return buf_text(to);
}
