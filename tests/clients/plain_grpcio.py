"""Calls both services with nothing but grpcio and the code that it generates from the contracts."""

import sys
import wave
from collections.abc import Iterator
from pathlib import Path

import grpc
from saidso.v1 import predictor_pb2, predictor_pb2_grpc, verifier_pb2, verifier_pb2_grpc

CLIP = Path(__file__).parents[2] / "shared/audio/tests/data/computer.wav"
HYPOTHESES = [verifier_pb2.Hypothesis(id=term, term=term) for term in ("computer", "lawyer")]


def requests() -> Iterator[verifier_pb2.StreamingVerifyRequest]:
    config = {"encoding": "AUDIO_ENCODING_LINEAR16", "sample_rate_hertz": 16_000, "audio_channel_count": 1}
    yield verifier_pb2.StreamingVerifyRequest(streaming_config={"config": config})
    with wave.open(str(CLIP)) as clip:
        while chunk := clip.readframes(1600):
            yield verifier_pb2.StreamingVerifyRequest(audio=chunk)
    for hypothesis in HYPOTHESES:
        yield verifier_pb2.StreamingVerifyRequest(hypothesis=hypothesis)


def main(address: str) -> None:
    # As the deployment guide advises for a headless service.
    with grpc.insecure_channel(f"dns:///{address}", [("grpc.lb_policy_name", "round_robin")]) as channel:
        verifier = verifier_pb2_grpc.UtteranceVerificationServiceStub(channel)
        verdicts = verifier.Verify(
            verifier_pb2.VerifyRequest(audio=CLIP.read_bytes(), hypotheses=HYPOTHESES)
        ).verdicts
        assert [verdict.decision for verdict in verdicts] == [
            verifier_pb2.DECISION_ACCEPT,
            verifier_pb2.DECISION_REJECT,
        ]
        streamed = [
            event.verdict for event in verifier.StreamingVerify(requests()) if event.HasField("verdict")
        ]
        assert sorted(streamed, key=lambda verdict: verdict.id) == list(verdicts), (streamed, verdicts)

        predictor = predictor_pb2_grpc.TermReliabilityServiceStub(channel)
        request = predictor_pb2.PredictTermsRequest(terms=[{"text": "go"}, {"text": "computer"}])
        go, computer = predictor.PredictTerms(request).predictions
        assert go.strength < computer.strength, (go, computer)
    print(f"grpcio: probability {verdicts[0].probability:.3f}, strength {computer.strength}")


if __name__ == "__main__":
    main(sys.argv[1])
