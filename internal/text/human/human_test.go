package human

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestFiguresKeepTheDigitsThatMatter(t *testing.T) {
	for _, c := range [][2]string{
		{"0", Cost(0)}, {"1.23e-09", Cost(1.234e-9)}, {"0.0123", Cost(0.01234)},
		{"0.0000176", Cost(1.764e-5)}, {"0.000001", Cost(1e-6)}, {"0.0001", Cost(9.9999e-5)},
		{"999", Cost(999.4)}, {"1,000", Cost(999.5)}, {"1,234,568", Cost(1234567.8)}, {"1e+20", Cost(1e20)},
		{"0%", Percent(1e-15)}, {"<0.1%", Percent(1e-5)}, {"2.5%", Percent(0.025)}, {"87%", Percent(0.874)},
		{"99.6%", Percent(0.996)}, {">99.9%", Percent(0.99999)}, {"100%", Percent(1)}, {"-25%", Percent(-0.25)},
		{"0s", Duration(0)}, {"12ns", Duration(12e-9)}, {"1ms", Duration(0.0009999)}, {"1.5s", Duration(1.5)},
		{"1h30m", Duration(5400)}, {"30d", Duration(30 * 86400)},
		{"1.2 GB", Bytes(1.2e9)}, {"1e+30 B", Bytes(1e30)},
		{"1 run", Count(1, "run", "runs")}, {"2,570 runs", Count(2570, "run", "runs")},
	} {
		assert.Equal(t, c[0], c[1])
	}
}

func TestLongDurationsReadAsInPrometheus(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]time.Duration{time.Second, time.Hour, 24 * time.Hour, 365 * 24 * time.Hour}).Draw(t, "unit")
		d := unit * time.Duration(rapid.IntRange(60, 200).Draw(t, "count"))
		assert.Equal(t, model.Duration(d).String(), Duration(d.Seconds()))
	})
}

func TestLineEscapesOnlyWhatWouldMoveTheCursor(t *testing.T) {
	assert.Equal(t, `a\n"b" \x1b[2J 延迟 \u202e`, Line("a\n\"b\" \x1b[2J 延迟 \u202e"))
}

func TestClippedTextIsOneValidLineWithinItsWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 20).Draw(t, "width")
		clipped := Clip(rapid.String().Draw(t, "text"), width)
		assert.True(t, utf8.ValidString(clipped))
		assert.LessOrEqual(t, utf8.RuneCountInString(clipped), width)
		assert.False(t, strings.ContainsFunc(clipped, unicode.IsControl))
	})
}

func TestNamesCountsThoseThatDoNotFit(t *testing.T) {
	assert.Equal(t, "one, two", Names([]string{"one", "two"}, 10))
	assert.Equal(t, "one, two and 2 more", Names([]string{"one", "two", "three", "four"}, 10))
}

func TestAPlaceLosesItsFoldersBeforeItsFileAndLine(t *testing.T) {
	const source = "monitoring/rules/api.yaml:12"
	for width, want := range map[int]string{28: source, 27: "…/rules/api.yaml:12", 18: "…/api.yaml:12", 11: "…/api.…l:12"} {
		assert.Equal(t, want, Place(source, width))
	}
}
