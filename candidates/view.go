package candidates

import (
	"fmt"
	"time"

	"github.com/planselect/planselect/memo"
)

// View describes a stored copy of a group's result: a materialized view, or an
// index that can stand in for a scan.
type View struct {
	// Name is the view's identity in this memo and the next, as in "orders_by_day".
	// Views of different groups need different names.
	Name string
	// Of is the group whose result the view holds.
	Of memo.GroupID
	// Properties are what a scan of the view delivers, such as its order.
	Properties memo.Properties

	// Bytes is the view's size, and Price what a byte costs for each second.
	Bytes, Price float64
	// Refresh, if set, computes the view anew in each such interval, by whichever
	// plan for its group is best. Upkeep is then the cost of writing it once.
	// Otherwise the view is maintained as data changes, and Upkeep is the whole
	// cost of that, per second.
	Refresh time.Duration
	Upkeep  float64
	// Setup is the cost of creating the view: see [memo.Candidate.Setup].
	Setup float64

	// ScanCost and ScanLatency are those of reading the view once.
	ScanCost    float64
	ScanLatency time.Duration
	// Payload goes on both the candidate that keeps the view and its scan.
	Payload any
}

// OfferView lets a plan keep a view and read it in place of computing its group.
// It returns the kept candidate, which a plan has if it builds the view, or -1
// after an error. That candidate is alone in a new group, "view NAME", which
// other candidates such as an index lookup can read too.
func OfferView(b *memo.Builder, v View) memo.CandidateID {
	view := b.Group(memo.Group{Key: "view " + v.Name, Kind: "view"})
	scan := "scan view " + v.Name
	if len(b.Members(view)) > 0 {
		// Either group could otherwise be answered from what the other has stored.
		if of, offered := b.Lookup(scan, view); offered && of != b.Find(v.Of) {
			b.Fail(fmt.Errorf("view %q is offered for two groups: give each a name of its own, or merge the groups first", v.Name))
		}
	}
	keep := memo.Candidate{
		Group: view, Op: "maintain " + v.Name, Cost: v.Upkeep, Setup: v.Setup, Bytes: v.Bytes, Payload: v.Payload,
		Placement: memo.Placement{Materialization: memo.Kept},
		Storage:   memo.Storage{Bytes: v.Bytes, Price: v.Price, Refresh: v.Refresh},
	}
	if v.Refresh != 0 {
		keep.Op, keep.Inputs = "refresh "+v.Name, []memo.Input{{Group: v.Of}}
	}
	b.Add(memo.Candidate{
		Group: v.Of, Op: scan, Inputs: []memo.Input{{Group: view}}, Properties: v.Properties,
		Cost: v.ScanCost, Latency: v.ScanLatency, Bytes: v.Bytes, Payload: v.Payload,
	})
	return b.Add(keep)
}
