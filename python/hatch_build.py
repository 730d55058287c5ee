"""Generate the `saidso.v1` messages and stubs from the contracts whenever a wheel is built."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GenerateStubs(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # A source distribution carries its own copy of the contracts.
        contracts = root / "proto" if (root / "proto").is_dir() else root.parent / "proto"
        outputs = [f"--{kind}_out={root / 'src'}" for kind in ("python", "pyi", "grpc_python")]
        files = sorted(contracts.glob("saidso/v1/*.proto"))
        subprocess.run(
            [sys.executable, "-m", "grpc_tools.protoc", f"-I{contracts}", *outputs, *files], check=True
        )
        for name in ("__init__.py", "py.typed"):
            (root / "src/saidso/v1" / name).touch()
