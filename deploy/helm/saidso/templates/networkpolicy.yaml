{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "saidso.release" . }}
  labels: {{- include "saidso.labels" (dict "root" .) | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "saidso.selector" (dict "root" .) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $port, $peers := dict "grpc" .Values.networkPolicy.clients "admin" .Values.networkPolicy.monitors }}
    {{- /* A rule with no peers would admit everyone. */}}
    {{- if $peers }}
    - ports: [{port: {{ $port }}}]
      from: {{- toYaml $peers | nindent 8 }}
    {{- end }}
    {{- end }}
  egress: {{- toYaml .Values.networkPolicy.egress | nindent 4 }}
{{- end }}
