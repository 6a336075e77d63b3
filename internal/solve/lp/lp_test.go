package lp

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sample() *Problem {
	p := &Problem{}
	p.AddTerm(p.AddColumn(1, 0, 5), 2)
	p.AddTerm(p.AddBinary(3), -1)
	p.EndRow(1, math.Inf(1))
	return p
}

func TestAProblemHoldsWhatWasAdded(t *testing.T) {
	p := sample()
	require.NoError(t, p.Check())
	columns, values := p.Row(0)
	assert.Equal(t, []int32{0, 1}, columns)
	assert.Equal(t, []float64{2, -1}, values)
	assert.Nil(t, p.Relaxed().Integer)
	assert.Equal(t, []bool{false, true}, p.Integer)
}

func TestCheckRefusesAMalformedProblem(t *testing.T) {
	for name, damage := range map[string]func(*Problem){
		"short bounds":   func(p *Problem) { p.Upper = nil },
		"short starts":   func(p *Problem) { p.RowStart = p.RowStart[:1] },
		"unended row":    func(p *Problem) { p.AddTerm(0, 1) },
		"unknown column": func(p *Problem) { p.Index[0] = 9 },
		"NaN":            func(p *Problem) { p.Value[0] = math.NaN() },
		"infinite cost":  func(p *Problem) { p.Cost[0] = 1e20 },
	} {
		p := sample()
		damage(p)
		assert.Error(t, p.Check(), name)
	}
}

func TestScalingIsExactAndLandsNearAMillion(t *testing.T) {
	for _, cost := range []float64{1e-200, 1e-9, 0.1, 1, 3e12, 1e200} {
		s := ScaleFor(cost)
		assert.Equal(t, cost, s.Cost(s.Objective(cost)))
		assert.InDelta(t, 0.75, s.Objective(cost)/(1<<20), 0.25)
		assert.True(t, s.Resolves(cost/2))
		assert.False(t, s.Resolves(cost/1000))
	}
}
