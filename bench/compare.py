"""Compares saidso with its peers on a folder of trial lists.

    pip install -r bench/requirements.txt && cargo build --release
    python bench/compare.py FOLDER

FOLDER holds labelled lists named SET.test.tsv. The search is compared too if it holds
sentences.test.{jsonl,terms.txt,words.ctm}. Every system gets one thread. Each run is saved in the output
folder, and the tables and det.svg cover all the runs there, so a comparison can be made in parts.
"""

import argparse
import dataclasses
import json
import subprocess
import sys
from pathlib import Path

from ctranslate2.converters import TransformersConverter
from peers import FasterWhisper, Peer, PocketSphinx
from report import plot_det, print_table
from systems import Run, run_peer, run_saidso, search_with_peer, search_with_saidso

BENCH = Path(__file__).resolve().parent
PEERS = ["faster-whisper", "pocketsphinx"]


def open_peer(name: str, output: Path) -> Peer:
    if name == "pocketsphinx":
        return PocketSphinx()
    folder = output / "faster-whisper-tiny"
    if not folder.exists():
        converter = TransformersConverter("openai/whisper-tiny", copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="int8")
    return FasterWhisper(str(folder))


def verify(system: str, trials: Path, args: argparse.Namespace) -> Run:
    if system in PEERS:
        return run_peer(open_peer(system, args.output), trials)
    return run_saidso(args.saidso, system, trials)


def search(system: str, audio: Path, terms: Path, args: argparse.Namespace) -> tuple[str, float]:
    if system in PEERS:
        return search_with_peer(open_peer(system, args.output), audio, terms)
    return search_with_saidso(args.saidso, system, audio, terms)


def compare_searches(args: argparse.Namespace) -> None:
    audio, terms, words = (
        args.folder / f"sentences.test.{end}" for end in ("jsonl", "terms.txt", "words.ctm")
    )
    for system in args.systems:
        hits, seconds = search(system, audio, terms, args)
        (args.output / f"{system}.tsv").write_text(hits, encoding="utf-8")
        print(f"search with {system}: {seconds:.1f} CPU s", flush=True)
    hit_lists = [args.output / f"{system}.tsv" for system in args.systems]
    options = ["--reference", words, "--terms", terms, "--audio", audio, "--format", "table"]
    subprocess.run([args.saidso, "evaluate", "search", *hit_lists, *options], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="*", help="the lists to run, and `search` [default: all]")
    systems_help = "saidso's models and the peers to run [default: whisper-tiny and both peers]"
    parser.add_argument("--systems", nargs="+", default=["whisper-tiny", *PEERS], help=systems_help)
    parser.add_argument("--saidso", type=Path, default=BENCH.parent / "target/release/saidso")
    parser.add_argument("--output", type=Path, default=BENCH.parent / "target/comparison")
    args = parser.parse_args()
    if args.sets is None:
        args.sets = [path.name.removesuffix(".test.tsv") for path in sorted(args.folder.glob("*.test.tsv"))]
        args.sets += ["search"] * (args.folder / "sentences.test.terms.txt").exists()
        if not args.sets:
            parser.error(f"{args.folder} has no list named SET.test.tsv")

    args.output.mkdir(parents=True, exist_ok=True)
    for name in (name for name in args.sets if name != "search"):
        for system in args.systems:
            print(f"{name} with {system}", file=sys.stderr)
            run = verify(system, args.folder / f"{name}.test.tsv", args)
            (args.output / f"{name}.{system}.json").write_text(json.dumps(dataclasses.asdict(run)))
    runs: dict[str, dict[str, Run]] = {}
    for path in sorted(args.output.glob("*.*.json")):
        name, system = path.stem.rsplit(".", 1)
        runs.setdefault(name, {})[system] = Run(**json.loads(path.read_text()))
    if runs:
        print_table(runs)
        plot_det(runs, args.output / "det.svg")
    if "search" in args.sets:
        compare_searches(args)


if __name__ == "__main__":
    main()
