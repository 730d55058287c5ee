"""Installs the chart in namespaces that enforce the restricted Pod Security level."""

import json
import os
import subprocess
import unittest
from pathlib import Path
from typing import Any

import cluster

CHART = str(Path(__file__).parents[1] / "helm/saidso")

# Stands in for the Prometheus Operator's definition, and so checks none of a ServiceMonitor's fields.
SERVICE_MONITORS = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "servicemonitors.monitoring.coreos.com"},
    "spec": {
        "group": "monitoring.coreos.com",
        "scope": "Namespaced",
        "names": {"kind": "ServiceMonitor", "plural": "servicemonitors"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {
                    "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
                },
            }
        ],
    },
}


def environment(pod: Any) -> dict[str, str | None]:
    return {entry["name"]: entry.get("value") for entry in pod["spec"]["containers"][0]["env"]}


class Chart(unittest.TestCase):
    cluster: cluster.Cluster

    @classmethod
    def setUpClass(cls) -> None:
        cls.cluster = cls.enterClassContext(cluster.start())
        cls.cluster.create(SERVICE_MONITORS)

    def helm(self, verb: str, namespace: str, values: Any) -> str:
        return self.cluster.run("helm", verb, "saidso", CHART, "-n", namespace, "-f", "-", given=values)

    def install(self, namespace: str, values: Any) -> dict[str, Any]:
        """Returns a pod of each Deployment, which the API server has admitted, by component."""
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        self.cluster.create(
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace, "labels": labels}}
        )
        self.cluster.run("kubectl", "create", "serviceaccount", "default", "-n", namespace)
        self.helm("install", namespace, values)
        pods = {}
        for deployment in self.cluster.get(namespace, "deployments"):
            pod = {"apiVersion": "v1", "kind": "Pod", **deployment["spec"]["template"]}
            pod["metadata"] |= {"name": deployment["metadata"]["name"], "namespace": namespace}
            self.cluster.create(pod, "--dry-run=server")
            self.assert_settings_exist(pod)
            pods[pod["metadata"]["labels"]["app.kubernetes.io/component"]] = pod
        for service in self.cluster.get(namespace, "services"):
            selector = service["spec"]["selector"].items()
            self.assertEqual(sum(selector <= pod["metadata"]["labels"].items() for pod in pods.values()), 1)
        return pods

    def assert_settings_exist(self, pod: Any) -> None:
        program = Path(os.environ["SAIDSO_BIN"], *pod["spec"]["containers"][0]["command"])
        usage = subprocess.run([program, "--help"], check=True, capture_output=True, text=True).stdout
        for name in environment(pod).keys() - {"TOKIO_WORKER_THREADS"}:
            self.assertIn(f"{name}=", usage)

    def test_the_defaults_are_restricted_authenticated_and_scaled(self) -> None:
        pods = self.install("defaults", {})
        counts = {
            "deployments": 2,
            "services": 4,
            "hpa": 2,
            "pdb": 2,
            "networkpolicies": 1,
            "servicemonitors": 0,
        }
        self.assertEqual({kind: len(self.cluster.get("defaults", kind)) for kind in counts}, counts)
        for pod in pods.values():
            self.assertIn("SAIDSO_TOKEN_FILE", environment(pod))
            self.assertEqual(pod["spec"]["containers"][0]["readinessProbe"]["grpc"]["port"], 9051)

        def token() -> str:
            return self.cluster.run(
                "kubectl", "get", "-n", "defaults", "secret/saidso-tokens", "-o=jsonpath={.data}"
            )

        first = token()
        self.helm("upgrade", "defaults", {})
        self.assertEqual(token(), first)

        # Shows that the level is enforced at all.
        del pods["verifier"]["spec"]["containers"][0]["securityContext"]
        with self.assertRaisesRegex(RuntimeError, "violates PodSecurity"):
            self.cluster.create(pods["verifier"], "--dry-run=server")

    def test_the_options(self) -> None:
        settings = {"SAIDSO_PACK": "a=/models/a.pack,/models/b.pack", "SAIDSO_MAX_MESSAGE_BYTES": 8_000_000}
        values = {
            "auth": {"mode": "mtls"},
            "tls": {"secret": "certificates"},
            "modelVolume": {"persistentVolumeClaim": {"claimName": "models"}},
            "verifier": {"env": settings, "autoscaling": {"queueDepth": 4}},
            "predictor": {"autoscaling": {"enabled": False}},
            "networkPolicy": {"monitors": []},
            "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
        }
        verifier = self.install("options", values)["verifier"]
        expected = {name: str(value) for name, value in settings.items()} | {
            "SAIDSO_TLS_CLIENT_CA": "/secrets/tls/ca.crt"
        }
        self.assertLessEqual(expected.items(), environment(verifier).items())
        self.assertEqual([volume["name"] for volume in verifier["spec"]["volumes"]], ["tls", "models"])
        [scaler] = self.cluster.get("options", "hpa")
        self.assertIn("saidso_queue_depth", json.dumps(scaler["spec"]["metrics"]))
        [policy] = self.cluster.get("options", "networkpolicies")
        self.assertEqual([rule["ports"][0]["port"] for rule in policy["spec"]["ingress"]], ["grpc"])
        self.assertEqual(len(self.cluster.get("options", "servicemonitors")), 1)

    def test_authentication_is_off_only_when_a_mesh_is_named(self) -> None:
        pods = self.install("mesh", {"auth": {"mode": "mesh"}, "predictor": {"enabled": False}})
        self.assertEqual([environment(pod)["SAIDSO_MESH_AUTHENTICATES"] for pod in pods.values()], ["true"])
        for mode, cause in [("none", "must be token, mtls or mesh"), ("mtls", "needs tls.secret")]:
            with self.assertRaisesRegex(RuntimeError, cause):
                self.helm("template", "mesh", {"auth": {"mode": mode}})
