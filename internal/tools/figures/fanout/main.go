// Command fanout redraws the tables and the plot of docs/fanout.md.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot/plotter"

	"github.com/planselect/planselect/fanout"
	"github.com/planselect/planselect/internal/tools/figures"
)

const (
	page      = "docs/fanout.md"
	maxBlocks = 64_000
	// medianBytes is the median of the log-normal block sizes.
	medianBytes = 1e6
)

var strategies = []fanout.Strategy{fanout.Greedy, fanout.Balanced, fanout.Weighted}

func main() {
	var inBlocks, inBytes []plotter.XYs
	table := "| limits | greedy | balanced | weighted, sampled |\n|---|---|---|---|\n"
	for _, limits := range []fanout.Limits{fanout.DefaultLimits(), {MaxReads: 2, MaxMerges: 3}, {MaxReads: 8, MaxMerges: 4}} {
		table += fmt.Sprintf("| (%d, %d) |", limits.MaxReads, limits.MaxMerges)
		for _, s := range strategies {
			curve := blockImbalance(s, limits)
			worst := slices.MaxFunc(curve, func(a, b plotter.XY) int { return int(a.Y - b.Y) })
			table += fmt.Sprintf(" %s at n = %s |", humanize.Comma(int64(worst.Y)), humanize.Comma(int64(worst.X)))
			if limits == fanout.DefaultLimits() {
				inBlocks, inBytes = append(inBlocks, curve), append(inBytes, byteImbalance(s))
			}
		}
		table += "\n"
	}
	check(figures.Replace(page, "imbalance", table))
	check(figures.Replace(page, "heaviest", heaviestReads()))
	check(drawPlot("docs/fanout.svg", inBlocks, inBytes))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// blockImbalance tries every count, but for weighted, which sorts its blocks.
func blockImbalance(s fanout.Strategy, limits fanout.Limits) (curve plotter.XYs) {
	if s == fanout.Weighted {
		for _, n := range sampledCounts() {
			curve = append(curve, plotter.XY{X: float64(n), Y: float64(logNormalTree(n, 0, s, limits).Imbalance(nil))})
		}
		return curve
	}
	for n := 1; n <= maxBlocks; n++ {
		root, err := fanout.Build(make([]struct{}, n), fanout.Options[struct{}]{Strategy: s, Limits: limits})
		check(err)
		curve = append(curve, plotter.XY{X: float64(n), Y: float64(root.Imbalance(nil))})
	}
	return curve
}

func byteImbalance(s fanout.Strategy) (curve plotter.XYs) {
	for _, n := range sampledCounts() {
		imbalance := logNormalTree(n, 0, s, fanout.DefaultLimits()).Imbalance(bytesOf)
		curve = append(curve, plotter.XY{X: float64(n), Y: float64(imbalance) / medianBytes})
	}
	return curve
}

// sampledCounts returns counts about 2% apart, from 1 to maxBlocks.
func sampledCounts() (counts []int) {
	for n := 1; n < maxBlocks; n += n/50 + 1 {
		counts = append(counts, n)
	}
	return append(counts, maxBlocks)
}

func heaviestReads() string {
	const seeds = 100
	var table strings.Builder
	table.WriteString("| blocks | balanced | weighted | lower bound | weighted is lighter by |\n|---|---|---|---|---|\n")
	for _, n := range []int{16, 40, 100, 401, 4000} {
		var balanced, weighted, bound, saved float64
		for seed := range uint64(seeds) {
			root := logNormalTree(n, seed, fanout.Weighted, fanout.DefaultLimits())
			w := float64(root.HeaviestRead(bytesOf))
			b := float64(logNormalTree(n, seed, fanout.Balanced, fanout.DefaultLimits()).HeaviestRead(bytesOf))
			balanced, weighted, bound, saved = balanced+b, weighted+w, bound+lowerBound(logNormal(n, seed)), saved+1-w/b
		}
		const unit = seeds * medianBytes
		fmt.Fprintf(&table, "| %s | %.2f | %.2f | %.2f | %.0f%% |\n", humanize.Comma(int64(n)), balanced/unit, weighted/unit, bound/unit, 100*saved/seeds)
	}
	return table.String()
}

// lowerBound is the mean leaf, or the largest block with as many of the
// smallest as its leaf must take.
func lowerBound(sizes []int64) float64 {
	slices.Sort(sizes)
	reads := fanout.DefaultLimits().MaxReads
	leaves := (len(sizes) + reads - 1) / reads
	var total, largest int64
	for i, size := range sizes {
		if total += size; i < (len(sizes)-1)%reads || i == len(sizes)-1 {
			largest += size
		}
	}
	return max(float64(total)/float64(leaves), float64(largest))
}

func logNormal(n int, seed uint64) []int64 {
	rng, sizes := rand.New(rand.NewPCG(seed, 0)), make([]int64, n)
	for i := range sizes {
		sizes[i] = int64(medianBytes * math.Exp(0.5*rng.NormFloat64()))
	}
	return sizes
}

func logNormalTree(n int, seed uint64, s fanout.Strategy, limits fanout.Limits) *fanout.Node[int64] {
	root, err := fanout.Build(logNormal(n, seed), fanout.Options[int64]{Strategy: s, Limits: limits, Size: bytesOf})
	check(err)
	return root
}

func bytesOf(block int64) int64 { return block }
