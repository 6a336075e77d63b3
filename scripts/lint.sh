#!/bin/sh
# Runs golangci-lint, which includes gofmt, and installs it first if needed.
set -eu
scripts=$(dirname "$0")
prefix=$("$scripts/cache-dir.sh")/lint
if [ ! -x "$prefix/bin/golangci-lint" ] && ! "$scripts/conda-install.sh" "$prefix" golangci-lint=2.12.2; then
	echo "golangci-lint was not installed: that takes micromamba, mamba or conda, and conda-forge." >&2
	exit 1
fi
exec "$prefix/bin/golangci-lint" run --allow-serial-runners ./...
