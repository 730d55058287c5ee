"""What callers send and receive. Times are seconds from the start of the audio, and channels count from 1."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

Encoding = Literal["s16le", "f32le", "mulaw", "alaw"]
Decision = Literal["accept", "reject", "error"]


@dataclass(frozen=True)
class RawAudio:
    """The layout of interleaved samples that have no header."""

    sample_rate: int
    encoding: Encoding = "s16le"
    channels: int = 1


@dataclass(frozen=True, kw_only=True)
class Config:
    """How to judge. Whatever is left out takes the server's default."""

    language: str | None = None
    model: str | None = None
    channel: int | None = None
    prior: float | None = None
    threshold: float | None = None
    include_heard: bool = False
    include_rejected_hits: bool = False


@dataclass(frozen=True)
class Hypothesis:
    """A claim that a term was said. Times are hints; without them it may be anywhere in the utterance."""

    term: str
    start: float | None = None
    end: float | None = None
    _: KW_ONLY
    id: str = ""
    channel: int | None = None
    upstream_score: float | None = None
    spellings: Sequence[str] = ()
    rivals: Sequence[str] = ()
    prior: float | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class Gap:
    """Audio that will never be sent, such as a hold or lost packets."""

    seconds: float


@dataclass(frozen=True)
class EndOfUtterance:
    """A pause in speech: everything so far is judged without waiting for more audio."""


Event = bytes | bytearray | memoryview | Hypothesis | Gap | EndOfUtterance


@dataclass(frozen=True)
class Verdict:
    """The answer to a hypothesis, or an occurrence of a watched term."""

    hypothesis: Hypothesis
    decision: Decision
    probability: float | None
    score: float | None
    start: float | None
    end: float | None
    channel: int
    no_speech: bool
    narrowband: bool
    matched: str | None
    heard: str | None
    model_version: str
    error: str | None

    @property
    def term(self) -> str:
        return self.hypothesis.term

    @property
    def accepted(self) -> bool:
        return self.decision == "accept"


@dataclass(frozen=True)
class Prediction:
    """How reliably a term will be recognised. `strength` runs from 0 to 100."""

    term: str
    strength: int | None
    error_rate: float | None
    pronunciation: str
    confusions: tuple[str, ...]
    reasons: tuple[str, ...]
    suggestions: tuple[str, ...]
    error: str | None
