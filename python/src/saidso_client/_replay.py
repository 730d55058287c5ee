"""What a stream must remember in order to resume. It does no I/O, so both clients share it."""

import heapq
import itertools
import math
import random
import threading
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import grpc
from saidso.v1 import verifier_pb2
from saidso.v1.verifier_pb2 import StreamingVerifyRequest as Request

from . import _wire
from ._errors import SaidsoError
from ._types import Config, EndOfUtterance, Event, Gap, Hypothesis, RawAudio, Verdict

# Far below a server's limit on one message, and cheap to cut when its start is forgotten.
_LONGEST_CHUNK_BYTES = 256 << 10
_FIRST_BACKOFF_SECONDS = 0.05
_LONGEST_BACKOFF_SECONDS = 2.0
# gRPC reports a reset stream, or a write that met a broken connection, as INTERNAL.
_BROKEN_CONNECTION = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.INTERNAL)


class _Sent(NamedTuple):
    number: int
    end: int
    request: Request


class Replay:
    """Places on the stream's clock are in bytes of audio, since chunks may split a frame."""

    def __init__(
        self,
        audio: RawAudio,
        config: Config | None,
        watched: Sequence[Hypothesis],
        history: float | None,
        patience: float,
    ) -> None:
        self._opening = verifier_pb2.StreamingConfig(
            config=_wire.config(config, audio, watched), history=_wire.duration(history)
        )
        self._watched, self._patience = watched, patience
        self._rate, self._frame_bytes = audio.sample_rate, _wire.ENCODINGS[audio.encoding][1] * audio.channels
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        # The audio, gaps and ends of utterances since the server's replay offset.
        self._timeline: deque[_Sent] = deque()
        self._end = self._furthest_read = 0
        self._unanswered: dict[str, tuple[Hypothesis, _Sent]] = {}
        # The hits that a resumed stream could repeat, each with its end.
        self._hits: dict[tuple[int, str], float] = {}
        self._was_accepted = False
        self._failing_since: float | None = None
        self._backoff = _FIRST_BACKOFF_SECONDS
        self.outbox: deque[Request] = deque()

    def rewind(self) -> deque[Request]:
        """Start a new call, and return the queue of what it has to send. Earlier queues get nothing more."""
        with self._lock:
            self.outbox = deque([Request(streaming_config=self._opening)])
            hypotheses = (sent for _, sent in self._unanswered.values())
            self.outbox.extend(sent.request for sent in heapq.merge(self._timeline, hypotheses))
            return self.outbox

    def record(self, event: Event) -> None:
        """Queue an event on the current call."""
        with self._lock:
            match event:
                case bytes() | bytearray() | memoryview():
                    audio = bytes(event)
                    for start in range(0, len(audio) or 1, _LONGEST_CHUNK_BYTES):
                        self._send_on_timeline(Request(audio=audio[start : start + _LONGEST_CHUNK_BYTES]))
                case Hypothesis():
                    # The caller's ids need not be unique.
                    number = next(self._numbers)
                    request = Request(hypothesis=_wire.hypothesis(event, str(number)))
                    self._unanswered[str(number)] = (event, _Sent(number, self._end, request))
                    self.outbox.append(request)
                case Gap():
                    self._send_on_timeline(_gap(event.seconds))
                case EndOfUtterance():
                    self._send_on_timeline(Request(end_of_utterance=verifier_pb2.EndOfUtterance()))
                case _:
                    kind = type(event).__name__
                    raise TypeError(f"a stream takes bytes, Hypothesis, Gap and EndOfUtterance, not {kind}")

    def receive(self, response: verifier_pb2.StreamingVerifyResponse) -> Verdict | None:
        """The verdict or hit in a response, unless an earlier call gave it."""
        with self._lock:
            self._was_accepted = True
            match response.WhichOneof("response"):
                case "verdict" if response.verdict.id in self._unanswered:
                    hypothesis, _ = self._unanswered.pop(response.verdict.id)
                    news = _wire.verdict(response.verdict, hypothesis)
                case "hit" if (key := (response.hit.term_index, response.hit.verdict.id)) not in self._hits:
                    news = _wire.verdict(response.hit.verdict, self._watched[response.hit.term_index])
                    self._hits[key] = math.inf if news.end is None else news.end
                case "progress":
                    self._advance(response.progress)
                    return None
                case _:
                    return None
            self._note_headway()
            return news

    def delay_after(self, error: SaidsoError) -> float:
        """The seconds to wait before resuming. Raises the error if resuming will not help."""
        now = time.monotonic()
        if self._failing_since is None:
            self._failing_since = now
        # A server that never answered is more likely a wrong address than an outage.
        can_resume = error.invites_retry or (self._was_accepted and error.code in _BROKEN_CONNECTION)
        if not can_resume or now - self._failing_since >= self._patience:
            raise error
        self._backoff = min(2 * self._backoff, _LONGEST_BACKOFF_SECONDS)
        return self._backoff * random.uniform(0.5, 1.5)

    def check_answered(self) -> None:
        if self._unanswered:
            message = f"the server left {len(self._unanswered)} hypotheses without a verdict"
            raise SaidsoError(grpc.StatusCode.DATA_LOSS, message)

    def _send_on_timeline(self, request: Request) -> None:
        self._end += self._length(request)
        self._timeline.append(_Sent(next(self._numbers), self._end, request))
        self.outbox.append(request)

    def _note_headway(self) -> None:
        self._failing_since, self._backoff = None, _FIRST_BACKOFF_SECONDS

    def _bytes(self, seconds: float) -> int:
        return round(seconds * self._rate) * self._frame_bytes

    def _length(self, request: Request) -> int:
        return (
            self._bytes(_wire.seconds(request.gap.duration))
            if request.HasField("gap")
            else len(request.audio)
        )

    def _advance(self, progress: verifier_pb2.Progress) -> None:
        if (read := self._bytes(_wire.seconds(progress.audio_end_offset))) > self._furthest_read:
            self._furthest_read = read
            self._note_headway()
        self._opening.start_offset.CopyFrom(progress.replay_offset)
        self._opening.watch_from_offset.CopyFrom(progress.searched_offset)
        searched = _wire.seconds(progress.searched_offset)
        self._hits = {key: end for key, end in self._hits.items() if end >= searched}
        self._forget_before(self._bytes(_wire.seconds(progress.replay_offset)))

    def _forget_before(self, offset: int) -> None:
        while self._timeline and self._timeline[0].end <= offset:
            self._timeline.popleft()
        if self._timeline:
            oldest = self._timeline[0]
            if (kept := oldest.end - offset) < self._length(oldest.request):
                self._timeline[0] = oldest._replace(request=self._tail(oldest.request, kept))

    def _tail(self, request: Request, length: int) -> Request:
        if request.HasField("audio"):
            return Request(audio=request.audio[-length:])
        return _gap(length // self._frame_bytes / self._rate)


def _gap(seconds: float) -> Request:
    return Request(gap=verifier_pb2.Gap(duration=_wire.duration(seconds)))
