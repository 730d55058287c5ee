{{- range $component, $service := pick .Values "verifier" "predictor" }}
{{- if $service.enabled }}
{{- $this := dict "root" $ "component" $component }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "saidso.name" $this }}
  labels: {{- include "saidso.labels" $this | nindent 4 }}
spec:
  selector: {{- include "saidso.selector" $this | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: {{ if $.Values.tls.secret }}tls{{ else }}grpc{{ end }}}
---
# Resolves to every ready pod, for client-side balancing.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "saidso.name" $this }}-headless
  labels: {{- include "saidso.labels" $this | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "saidso.selector" $this | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: admin, port: 9051, targetPort: admin}
{{- end }}
{{- end }}
