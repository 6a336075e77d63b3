package savings

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/tools/measure/promserver"
)

// server is a Prometheus that holds the scraped series, and what rules have recorded.
type server struct {
	*promserver.Server
	data string
	// now is the time of every measurement.
	now time.Time
	// recorded holds the names that have been backfilled.
	recorded map[string]bool
}

func newServer(ctx context.Context, data string, now time.Time) (*server, error) {
	// Every group's interval divides this, so a rule finds what those before it wrote.
	s := &server{data: data, now: now.Truncate(4 * time.Minute), recorded: map[string]bool{}}
	all := scraped(s.now)
	err := s.fill(ctx, func(w io.Writer, from, until time.Time) {
		for _, series := range all {
			series.write(w, from, until)
		}
	})
	return s, err
}

// fill adds samples and starts the server anew. It goes block by block, since
// promtool reads all of its input once for each.
func (s *server) fill(ctx context.Context, write func(w io.Writer, from, until time.Time)) error {
	s.stop()
	block := int64(promserver.BlockSpan.Seconds())
	first, last := s.now.Add(-history).Unix(), s.now.Add(ahead).Unix()
	for start := first / block * block; start < last; start += block {
		from, until := time.Unix(max(start, first), 0), time.Unix(min(start+block, last), 0)
		if err := promserver.Fill(ctx, s.data, func(w io.Writer) { write(w, from, until) }); err != nil {
			return err
		}
	}
	var err error
	s.Server, err = promserver.Start(ctx, s.data)
	return err
}

func (s *server) stop() {
	if s.Server != nil {
		s.Stop()
	}
}

// answer is the data of a reply, with the server's account of the query.
type answer struct {
	// Result has no values for an instant query.
	Result []model.SampleStream
	Stats  struct {
		Timings struct{ ExecTotalTime float64 }
		Samples struct{ TotalQueryableSamples float64 }
	}
}

func (s *server) instant(ctx context.Context, expr string) (answer, error) {
	return s.ask(ctx, "query", url.Values{"query": {expr}, "time": {unix(s.now)}})
}

func (s *server) ranged(ctx context.Context, expr string, from, to time.Time, step time.Duration) (answer, error) {
	return s.ask(ctx, "query_range", url.Values{"query": {expr}, "start": {unix(from)}, "end": {unix(to)}, "step": {model.Duration(step).String()}})
}

func unix(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }

func (s *server) ask(ctx context.Context, endpoint string, form url.Values) (answer, error) {
	form.Set("stats", "all")
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/api/v1/"+endpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return answer{}, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return answer{}, err
	}
	defer resp.Body.Close()
	var reply struct {
		Data  answer
		Error string
	}
	if err := json.NewDecoder(resp.Body).Decode(&reply); err != nil {
		return answer{}, fmt.Errorf("%s: %w", form.Get("query"), err)
	}
	if reply.Error != "" {
		return answer{}, fmt.Errorf("%s: %s", form.Get("query"), reply.Error)
	}
	return reply.Data, nil
}
