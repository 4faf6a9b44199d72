package catalog

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// address is where a file lies. It prints without the parts that may be secret.
type address struct{ url, shown string }

func (a address) String() string { return a.shown }

// CheckMirror says what is wrong with the address of a mirror, without quoting it.
func CheckMirror(mirror string) error {
	_, err := parseMirror(mirror)
	return err
}

// splitPassword matches an address in which a password's /, ? or # would be taken for the end of the host.
var splitPassword = regexp.MustCompile(`://[^/?#]*[:@][^/?#]*[/?#].*@`)

func parseMirror(mirror string) (*url.URL, error) {
	parsed, err := url.Parse(mirror)
	switch scheme, _, _ := strings.Cut(strings.ToLower(mirror), "://"); {
	case scheme != "http" && scheme != "https":
		return nil, errors.New("it must start with http:// or https://")
	case err != nil || parsed.Host == "" || splitPassword.MatchString(mirror):
		return nil, errors.New("it is no valid address; in a password or token, write / ? # @ % as %2F %3F %23 %40 %25")
	}
	return parsed, nil
}

func (f Fetcher) address(set Set, file File) (address, error) {
	if f.Mirror == "" {
		return address{file.URL, file.URL}, nil
	}
	mirror, err := parseMirror(f.Mirror)
	if err != nil {
		return address{}, err
	}
	// A token may stand in the user's name, the path or the query.
	shown := mirror.Scheme + "://" + mirror.Host
	if strings.Trim(mirror.Path, "/") != "" {
		shown += "/…"
	}
	return address{mirror.JoinPath(set.Name, file.Name()).String(), shown + "/" + set.Name + "/" + file.Name()}, nil
}

var (
	userInfo = regexp.MustCompile(`(?i)(https?://)\S*@`)
	query    = regexp.MustCompile(`(?i)(https?://[^\s?]*\?)[^\s"]+`)
)

// Redact hides the user, password and query of each web address in a message.
func Redact(message string) string {
	return query.ReplaceAllString(userInfo.ReplaceAllString(message, "$1…@"), "$1…")
}
