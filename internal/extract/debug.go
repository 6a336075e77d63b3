package extract

var dbg = func(string, ...any) {}
var knob = func(_ string, v float64) float64 { return v }
