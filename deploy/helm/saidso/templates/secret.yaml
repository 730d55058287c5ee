{{- if and (eq .Values.auth.mode "token") (not .Values.auth.tokenSecret) }}
{{- $name := include "saidso.tokenSecret" . }}
{{- $token := lookup "v1" "Secret" .Release.Namespace $name | dig "data" "token" "" | b64dec | default (randAlphaNum 48) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "saidso.labels" (dict "root" .) | nindent 4 }}
data:
  # For clients.
  token: {{ b64enc $token }}
  # For the servers.
  tokens: {{ printf "default %s 100%%\n" $token | b64enc }}
{{- end }}
