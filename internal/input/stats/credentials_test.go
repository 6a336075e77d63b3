package stats

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSecretsAreSentButNeverRepeated(t *testing.T) {
	const token, tenant, password = "SECRET+token/=", `SECRET<"tenant">`, "SECRET-password"
	for _, c := range []struct {
		code int
		body string
	}{
		{500, "%s"},
		{500, strings.Repeat("x", 290) + "%s"},
		{429, "%q"},
		{400, "%s"},
		{200, `{"data": {"resultType": %q}}`},
		{200, `{"status": "error", "error": %q}`},
		{200, `{"status": "success", "warnings": [%q], "data": {"resultType": "vector", "result": []}}`},
	} {
		for _, basic := range []bool{false, true} {
			opts := serve(t, func(w http.ResponseWriter, r *http.Request) {
				_, sent, _ := r.BasicAuth()
				assert.True(t, basic && sent == password || !basic && r.Header.Get("Authorization") == "Bearer "+token)
				assert.Equal(t, tenant, r.Header.Get("X-Scope-OrgID"))
				answer(c.code, fmt.Sprintf(c.body, sent+" "+r.Header.Get("Authorization")+" "+r.Header.Get("X-Scope-OrgID")))(w, r)
			})
			opts.Tenant = tenant
			if basic {
				opts.URL = strings.Replace(opts.URL, "//", "//me:"+password+"@", 1)
			} else {
				opts.BearerToken = token
			}
			result, err := Collect(t.Context(), queries("m"), opts)
			// The second is how the basic credentials start in base64.
			assert.NotRegexp(t, "SECR|bWU6", fmt.Sprint(result, err), c.body)
		}
	}
}

func TestNoSecretLeavesTheMachineUnencryptedUnlessAllowed(t *testing.T) {
	for _, c := range []struct {
		opts    Options
		refused bool
	}{
		{Options{URL: "http://far.invalid", BearerToken: "SECRET"}, true},
		{Options{URL: "http://me:SECRET@far.invalid"}, true},
		{Options{URL: "http://SECRET@far.invalid"}, true},
		{Options{URL: "HTTP://me@localhost.invalid", Password: "SECRET"}, true},
		{Options{URL: "http://far.invalid", BearerToken: "SECRET", AllowPlainHTTP: true}, false},
		{Options{URL: "http://far.invalid", Tenant: "team"}, false},
		{Options{URL: "http://me@localhost:1", Password: "SECRET"}, false},
		{Options{URL: "http://[::1]:1", BearerToken: "SECRET"}, false},
	} {
		// Whatever the URL says, the only connection is to the mock.
		mock, dialled := serve(t, healthy), false
		c.opts.Rate = mock.Rate
		c.opts.dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
			dialled = true
			return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(mock.URL, "http://"))
		}
		_, err := Collect(t.Context(), queries("m"), c.opts)
		assert.Equal(t, !c.refused, dialled, c.opts.URL)
		if c.refused {
			assert.ErrorIs(t, err, ErrPlainHTTP)
			assert.NotContains(t, err.Error(), "SECRET")
		} else {
			assert.NoError(t, err)
		}
	}
}

func TestATenantGoesInTheHeadersOfMimirAndThanosUnlessOneIsNamed(t *testing.T) {
	for named, want := range map[string][3]string{"": {"team", "team", ""}, "X-Team": {"", "", "team"}} {
		opts := serve(t, func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, want, [3]string{r.Header.Get("X-Scope-OrgID"), r.Header.Get("THANOS-TENANT"), r.Header.Get("X-Team")})
			healthy(w, r)
		})
		opts.Tenant, opts.TenantHeader = "team", named
		_, err := Collect(t.Context(), queries("m"), opts)
		require.NoError(t, err)
	}
}
