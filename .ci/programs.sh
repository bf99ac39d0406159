# shellcheck shell=bash
# Sourced. Installs the outside programs that the interop tests need, and lets the tests find them.

tools=$HOME/.cache/tailrace-ci/env

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

echo "== Outside programs"
if [[ ! -x $tools/bin/sqlcmd || ! -x $tools/bin/weed || ! -x $tools/bin/kinit ]] ||
  ! "$tools/bin/python" -c 'import deltalake, polars, pyarrow' 2>/dev/null; then
  [[ -d $tools/conda-meta ]] && action=install || action=create
  micromamba "$action" -y -q -p "$tools" -c conda-forge go-sqlcmd deltalake polars pyarrow krb5 seaweedfs=4.18
fi
if ! /usr/bin/python3 -c 'import pymssql' 2>/dev/null || ! command -v chromium >/dev/null; then
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    python3-pymssql chromium fonts-dejavu-core
fi
# Last on the path, so that the environment's other programs do not hide the system's.
export PATH=$PATH:$tools/bin
export AWS_EC2_METADATA_DISABLED=true LC_ALL=C.UTF-8
export TAILRACE_TEST_PYTHON=$tools/bin/python
