"""Measure the verifier under `saidso load`, on loopback. Linux only: memory and CPU come from /proc.

python bench/load.py target/release SCENARIO [--trials TRIALS.tsv] [-- FLAGS OF verifier-svc]
"""

import argparse
import csv
import itertools
import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import IO

Figures = dict[str, float]
Process = subprocess.Popen[str]


class Server:
    def __init__(self, bench: "Bench", *flags: str, listen: str = "127.0.0.1:0") -> None:
        log = bench.cleanup.enter_context(tempfile.NamedTemporaryFile("w"))
        ports = ["--listen", listen, "--admin-listen", "127.0.0.1:0"]
        self.process = bench.spawn("verifier-svc", [*ports, *flags, *bench.server_flags], log)
        while '"ready"' not in (text := Path(log.name).read_text()):
            if self.process.poll() is not None:
                raise SystemExit(text)
            time.sleep(0.02)
        started = json.loads(text.splitlines()[0])
        self.address, self.admin = started["address"], f"http://{started['admin']}"

    def megabytes(self, field: str = "VmRSS") -> float:
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


class Bench:
    def __init__(
        self, binaries: Path, trials: str | None, server_flags: list[str], cleanup: ExitStack
    ) -> None:
        self.binaries, self.server_flags, self.cleanup = binaries, server_flags, cleanup
        self.trials = ["--trials", trials] if trials else []

    def spawn(self, program: str, arguments: list[str], log: IO[str] | None = None) -> Process:
        command = [str(self.binaries / program), *arguments]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)
        return process

    def start_load(self, load: str, *servers: Server) -> Process:
        print(f"saidso load {load}", flush=True)
        addresses = ",".join(server.address for server in servers)
        return self.spawn("saidso", ["load", *load.split(), "--server", addresses, *self.trials])

    def load(self, load: str, server: Server) -> Figures:
        """Runs one load, and adds what it cost the server."""
        before, cpu_before = server.megabytes(), server.cpu_seconds()
        figures = read_report(self.start_load(f"{load} --admin {server.admin}", server))
        figures["server_cpu_seconds"] = server.cpu_seconds() - cpu_before
        figures["cpus_in_use"] = figures["server_cpu_seconds"] / figures["seconds"]
        figures |= {"mb_before": before, "mb_after": server.megabytes(), "mb_peak": server.megabytes("VmHWM")}
        show(figures)
        return figures


def read_report(load: Process) -> Figures:
    report, _ = load.communicate()
    if load.returncode:
        raise SystemExit(report)
    return {
        row["measure"]: float(row["value"]) for row in csv.DictReader(report.splitlines(), delimiter="\t")
    }


def show(figures: Figures) -> None:
    print("  " + "  ".join(f"{name}={value:.5g}" for name, value in figures.items()), flush=True)


def thousand(bench: Bench) -> None:
    """1,000 live streams, long enough for each to fill its history and send a hypothesis."""
    figures = bench.load("streams --streams 1000 --every 120 --duration 130", Server(bench))
    show({"mb_a_stream": (figures["mb_peak"] - figures["mb_before"]) / 1000})


def overload(bench: Bench) -> None:
    """Unary calls at multiples of what one inference thread can answer."""
    server = Server(bench, "--threads", "1")
    idle = bench.load("calls --rate 5 --duration 4", server)
    capacity = idle["answered"] / idle["server_cpu_seconds"]
    for multiple in (1, 1.5, 5):
        bench.load(f"calls --rate {multiple * capacity:.0f} --duration 10", server)


def flood(bench: Bench) -> None:
    """Streams that ask for more than one thread can answer, then five times as many."""
    server = Server(bench, "--threads", "1")
    for streams, duration in ((8, 250), (40, 58)):
        bench.load(
            f"streams --streams {streams} --every 12 --duration {duration} --speed 20 --chunk 0.5", server
        )


def latency(bench: Bench) -> None:
    """From the last input that a hypothesis needs to its verdict: idle, then with one thread half busy."""
    server, pair = Server(bench, "--threads", "1"), Server(bench, "--threads", "2")
    for utterances in ("", "--utterances"):
        rhythm = f"--every 12 --chunk 0.5 {utterances}"
        sparse = f"streams --streams 1 --duration 600 --speed 60 {rhythm}"
        print("On two threads, then on one:")
        bench.load(sparse, pair)
        idle = bench.load(sparse, server)
        half = idle["verdicts"] / idle["server_cpu_seconds"] / 2
        bench.load(f"streams --streams {half * 12 / 2:.0f} --duration 56 --speed 2 {rhythm}", server)


def rollout(bench: Bench) -> None:
    """Three replicas are restarted in turn, then one is killed."""
    servers = [Server(bench, "--threads", "1") for _ in range(3)]
    load = bench.start_load("streams --streams 150 --every 25 --duration 45", *servers)
    time.sleep(5)
    for ending in (signal.SIGTERM, signal.SIGTERM, signal.SIGTERM, signal.SIGKILL):
        time.sleep(7)
        old = servers.pop(0)
        old.process.send_signal(ending)
        old.process.wait()
        servers.append(Server(bench, "--threads", "1", listen=old.address))
    show(read_report(load))


def soak(bench: Bench) -> None:
    """100 hours of audio and 10,000 abandoned streams, in four rounds."""
    server = Server(bench)
    for _ in range(4):
        bench.load("streams --streams 5 --every 3600 --duration 18001 --speed 1000000 --chunk 1", server)
        bench.load("abandon --streams 2500", server)


def ingest(bench: Bench) -> None:
    """What live streams cost when no hypothesis comes."""
    for chunk in (0.1, 0.02):
        bench.load(f"streams --streams 500 --every 1000000 --duration 10 --chunk {chunk}", Server(bench))


def time_peer(model: str, path: Path, clips: int = 30) -> None:
    """What transcribing a clip again would cost, on one thread."""
    # Only this needs more than the standard library.
    from peers import FasterWhisper
    from systems import read_audio, read_trials

    peer, by_clip = FasterWhisper(model), {trial.audio: trial for trial in read_trials(path)}
    work = [
        (read_audio(path.parent / trial.audio), trial) for trial in itertools.islice(by_clip.values(), clips)
    ]
    before = time.process_time()
    for samples, trial in work:
        peer.score(samples, [trial])
    show({"faster_whisper_cpu_ms_a_clip": 1000 * (time.process_time() - before) / len(work)})


SCENARIOS: list[Callable[[Bench], None]] = [thousand, overload, flood, latency, rollout, soak, ingest]


def main() -> None:
    scenarios = {scenario.__name__: scenario for scenario in SCENARIOS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path)
    parser.add_argument("scenario", choices=scenarios)
    parser.add_argument("server_flags", nargs="*")
    parser.add_argument("--trials")
    parser.add_argument("--faster-whisper", metavar="MODEL", help="also time it: tiny, or a folder")
    args = parser.parse_intermixed_args()
    if args.faster_whisper:
        if not args.trials:
            parser.error("--faster-whisper needs --trials")
        time_peer(args.faster_whisper, Path(args.trials))
    with ExitStack() as cleanup:
        scenarios[args.scenario](Bench(args.binaries, args.trials, args.server_flags, cleanup))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    main()
