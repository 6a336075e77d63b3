package stats

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"golang.org/x/time/rate"

	"github.com/planselect/planselect/internal/input/document"
)

const (
	// maxReplyBytes is far above any reply to the questions asked here.
	maxReplyBytes = 32 << 20
	maxAttempts   = 5
	firstBackoff  = 500 * time.Millisecond
	maxRetryAfter = time.Minute
)

// errTimeout is never retried: to repeat a heavy query would only load the server.
var errTimeout = errors.New("timed out")

// client paces and repeats the requests of Prometheus's API client.
type client struct {
	api.Client
	opts      Options
	transport *http.Transport
	limiter   *rate.Limiter
	// server names the server with none of the URL's secrets.
	server  string
	secrets *strings.Replacer
}

// ParseURL checks the URL of a server. Its error does not repeat the URL, which
// may hold a password.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("the URL must have the form http://host:port or https://host/prefix")
	}
	if u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the URL must be the server's own, with no ? or # part")
	}
	return u, nil
}

func newClient(opts Options) (*client, error) {
	u, err := ParseURL(opts.URL)
	if err != nil {
		return nil, err
	}
	c := &client{
		opts: opts,
		// With no Proxy, the environment cannot send a request elsewhere.
		transport: &http.Transport{ForceAttemptHTTP2: true},
		limiter:   rate.NewLimiter(rate.Limit(cmp.Or(opts.Rate, DefaultRate)), 1),
		server:    u.Scheme + "://" + u.Host,
		secrets:   hider(opts, u.User),
	}
	c.Client, err = api.NewClient(api.Config{Address: opts.URL, Client: &http.Client{
		Transport:     c,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}})
	return c, err
}

// hider replaces each secret, in the forms in which a server may echo it.
func hider(opts Options, user *url.Userinfo) *strings.Replacer {
	secrets := []string{opts.BearerToken, opts.Tenant}
	if user != nil {
		password, _ := user.Password()
		secrets = append(secrets, user.Username(), password, base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	var forms []string
	for _, secret := range secrets {
		if inJSON, err := json.Marshal(secret); err == nil && secret != "" {
			inGo := strconv.Quote(secret)
			forms = append(forms, secret, url.QueryEscape(secret), string(inJSON[1:len(inJSON)-1]), inGo[1:len(inGo)-1])
		}
	}
	// One secret may start with another.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, "[hidden]")
	}
	return strings.NewReplacer(pairs...)
}

// RoundTrip adds the credentials and bounds the reply.
func (c *client) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", "planselect")
	if c.opts.BearerToken != "" {
		req.Header.Set("Authorization", "Bearer "+c.opts.BearerToken)
	}
	if c.opts.Tenant != "" {
		req.Header.Set(cmp.Or(c.opts.TenantHeader, DefaultTenantHeader), c.opts.Tenant)
	}
	resp, err := c.transport.RoundTrip(req)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxReplyBytes)
	}
	return resp, err
}

// Do sends a request, again if the server is busy.
func (c *client) Do(ctx context.Context, req *http.Request) (*http.Response, []byte, error) {
	for attempt := 1; ; attempt++ {
		resp, body, err := c.attempt(ctx, req)
		if err != nil {
			return nil, nil, err
		}
		status := strings.TrimSpace(fmt.Sprint(resp.StatusCode, " ", http.StatusText(resp.StatusCode)))
		if !isBusy(resp.StatusCode, body) {
			// The API client needs the status even with an error, to fall back on GET.
			return resp, body, c.statusError(resp.StatusCode, status, body)
		}
		wait := max(firstBackoff<<(attempt-1), retryAfter(resp.Header))
		if wait > maxRetryAfter {
			return resp, nil, fmt.Errorf("%s: the server asks to wait %v; try again then", status, wait.Round(time.Second))
		}
		if attempt == maxAttempts {
			return resp, nil, fmt.Errorf("%s, %d times: %s", status, attempt, c.quote(string(body)))
		}
		select {
		case <-c.opts.after(wait):
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
}

func isBusy(code int, body []byte) bool {
	return code == http.StatusTooManyRequests || code == http.StatusBadGateway ||
		code == http.StatusServiceUnavailable && !isTimeout(body)
}

// isTimeout recognizes the 503 of a query that ran past the server's own limit.
func isTimeout(body []byte) bool {
	var reply struct{ ErrorType v1.ErrorType }
	return json.Unmarshal(body, &reply) == nil && reply.ErrorType == v1.ErrTimeout
}

// statusError returns nil for the replies that the API client reads.
func (c *client) statusError(code int, status string, body []byte) error {
	switch {
	case code == http.StatusOK || code == http.StatusBadRequest || code == http.StatusUnprocessableEntity:
		return nil
	case code/100 == 3:
		return fmt.Errorf("%s: a redirect is never followed; give the final URL", status)
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return fmt.Errorf("%s: check the bearer token and the tenant", status)
	case code == http.StatusNotFound:
		return fmt.Errorf("%s: the URL must be the one that /api/v1/query follows", status)
	case code == http.StatusGatewayTimeout || isTimeout(body):
		return fmt.Errorf("%w on the server: %s", errTimeout, status)
	}
	return fmt.Errorf("%s: %s", status, c.quote(string(body)))
}

func (c *client) attempt(ctx context.Context, req *http.Request) (*http.Response, []byte, error) {
	if err := c.limiter.Wait(ctx); err != nil {
		return nil, nil, err
	}
	timeout := cmp.Or(c.opts.Timeout, DefaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req = req.Clone(limited)
	if req.GetBody != nil {
		var err error
		if req.Body, err = req.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	resp, body, err := c.Client.Do(limited, req)
	switch {
	case err == nil:
		return resp, body, nil
	case ctx.Err() != nil:
		return nil, nil, ctx.Err()
	case limited.Err() != nil:
		return nil, nil, fmt.Errorf("%w: no reply within %v", errTimeout, timeout)
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, nil, fmt.Errorf("the reply is over the limit of %d MiB", maxReplyBytes>>20)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return nil, nil, errors.New(c.secrets.Replace(err.Error()))
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

// quote makes a server's text fit to print. Servers echo tenants and tokens.
func (c *client) quote(text string) string {
	return document.QuoteUpTo(c.secrets.Replace(strings.TrimSpace(text)), 300)
}
