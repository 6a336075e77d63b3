package savings

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"time"
)

const (
	history = 78 * time.Hour
	scrape  = 30 * time.Second
	podLife = 16 * time.Hour
	// ahead is how far the samples go on past the start of a run, so that the
	// server looks live until its end.
	ahead = time.Hour
)

// series is a counter that exists from born until it dies.
type series struct {
	name       string
	born, dies time.Time
	perSecond  float64
}

var (
	jobs   = []string{"api", "api", "api", "api", "web", "web"}
	routes = []string{"/cart", "/checkout", "/items", "/search"}
	bounds = []string{"0.01", "0.025", "0.05", "0.1", "0.25", "0.5", "1", "2.5", "5", "10", "+Inf"}
)

// scraped returns the series of a small service. 452 are live at any time, and
// the 204 of a task queue beside them.
func scraped(now time.Time) []series {
	var all []series
	first, last := now.Add(-history), now.Add(ahead)
	for slot, job := range jobs {
		// The pods are replaced in turn, and none during a run.
		born := now.Add(-time.Duration(2*slot+1) * time.Hour)
		for generation := 0; born.Add(podLife).After(first); generation++ {
			pod := fmt.Sprintf(`job=%q,pod="%s-%d-%d"`, job, job, slot, generation)
			for _, s := range ofPod(pod) {
				s.born, s.dies = born, born.Add(podLife)
				all = append(all, s)
			}
			born = born.Add(-podLife)
		}
	}
	for queue := range 20 {
		all = append(all, series{fmt.Sprintf(`messages_total{queue="q%d"}`, queue), first, last, 1})
	}
	for worker := range 204 {
		status := "ok"
		if worker < 4 {
			status = []string{"failed", "timeout"}[worker%2]
		}
		// Its rules read only an hour.
		all = append(all, series{fmt.Sprintf(`tasks_total{status=%q,worker="w%d"}`, status, worker), now.Add(-3 * time.Hour), last, 1})
	}
	return all
}

// ofPod returns 20 series of requests, of which 2 are errors, and 52 of their durations.
func ofPod(pod string) []series {
	var all []series
	add := func(metric, labels string, perSecond float64) {
		all = append(all, series{name: metric + "{" + pod + "," + labels + "}", perSecond: perSecond})
	}
	for i, route := range routes {
		route = "route=" + strconv.Quote(route)
		for _, code := range []string{"200", "204", "304", "404"} {
			add("http_requests_total", route+`,code="`+code+`"`, 5)
		}
		add("http_requests_total", route+`,code="`+[]string{"400", "500"}[i%2]+`"`, 0.02)
		for j, bound := range bounds {
			add("http_request_duration_seconds_bucket", route+`,le="`+bound+`"`, 20*(1-math.Pow(0.45, float64(j+1))))
		}
		add("http_request_duration_seconds_count", route, 20)
		add("http_request_duration_seconds_sum", route, 1)
	}
	return all
}

// write gives the samples from one time until before another. The rate swings
// by a third over a day and wavers from scrape to scrape, so that the samples
// compress no better than real ones.
func (s series) write(w io.Writer, from, until time.Time) {
	at := from.Truncate(scrape)
	for ; at.Before(until) && at.Before(s.dies); at = at.Add(scrape) {
		if at.Before(from) || at.Before(s.born) {
			continue
		}
		age := at.Sub(s.born).Seconds()
		const day = 86400 / (2 * math.Pi)
		count := s.perSecond * (age + day/3*math.Sin(age/day) + 5*math.Sin(age))
		fmt.Fprintf(w, "%s %d %d\n", s.name, int64(max(count, 0)), at.Unix())
	}
}
