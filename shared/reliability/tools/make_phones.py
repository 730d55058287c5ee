"""Rebuild data/phones.tsv: how long each phone lasts, and what recognisers hear in its place.

    pip install rapidfuzz
    python tools/make_phones.py ../phonetics/data/lexicon.tsv PHONES.ctm CORPUS... > data/phones.tsv

A corpus is a folder of Kaldi text files: ref.txt, and one for each recogniser. A row is a phone, its mean
seconds, how often it was said, and how often it was heard as each phone and as nothing. The last row
counts the phones that were heard where none was said.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from rapidfuzz.distance import Levenshtein

NOTHING = "-"
LONGEST_ERROR_WORDS = 3

Lexicon = dict[str, list[str]]


def read_lexicon(path: Path) -> Lexicon:
    rows = (line.split("\t") for line in path.read_text().splitlines())
    return {row[0]: re.sub(r"\d", "", row[2]).split() for row in rows}


def read_text(path: Path) -> dict[str, list[str]]:
    rows = (line.partition(" ") for line in path.read_text().splitlines())
    return {key: re.findall(r"[\w']+", text.lower()) for key, _, text in rows}


def misheard(said: list[str], heard: list[str], lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    """The pairs of phones that differ within the short word errors of one utterance."""
    for block in Levenshtein.opcodes(said, heard):
        sides = said[block.src_start : block.src_end], heard[block.dest_start : block.dest_end]
        known = all(len(side) <= LONGEST_ERROR_WORDS and lexicon.keys() >= set(side) for side in sides)
        if block.tag == "replace" and known:
            a, b = ([phone for word in side for phone in lexicon[word]] for side in sides)
            for edit in Levenshtein.editops(a, b):
                yield (
                    NOTHING if edit.tag == "insert" else a[edit.src_pos],
                    NOTHING if edit.tag == "delete" else b[edit.dest_pos],
                )


def main() -> None:
    lexicon = read_lexicon(Path(sys.argv[1]))
    phones = sorted({phone for sounds in lexicon.values() for phone in sounds})
    seconds = defaultdict(list)
    for _, _, _, duration, phone in map(str.split, Path(sys.argv[2]).read_text().splitlines()):
        seconds[phone].append(float(duration))

    totals: Counter[str] = Counter()
    errors: Counter[tuple[str, str]] = Counter()
    for corpus in map(Path, sys.argv[3:]):
        reference = read_text(corpus / "ref.txt")
        for path in sorted(set(corpus.glob("*.txt")) - {corpus / "ref.txt"}):
            for key, heard in read_text(path).items():
                totals.update(phone for word in reference[key] for phone in lexicon.get(word, []))
                errors.update(misheard(reference[key], heard, lexicon))
    totals[NOTHING] = totals.total()

    print("# phone", "seconds", "said", *phones, NOTHING, sep="\t")
    for said in [*phones, NOTHING]:
        counts = (errors[said, heard] for heard in [*phones, NOTHING])
        print(said, f"{mean(seconds[said] or [0]):.4f}", totals[said], *counts, sep="\t")


if __name__ == "__main__":
    main()
