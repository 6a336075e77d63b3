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
	"github.com/planselect/planselect/internal/input/stats"
	"github.com/planselect/planselect/internal/report/progress"
	"github.com/planselect/planselect/internal/text/human"
	"github.com/planselect/planselect/promql"
)

// These have no flag, since other users can read a command line.
const (
	tokenVariable    = "PLANSELECT_BEARER_TOKEN"
	passwordVariable = "PLANSELECT_PASSWORD"
)

type statsCmd struct {
	paths
	Prometheus      string        `required:"" placeholder:"URL" help:"The server to ask. No other address is contacted."`
	BearerTokenFile string        `xor:"secret" placeholder:"FILE" help:"File that holds a bearer token. Without it, PLANSELECT_BEARER_TOKEN is used if set."`
	PasswordFile    string        `xor:"secret" placeholder:"FILE" help:"File that holds the password of the user in https://user@host. Without it, PLANSELECT_PASSWORD is used if set."`
	AllowPlainHTTP  bool          `name:"allow-plain-http" help:"Send a token or a password over http:// to another machine."`
	Tenant          string        `env:"PLANSELECT_TENANT" placeholder:"ID" help:"Tenant of a Mimir, Cortex or Thanos."`
	TenantHeader    string        `placeholder:"NAME" help:"Header that carries the tenant, in place of X-Scope-OrgID and THANOS-TENANT."`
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
	opts, err := c.options()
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
	for _, skip := range in.Skips {
		remarks = append(remarks, skip.String())
	}
	for _, note := range in.Notes {
		remarks = append(remarks, note.String())
	}
	std.warnOf(remarks)

	line := progress.Start(std.stderr, "asking Prometheus")
	opts.Progress = func(metric string, done, total int) {
		line.Show(fmt.Sprintf("metric %d of %d: %s", done+1, total, human.Clip(human.Line(metric), 50)))
	}
	result, err := stats.Collect(ctx, in.Workload.Queries, opts)
	line.Close()
	if errors.Is(err, stats.ErrPlainHTTP) {
		return fmt.Errorf("%w: use https, or pass --allow-plain-http", err)
	}
	if err != nil {
		return err
	}
	warnOfGaps(std, result)
	return result.Write(std.stdout)
}

func warnOfGaps(std streams, result *stats.Result) {
	for _, warning := range result.Warnings {
		std.warn("%s", human.Line(warning))
	}
	if absent := result.Names(func(m promql.Metric) bool { return m.Absent }); len(absent) > 0 {
		std.warn("found no series of %s, so what reads them gets nothing: %s", human.Count(len(absent), "metric", "metrics"), human.Names(absent, 200))
	}
	if partial := result.Names(func(m promql.Metric) bool { return m.Partial }); len(partial) > 0 {
		std.warn("the figures of %s are marked as partial: %s", human.Count(len(partial), "metric", "metrics"), human.Names(partial, 200))
	}
}

func (c *statsCmd) options() (stats.Options, error) {
	opts := stats.Options{
		URL: c.Prometheus, Tenant: c.Tenant, TenantHeader: c.TenantHeader, AllowPlainHTTP: c.AllowPlainHTTP, Rate: c.Rate, Timeout: c.Timeout,
	}
	var err error
	switch {
	case c.BearerTokenFile != "":
		opts.BearerToken, err = readSecret("--bearer-token-file", c.BearerTokenFile)
	case c.PasswordFile != "":
		opts.Password, err = readSecret("--password-file", c.PasswordFile)
	default:
		opts.BearerToken, opts.Password = strings.TrimSpace(os.Getenv(tokenVariable)), os.Getenv(passwordVariable)
	}
	return opts, err
}

// readSecret drops the white space around a secret, as Prometheus does.
func readSecret(flag, path string) (string, error) {
	text, err := document.ReadFile(path)
	if err != nil {
		// The path is left out, in case the secret was given in its place.
		return "", fmt.Errorf("%s: %w", flag, errors.Unwrap(err))
	}
	secret := strings.TrimSpace(string(text))
	if secret == "" {
		return "", fmt.Errorf("%s: the file is empty", flag)
	}
	return secret, nil
}
