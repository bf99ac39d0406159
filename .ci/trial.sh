# shellcheck shell=bash
# Sourced by the scripts that try Tailrace as a user does, in a folder that is removed at the end.

# shellcheck disable=SC2034 # The scripts use it.
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "error: $1" >&2
  exit 1
}

# The demo fails by itself if its tables disagree with its source.
try_demo() {
  "$1" demo --dir 'a demo'
  "$1" sql 'a demo/pipeline.yaml' --format csv \
    "SELECT message FROM event_log('shop') WHERE message LIKE '%Direct Cdc Extraction has COMPLETED%'" |
    grep -F 'reason=lag-converged'
  grep -qF 'Chart.js' 'a demo/report.html' || fail "The demo left no report."
}
