#!/usr/bin/env bats
# The systemd unit and the Prometheus alerts, as they serve a watch with no model.
load ../cli/helpers

UNIT=$ROOT/pipelines/deploy/vitals.service

@test "the unit hides neither the machine's processes nor its links and file systems" {
    run -1 grep -E '^(ProtectProc|ProcSubset|PrivateNetwork|PrivatePIDs)=|^ProtectHome=(yes|tmpfs)' "$UNIT" "${UNIT%.service}-node.service"
}

@test "a brief OOM kill raises an alert, which ends by itself" {
    lines node,end,predicted,faults,evidence,severity,scope,action n1,60,oom-kill,oom-kill,Killed,critical,job,notify n1,80,healthy,,Clear,,,none |
        tsalert --prometheus vitals.prom >/dev/null
    promtool check metrics <vitals.prom
    read -r series value < <(grep ^vitals_alarm_timestamp vitals.prom)
    latest=$(sed -n 's/^\(vitals_verdict_timestamp[^ ]*\) .*/\1/p' vitals.prom)
    cat >alerts.yml <<END
rule_files: ["$ROOT/pipelines/deploy/vitals.rules.yml"]
tests:
  - interval: 1m
    input_series:
      - {series: '$series', values: _ _ ${value}x30}
      - {series: '$latest', values: 0+60x32}
    alert_rule_test:
      - eval_time: 3m
        alertname: NodeIncident
        exp_alerts:
          - exp_labels: {node: n1, verdict: oom-kill, severity: critical, scope: job, action: notify}
            exp_annotations: {summary: n1 had oom-kill in the last 15 minutes}
      - {eval_time: 17m, alertname: NodeIncident}
END
    promtool test rules alerts.yml
}

@test "a node that is only unusual raises a warning and no page, and a model's anomalous still pages" {
    lines node,end,predicted,since,evidence n1,60,anomalous,0,Odd | tsalert --prometheus detector.prom >/dev/null
    lines node,end,predicted n2,60,anomalous | tsalert --prometheus model.prom >/dev/null
    promtool check metrics <detector.prom
    cat >alerts.yml <<END
rule_files: ["$ROOT/pipelines/deploy/vitals.rules.yml"]
tests:
  - interval: 1m
    input_series:
$(grep -hE '^vitals_(alarm\{|warning|evidence)' ./*.prom | sed "s/\(.*\) \(.*\)/      - {series: '\1', values: \2x9}/")
    alert_rule_test:
      - eval_time: 5m
        alertname: NodeAnomalous
        exp_alerts:
          - exp_labels: {node: n2, severity: critical}
            exp_annotations: {summary: n2 is anomalous, scope: "", action: notify, evidence: "", culprit: ""}
      - {eval_time: 5m, alertname: NodeWarning}
      - eval_time: 5m
        alertname: NodeUnusual
        exp_alerts:
          - exp_labels: {node: n1, verdict: anomalous, severity: warning}
            exp_annotations: {summary: "n1 is unusual, with no known fault", evidence: Odd}
END
    promtool test rules alerts.yml
}

@test "a link that went down for a moment pages, and a warning that has ended does not" {
    tscheck "$DATA/cases/link-flap.csv" | tsalert --prometheus link.prom >/dev/null
    lines node,end,predicted,faults,severity,scope,action n9,60,network-loss,network-loss,warning,shared,notify |
        tsalert --prometheus loss.prom >/dev/null
    cat >alerts.yml <<END
rule_files: ["$ROOT/pipelines/deploy/vitals.rules.yml"]
tests:
  - interval: 1m
    input_series:
$(grep -hE '^vitals_(alarm|verdict)_timestamp' ./*.prom | sed "s/\(.*\) \(.*\)/      - {series: '\1', values: \2x9}/")
    promql_expr_test:
      - eval_time: 5m
        expr: count by (verdict, scope) (ALERTS{severity="critical"})
        exp_samples: [{labels: '{verdict="network-loss",scope="node"}', value: 1}]
END
    promtool test rules alerts.yml
}
