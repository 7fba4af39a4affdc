# For promtool test rules.
rule_files: [../../pipelines/deploy/vitals.rules.yml]
tests:
  - name: a diagnosis that alternates is one alert, and only what is critical or drains pages
    interval: 1m
    input_series:
      - {series: 'vitals_alarm{node="n1",verdict="memleak",severity="critical",action="notify"}', values: 1 stale 1 stale 1}
      - {series: 'vitals_alarm{node="n1",verdict="membw",severity="critical",action="notify"}', values: _ 1 stale 1 stale}
      - {series: 'vitals_evidence_info{node="n1",verdict="membw",culprit="lmp",evidence="It grew"}', values: _ 1 stale 1 stale}
      - {series: 'vitals_anomalous{node="n2",verdict="healthy"}', values: 0x5}
      - {series: 'vitals_alarm{node="n3",verdict="anomalous",severity="warning",action="none"}', values: 1x5}
      - {series: 'vitals_warning{node="n3",verdict="anomalous"}', values: 1x5}
      - {series: 'vitals_alarm{node="n4",verdict="memory-leak",severity="warning",scope="job",action="notify"}', values: 1x5}
      - {series: 'vitals_alarm{node="n5",verdict="slow-disk",severity="warning",scope="node",action="drain"}', values: 1x5}
    alert_rule_test:
      - {eval_time: 1m, alertname: NodeAnomalous}
      - eval_time: 3m
        alertname: NodeAnomalous
        exp_alerts:
          - exp_labels: {node: n1, severity: critical}
            exp_annotations: {summary: n1 is membw, scope: "", action: notify, evidence: It grew, culprit: lmp}
          - exp_labels: {node: n5, severity: critical}
            exp_annotations: {summary: n5 is slow-disk, scope: node, action: drain, evidence: "", culprit: ""}
      - eval_time: 3m
        alertname: NodeWarning
        exp_alerts:
          - exp_labels: {node: n4, severity: warning}
            exp_annotations: {summary: n4 is memory-leak, scope: job, action: notify, evidence: "", culprit: ""}
      - eval_time: 3m
        alertname: NodeUnusual
        exp_alerts:
          - exp_labels: {node: n3, verdict: anomalous, severity: warning}
            exp_annotations: {summary: "n3 is unusual, with no known fault", evidence: ""}

  - name: one stale node is seen, and a clock that is a day ahead hides nothing
    interval: 1m
    input_series:
      - {series: 'vitals_anomalous{node="n1",verdict="healthy"}', values: 0x90}
      - {series: 'vitals_anomalous{node="n2",verdict="healthy"}', values: 0x90}
      - {series: 'vitals_verdict_timestamp_seconds{node="n1"}', values: 86400+60x9 86940x80}
      - {series: 'vitals_verdict_timestamp_seconds{node="n2"}', values: 0+60x59 3540x30}
      - {series: 'vitals_alarm_timestamp_seconds{node="n1",verdict="reboot",severity="critical",scope="node",action="notify"}', values: 80000x90}
      - {series: 'vitals_alarm_timestamp_seconds{node="n2",verdict="oom-kill",severity="critical",scope="job",action="notify"}', values: _ 60x89}
      - {series: 'vitals_clock_skew_seconds{node="n1"}', values: 86400x90}
      - {series: vitals_heartbeat_timestamp_seconds, values: 0+60x69 4140x20}
    alert_rule_test:
      - eval_time: 2m
        alertname: NodeIncident
        exp_alerts:
          - exp_labels: {node: n2, verdict: oom-kill, severity: critical, scope: job, action: notify}
            exp_annotations: {summary: n2 had oom-kill in the last 15 minutes}
      - {eval_time: 17m, alertname: NodeIncident}
      - eval_time: 11m
        alertname: NodeClockSkew
        exp_alerts:
          - exp_labels: {node: n1, severity: warning}
            exp_annotations: {summary: the clock of n1 is off by 1d 0h 0m 0s}
      - {eval_time: 35m, alertname: NodeStale}
      - eval_time: 46m
        alertname: NodeStale
        exp_alerts:
          - exp_labels: {node: n1, severity: warning}
            exp_annotations: {summary: n1 has had no new verdict for half an hour}
      - {eval_time: 70m, alertname: VitalsStale}
      - eval_time: 76m
        alertname: VitalsStale
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: vitals has given no verdict for ten minutes}
      - {eval_time: 70m, alertname: VitalsDown}
      - eval_time: 74m
        alertname: VitalsDown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "vitals-watch has stopped, or cannot write its file"}
