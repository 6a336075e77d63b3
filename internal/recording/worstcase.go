package recording

// A rewrite must not lose. Estimates choose among rewrites, but whether one is
// allowed is decided here, from bounds alone. All figures are samples a second.

// leastGain returns the least that a read saves its reader.
func (r *round) leastGain(x *read) float64 {
	gain := r.bound.of(x.site.Normal).samples.low - r.bound.of(x.rows).series.high*x.points
	if x.site.SamplesPerSeries() >= x.points {
		// Each recorded series stands for at least as many samples as it costs.
		gain = max(gain, 0)
	}
	return (gain - x.clockPoints()) * x.site.in.rate
}

// leastSaving returns the least that a new rule and its reads save together.
//
// One bound takes each figure at its worst by itself. The other uses that a site
// with the rule's own selection reads a known multiple of what the rule does,
// whatever that is. With S the samples of one evaluation of the rule and G its
// series, those sites and the rule together save
//
//	A·S − B·G,  where A = Σ rate·multiple − the rule's rate, B = Σ rate·points.
//
// So two readers of sum(rate(m[5m])) cannot lose: A = 1, B = 2, and S ≥ 2·G.
func (r *round) leastSaving(p *producer, reads []*read) float64 {
	size := r.bound.of(p.root.Normal)
	separate := -size.samples.high * p.rate
	a, b, others := -p.rate, 0.0, 0.0
	for _, x := range reads {
		separate += r.leastGain(x)
		if x.multiple == 0 {
			others += r.leastGain(x)
			continue
		}
		a += x.multiple * x.site.in.rate
		b += x.points * x.site.in.rate
		others -= x.clockPoints() * x.site.in.rate
	}
	const rounding = 1e-12
	if a < -rounding {
		return separate
	}
	joint := max(a, 0)*size.samples.low - b*size.series.high
	if a*p.root.SamplesPerSeries() >= b-rounding {
		joint = max(joint, 0)
	}
	return max(separate, joint+others)
}
