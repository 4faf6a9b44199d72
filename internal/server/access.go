package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// gate decides who may call.
//
// A page in a browser can send requests to loopback. The browser marks those of another site by Origin or
// Sec-Fetch-Site, and sends JSON there only after a preflight, which is never granted. A page can also point
// its own name at loopback (DNS rebinding), and is then no other site. But that name is in Host, and the page has no token.
type gate struct {
	token *[sha256.Size]byte // hashed, so that not even its length shows in the time of a comparison; nil for none
}

func newGate(token string) gate {
	if token == "" {
		return gate{}
	}
	return gate{new(sha256.Sum256([]byte(token)))}
}

func (g gate) admit(r *http.Request, needsToken bool) *Problem {
	site := r.Header.Get("Sec-Fetch-Site")
	switch {
	case len(r.Header["Origin"]) > 0 || site != "" && site != "none":
		return fromPage.because("a web page may not call this server: call it from your own backend")
	case g.token == nil && !isLoopback(r.Host):
		return fromPage.because("without a token, the Host header must be localhost or a loopback address: to be reached by another name, give --token-file")
	case g.token != nil && needsToken && !g.hasToken(r):
		return noToken.because("the token is missing or wrong: send the header Authorization: Bearer TOKEN")
	}
	return nil
}

func (g gate) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	return subtle.ConstantTimeCompare(given[:], g.token[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil {
		return address.IsLoopback()
	}
	return strings.EqualFold(name, "localhost")
}

const jsonType = "application/json"

func sendsJSON(r *http.Request) bool {
	given := r.Header.Get("Content-Type")
	if given != jsonType {
		given, _, _ = mime.ParseMediaType(given)
	}
	return given == jsonType
}
