# Source this to run `saidso serve` on free ports until the script exits.
# Sets SAIDSO_ADDRESS and SAIDSO_ADMIN_ADDRESS, each as HOST:PORT.

saidso_log=$(mktemp)
"$SAIDSO_BIN/saidso" serve --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0 2>"$saidso_log" &
saidso_pid=$!
trap 'kill "$saidso_pid"; wait "$saidso_pid"; rm "$saidso_log"' EXIT

until grep -q '"message":"ready"' "$saidso_log"; do
    kill -0 "$saidso_pid" || { cat "$saidso_log"; exit 1; }
    sleep 0.1
done
SAIDSO_ADDRESS=$(sed -n '/"starting"/s/.*"address":"\([^"]*\)".*/\1/p' "$saidso_log")
SAIDSO_ADMIN_ADDRESS=$(sed -n '/"starting"/s/.*"admin":"\([^"]*\)".*/\1/p' "$saidso_log")
export SAIDSO_ADDRESS SAIDSO_ADMIN_ADDRESS
