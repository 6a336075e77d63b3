#!/usr/bin/env bash
# Checks that small inputs with a huge expansion, and huge inputs, end in a result
# or a refusal within 5 s and 6 GB of address space. Run it on an idle machine.
#
#   scripts/check-limits.sh [PROGRAM]    by default, the program is built first
#
# LIMIT_SECONDS changes the time that each case may take.
set -euo pipefail
seconds=${LIMIT_SECONDS:-5}
kibibytes=$((6 * 1000 * 1000 * 1000 / 1024))
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

program=${1:-$work/planselect}
if [ $# -eq 0 ]; then
	(cd "$(dirname "$0")/.." && go build -o "$program" ./cmd/planselect)
fi

# Each of 300 metrics has 100,000 blocks, and a query.
blocks() {
	awk 'BEGIN {
		print "version: 1\nmetrics:"
		for (i = 0; i < 300; i++) printf "  m%d: {series: 1000000, blocks: 100000}\n", i
		print "queries:"
		for (i = 0; i < 300; i++) printf "  - expr: sum(rate(m%d[5m]))\n", i
	}'
}

# Each of 500 panels matches a variable of 5,000 hosts, whose names start with $1.
hosts() {
	awk -v prefix="$1" 'BEGIN {
		printf "{\"templating\": {\"list\": [{\"name\": \"v\", \"type\": \"custom\", \"current\": {\"value\": ["
		for (i = 0; i < 5000; i++) printf "%s\"%s-%06d\"", i ? "," : "", prefix, i
		printf "]}}]}, \"panels\": ["
		for (i = 0; i < 500; i++) printf "%s{\"targets\": [{\"expr\": \"rate(m%d{h=~\\\"$v\\\"}[5m])\"}]}", i ? "," : "", i
		print "]}"
	}'
}

# Each of 8 patterns is 3,000,000 characters long once its repeats are written out.
counted_repeats() {
	awk 'BEGIN {
		for (i = 0; i < 3000; i++) pattern = pattern "x{1000}"
		print "version: 1\nqueries:\n  - expr: up"
		for (i = 0; i < 8; i++) printf "  - expr: m%d{a=~\"%s\"}\n", i, pattern
	}'
}

# One group has 5,000,001 candidates.
wide_memo() {
	awk 'BEGIN {
		printf "{\"version\": 1, \"groups\": [{\"key\": \"g\"}], \"queries\": [{\"root\": \"g\"}], \"candidates\": ["
		for (i = 0; i <= 5000000; i++) printf "%s{\"group\":\"g\",\"op\":\"o%d\",\"cost\":1}", i ? "," : "", i
		print "]}"
	}'
}

# A subquery has 2,592,000 steps.
fine_subquery() {
	echo 'groups: [{name: g, rules: [{alert: A, expr: "max_over_time(sum(rate(m[5m]))[30d:1s]) > 1"}]}]'
}

# 10 MB unpack to 10 GB.
gzip_bomb() {
	head -c 100000000 /dev/zero | tr '\0' ' ' | gzip >"$work/part.gz"
	for _ in $(seq 100); do cat "$work/part.gz"; done
}

failures=0

# check NAME PATTERN ARGUMENT... passes if the program ends by itself, with no crash,
# and its output matches PATTERN.
check() {
	local name=$1 pattern=$2 status=0 verdict=ok TIMEFORMAT='%1R s, CPU %1U + %1S s'
	shift 2
	{ time (ulimit -v "$kibibytes" && timeout -s KILL "$seconds" "$program" "$@" >"$work/output" 2>&1); } 2>"$work/time" || status=$?
	if [ "$status" -gt 3 ] || grep -qE '^(fatal error|panic):' "$work/output" || ! grep -qE "$pattern" "$work/output"; then
		verdict=FAILED
		failures=$((failures + 1))
	fi
	printf '%-6s %-24s exit %d, %s\n' "$verdict" "$name" "$status" "$(tail -n 1 "$work/time")"
	{ grep -m 1 -E "$pattern" "$work/output" || head -n 1 "$work/output"; } | sed "s|$work/||g; s/^ */       /" | cut -c 1-200
}

blocks >"$work/blocks.yaml"
mkdir "$work/hosts"
for prefix in host node edge rack; do hosts "$prefix" >"$work/hosts/$prefix.json"; done
counted_repeats >"$work/repeats.yaml"
wide_memo >"$work/memo.json"
fine_subquery >"$work/subquery.yaml"
gzip_bomb >"$work/bomb.yaml.gz"

check "plan blocks" 'limit|[Oo]ptimal' plan "$work/blocks.yaml"
check "plan hosts" 'limit|[Oo]ptimal' plan "$work/hosts"
check "rules hosts" 'limit' rules "$work/hosts" "$work/subquery.yaml" --out "$work/out"
check "plan counted repeats" 'regular expressions have more than' plan "$work/repeats.yaml"
check "plan wide memo" 'candidates' plan "$work/memo.json"
check "verify fine subquery" '[Nn]ot checked' verify "$work/subquery.yaml"
check "plan gzip bomb" 'too large' plan "$work/bomb.yaml.gz"
[ "$failures" -eq 0 ]
