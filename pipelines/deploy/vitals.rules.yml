# Prometheus alerts on what tsalert --prometheus writes. Only those with the severity critical should
# page: they are for a fault that is critical, or that calls for a drain.
groups:
  - name: vitals
    rules:
      # The verdict is no label of the alert, which would start its wait again at each change.
      - alert: NodeAnomalous
        expr: >-
          max without (verdict, severity, scope, action)
          (vitals_alarm{severity="critical"} or vitals_alarm{action="drain"})
        for: 2m
        labels:
          severity: critical
        annotations: &lasting
          summary: >-
            {{ $labels.node }} is
            {{ with printf "vitals_alarm{node=%q}" $labels.node | query }}{{ . | first | label "verdict" }}{{ end }}
          scope: >-
            {{ with printf "vitals_alarm{node=%q}" $labels.node | query }}{{ . | first | label "scope" }}{{ end }}
          action: >-
            {{ with printf "vitals_alarm{node=%q}" $labels.node | query }}{{ . | first | label "action" }}{{ end }}
          evidence: >-
            {{ with printf "vitals_evidence_info{node=%q}" $labels.node | query }}{{ . | first | label "evidence" }}{{ end }}
          culprit: >-
            {{ with printf "vitals_evidence_info{node=%q}" $labels.node | query }}{{ . | first | label "culprit" }}{{ end }}
      # Work is slowed, a limit is within reach, or the node has no data.
      - alert: NodeWarning
        expr: >-
          max without (verdict, severity, scope, action)
          (vitals_alarm{severity="warning", action!="drain"} unless ignoring (severity, scope, action) vitals_warning)
        for: 2m
        labels:
          severity: warning
        annotations: *lasting
      # A detector has found it unusual.
      - alert: NodeUnusual
        expr: vitals_warning == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }} is unusual, with no known fault"
          evidence: >-
            {{ with printf "vitals_evidence_info{node=%q}" $labels.node | query }}{{ . | first | label "evidence" }}{{ end }}
      # These verdicts may clear within a minute, too soon for the first alert. Each is dated by the
      # node's own latest verdict, as its clock may be off.
      - alert: NodeIncident
        expr: >-
          ((vitals_alarm_timestamp_seconds{severity="critical", verdict=~"oom-kill|reboot|hardware-error|network-loss"}
          or vitals_alarm_timestamp_seconds{action="drain"})
          - ignoring (verdict, severity, scope, action) group_left vitals_verdict_timestamp_seconds) > -900
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.node }} had {{ $labels.verdict }} in the last 15 minutes"
      # These two ask whether a time still moves, and not what it is.
      - alert: NodeStale
        expr: >-
          (changes(vitals_verdict_timestamp_seconds[30m]) == 0 and vitals_verdict_timestamp_seconds offset 30m)
          unless ignoring (verdict) vitals_anomalous == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }} has had no new verdict for half an hour"
      - alert: VitalsStale
        expr: max(changes(vitals_verdict_timestamp_seconds[10m])) == 0 or absent(vitals_anomalous)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: vitals has given no verdict for ten minutes
      - alert: VitalsDown
        expr: time() - vitals_heartbeat_timestamp_seconds > 120
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: vitals-watch has stopped, or cannot write its file
      - alert: NodeClockSkew
        expr: vitals_clock_skew_seconds
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "the clock of {{ $labels.node }} is off by {{ $value | humanizeDuration }}"
