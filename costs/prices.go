// Package costs turns work into cost, and checks and prices a plan from the
// memo alone.
//
// [PlanCost] shares no code with the model that chose the plan, so agreement
// between the two is evidence that both are right.
package costs

// Prices converts work and storage to one unit of cost.
type Prices struct {
	CPUOp            float64
	ScannedByte      float64
	MemoryByteSecond float64
	DiskByteSecond   float64
}

// DefaultPrices returns prices at which an operation is a nanosecond and the
// unit of cost is a millisecond of one core.
func DefaultPrices() Prices {
	return Prices{CPUOp: 1e-6, ScannedByte: 1e-7, MemoryByteSecond: 1.25e-7, DiskByteSecond: 1.25e-9}
}

// Work returns the cost of one execution.
func (p Prices) Work(operations, scannedBytes float64) float64 {
	return operations*p.CPUOp + scannedBytes*p.ScannedByte
}
