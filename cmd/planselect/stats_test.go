package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const statsRules = "groups: [{name: g, rules: [{record: r, expr: 'sum by (job) (m) + lost'}]}]"

// echoingPrometheus counts 7 of anything but "lost", and repeats the credentials
// that it gets as a warning.
func echoingPrometheus(t *testing.T, authorization, tenant string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, authorization, r.Header.Get("Authorization"))
		assert.Equal(t, tenant, r.Header.Get("Thanos-Tenant"))
		data := `"vector", "result": [{"metric": {"samples": "1"}, "value": [1, "7"]}]`
		if query := r.FormValue("query"); strings.Contains(query, "lost") {
			data = `"vector", "result": []`
		} else if strings.HasSuffix(query, "]") {
			data = `"matrix", "result": [{"metric": {}, "values": [[0, "1"], [30, "1"]]}]`
		}
		fmt.Fprintf(w, `{"status": "success", "warnings": ["from %s with %s"], "data": {"resultType": %s}}`, tenant, authorization, data)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestStatsWritesAFileThatPlanReadsAndPrintsNoSecret(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("token", []byte("SECRET-in-file\r\n"), 0o600))
	t.Setenv("PLANSELECT_BEARER_TOKEN", "SECRET-in-variable")
	t.Setenv("PLANSELECT_TENANT", "SECRET-tenant")
	for authorization, flags := range map[string][]string{
		"Bearer SECRET-in-variable": nil,
		"Bearer SECRET-in-file":     {"--bearer-token-file", "token"},
		"Basic " + base64.StdEncoding.EncodeToString([]byte("SECRET-user:SECRET-in-file")): {"--password-file", "token"},
	} {
		url := strings.Replace(echoingPrometheus(t, authorization, "SECRET-tenant"), "//", "//SECRET-user@", 1)
		o := execute(t.Context(), statsRules, append([]string{"stats", "-", "--rate", "1000", "--prometheus", url}, flags...)...)
		require.Equal(t, exitOK, o.code, o.stderr)
		assert.Contains(t, o.stdout, "  m:\n    partial: true\n    series: 7\n    sample_interval: 30s\n")
		assert.Regexp(t, `the server warns: "from \[hidden\] with \w+ \[hidden\]"`, o.stderr)
		assert.Contains(t, o.stderr, "the figures of 3 metrics are marked as partial")
		assert.NotContains(t, o.stdout+o.stderr, "SECRET")

		require.NoError(t, os.WriteFile("stats.yaml", []byte(o.stdout), 0o600))
		assert.NotEqual(t, succeed(t, statsRules, "export", "-", "--format", "memo"), succeed(t, statsRules, "export", "-", "stats.yaml", "--format", "memo"))
	}
}

func TestStatsRefusesBadArgumentsBeforeAnyRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was asked") }))
	defer server.Close()
	host := server.Listener.Addr().String()
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{"-"}, exitUsage, "--prometheus"},
		{[]string{"-", "--prometheus", ""}, exitFailure, "the URL must have the form"},
		{[]string{"-", "--prometheus", "me:SECRET@" + host}, exitUsage, "the URL must have the form"},
		{[]string{"-", "--prometheus", server.URL + "?token=SECRET"}, exitUsage, "no ? or # part"},
		{[]string{"-", "--prometheus", server.URL, "--rate", "0"}, exitUsage, "more than 0"},
		{[]string{"-", "--prometheus", server.URL, "--bearer-token-file", "SECRET"}, exitFailure, "--bearer-token-file: no such file"},
		{[]string{"-", "--prometheus", server.URL, "--password-file", "SECRET"}, exitFailure, "--password-file: no such file"},
		{[]string{"-", "--prometheus", server.URL, "--password-file", "stats.go"}, exitFailure, "a password needs a user"},
		{[]string{"-", "--prometheus", server.URL, "--password-file", "a", "--bearer-token-file", "b"}, exitUsage, "can't be used together"},
		{[]string{"-", "--prometheus", server.URL, "--tenant", "SECRET\nHost: x"}, exitFailure, "invalid header field value"},
		{[]string{filepath.Join("testdata", "shop.json"), "--prometheus", server.URL}, exitFailure, "stats needs PromQL queries"},
	} {
		o := execute(t.Context(), statsRules, append([]string{"stats"}, c.args...)...)
		assert.Equal(t, c.code, o.code, o.stderr)
		assert.Contains(t, o.stderr, c.want)
		assert.NotContains(t, o.stderr, "SECRET")
		assert.Empty(t, o.stdout)
	}
}

func TestStatsNamesTheMetricsThatTheServerLacks(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"status": "success", "data": {"resultType": "vector", "result": []}}`)
	}))
	defer server.Close()
	o := execute(t.Context(), statsRules, "stats", "-", "--rate", "1000", "--prometheus", server.URL)
	require.Equal(t, exitOK, o.code, o.stderr)
	assert.Contains(t, o.stdout, "  lost:\n    absent: true\n")
	assert.Contains(t, o.stderr, "found no series of 2 metrics")
}

func TestStatsSaysThatItWasInterruptedAndWritesNothing(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		interrupt()
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	o := execute(ctx, statsRules, "stats", "-", "--prometheus", server.URL)
	assert.Equal(t, exitFailure, o.code)
	assert.Contains(t, o.stderr, "interrupted")
	assert.Empty(t, o.stdout)
}
