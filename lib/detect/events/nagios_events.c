#include "detect/events/nagios_events.h"

#include "base/cstring.h"
#include "frame/service_state.h"

static enum severity severity_of(const struct nagios_record *record)
{
    static const char *const fine[] = {"OK", "UP", NULL}, *const grave[] = {"CRITICAL", "DOWN",
                                                                            NULL};
    if (record->is_soft || record->kind == NAGIOS_HOST_DOWNTIME ||
        text_index(fine, record->state) != NOT_FOUND)
        return SEVERITY_INFO;
    return text_index(grave, record->state) != NOT_FOUND ? SEVERITY_CRITICAL : SEVERITY_WARNING;
}

int emit_nagios_event(const struct nagios_record *record, struct event_sink sink, struct error *err)
{
    static const char *const kinds[] = {[NAGIOS_SERVICE_STATE] = "service-state",
                                        [NAGIOS_HOST_STATE] = "host-state",
                                        [NAGIOS_HOST_DOWNTIME] = "downtime"};
    if (!record->is_change)
        return 0;
    bool is_downtime = record->kind == NAGIOS_HOST_DOWNTIME;
    const char *subject = is_downtime ? "Scheduled downtime" : text_or(record->service, "The host");
    const char *state = !is_downtime ? record->state : record->in_downtime ? "on" : "over";
    char *evidence = mem_format("%s is %s%s%s%s", subject, state, record->is_soft ? " (SOFT)" : "",
                                *record->text ? ": " : "", record->text);
    struct event event = {record->time,
                          {[EVENT_NODE] = record->host,
                           [EVENT_KIND] = kinds[record->kind],
                           [EVENT_CULPRIT] = record->service,
                           [EVENT_EVIDENCE] = evidence}};
    event_assess(&event, service_assessment(severity_of(record)));
    int status = event_emit(sink, &event, err);
    free(evidence);
    return status;
}
