"""Rebuild data/usage.tsv: how common each word is in writing, and in Whisper's vocabulary.

    pip install tokenizers wordfreq
    python tools/make_usage.py whisper-tiny/tokenizer.json > data/usage.tsv

A row is a word, its frequency in centibels below one, and its rarity as a token in lower case and with
a capital: the rank in hundreds if one token spells it, else 500 a token.
"""

import re
import sys

from tokenizers import Tokenizer
from wordfreq import get_frequency_list

PLAIN_WORD = re.compile(r"[a-z]+('[a-z]+)*")
RAREST_CENTIBELS = 740


def rarity(tokenizer: Tokenizer, word: str) -> int:
    ids: list[int] = tokenizer.encode(f" {word}", add_special_tokens=False).ids
    return ids[0] // 100 if len(ids) == 1 else 500 * len(ids)


def main() -> None:
    tokenizer = Tokenizer.from_file(sys.argv[1])
    print("# Frequencies from wordfreq (Robyn Speer), CC BY-SA 4.0. See LICENSE in this folder.")
    for centibels, words in enumerate(get_frequency_list("en", "large")[:RAREST_CENTIBELS]):
        for word in filter(PLAIN_WORD.fullmatch, words):
            print(word, centibels, rarity(tokenizer, word), rarity(tokenizer, word.capitalize()), sep="\t")


if __name__ == "__main__":
    main()
