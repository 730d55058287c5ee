# grpcurl and Python's grpcio, which share no code with us, call both services.
set -euo pipefail
source .ci/serve.sh

verifier=saidso.v1.UtteranceVerificationService
predictor=saidso.v1.TermReliabilityService
call() { grpcurl -plaintext -d "$2" "$SAIDSO_ADDRESS" "$1"; }
audio=$(base64 -w0 shared/audio/tests/data/computer.wav)

grpcurl -plaintext "$SAIDSO_ADDRESS" list | grep -x "$verifier"
call grpc.health.v1.Health/Check "{\"service\": \"$predictor\"}" | grep '"SERVING"'
call $verifier/GetInfo '{}' | grep '"name": "whisper-tiny"'
call $verifier/Verify "{\"audio\": \"$audio\", \"hypotheses\": [{\"term\": \"computer\"}]}" | grep DECISION_ACCEPT
call $verifier/StreamingVerify \
    "{\"streaming_config\": {}} {\"audio\": \"$audio\"} {\"hypothesis\": {\"term\": \"lawyer\"}}" | grep DECISION_REJECT
call $predictor/PredictTerms '{"terms": [{"text": "computer"}]}' | grep '"strength"'

pip install --quiet grpcio grpcio-tools
generated="$SAIDSO_CI_TOOLS/generated"
mkdir -p "$generated"
python -m grpc_tools.protoc -I proto --python_out="$generated" --grpc_python_out="$generated" proto/saidso/v1/*.proto
PYTHONPATH="$generated" python tests/clients/plain_grpcio.py "$SAIDSO_ADDRESS"
