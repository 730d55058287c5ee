"""Writes one small file of each kind that saidso trains, from synthetic data, for tests/tests/released.rs.

    python tests/released/make.py target/release/saidso tests/released/VERSION

Run it once for a release that changes a format. Never replace the files of an earlier release.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
AUDIO = ROOT / "tests/audio"
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
PHONES = (
    "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH"
)


def inputs() -> dict[str, list[str]]:
    def clip(name: str, text: str) -> str:
        return json.dumps({"audio_filepath": str(AUDIO / f"{name}.flac"), "text": text})

    def alignment(labels: list[str]) -> list[str]:
        return [f"money 1 {0.05 * at:.2f} 0.05 {label}" for at, label in enumerate(labels)]

    usage = (ROOT / "shared/reliability/data/usage.tsv").read_text().splitlines()
    words = [row.split("\t")[0] for row in usage[300:360]]
    return {
        "clips.jsonl": [clip(word, word if word in ("one", "two") else "") for word in DIGITS[:5]] * 5,
        "trials.tsv": ["audio\tterm\tlabel"]
        + [f"{AUDIO / said}.flac\t{term}\t{int(said == term)}" for said in DIGITS for term in DIGITS],
        "terms.tsv": ["term\toccurrences\terror_rate"] + [f"{word}\t40\t{0.8 / len(word)}" for word in words],
        "domain.txt": [" ".join(words[:20])] * 3,
        "speech.jsonl": [clip("money", "money")],
        "speech.phones.ctm": alignment(PHONES.split()),
        "speech.words.ctm": alignment(["money"] * 5),
    }


def main() -> None:
    saidso, output = (Path(argument).resolve() for argument in sys.argv[1:])
    commands = {"calibration.json": "calibration trials.tsv"}
    for recipe in "paper", "fast", "few-shot":
        commands[f"{recipe}.pack"] = f"keywords clips.jsonl --recipe {recipe}"
    options = {"boosted": "--domain-text domain.txt", "acoustic": "--speech speech.jsonl"}
    for learner in "boosted", "linear", "net", "forest", "phonetic", "acoustic":
        commands[f"{learner}.model"] = (
            f"reliability --table terms.tsv --learner {learner} {options.get(learner, '')}"
        )
    output.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        for name, lines in inputs().items():
            Path(work, name).write_text("\n".join(lines) + "\n")
        for name, command in commands.items():
            subprocess.run(
                [saidso, "train", *command.split(), "--output", output / name], cwd=work, check=True
            )


if __name__ == "__main__":
    main()
