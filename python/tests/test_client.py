import asyncio
import threading
import wave
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import grpc
import pytest
from conftest import Relay
from saidso_client import (
    AsyncClient,
    Client,
    Config,
    EndOfUtterance,
    Event,
    Gap,
    Hypothesis,
    RawAudio,
    SaidsoError,
    Verdict,
)

REPOSITORY = Path(__file__).parents[2]
CALL = REPOSITORY / "cli/sample/call.opus"
RAW = RawAudio(16_000)
BYTES_PER_SECOND = 32_000
with wave.open(str(REPOSITORY / "shared/audio/tests/data/computer.wav")) as clip:
    COMPUTER = clip.readframes(clip.getnframes()).ljust(4 * BYTES_PER_SECOND, b"\0")

Stream = Callable[..., Iterator[Verdict]]


def blocking(target: str, events: Iterable[Event], raw: RawAudio = RAW, **options: Any) -> Iterator[Verdict]:
    with Client(target) as client:
        yield from client.stream(events, raw, **options)


def asynchronous(
    target: str, events: Iterable[Event], raw: RawAudio = RAW, **options: Any
) -> Iterator[Verdict]:
    async def live(events: Iterator[Event]) -> AsyncIterator[Event]:
        while (event := await asyncio.to_thread(next, events, None)) is not None:
            yield event

    async def verdicts() -> AsyncIterator[Verdict]:
        async with AsyncClient(target) as client:
            async for verdict in client.stream(live(iter(events)), raw, **options):
                yield verdict

    loop, running = asyncio.new_event_loop(), verdicts()
    try:
        while verdict := loop.run_until_complete(anext(running, None)):
            yield verdict
    finally:
        loop.close()


both = pytest.mark.parametrize("stream", [blocking, asynchronous])


def conversation() -> Iterator[Event]:
    """The word every 4 s, in chunks that split samples, with a hold in the middle. Ids repeat on purpose."""
    now = 0.0
    for turn in range(10):
        yield from (COMPUTER[at : at + 4_097] for at in range(0, len(COMPUTER), 4_097))
        yield Hypothesis("banana" if turn % 3 else "computer", now + 0.4, now + 1.0, id="same")
        now += 4
        if turn == 4:
            yield Gap(100.0)
            now += 100


def test_a_file_is_verified_and_searched(address: str) -> None:
    claims = [
        Hypothesis("refund", 8.1, 8.7, id="a"),
        Hypothesis("???"),
        Hypothesis("lawyer", 15.7, 16.2, channel=2),
    ]
    with Client(f"http://{address}") as client:
        verdicts = client.verify(CALL, claims, config=Config(include_heard=True))
        hits = client.search(CALL.read_bytes(), ["lawyer", "refund"], config=Config(channel=2))
    assert [verdict.hypothesis for verdict in verdicts] == claims
    assert [verdict.decision for verdict in verdicts] == ["accept", "error", "reject"]
    assert verdicts[0].channel == 2 and "refund" in str(verdicts[0].heard)
    assert verdicts[1].error and verdicts[1].probability is None
    assert [(hit.term, hit.start) for hit in hits] == [("refund", pytest.approx(8.1, abs=0.2))]


def test_both_clients_give_the_same_answers(address: str) -> None:
    terms = ["go", "???", "hey computer"]

    async def ask() -> tuple[object, ...]:
        async with AsyncClient(address) as client:
            calls = client.verify(COMPUTER, terms, raw=RAW), client.search(COMPUTER, ["computer"], raw=RAW)
            return tuple(await asyncio.gather(*calls, client.predict(terms)))

    with Client(address) as client:
        short, unusable, _ = predictions = client.predict(terms)
        answers = client.verify(COMPUTER, terms, raw=RAW), client.search(COMPUTER, ["computer"], raw=RAW)
    assert asyncio.run(ask()) == (*answers, predictions)
    assert short.strength in range(101) and short.pronunciation == "G OW1" and short.reasons
    assert unusable.error and unusable.strength is None


def test_mistakes_are_named(address: str) -> None:
    with Client(address) as client:
        with pytest.raises(SaidsoError, match="INVALID_ARGUMENT: .*not WAV"):
            client.verify(b"<html>Not found</html>", ["refund"])
        with pytest.raises(TypeError, match="a list is needed"):
            client.verify(CALL, "refund")
        with pytest.raises(ValueError, match="channels count from 1"):
            client.verify(CALL, [Hypothesis("refund", channel=0)])


@both
def test_dropped_connections_change_no_answer(stream: Stream, relay: Relay) -> None:
    def answers() -> list[Verdict]:
        verdicts = stream(relay.address, conversation(), watch=["computer"], history=5)
        return sorted(
            verdicts, key=lambda verdict: (verdict.hypothesis.id, verdict.hypothesis.start or verdict.start)
        )

    unbroken = answers()
    assert [verdict.accepted for verdict in unbroken] == [True] * 10 + [turn % 3 == 0 for turn in range(10)]
    relay.allowances = [300_000, 700_000, 400_000]
    assert answers() == unbroken
    assert not relay.allowances


@both
def test_a_live_source_is_answered_before_it_ends(stream: Stream, relay: Relay) -> None:
    answered = threading.Event()

    def live() -> Iterator[Event]:
        for _ in range(3):
            yield from (COMPUTER, Hypothesis("computer"), EndOfUtterance())
            assert answered.wait(120)
            answered.clear()

    # The connection drops in the second utterance, when the source has nothing more to give.
    relay.allowances = [len(COMPUTER) * 3 // 2]
    starts = []
    for verdict in stream(relay.address, live()):
        starts.append(verdict.start)
        answered.set()
    assert starts == pytest.approx([0.4, 4.4, 8.4], abs=0.2)


@both
def test_a_chunk_may_be_larger_than_a_message(stream: Stream, address: str) -> None:
    silence = 2_100
    audio = bytes(silence * BYTES_PER_SECOND) + COMPUTER
    assert len(audio) > 64 << 20
    [verdict] = stream(address, [audio, Hypothesis("computer", silence + 0.4, silence + 1.0)])
    assert verdict.accepted


@both
def test_a_fault_of_the_source_comes_after_its_verdicts(stream: Stream, address: str) -> None:
    verdicts = stream(address, [COMPUTER, Hypothesis("computer"), "refund"])
    assert next(verdicts).accepted
    with pytest.raises(TypeError, match="not str"):
        next(verdicts)


@both
def test_a_refused_config_is_not_retried(stream: Stream, address: str) -> None:
    with pytest.raises(SaidsoError, match="INVALID_ARGUMENT: .*100 Hz"):
        list(stream(address, conversation(), RawAudio(100), patience=600))


@both
def test_a_server_that_stays_away_ends_the_stream(stream: Stream, relay: Relay) -> None:
    relay.allowances = [2 * len(COMPUTER)]
    answered = threading.Event()

    def live() -> Iterator[Event]:
        yield from (COMPUTER, Hypothesis("computer"), EndOfUtterance())
        assert answered.wait(120)
        yield from conversation()

    verdicts = stream(relay.address, live(), patience=0.5)
    assert next(verdicts).accepted
    relay.refusing = True
    answered.set()
    with pytest.raises(SaidsoError) as raised:
        list(verdicts)
    assert raised.value.code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.INTERNAL)
