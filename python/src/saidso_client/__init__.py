"""A typed client for saidso's keyword verifier and term-reliability predictor."""

from ._async_client import AsyncClient
from ._client import Client
from ._errors import SaidsoError
from ._types import Config, EndOfUtterance, Event, Gap, Hypothesis, Prediction, RawAudio, Verdict

__all__ = [
    "AsyncClient",
    "Client",
    "Config",
    "EndOfUtterance",
    "Event",
    "Gap",
    "Hypothesis",
    "Prediction",
    "RawAudio",
    "SaidsoError",
    "Verdict",
]
