package stats

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/time/rate"

	"github.com/planselect/planselect/internal/input/document"
)

const (
	// maxReplyBytes is far above any reply to the questions asked here.
	maxReplyBytes = 32 << 20
	maxAttempts   = 5
	firstBackoff  = 500 * time.Millisecond
	maxBackoff    = time.Minute
)

var (
	// errTimeout is never retried: to repeat a heavy query would only load the server.
	errTimeout = errors.New("timed out")
	// errBusy ends the run, since the next question would fare no better.
	errBusy = errors.New("the server is busy")
)

// client sends paced requests to one server, and repeats them while it is busy.
type client struct {
	credentials
	// base is the server's URL without its secrets.
	base      *url.URL
	timeout   time.Duration
	limiter   *rate.Limiter
	transport *http.Transport
	retrying  *retryablehttp.Client
	// onlyGET is set once the server has turned down a POST.
	onlyGET bool
}

func newClient(opts Options) (*client, error) {
	base, err := ParseURL(opts.URL)
	if err != nil {
		return nil, err
	}
	c := &client{
		base:    base,
		timeout: cmp.Or(opts.Timeout, DefaultTimeout),
		limiter: rate.NewLimiter(rate.Limit(cmp.Or(opts.Rate, DefaultRate)), 1),
		// With no Proxy, the environment cannot send a request elsewhere.
		transport: &http.Transport{ForceAttemptHTTP2: true, DialContext: opts.dial},
	}
	if c.credentials, err = newCredentials(base, opts); err != nil {
		return nil, err
	}
	base.User = nil
	c.retrying = &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     c,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax: maxAttempts - 1, RetryWaitMin: firstBackoff, RetryWaitMax: maxBackoff,
		CheckRetry: retryIfBusy, Backoff: retryablehttp.DefaultBackoff, ErrorHandler: giveUp,
	}
	if opts.backoff != nil {
		c.retrying.Backoff = opts.backoff
	}
	return c, nil
}

// server names the server in messages.
func (c *client) server() string { return c.base.Scheme + "://" + c.base.Host }

// query sends a PromQL query. It leaves the time to the server, whose clock may
// differ from ours.
func (c *client) query(ctx context.Context, expr string) (*reply, error) {
	form := url.Values{"query": {expr}}
	if !c.onlyGET {
		code, body, err := c.send(ctx, http.MethodPost, c.base.JoinPath("api/v1/query"), form.Encode())
		if err != nil {
			return nil, err
		}
		c.onlyGET = code == http.StatusMethodNotAllowed || code == http.StatusNotImplemented
		if !c.onlyGET {
			return c.decode(code, body)
		}
	}
	return c.get(ctx, "query", form)
}

// get asks an endpoint below /api/v1.
func (c *client) get(ctx context.Context, endpoint string, parameters url.Values) (*reply, error) {
	address := c.base.JoinPath("api/v1", endpoint)
	address.RawQuery = parameters.Encode()
	code, body, err := c.send(ctx, http.MethodGet, address, "")
	if err != nil {
		return nil, err
	}
	return c.decode(code, body)
}

func (c *client) send(ctx context.Context, method string, address *url.URL, form string) (code int, body []byte, err error) {
	req, err := retryablehttp.NewRequestWithContext(ctx, method, address.String(), []byte(form))
	if err != nil {
		return 0, nil, err
	}
	maps.Copy(req.Header, c.header)
	req.Header.Set("User-Agent", "planselect")
	if form != "" {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	resp, err := c.retrying.Do(req)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if err != nil {
		return 0, nil, cmp.Or(ctx.Err(), err)
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	return resp.StatusCode, body, err
}

// RoundTrip makes one attempt: it waits for its turn, and reads the whole reply
// within the limits of time and size.
func (c *client) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := c.limiter.Wait(req.Context()); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(req.Context(), c.timeout)
	defer cancel()
	resp, err := c.transport.RoundTrip(req.WithContext(limited))
	var body []byte
	if err == nil {
		defer resp.Body.Close()
		body, err = io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	}
	switch {
	case err != nil && limited.Err() != nil:
		return nil, fmt.Errorf("%w: no reply within %v", errTimeout, c.timeout)
	case err != nil:
		return nil, errors.New(c.hider.Replace(err.Error()))
	case len(body) > maxReplyBytes:
		return nil, fmt.Errorf("the reply is over the limit of %d MiB", maxReplyBytes>>20)
	case resp.StatusCode == http.StatusGatewayTimeout || resp.StatusCode == http.StatusServiceUnavailable && isTimeout(body):
		return nil, fmt.Errorf("%w on the server: %s", errTimeout, status(resp.StatusCode))
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

func isBusy(code int) bool {
	return code == http.StatusTooManyRequests || code == http.StatusBadGateway || code == http.StatusServiceUnavailable
}

func retryIfBusy(_ context.Context, resp *http.Response, err error) (bool, error) {
	if err != nil || !isBusy(resp.StatusCode) {
		return false, err
	}
	if wait := retryablehttp.DefaultBackoff(firstBackoff, maxBackoff, 0, resp); wait > maxBackoff {
		return false, fmt.Errorf("%w (%s) and asks to wait %v; try again then", errBusy, status(resp.StatusCode), wait.Round(time.Second))
	}
	return true, nil
}

// giveUp hands on the last reply of a server that stayed busy, for its message.
func giveUp(resp *http.Response, err error, _ int) (*http.Response, error) {
	if err != nil {
		return nil, err
	}
	return resp, nil
}

func status(code int) string { return strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code))) }

// quote makes a server's text fit to print. Servers echo tenants and tokens.
func (c *client) quote(text string) string {
	return document.QuoteUpTo(c.hider.Replace(strings.TrimSpace(text)), 300)
}
