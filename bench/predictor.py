"""Measure the predictor's start, throughput, latency and memory, on one core and on loopback.

    pip install ./python
    python bench/predictor.py target/release

The server caches no rating. Linux only.
"""

import os
import queue
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import grpc
from saidso.v1 import predictor_pb2 as messages
from saidso.v1.predictor_pb2_grpc import TermReliabilityServiceStub
from saidso_client import Client

USAGE = Path(__file__).parent.parent / "shared/reliability/data/usage.tsv"
Request = TypeVar("Request")


def seconds(call: Callable[[Request], object], request: Request) -> float:
    start = time.perf_counter()
    call(request)
    return time.perf_counter() - start


def latency(call: Callable[[str], object], texts: list[str]) -> str:
    times = sorted(1000 * seconds(call, text) for text in texts[::5])
    return f"p50 {times[len(times) // 2]:.2f} ms, p99 {times[len(times) * 99 // 100]:.2f} ms"


def typing_latency(stub: TermReliabilityServiceStub, texts: list[str]) -> str:
    requests: queue.SimpleQueue[messages.StreamingPredictRequest | None] = queue.SimpleQueue()
    responses = stub.StreamingPredict(iter(requests.get, None))

    def ask(text: str) -> None:
        requests.put(messages.StreamingPredictRequest(term=messages.Term(text=text)))
        next(responses)

    try:
        return latency(ask, texts)
    finally:
        requests.put(None)


def start_server(binaries: Path) -> tuple[subprocess.Popen[bytes], TermReliabilityServiceStub, Client]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    core = str(max(os.sched_getaffinity(0)))
    flags = ["--listen", address, "--admin-listen", "127.0.0.1:0", "--log-level", "warn"]
    start = time.perf_counter()
    server = subprocess.Popen(["taskset", "-c", core, binaries / "predictor-svc", *flags])
    while server.poll() is None:
        # A channel of its own for each try, since a refused one backs off for a second.
        options = [("grpc.max_receive_message_length", -1), ("grpc.use_local_subchannel_pool", 1)]
        stub = TermReliabilityServiceStub(grpc.insecure_channel(address, options))
        try:
            stub.PredictTerms(messages.PredictTermsRequest(terms=[messages.Term(text="go")]))
        except grpc.RpcError:
            time.sleep(0.005)
        else:
            print(f"start to first answer: {1000 * (time.perf_counter() - start):.0f} ms")
            return server, stub, Client(address)
    sys.exit("the server stopped")


def measure(stub: TermReliabilityServiceStub, client: Client, pid: int) -> None:
    def predict_one(text: str) -> None:
        stub.PredictTerms(messages.PredictTermsRequest(terms=[messages.Term(text=text)]))

    words = [line.split("\t")[0] for line in USAGE.read_text().splitlines()[1:]]
    lists = {
        "the commonest words": words[:10_000],
        "rare words and names": words[10_000::13][:10_000],
        "two-word phrases": [
            f"{a} {b}" for a, b in zip(words[100:10_100], words[10_100:100:-1], strict=True)
        ],
    }
    for name, texts in lists.items():
        terms = [messages.Term(text=text) for text in texts]
        scores_only = messages.PredictionConfig(scores_only=True)
        scores = seconds(stub.PredictTerms, messages.PredictTermsRequest(terms=terms, config=scores_only))
        full = seconds(stub.PredictTerms, messages.PredictTermsRequest(terms=terms))
        audit = seconds(stub.AuditTerms, messages.AuditTermsRequest(terms=terms))
        print(f"{len(terms)} of {name}: {len(terms) / scores:.0f} scores/s, {len(terms) / full:.0f} full/s")
        print(f"  audit: {audit:.2f} s")
        print(f"  one unary call: {latency(predict_one, texts)}")
        print(f"  one term on a stream: {typing_latency(stub, texts)}")
        print(f"  the Python client: {len(texts) / seconds(client.predict, texts):.0f} full/s")
        print(f"  one call through it: {latency(lambda text: client.predict([text]), texts)}")
    print(f"peak memory: {peak_megabytes(pid)} MB")
    audit = seconds(stub.AuditTerms, messages.AuditTermsRequest(terms=[{"text": x} for x in words[:100_000]]))
    print(f"audit of 100000 words: {audit:.1f} s, peak memory {peak_megabytes(pid)} MB")


def peak_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 // 10**6


def main() -> None:
    server, stub, client = start_server(Path(sys.argv[1]))
    try:
        measure(stub, client, server.pid)
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    main()
