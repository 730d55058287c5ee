"""Rebuild data/meanings.bin from the word-piece embeddings of sentence-transformers/all-MiniLM-L6-v2.

    pip install numpy safetensors tokenizers
    python tools/make_meanings.py all-MiniLM-L6-v2 data/usage.tsv > data/meanings.bin

The file is the pieces on one line, then 96 signed bytes for each: its leading principal components.
"""

import re
import sys
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

DIMENSIONS = 96
COMMON_WORDS = 15_000
PLAIN_PIECE = re.compile(r"(##)?[a-z]+|'")


def main() -> None:
    folder = Path(sys.argv[1])
    vectors = safe_open(folder / "model.safetensors", "np").get_tensor("embeddings.word_embeddings.weight")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()

    # The axes are those of words in use, not of the vocabulary's many rare pieces.
    words = [line.split("\t")[0] for line in Path(sys.argv[2]).read_text().splitlines()[1 : COMMON_WORDS + 1]]
    common = np.array([vectors[tokenizer.encode(w, add_special_tokens=False).ids].mean(0) for w in words])
    axes = np.linalg.eigh(np.cov(common.T))[1][:, ::-1][:, :DIMENSIONS]

    pieces = {
        piece: at for piece, at in sorted(tokenizer.get_vocab().items()) if PLAIN_PIECE.fullmatch(piece)
    }
    projected = (vectors[list(pieces.values())] - common.mean(0)) @ axes
    quantised = np.round(projected * 31 / np.abs(projected).max(0)).astype(np.int8)
    sys.stdout.buffer.write(" ".join(pieces).encode() + b"\n" + quantised.tobytes())


if __name__ == "__main__":
    main()
