{{- range $component, $service := pick .Values "verifier" "predictor" }}
{{- if $service.enabled }}
{{- $this := dict "root" $ "component" $component }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "saidso.name" $this }}
  labels: {{- include "saidso.labels" $this | nindent 4 }}
spec:
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {{- include "saidso.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "saidso.labels" $this | nindent 8 }}
      annotations: {{- toYaml $service.podAnnotations | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $.Values.drain.delay $.Values.drain.timeout 5 }}
      imagePullSecrets: {{- toYaml $.Values.image.pullSecrets | nindent 8 }}
      nodeSelector: {{- toYaml $service.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml $service.tolerations | nindent 8 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "saidso.selector" $this | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: {{ $component }}
          image: "{{ $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          command: [{{ $component }}-svc]
          env: {{- include "saidso.env" $this | trim | nindent 12 }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: admin, containerPort: 9051}
          startupProbe:
            grpc: {port: 9051}
            periodSeconds: 1
            failureThreshold: 300
          readinessProbe:
            grpc: {port: 9051}
            periodSeconds: 2
          livenessProbe:
            grpc: {port: 9051, service: liveness}
            timeoutSeconds: 5
          resources: {{- toYaml $service.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          {{- /* Whole volumes, since a subPath would never see a rotation. */}}
          volumeMounts:
            {{- if eq $.Values.auth.mode "token" }}
            - {name: tokens, mountPath: /secrets/tokens, readOnly: true}
            {{- end }}
            {{- if $.Values.tls.secret }}
            - {name: tls, mountPath: /secrets/tls, readOnly: true}
            {{- end }}
            {{- if $.Values.modelVolume }}
            - {name: models, mountPath: /models, readOnly: true}
            {{- end }}
      volumes:
        {{- if eq $.Values.auth.mode "token" }}
        - name: tokens
          secret: {secretName: {{ include "saidso.tokenSecret" $ | quote }}}
        {{- end }}
        {{- with $.Values.tls.secret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with $.Values.modelVolume }}
        - name: models
          {{- toYaml . | nindent 10 }}
        {{- end }}
{{- end }}
{{- end }}
