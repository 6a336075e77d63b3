#!/bin/sh
# Usage: conda-install.sh PREFIX PACKAGE
# Installs a package from conda-forge, and from no other channel, into a new
# prefix. Exits with 3 if there is no tool to do it with.
set -eu
for tool in micromamba mamba conda; do
	if command -v "$tool" >/dev/null 2>&1; then
		echo "Installing $2 into $1 with $tool." >&2
		exec "$tool" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2" >&2
	fi
done
exit 3
