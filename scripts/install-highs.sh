#!/bin/sh
# Installs HiGHS where planselect looks for it, unless it is there already.
# planselect works without HiGHS, so failing to install it is an error only
# with --required.
set -eu
scripts=$(dirname "$0")
prefix=$("$scripts/cache-dir.sh")/highs
[ -x "$prefix/bin/highs" ] && exit 0

status=0
"$scripts/conda-install.sh" "$prefix" highs=1.15.1 || status=$?
case $status in
0) exit 0 ;;
3) echo "HiGHS was not installed: none of micromamba, mamba and conda is on PATH." >&2 ;;
*) echo "HiGHS was not installed: see the error above." >&2 ;;
esac
echo 'To get it, run "make highs" with one of those tools, or set PLANSELECT_HIGHS to the library.' >&2
if [ "${1:-}" = --required ]; then
	exit 1
fi
echo "Without HiGHS the built-in solver plans alone, and the tests that need HiGHS are skipped." >&2
