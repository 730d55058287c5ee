image:
  # Build deploy/Dockerfile, and push it where your cluster can pull it.
  repository: saidso
  # The default is the chart's appVersion.
  tag: ""
  pullSecrets: []

auth:
  # token: bearer tokens. mtls: client certificates from the ca.crt of tls.secret.
  # mesh: none here, because a service mesh authenticates every caller.
  mode: token
  # A Secret whose key "tokens" has a line for each client: NAME TOKEN [QUOTA%].
  # Without one, the chart makes a token and keeps it across upgrades.
  tokenSecret: ""

tls:
  # A kubernetes.io/tls Secret. Without one, tokens and audio travel unencrypted.
  secret: ""

# Any pod volume source, mounted read-only at /models: for packs, checkpoints and calibrations.
# For example: {persistentVolumeClaim: {claimName: models, readOnly: true}}
modelVolume: {}

# Seconds after SIGTERM: first serving while not ready, then finishing calls.
drain:
  delay: 5
  timeout: 20

verifier:
  enabled: true
  # Any setting of `verifier-svc --help`. For example:
  #   SAIDSO_PACK: commands=/models/commands.pack
  #   SAIDSO_MODEL: /models/whisper-base
  env:
    # Keep this 1 GiB or more below the memory limit.
    SAIDSO_MAX_BUFFER_MIB: 2560
  # There is an inference thread for each CPU requested.
  resources:
    requests: {cpu: 2, memory: 4Gi}
    limits: {memory: 4Gi}
  # The least number, if autoscaling is on.
  replicas: 2
  autoscaling:
    enabled: true
    maxReplicas: 20
    cpuPercent: 60
    # Also scale on this mean of saidso_queue_depth. Needs an adapter for the custom metrics API.
    queueDepth: 0
  nodeSelector: {}
  tolerations: []
  podAnnotations: {}

predictor:
  enabled: true
  # Any setting of `predictor-svc --help`.
  env:
    SAIDSO_MAX_BUFFER_MIB: 256
  resources:
    requests: {cpu: 250m, memory: 1Gi}
    limits: {memory: 1Gi}
  replicas: 2
  autoscaling:
    enabled: true
    maxReplicas: 5
    cpuPercent: 80
  nodeSelector: {}
  tolerations: []
  podAnnotations: {}

networkPolicy:
  enabled: true
  # Who may call the services. The default is every pod of this namespace.
  clients:
    - podSelector: {}
  # Who may read metrics.
  monitors:
    - podSelector: {}
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # The servers call nothing, unless you add a trace collector or a mesh. Allow those, and DNS, here.
  egress: []

serviceMonitor:
  # Needs the Prometheus Operator.
  enabled: false
  labels: {}
