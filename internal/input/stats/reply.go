package stats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

var (
	// errRefused is the answer to a query that the server cannot parse or will not run.
	errRefused = errors.New("refused")
	// errNotTheAPI leaves the cause out, which can hold any piece of the reply.
	errNotTheAPI = errors.New("the reply is empty, or not one of the Prometheus API")
)

// reply is the envelope of every answer of the API.
type reply struct {
	Status    string          `json:"status"`
	Data      json.RawMessage `json:"data"`
	ErrorType string          `json:"errorType"`
	Error     string          `json:"error"`
	Warnings  []string        `json:"warnings"`
	// IsPartial is how VictoriaMetrics says that a storage node did not answer.
	IsPartial bool `json:"isPartial"`
}

// partial reports whether some of the data may be missing. Thanos and remote
// read say so with a warning in the words of the store that failed, so every
// warning counts but the engine's own remarks on a query.
func (r *reply) partial() bool {
	return r.IsPartial || slices.ContainsFunc(r.Warnings, func(w string) bool { return !isRemark(w) })
}

func isRemark(warning string) bool {
	return strings.HasPrefix(warning, "PromQL info:") || strings.HasPrefix(warning, "PromQL warning:")
}

// isTimeout recognizes the reply to a query that ran past the server's own limit.
func isTimeout(body []byte) bool {
	var r reply
	return json.Unmarshal(body, &r) == nil && r.ErrorType == "timeout"
}

// decode returns a successful reply, or an error that is fit to print.
func (c *client) decode(code int, body []byte) (*reply, error) {
	var r reply
	readable := json.Unmarshal(body, &r) == nil
	switch {
	case code == http.StatusOK && readable && r.Status == "success":
		return &r, nil
	case code == http.StatusBadRequest || code == http.StatusUnprocessableEntity || code == http.StatusOK && r.Status == "error":
		return nil, fmt.Errorf("%w: %s", errRefused, c.quote(cmp.Or(r.Error, string(body))))
	case code == http.StatusOK:
		return nil, errNotTheAPI
	case isBusy(code):
		return nil, fmt.Errorf("%w (%s, %d times): %s", errBusy, status(code), maxAttempts, c.quote(string(body)))
	case code/100 == 3:
		return nil, fmt.Errorf("%s: a redirect is never followed; give the final URL", status(code))
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return nil, fmt.Errorf("%s: check the token or password, and the tenant", status(code))
	case code == http.StatusNotFound:
		return nil, fmt.Errorf("%s: the URL must be the one that /api/v1/query follows", status(code))
	}
	return nil, fmt.Errorf("%s: %s", status(code), c.quote(string(body)))
}
