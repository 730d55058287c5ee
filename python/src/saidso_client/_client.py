"""The blocking client."""

import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from typing import Any

import grpc
from saidso.v1.predictor_pb2_grpc import TermReliabilityServiceStub
from saidso.v1.verifier_pb2 import StreamingVerifyRequest as Request
from saidso.v1.verifier_pb2 import VerificationConfig
from saidso.v1.verifier_pb2_grpc import UtteranceVerificationServiceStub

from . import _connection, _wire
from ._errors import SaidsoError, translated
from ._replay import Replay
from ._types import Config, Event, Hypothesis, Prediction, RawAudio, Verdict


class Client:
    """Calls the verifier and the predictor. Threads may share it.

    `token` defaults to SAIDSO_TOKEN. `timeout` bounds each call but a stream, in seconds.
    """

    def __init__(
        self,
        target: str = _connection.DEFAULT_TARGET,
        *,
        token: str | None = None,
        tls: grpc.ChannelCredentials | None = None,
        timeout: float | None = None,
    ) -> None:
        self._channel: grpc.Channel = _connection.channel(grpc, target, tls)
        self._verifier = UtteranceVerificationServiceStub(self._channel)
        self._predictor = TermReliabilityServiceStub(self._channel)
        self._metadata, self._timeout = _connection.metadata(token), timeout

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def verify(
        self,
        audio: _wire.Audio,
        hypotheses: _wire.Terms,
        *,
        raw: RawAudio | None = None,
        config: Config | None = None,
    ) -> list[Verdict]:
        """One verdict for each hypothesis, in order. `audio` is a file's path or bytes, or `raw` samples."""
        claims = _wire.hypotheses(hypotheses)
        return _wire.verdicts(self._verify(audio, _wire.config(config, raw, []), claims), claims)

    def search(
        self,
        audio: _wire.Audio,
        terms: _wire.Terms,
        *,
        raw: RawAudio | None = None,
        config: Config | None = None,
    ) -> list[Verdict]:
        """Every occurrence of the terms, in order of time."""
        watched = _wire.hypotheses(terms)
        return _wire.hits(self._verify(audio, _wire.config(config, raw, watched), []), watched)

    def predict(
        self, terms: Iterable[str], *, model: str | None = None, scores_only: bool = False
    ) -> list[Prediction]:
        """How reliably each term will be recognised."""
        request = _wire.predict_request(terms, model, scores_only)
        with translated():
            response = self._predictor.PredictTerms(request, timeout=self._timeout, metadata=self._metadata)
        return _wire.predictions(response)

    def stream(
        self,
        events: Iterable[Event],
        raw: RawAudio,
        *,
        config: Config | None = None,
        watch: _wire.Terms = (),
        history: float | None = None,
        patience: float = 30.0,
    ) -> Generator[Verdict, None, None]:
        """Send audio and hypotheses as they come, and yield each verdict and each hit on `watch` once.

        `events` is read on another thread. A broken stream is resumed, until it has made no headway for
        `patience` seconds. `history` is how many seconds back a hypothesis may point.
        """
        replay = Replay(raw, config, _wire.hypotheses(watch), history, patience)
        source = _Source(iter(events), replay)
        while True:
            call = self._verifier.StreamingVerify(source.requests(replay.rewind()), metadata=self._metadata)
            try:
                with translated():
                    yield from filter(None, map(replay.receive, call))
                break
            except SaidsoError as error:
                delay = replay.delay_after(error)
            finally:
                call.cancel()
            time.sleep(delay)
        if source.error:
            raise source.error
        replay.check_answered()

    def _verify(self, audio: _wire.Audio, config: VerificationConfig, claims: list[Hypothesis]) -> Any:
        request = _wire.verify_request(audio, config, claims)
        with translated():
            return self._verifier.Verify(request, timeout=self._timeout, metadata=self._metadata)


class _Source:
    """Lends the caller's events to one call after another."""

    def __init__(self, events: Iterator[Event], replay: Replay) -> None:
        self._events, self._replay = events, replay
        # A broken call's thread may still be waiting for an event, which then goes to the new call.
        self._reading = threading.Lock()
        self.error: Exception | None = None

    def requests(self, outbox: deque[Request]) -> Iterator[Request]:
        while outbox or self._refill(outbox):
            yield outbox.popleft()

    def _refill(self, outbox: deque[Request]) -> bool:
        with self._reading:
            if not outbox and outbox is self._replay.outbox and not self.error:
                try:
                    self._replay.record(next(self._events))
                except StopIteration:
                    pass
                # gRPC would only log it. It is raised once the verdicts so far are in.
                except Exception as error:
                    self.error = error
            return bool(outbox)
