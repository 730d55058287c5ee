{{- range $component, $service := pick .Values "verifier" "predictor" }}
{{- if $service.enabled }}
{{- $this := dict "root" $ "component" $component }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "saidso.name" $this }}
  labels: {{- include "saidso.labels" $this | nindent 4 }}
spec:
  maxUnavailable: 10%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "saidso.selector" $this | nindent 6 }}
{{- if $service.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "saidso.name" $this }}
  labels: {{- include "saidso.labels" $this | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "saidso.name" $this }}}
  minReplicas: {{ $service.replicas }}
  maxReplicas: {{ $service.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $service.autoscaling.cpuPercent }}}
    {{- with $service.autoscaling.queueDepth }}
    - type: Pods
      pods:
        metric: {name: saidso_queue_depth}
        target: {type: AverageValue, averageValue: {{ quote . }}}
    {{- end }}
  behavior:
    # Each pod that goes makes all of its streams resume elsewhere.
    scaleDown:
      policies:
        - {type: Pods, value: 1, periodSeconds: 60}
{{- end }}
{{- end }}
{{- end }}
