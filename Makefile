export CGO_ENABLED = 0

.PHONY: demo test build highs lint bench dist

# Plan the example workload.
demo: highs build
	bin/planselect plan examples/shop.yaml

test: highs
	go test ./...
	@for program in chromium dot prometheus promtool; do \
		command -v $$program >/dev/null || echo "Skipped the tests that need $$program, which is not on PATH."; \
	done

build:
	go build -o bin/planselect ./cmd/planselect

# Install HiGHS into the user's cache folder, if it is missing and that is possible.
highs:
	@scripts/install-highs.sh

lint:
	scripts/lint.sh

# Reproduce the figures in docs/performance.md. BENCH=-help lists the sections and flags.
bench: highs
	@scripts/install-scip.sh
	go run ./internal/tools/bench $(BENCH)

# Pack the program, HiGHS and their licences into dist/.
dist:
	@scripts/install-highs.sh --required
	scripts/dist.sh
