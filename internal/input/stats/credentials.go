package stats

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// ErrPlainHTTP is the refusal to send a token or a password where others can read it.
var ErrPlainHTTP = errors.New("a token or a password would cross the network unencrypted")

// tenantHeaders carry the tenant unless another is named: Mimir and Cortex read
// the first, and Thanos the second.
var tenantHeaders = []string{"X-Scope-OrgID", "THANOS-TENANT"}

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

// credentials are the headers that every request carries.
type credentials struct {
	header http.Header
	// hider replaces each secret, in the forms in which a server may echo it.
	hider *strings.Replacer
}

func newCredentials(server *url.URL, opts Options) (credentials, error) {
	header := http.Header{}
	secrets := []string{opts.BearerToken, opts.Password, opts.Tenant}
	if server.User != nil {
		password, inURL := server.User.Password()
		if !inURL {
			password = opts.Password
		}
		basic := base64.StdEncoding.EncodeToString([]byte(server.User.Username() + ":" + password))
		header.Set("Authorization", "Basic "+basic)
		secrets = append(secrets, server.User.Username(), password, basic)
	} else if opts.Password != "" {
		return credentials{}, errors.New("a password needs a user: give the URL as https://user@host")
	}
	if opts.BearerToken != "" {
		header.Set("Authorization", "Bearer "+opts.BearerToken)
	}
	exposed := server.Scheme == "http" && !isLoopback(server.Hostname())
	if exposed && header.Get("Authorization") != "" && !opts.AllowPlainHTTP {
		return credentials{}, fmt.Errorf("%w, to http://%s", ErrPlainHTTP, server.Host)
	}

	names := tenantHeaders
	if opts.TenantHeader != "" {
		names = []string{opts.TenantHeader}
	}
	if opts.Tenant != "" {
		for _, name := range names {
			header.Set(name, opts.Tenant)
		}
	}
	return credentials{header, newHider(secrets)}, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func newHider(secrets []string) *strings.Replacer {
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
