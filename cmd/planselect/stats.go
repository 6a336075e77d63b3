package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/planselect/planselect/internal/input"
	"github.com/planselect/planselect/internal/input/document"
	"github.com/planselect/planselect/internal/report/human"
	"github.com/planselect/planselect/internal/report/progress"
	"github.com/planselect/planselect/internal/stats"
)

// tokenVariable has no flag, since other users can read a command line.
const tokenVariable = "PLANSELECT_BEARER_TOKEN"

type statsCmd struct {
	paths
	Prometheus      string        `required:"" placeholder:"URL" help:"The server to ask. No other address is contacted."`
	BearerTokenFile string        `placeholder:"FILE" help:"File that holds a bearer token. Without it, PLANSELECT_BEARER_TOKEN is used if set."`
	Tenant          string        `env:"PLANSELECT_TENANT" placeholder:"ID" help:"Tenant of a Mimir, Cortex or Thanos."`
	TenantHeader    string        `default:"X-Scope-OrgID" help:"Header that carries the tenant."`
	Rate            float64       `default:"20" help:"Most requests a second."`
	Timeout         time.Duration `default:"30s" help:"Time limit of each request."`
}

func (*statsCmd) Help() string {
	return `Example:

	planselect stats rules/ --prometheus http://localhost:9090 > stats.yaml
	planselect plan rules/ stats.yaml`
}

func (c *statsCmd) Validate() error {
	if c.Prometheus != "" {
		if _, err := stats.ParseURL(c.Prometheus); err != nil {
			return fmt.Errorf("--prometheus: %w", err)
		}
	}
	if positive := c.Rate > 0 && c.Timeout > 0; !positive {
		return errors.New("--rate and --timeout must be more than 0")
	}
	return nil
}

func (c *statsCmd) Run(ctx context.Context, std streams) error {
	token, err := c.token()
	if err != nil {
		return err
	}
	in, err := input.Load(ctx, c.Paths, std.stdin)
	if err != nil {
		return err
	}
	if in.Workload == nil {
		return errors.New("stats needs PromQL queries, and a memo or an e-graph has none")
	}
	var remarks []string
	for _, r := range append(in.Skipped, in.Notes...) {
		remarks = append(remarks, r.String())
	}
	std.warnOf(remarks)

	line := progress.Start(std.stderr, "asking Prometheus")
	result, err := stats.Collect(ctx, in.Workload.Queries, stats.Options{
		URL: c.Prometheus, BearerToken: token, Tenant: c.Tenant, TenantHeader: c.TenantHeader, Rate: c.Rate, Timeout: c.Timeout,
		Progress: func(done, total int) { line.Show(fmt.Sprintf("asked about %d of %d metrics", done, total)) },
	})
	line.Close()
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		std.warn("%s", human.Line(warning))
	}
	if n := len(result.Missing); n > 0 {
		std.warn("found no series of %s, so the defaults will apply: %s", human.Count(n, "metric", "metrics"), human.Names(result.Missing, 200))
	}
	return result.Write(std.stdout)
}

func (c *statsCmd) token() (string, error) {
	if c.BearerTokenFile == "" {
		return strings.TrimSpace(os.Getenv(tokenVariable)), nil
	}
	text, err := document.ReadFile(c.BearerTokenFile)
	if err != nil {
		// The path is left out, in case the token was given in its place.
		return "", fmt.Errorf("--bearer-token-file: %w", errors.Unwrap(err))
	}
	token := strings.TrimSpace(string(text))
	if token == "" {
		return "", errors.New("--bearer-token-file: the file is empty")
	}
	return token, nil
}
