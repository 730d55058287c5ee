"""The asyncio client."""

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Iterable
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


class AsyncClient:
    """`Client` for asyncio, with the same arguments. Create it inside the event loop that will use it."""

    def __init__(
        self,
        target: str = _connection.DEFAULT_TARGET,
        *,
        token: str | None = None,
        tls: grpc.ChannelCredentials | None = None,
        timeout: float | None = None,
    ) -> None:
        self._channel: grpc.aio.Channel = _connection.channel(grpc.aio, target, tls)
        self._verifier = UtteranceVerificationServiceStub(self._channel)
        self._predictor = TermReliabilityServiceStub(self._channel)
        self._metadata, self._timeout = _connection.metadata(token), timeout

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._channel.close(None)

    async def verify(
        self,
        audio: _wire.Audio,
        hypotheses: _wire.Terms,
        *,
        raw: RawAudio | None = None,
        config: Config | None = None,
    ) -> list[Verdict]:
        """One verdict for each hypothesis, in order. `audio` is a file's path or bytes, or `raw` samples."""
        claims = _wire.hypotheses(hypotheses)
        return _wire.verdicts(await self._verify(audio, _wire.config(config, raw, []), claims), claims)

    async def search(
        self,
        audio: _wire.Audio,
        terms: _wire.Terms,
        *,
        raw: RawAudio | None = None,
        config: Config | None = None,
    ) -> list[Verdict]:
        """Every occurrence of the terms, in order of time."""
        watched = _wire.hypotheses(terms)
        return _wire.hits(await self._verify(audio, _wire.config(config, raw, watched), []), watched)

    async def predict(
        self, terms: Iterable[str], *, model: str | None = None, scores_only: bool = False
    ) -> list[Prediction]:
        """How reliably each term will be recognised."""
        request = _wire.predict_request(terms, model, scores_only)
        with translated():
            response = await self._predictor.PredictTerms(
                request, timeout=self._timeout, metadata=self._metadata
            )
        return _wire.predictions(response)

    async def stream(
        self,
        events: AsyncIterable[Event],
        raw: RawAudio,
        *,
        config: Config | None = None,
        watch: _wire.Terms = (),
        history: float | None = None,
        patience: float = 30.0,
    ) -> AsyncGenerator[Verdict, None]:
        """As `Client.stream`. `events` is read in a task of its own."""
        replay = Replay(raw, config, _wire.hypotheses(watch), history, patience)
        source = _Source(aiter(events), replay)
        with contextlib.closing(source):
            while True:
                call = self._verifier.StreamingVerify(metadata=self._metadata)
                accepted = asyncio.Event()
                sending = asyncio.create_task(source.send(call, replay.rewind(), accepted))
                try:
                    with translated():
                        async for response in call:
                            accepted.set()
                            if verdict := replay.receive(response):
                                yield verdict
                    break
                except SaidsoError as error:
                    delay = replay.delay_after(error)
                finally:
                    sending.cancel()
                    call.cancel()
                await asyncio.sleep(delay)
        if source.error:
            raise source.error
        replay.check_answered()

    async def _verify(self, audio: _wire.Audio, config: VerificationConfig, claims: list[Hypothesis]) -> Any:
        request = await asyncio.to_thread(_wire.verify_request, audio, config, claims)
        with translated():
            return await self._verifier.Verify(request, timeout=self._timeout, metadata=self._metadata)


class _Source:
    """Lends the caller's events to one call after another."""

    def __init__(self, events: AsyncIterator[Event], replay: Replay) -> None:
        self._replay = replay
        self._wanted, self._changed = asyncio.Event(), asyncio.Event()
        # One task outlives every call, because cancelling a read would end the caller's generator.
        self._reading = asyncio.create_task(self._read(events))
        self._ended = False
        self.error: Exception | None = None

    def close(self) -> None:
        self._reading.cancel()

    async def send(self, call: Any, outbox: deque[Request], accepted: asyncio.Event) -> None:
        # The call's reader reports whatever makes a write fail.
        with contextlib.suppress(grpc.RpcError, asyncio.InvalidStateError):
            await call.write(outbox.popleft())
            # A failed write would hide the reason why the config was refused.
            await accepted.wait()
            while outbox or not self._ended:
                if outbox:
                    await call.write(outbox.popleft())
                else:
                    self._changed.clear()
                    self._wanted.set()
                    await self._changed.wait()
            await call.done_writing()

    async def _read(self, events: AsyncIterator[Event]) -> None:
        try:
            async for event in events:
                self._replay.record(event)
                self._wanted.clear()
                self._changed.set()
                await self._wanted.wait()
        # It is raised once the verdicts so far are in.
        except Exception as error:
            self.error = error
        self._ended = True
        self._changed.set()
