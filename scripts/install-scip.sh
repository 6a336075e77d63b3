#!/bin/sh
# Installs SCIP where the benchmark looks for it, unless it is there already.
# Only the benchmark uses SCIP, and it says so if that is missing.
set -eu
scripts=$(dirname "$0")
prefix=$("$scripts/cache-dir.sh")/scip
if [ ! -x "$prefix/bin/scip" ] && ! "$scripts/conda-install.sh" "$prefix" scip=10.1.0; then
	echo "SCIP was not installed: that takes micromamba, mamba or conda, and conda-forge." >&2
fi
