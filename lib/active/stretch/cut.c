#include "active/stretch/cut.h"

#include "active/stretch/profile.h"
#include "frame/prediction.h"
#include "label/scope.h"
#include "series/change_points.h"
#include "stream/table_builder.h"

/* What it costs to merge two windows that differ by one noticeable change. */
static const double penalty_in_windows = 0.5;

struct cutter {
    struct sink sink;
    struct survey survey;
    struct sink *surveying;
    struct table_builder table;
};

static int take_header(struct sink *sink, const struct schema *schema, struct error *err)
{
    return sink_header(((struct cutter *)sink)->surveying, schema, err);
}

static int take_row(struct sink *sink, const struct row *row, struct error *err)
{
    return sink_row(((struct cutter *)sink)->surveying, row, err);
}

static void begin_table(struct cutter *cutter)
{
    const struct survey *survey = &cutter->survey;
    table_begin(&cutter->table);
    table_add_key(&cutter->table, "node");
    table_add_key(&cutter->table, "job");
    table_add_time(&cutter->table, "start");
    table_add_time(&cutter->table, "end");
    table_add_text(&cutter->table, COLUMN_PREDICTED);
    table_add_text(&cutter->table, COLUMN_EVIDENCE);
    for (size_t i = 0; i < survey->shown_count; i++) {
        char *name =
            mem_format("%s__%s", survey->investigation.metrics.names.items[survey->shown[i]],
                       survey_metric_fills(survey, survey->shown[i]) ? "growth" : "level");
        table_add_number(&cutter->table, name);
        free(name);
    }
}

/* An edge is put on a sample, as the windows' own edges are. */
static double time_of_point(const struct survey *survey, const struct surveyed_series *series,
                            const struct profile *profile, size_t point)
{
    double period = recipe_number(&series->keys->schema->recipe, RECIPE_PERIOD,
                                  trace_of(&survey->investigation, series->node)->period);
    double time = series->span.start + round((double)point * profile->seconds / period) * period;
    return point == 0                ? series->span.start
           : point == profile->count ? series->span.end
                                     : round(time * 1e6) / 1e6;
}

static void write_stretch(struct cutter *cutter, const struct surveyed_series *series,
                          const struct profile *profile, struct rows points)
{
    const struct survey *survey = &cutter->survey;
    struct table_builder *table = &cutter->table;
    struct span span = {time_of_point(survey, series, profile, points.first),
                        time_of_point(survey, series, profile, points.end)};
    if (span_length(span) < 0.999 * series->window)
        return;
    const struct detection *detection = survey_main_detection(survey, series->node, span);
    table_put_text(table, row_key(series->keys, "node"));
    table_put_text(table, row_key(series->keys, "job"));
    table_put_number(table, span.start);
    table_put_number(table, span.end);
    table_put_text(table, detection ? detection->verdict : NULL);
    table_put_text(table, detection ? detection->evidence : NULL);
    for (size_t k = 0; k < survey->shown_count; k++) {
        double sum = 0;
        for (size_t i = points.first; i < points.end; i++)
            sum += profile->points[i * survey->shown_count + k];
        table_put_number(table,
                         round(1000 * sum / (double)(points.end - points.first)) / 1000 + 0.0);
    }
}

static bool is_short(const size_t *starts, size_t part, double least)
{
    return (double)(starts[part + 1] - starts[part]) < least;
}

/* Short parts in a row, as at a job's start, are one stretch, so that they can be asked about. */
static size_t join_short_parts(size_t *starts, size_t count, double least)
{
    size_t kept = 0;
    bool follows_short = false;
    for (size_t part = 0; part < count; part++) {
        bool joins = follows_short && is_short(starts, part, least);
        follows_short = is_short(starts, part, least);
        if (!joins)
            starts[kept++] = starts[part];
    }
    starts[kept] = starts[count];
    return kept;
}

static void cut_series(struct cutter *cutter, const struct surveyed_series *series,
                       const double *scales)
{
    struct profile profile = profile_of(&cutter->survey, series, scales);
    size_t *starts = NEW(size_t, profile.count + 1);
    size_t count =
        find_change_points(profile.points, profile.count, cutter->survey.shown_count,
                           penalty_in_windows * series->window / profile.seconds, starts);
    starts[count] = profile.count;
    count = join_short_parts(starts, count, 0.999 * series->window / profile.seconds);
    for (size_t i = 0; i < count; i++)
        write_stretch(cutter, series, &profile, (struct rows){starts[i], starts[i + 1]});
    free(starts);
    free(profile.points);
}

static int finish(struct sink *sink, struct error *err)
{
    struct cutter *cutter = (struct cutter *)sink;
    if (sink_finish(cutter->surveying, err) < 0)
        return -1;
    double *scales = profile_scales(&cutter->survey);
    begin_table(cutter);
    for (size_t i = 0; i < cutter->survey.count; i++)
        cut_series(cutter, &cutter->survey.series[i], scales);
    free(scales);
    return table_end(&cutter->table, err);
}

static void release(struct sink *sink)
{
    struct cutter *cutter = (struct cutter *)sink;
    sink_free(cutter->surveying);
    survey_free(&cutter->survey);
    free(cutter);
}

struct sink *stretch_cutter_new(struct sink *next, struct error *err)
{
    struct cutter *cutter = NEW(struct cutter, 1);
    cutter->sink =
        (struct sink){.header = take_header, .row = take_row, .finish = finish, .free = release};
    cutter->table.out = next;
    if ((cutter->surveying = survey_stage_new(&cutter->survey, true, err)))
        return &cutter->sink;
    release(&cutter->sink);
    return NULL;
}
