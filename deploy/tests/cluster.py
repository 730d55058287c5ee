"""A Kubernetes API server with etcd, on loopback. It has no nodes, so it runs no pods."""

import json
import os
import secrets
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

STARTUP_SECONDS = 180


class Cluster:
    def __init__(self, kubeconfig: Path) -> None:
        self.env = os.environ | {
            "KUBECONFIG": str(kubeconfig),
            "KUBECACHEDIR": str(kubeconfig.parent / "cache"),
        }

    def run(self, *command: str, given: Any = None) -> str:
        """Runs kubectl or helm, with `given` as JSON on its input."""
        done = subprocess.run(command, input=json.dumps(given), env=self.env, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def get(self, namespace: str, kind: str) -> list[Any]:
        return json.loads(self.run("kubectl", "get", kind, "-n", namespace, "-o", "json"))["items"]

    def create(self, resource: Any, *flags: str) -> None:
        self.run("kubectl", "create", "--warnings-as-errors", "-f", "-", *flags, given=resource)

    def is_ready(self) -> bool:
        try:
            return self.run("kubectl", "get", "--raw", "/readyz") == "ok"
        except RuntimeError:
            return False


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


@contextmanager
def running(program: str, flags: dict[str, object], log: Path) -> Iterator[None]:
    command = [program, *(f"--{name}={value}" for name, value in flags.items())]
    with log.open("a") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            yield
        finally:
            process.kill()


@contextmanager
def start() -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory() as name:
        folder, token = Path(name), secrets.token_hex()
        store, peer, api = free_ports(3)
        log, key = folder / "log", folder / "accounts.key"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        server = {"server": f"https://127.0.0.1:{api}", "certificate-authority": f"{folder}/apiserver.crt"}
        kubeconfig = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        }
        (folder / "kubeconfig").write_text(json.dumps(kubeconfig))
        etcd: dict[str, object] = {
            "data-dir": folder / "etcd",
            "listen-client-urls": f"http://127.0.0.1:{store}",
            "advertise-client-urls": f"http://127.0.0.1:{store}",
            "listen-peer-urls": f"http://127.0.0.1:{peer}",
        }
        apiserver: dict[str, object] = {
            "etcd-servers": f"http://127.0.0.1:{store}",
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": api,
            "cert-dir": folder,
            "token-auth-file": folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-cluster-ip-range": "10.96.0.0/24",
            "service-account-issuer": "test",
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
        }
        with running("etcd", etcd, log), running("kube-apiserver", apiserver, log):
            cluster, deadline = Cluster(folder / "kubeconfig"), time.monotonic() + STARTUP_SECONDS
            while not cluster.is_ready():
                if time.monotonic() > deadline:
                    raise TimeoutError(log.read_text()[-4000:])
                time.sleep(0.5)
            yield cluster
