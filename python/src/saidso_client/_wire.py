"""Conversions to and from the messages of `saidso.v1`."""

import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from google.protobuf.duration_pb2 import Duration
from saidso.v1 import predictor_pb2, verifier_pb2

from ._types import Config, Decision, Encoding, Hypothesis, Prediction, RawAudio, Verdict

Audio = bytes | bytearray | memoryview | str | os.PathLike[str]
Terms = Iterable[Hypothesis | str]
_Item = TypeVar("_Item")

# Each with its bytes a sample.
ENCODINGS: dict[Encoding, tuple[verifier_pb2.AudioEncoding, int]] = {
    "s16le": (verifier_pb2.AUDIO_ENCODING_LINEAR16, 2),
    "f32le": (verifier_pb2.AUDIO_ENCODING_FLOAT32, 4),
    "mulaw": (verifier_pb2.AUDIO_ENCODING_MULAW, 1),
    "alaw": (verifier_pb2.AUDIO_ENCODING_ALAW, 1),
}
_DECISIONS: dict[int, Decision] = {
    verifier_pb2.DECISION_ACCEPT: "accept",
    verifier_pb2.DECISION_REJECT: "reject",
}


def duration(seconds: float | None) -> Duration | None:
    # WhisperX and data frames write NaN for a missing time.
    if seconds is None or math.isnan(seconds):
        return None
    message = Duration()
    message.FromNanoseconds(round(float(seconds) * 1e9))
    return message


def seconds(message: Duration) -> float:
    return message.ToNanoseconds() / 1e9


def hypotheses(terms: Terms) -> list[Hypothesis]:
    return [Hypothesis(term) if isinstance(term, str) else term for term in _listed(terms)]


def hypothesis(claim: Hypothesis, wire_id: str = "") -> verifier_pb2.Hypothesis:
    return verifier_pb2.Hypothesis(
        id=wire_id,
        term=claim.term,
        start_offset=duration(claim.start),
        end_offset=duration(claim.end),
        channel=_channel(claim.channel),
        upstream_score=claim.upstream_score,
        spellings=_listed(claim.spellings),
        rivals=_listed(claim.rivals),
        prior=claim.prior,
        threshold=claim.threshold,
    )


def config(
    settings: Config | None, raw: RawAudio | None, watched: Sequence[Hypothesis]
) -> verifier_pb2.VerificationConfig:
    settings = settings or Config()
    message = verifier_pb2.VerificationConfig(
        channel=_channel(settings.channel),
        language=settings.language,
        model=settings.model,
        prior=settings.prior,
        threshold=settings.threshold,
        include_heard=settings.include_heard,
        include_rejected_hits=settings.include_rejected_hits,
        watched_terms=[hypothesis(term) for term in watched],
    )
    if raw:
        if raw.encoding not in ENCODINGS:
            raise ValueError(f"the encoding is {raw.encoding!r}, but must be one of {', '.join(ENCODINGS)}")
        message.encoding = ENCODINGS[raw.encoding][0]
        message.sample_rate_hertz, message.audio_channel_count = raw.sample_rate, raw.channels
    return message


def verify_request(
    audio: Audio, settings: verifier_pb2.VerificationConfig, claims: Sequence[Hypothesis]
) -> verifier_pb2.VerifyRequest:
    content = Path(audio).read_bytes() if isinstance(audio, str | os.PathLike) else bytes(audio)
    return verifier_pb2.VerifyRequest(config=settings, audio=content, hypotheses=map(hypothesis, claims))


def verdict(message: verifier_pb2.Verdict, claim: Hypothesis) -> Verdict:
    return Verdict(
        hypothesis=claim,
        decision=_DECISIONS.get(message.decision, "error"),
        probability=message.probability if message.HasField("probability") else None,
        score=message.score if message.HasField("score") else None,
        start=seconds(message.start_offset) if message.HasField("start_offset") else None,
        end=seconds(message.end_offset) if message.HasField("end_offset") else None,
        channel=message.channel,
        no_speech=message.no_speech,
        narrowband=message.narrowband,
        matched=message.matched or None,
        heard=message.heard if message.HasField("heard") else None,
        model_version=message.model_version,
        error=message.failure.message or None,
    )


def verdicts(response: verifier_pb2.VerifyResponse, claims: Sequence[Hypothesis]) -> list[Verdict]:
    return [verdict(message, claim) for message, claim in zip(response.verdicts, claims, strict=True)]


def hits(response: verifier_pb2.VerifyResponse, watched: Sequence[Hypothesis]) -> list[Verdict]:
    return [verdict(hit.verdict, watched[hit.term_index]) for hit in response.hits]


def predict_request(
    terms: Iterable[str], model: str | None, scores_only: bool
) -> predictor_pb2.PredictTermsRequest:
    return predictor_pb2.PredictTermsRequest(
        config=predictor_pb2.PredictionConfig(model=model, scores_only=scores_only),
        terms=[predictor_pb2.Term(text=term) for term in _listed(terms)],
    )


def predictions(response: predictor_pb2.PredictTermsResponse) -> list[Prediction]:
    return [
        Prediction(
            term=message.term,
            strength=message.strength if message.HasField("strength") else None,
            error_rate=message.error_rate if message.HasField("error_rate") else None,
            pronunciation=message.pronunciation,
            confusions=tuple(message.confusions),
            reasons=tuple(reason.text for reason in message.reasons),
            suggestions=tuple(suggestion.term for suggestion in message.suggestions),
            error=message.failure.message or None,
        )
        for message in response.predictions
    ]


def _channel(channel: int | None) -> int | None:
    # On the wire, 0 would quietly mean any channel.
    if channel is not None and channel < 1:
        raise ValueError(f"there is no channel {channel}: channels count from 1")
    return channel


def _listed(items: Iterable[_Item]) -> Iterable[_Item]:
    if isinstance(items, str):
        raise TypeError(f"a list is needed here, not one string: write [{items!r}]")
    return items
