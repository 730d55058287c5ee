# Installs the Python client from its wheel, checks the types of all Python source, then runs the client's
# tests and the PocketSphinx example against a server.
set -euo pipefail

wheels="$SAIDSO_CI_TOOLS/wheels"
rm -rf "$wheels"
pip wheel --quiet --no-deps --wheel-dir "$wheels" ./python
wheel=$(echo "$wheels"/*.whl)
pip uninstall --quiet --yes saidso-client
pip install --quiet "$wheel[test]" pocketsphinx soundfile
mypy --config-file python/pyproject.toml --package saidso_client
# Here, because scripts import the client.
mypy --config-file mypy.ini

source .ci/serve.sh
python -m pytest --quiet -p no:cacheprovider python/tests

verdicts=$(
    python -c "
import sys, soundfile
call, _ = soundfile.read('cli/sample/call.opus', dtype='int16')
sys.stdout.buffer.write(call.sum(axis=1, dtype='int16').tobytes())" |
        python examples/pocketsphinx_live.py cli/sample/terms.txt --server "$SAIDSO_ADDRESS"
)
echo "$verdicts"
grep -q $'\trecorded\taccept' <<<"$verdicts"
