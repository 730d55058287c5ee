"""Rebuild data/synonyms.tsv from WordNet 3.0 (Debian's wordnet-base) and data/usage.tsv.

    python tools/make_synonyms.py /usr/share/wordnet data/usage.tsv > data/synonyms.tsv

A row is a term and its synonyms, closest first. Two terms are close when the senses that they share are
the ones in which both are usually meant. Inflected forms get synonyms inflected the same way.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

PARTS = {"noun": "1", "verb": "2", "adj": "3", "adv": "4"}
PLAIN_TERM = re.compile(r"[a-z']+( [a-z']+){0,2}")
LEAST_SHARE_OF_TERM = 0.2
LEAST_SHARE_OF_SYNONYM = 0.3
RAREST_SYNONYM_CENTIBELS = 590
MOST_SYNONYMS = 6

# WordNet has no function words, so it knows these only as "inch", "helium" or "tin".
FUNCTION_WORDS = set(
    "a am an are as at be been being by can did do does done had has have having he here i in is it its "
    "may me might must no not of on one or out so there up us was were who why will".split()
)

# The pointers to WordNet's usage domains for disparagement, ethnic slurs, obscenity and slang.
OFFENSIVE = re.compile(r";u (06717170|06718862|07124340|07157273) n")

Sense = tuple[str, str]


def read_synsets(folder: Path) -> dict[Sense, list[str]]:
    """Each synset's terms. Names are left out, since a namesake is no synonym; acronyms stay."""
    synsets = {}
    for part in PARTS:
        for line in (folder / f"data.{part}").read_text().splitlines():
            if not line.startswith(" ") and not OFFENSIVE.search(line):
                fields = line.split()
                lemmas = [lemma.split("(")[0] for lemma in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]
                kept = [x for x in lemmas if x.islower() or (x.isupper() and len(x) > 2)]
                synsets[part, fields[0]] = [re.sub("[_-]", " ", lemma.lower()) for lemma in kept]
    return synsets


def read_senses(folder: Path) -> dict[str, Counter[Sense]]:
    """How often each term was tagged with each sense, smoothed towards its first senses."""
    tagged: Counter[tuple[str, str, int]] = Counter()
    for line in (folder / "cntlist.rev").read_text().splitlines():
        key, number, count = line.split()
        lemma, lexical = key.split("%")
        tagged[lemma, lexical[0].replace("5", "3"), int(number)] += int(count)
    senses: dict[str, Counter[Sense]] = defaultdict(Counter)
    for part, code in PARTS.items():
        for line in (folder / f"index.{part}").read_text().splitlines():
            if not line.startswith(" "):
                lemma, _, count, *rest = line.split()
                for number, offset in enumerate(rest[-int(count) :], start=1):
                    weight = 12 * tagged[lemma, code, number] + 12 // number
                    senses[re.sub("[_-]", " ", lemma)][part, offset] += weight
    return senses


def inflections(term: str, part: str, irregular: set[str]) -> Iterator[tuple[str, str]]:
    """The regular forms of a term, each with the name of its ending."""
    yield "", term
    words = term.split()
    at = 0 if part == "verb" else len(words) - 1
    word = words[at]
    stem = re.sub(r"(?<=[^aeiou])y$", "i", word)
    forms = {"s": stem + ("es" if stem != word or re.search("(s|x|z|ch|sh)$", word) else "s")}
    if part == "verb":
        forms |= {"ed": stem.removesuffix("e") + "ed", "ing": re.sub(r"(?<=[^e])e$", "", word) + "ing"}
    for ending, form in forms.items():
        if part in ("noun", "verb") and (word not in irregular or (part, ending) == ("verb", "s")):
            yield ending, " ".join([*words[:at], form, *words[at + 1 :]])


def main() -> None:
    folder = Path(sys.argv[1])
    rows = (line.split("\t") for line in Path(sys.argv[2]).read_text().splitlines()[1:])
    centibels = {row[0]: int(row[1]) for row in rows}
    synsets, senses = read_synsets(folder), read_senses(folder)
    irregular = {
        part: {
            base
            for form, base, *_ in map(str.split, (folder / f"{part}.exc").read_text().splitlines())
            if not form.endswith(("ied", "ies"))
        }
        for part in PARTS
    }

    # Pool the senses of every lemma that a form can come from: "found" is rarely "establish".
    readings: dict[str, Counter[tuple[Sense, str]]] = defaultdict(Counter)
    for lemma, weights in senses.items():
        for sense, weight in weights.items():
            for ending, form in inflections(lemma, sense[0], irregular[sense[0]]):
                readings[form][sense, ending] += weight
    for part in PARTS:
        for form, base, *_ in map(str.split, (folder / f"{part}.exc").read_text().splitlines()):
            if base in senses and form != base and not form.endswith(("ied", "ies")):
                readings[form][(part, ""), ""] += senses[base].total()
    meanings: dict[tuple[Sense, str], dict[str, float]] = defaultdict(dict)
    for form, counts in readings.items():
        if PLAIN_TERM.fullmatch(form) and all(word in centibels for word in form.split()):
            for (sense, ending), weight in counts.items():
                named = sense in synsets and any(
                    (ending, form) in inflections(lemma, sense[0], irregular[sense[0]])
                    for lemma in synsets[sense]
                )
                if named and form not in FUNCTION_WORDS and len(form) > 1:
                    meanings[sense, ending][form] = weight / counts.total()

    closeness: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for shares in meanings.values():
        for term, share in shares.items():
            for synonym, its_share in shares.items():
                familiar = all(centibels[word] <= RAREST_SYNONYM_CENTIBELS for word in synonym.split())
                usual = share >= LEAST_SHARE_OF_TERM and its_share >= LEAST_SHARE_OF_SYNONYM
                if familiar and usual and synonym.replace(" ", "") != term.replace(" ", ""):
                    closeness[term][synonym] += share * its_share
    print("# From WordNet 3.0, Princeton University. See LICENSE in this folder.")
    for term, scores in sorted(closeness.items()):
        print(term, *sorted(scores, key=lambda x: (-scores[x], x))[:MOST_SYNONYMS], sep="\t")


if __name__ == "__main__":
    main()
