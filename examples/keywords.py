"""What both examples do with a keyword list."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from saidso_client import Hypothesis, Prediction, Verdict

WEAK_BELOW = 35


def read_terms(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def spot(terms: list[str], words: list[tuple[str, float, float]]) -> Iterator[Hypothesis]:
    """Find the terms among recognised words, each given with its start and end."""
    heard = [_plain(text) for text, _, _ in words]
    for term in terms:
        wanted = [_plain(word) for word in term.split()]
        for first in range(len(words)):
            if heard[first : first + len(wanted)] == wanted:
                yield Hypothesis(term, start=words[first][1], end=words[first + len(wanted) - 1][2])


def warn_of_weak_terms(predictions: list[Prediction]) -> None:
    for prediction in predictions:
        if prediction.strength is None or prediction.strength < WEAK_BELOW:
            why = prediction.error or " ".join(prediction.reasons[:1])
            print(f"warning: {prediction.term!r} is a weak keyword. {why}", file=sys.stderr)


def report(verdict: Verdict) -> None:
    detail = verdict.error or f"{verdict.probability:.3f}"
    print(f"{verdict.hypothesis.start:.2f}\t{verdict.term}\t{verdict.decision}\t{detail}", flush=True)


def _plain(word: str) -> str:
    return re.sub(r"[^\w']", "", word).casefold()
