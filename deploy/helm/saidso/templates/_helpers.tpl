{{/* The templates of one service take (dict "root" $ "component" NAME). */}}

{{- define "saidso.release" -}}
{{- ternary .Release.Name (printf "%s-saidso" .Release.Name) (contains "saidso" .Release.Name) | trunc 44 | trimSuffix "-" -}}
{{- end -}}

{{- define "saidso.name" -}}
{{ include "saidso.release" .root }}-{{ .component }}
{{- end -}}

{{- define "saidso.tokenSecret" -}}
{{ .Values.auth.tokenSecret | default (printf "%s-tokens" (include "saidso.release" .)) }}
{{- end -}}

{{/* Without a component, this selects both services. */}}
{{- define "saidso.selector" -}}
app.kubernetes.io/name: saidso
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- with .component }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end -}}

{{- define "saidso.labels" -}}
{{ include "saidso.selector" . }}
app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end -}}

{{- define "saidso.env" -}}
{{- $values := .root.Values -}}
{{- $env := dict "SAIDSO_DRAIN_DELAY" $values.drain.delay "SAIDSO_DRAIN_TIMEOUT" $values.drain.timeout -}}
{{- if $values.tls.secret -}}
  {{- $env = merge $env (dict "SAIDSO_TLS_CERT" "/secrets/tls/tls.crt" "SAIDSO_TLS_KEY" "/secrets/tls/tls.key") -}}
{{- end -}}
{{- if eq $values.auth.mode "token" -}}
  {{- $env = set $env "SAIDSO_TOKEN_FILE" "/secrets/tokens/tokens" -}}
{{- else if eq $values.auth.mode "mtls" -}}
  {{- $_ := required "auth.mode mtls needs tls.secret" $values.tls.secret -}}
  {{- $env = set $env "SAIDSO_TLS_CLIENT_CA" "/secrets/tls/ca.crt" -}}
{{- else if eq $values.auth.mode "mesh" -}}
  {{- $env = set $env "SAIDSO_MESH_AUTHENTICATES" true -}}
{{- else -}}
  {{- fail "auth.mode must be token, mtls or mesh" -}}
{{- end -}}
{{- $env = mergeOverwrite $env (get $values .component).env -}}
{{- range $name, $value := $env }}
- name: {{ $name }}
  {{- /* Helm reads numbers as floats, and would print a large one with an exponent. */}}
  value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}
{{- /* With no CPU limit, a process would size its pools for the whole node. */}}
{{- range $name := ternary (list "SAIDSO_THREADS" "TOKIO_WORKER_THREADS") (list "TOKIO_WORKER_THREADS") (eq .component "verifier") }}
{{- if not (hasKey $env $name) }}
- name: {{ $name }}
  valueFrom:
    resourceFieldRef: {resource: requests.cpu}
{{- end }}
{{- end }}
{{- end -}}
