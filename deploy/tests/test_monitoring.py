"""The dashboard and the alerts ask only for metrics that the servers have."""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
MONITORING = ROOT / "deploy/monitoring"


class Monitoring(unittest.TestCase):
    def test_the_dashboard_queries_are_valid(self) -> None:
        panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
        queries = [
            target["expr"].replace("$__rate_interval", "1m")
            for panel in panels
            for target in panel["targets"]
        ]
        rules = [{"record": f"query_{number}", "expr": query} for number, query in enumerate(queries)]
        with tempfile.NamedTemporaryFile("w") as file:
            print(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}), file=file, flush=True)
            subprocess.run(["promtool", "check", "rules", file.name], check=True)

    def test_every_metric_exists(self) -> None:
        sources = [
            path for crate in ("shared/service", "*-svc") for path in ROOT.glob(f"{crate}/src/**/*.rs")
        ]
        known = {name for path in sources for name in re.findall(r'"(saidso_\w+)"', path.read_text())}
        used = {name for path in MONITORING.iterdir() for name in re.findall(r"saidso_\w+", path.read_text())}
        self.assertEqual({re.sub("_(bucket|sum|count)$", "", name) for name in used} - known, set())
