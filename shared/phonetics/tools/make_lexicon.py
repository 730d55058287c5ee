"""Rebuild data/lexicon.tsv from CMUdict and the unigram of PocketSphinx's en-us model.

    pip install pocketsphinx
    python tools/make_lexicon.py cmudict.dict > data/lexicon.tsv

A row is a word, its log probability (empty if the model lacks it) and its pronunciations.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from pocketsphinx import Config, LogMath, NGramModel

PLAIN_WORD = re.compile(r"[a-z]+('[a-z]+)*")


def read_pronunciations(path: Path) -> dict[str, list[str]]:
    """Words that text normalisation can produce: no dots, hyphens or outer apostrophes."""
    pronunciations: dict[str, list[str]] = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        head, phones = line.split("#")[0].strip().split(" ", 1)
        word = head.split("(")[0]
        if PLAIN_WORD.fullmatch(word) and phones not in pronunciations[word]:
            pronunciations[word].append(phones)
    return pronunciations


def main() -> None:
    config, log_math = Config(), LogMath()
    model = NGramModel(config, log_math, config["lm"])
    for word, variants in sorted(read_pronunciations(Path(sys.argv[1])).items()):
        log_probability = log_math.log_to_ln(model.prob([word]))
        known = log_probability > -50
        print(word, f"{log_probability:.2f}" if known else "", *variants, sep="\t")


if __name__ == "__main__":
    main()
