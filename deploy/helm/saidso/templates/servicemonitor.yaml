{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "saidso.release" . }}
  labels: {{- include "saidso.labels" (dict "root" .) | fromYaml | merge (deepCopy .Values.serviceMonitor.labels) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "saidso.selector" (dict "root" .) | nindent 6 }}
  endpoints:
    - {port: admin, interval: 15s}
{{- end }}
