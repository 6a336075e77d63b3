package uniform

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/stats"
	"github.com/planselect/planselect/internal/verify/memstore"
)

// Describe writes into a folder what a user would give "planselect rules" of this
// server: its prometheus.yml, and the statistics that "planselect stats" measures.
func (s *Server) Describe(ctx context.Context, in *input.Input, dir string) error {
	server := httptest.NewServer(api(s.data(s.settle(ctx, rulesOf(in)), retention)))
	defer server.Close()
	result, err := stats.Collect(ctx, in.Workload.Queries, stats.Options{URL: server.URL, Rate: 1e6})
	if err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, "statistics.yaml"))
	if err != nil {
		return err
	}
	config := []byte("global: {evaluation_interval: 1m}\nscrape_configs: []\n")
	return cmp.Or(result.Write(file), file.Close(), os.WriteFile(filepath.Join(dir, "prometheus.yml"), config, 0o600))
}

// api serves instant queries and label names, as Prometheus does.
func api(data memstore.SelectFunc) http.Handler {
	prometheus, mux := memstore.NewEngine(), http.NewServeMux()
	mux.HandleFunc("/api/v1/query", func(w http.ResponseWriter, r *http.Request) {
		v, err := memstore.Instant(r.Context(), prometheus, data, r.FormValue("query"), now)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		succeed(w, struct {
			Type   parser.ValueType `json:"resultType"`
			Result parser.Value     `json:"result"`
		}{v.Type(), v})
	})
	mux.HandleFunc("/api/v1/labels", func(w http.ResponseWriter, r *http.Request) {
		succeed(w, namesOrValues(data, r, ""))
	})
	mux.HandleFunc("/api/v1/label/{name}/values", func(w http.ResponseWriter, r *http.Request) {
		succeed(w, namesOrValues(data, r, r.PathValue("name")))
	})
	return mux
}

// namesOrValues lists the values of a label or, given none, the labels' names.
func namesOrValues(data memstore.SelectFunc, r *http.Request, label string) []string {
	matchers, err := memstore.NewParser().ParseMetricSelector(r.FormValue("match[]"))
	if err != nil {
		return nil
	}
	found := map[string]bool{}
	for _, series := range data(matchers...) {
		for name, value := range series.Metric.Map() {
			switch label {
			case "":
				found[name] = true
			case name:
				found[value] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

func succeed[T any](w http.ResponseWriter, data T) {
	// A reply that breaks off is the client's to report.
	_ = json.NewEncoder(w).Encode(struct {
		Status string `json:"status"`
		Data   T      `json:"data"`
	}{"success", data})
}
