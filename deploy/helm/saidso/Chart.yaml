apiVersion: v2
name: saidso
description: Verifies keyword hits in speech, and predicts how reliably a term will be found
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
