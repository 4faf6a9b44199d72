package server

import (
	"fmt"
	"net/http"
)

// Problem is a refusal, in the form of RFC 9457. Its detail may quote the request, and so is never logged.
type Problem struct {
	Status int    `json:"status"`
	Code   string `json:"code" doc:"Names the cause, for programs."`
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

func (p *Problem) Error() string { return p.Detail }

// cause is a kind of refusal.
type cause struct {
	status int
	code   string
}

var (
	badJSON    = cause{http.StatusBadRequest, "bad_json"}
	noToken    = cause{http.StatusUnauthorized, "no_token"}
	fromPage   = cause{http.StatusForbidden, "web_page"}
	noRoute    = cause{http.StatusNotFound, "no_route"}
	badMethod  = cause{http.StatusMethodNotAllowed, "bad_method"}
	slowBody   = cause{http.StatusRequestTimeout, "slow_body"}
	otherModel = cause{http.StatusConflict, "other_model"}
	tooLarge   = cause{http.StatusRequestEntityTooLarge, "too_large"}
	notJSON    = cause{http.StatusUnsupportedMediaType, "content_type"}
	invalid    = cause{http.StatusUnprocessableEntity, "invalid"}
	badState   = cause{http.StatusUnprocessableEntity, "bad_state"}
	abandoned  = cause{499, "abandoned"} // as nginx logs it
	internal   = cause{http.StatusInternalServerError, "internal"}
	busy       = cause{http.StatusServiceUnavailable, "busy"}
	timedOut   = cause{http.StatusGatewayTimeout, "timeout"}
)

func (c cause) because(format string, args ...any) *Problem {
	return &Problem{c.status, c.code, http.StatusText(c.status), fmt.Sprintf(format, args...)}
}
