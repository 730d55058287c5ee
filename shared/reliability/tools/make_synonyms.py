"""Rebuild data/synonyms.tsv from WordNet 3.0 (Debian's wordnet-base) and data/usage.tsv.

    pip install torch transformers
    python tools/make_synonyms.py /usr/share/wordnet data/usage.tsv > data/synonyms.tsv

A row is a term and its synonyms, closest first. WordNet proposes them, and inflected forms get synonyms
inflected the same way. A pair is kept if its shared senses are the usual ones, or if a sentence encoder
finds the two very alike; each test makes up for the other's mistakes.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

PARTS = {"noun": "1", "verb": "2", "adj": "3", "adv": "4"}
PLAIN_TERM = re.compile(r"[a-z']+( [a-z']+)?")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LEAST_SHARE = 0.02
SHARE_WEIGHT = 0.35
# Of two-word terms, WordNet lists many that nobody says.
PHRASE_PENALTY = 0.15
LEAST_CLOSENESS = 0.62
RAREST_SYNONYM_CENTIBELS = 590
MOST_SYNONYMS = 5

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
                for rank, offset in enumerate(rest[-int(count) :], start=1):
                    weight = 12 * tagged[lemma, code, rank] + 12 // rank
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


def encode(terms: list[str]) -> dict[str, torch.Tensor]:
    """Unit vectors, whose products say how alike the terms are."""
    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    by_length = defaultdict(list)
    for term, ids in zip(terms, tokenizer(terms).input_ids, strict=True):
        by_length[len(ids)].append((term, ids))
    vectors: dict[str, torch.Tensor] = {}
    with torch.inference_mode():
        for group in by_length.values():
            for start in range(0, len(group), 256):
                names, batch = zip(*group[start : start + 256], strict=True)
                means = model(torch.tensor(batch)).last_hidden_state.mean(1)
                vectors |= dict(zip(names, torch.nn.functional.normalize(means), strict=True))
    return vectors


def is_padded(synonym: str, others: set[str]) -> bool:
    """Whether it only adds a word to another name for the same thing, as "telephone set" does."""
    return " " in synonym and not others.isdisjoint(synonym.split())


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

    shared: dict[tuple[str, str], float] = defaultdict(float)
    for shares in meanings.values():
        for term, share in shares.items():
            for synonym, its_share in shares.items():
                familiar = all(centibels[word] <= RAREST_SYNONYM_CENTIBELS for word in synonym.split())
                new = synonym.replace(" ", "") != term.replace(" ", "") and not is_padded(
                    synonym, set(shares)
                )
                if familiar and new and min(share, its_share) >= LEAST_SHARE:
                    shared[term, synonym] += (share * its_share) ** 0.5

    vectors = encode(sorted({term for pair in shared for term in pair}))
    closeness: dict[str, dict[str, float]] = defaultdict(dict)
    for (term, synonym), share in shared.items():
        score = float(vectors[term] @ vectors[synonym]) + SHARE_WEIGHT * share
        score -= PHRASE_PENALTY * (" " in synonym)
        # The encoder finds any two terms alike that start alike, as "fast" and "fasting" do.
        if score >= LEAST_CLOSENESS and not (synonym.startswith(term) or term.startswith(synonym)):
            closeness[term][synonym] = score
    print("# From WordNet 3.0, Princeton University. See LICENSE in this folder.")
    for term, scores in sorted(closeness.items()):
        print(term, *sorted(scores, key=lambda x: (-scores[x], x))[:MOST_SYNONYMS], sep="\t")


if __name__ == "__main__":
    main()
