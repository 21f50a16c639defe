package account

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// LoneKey matches what has the form of an account key: 64 bytes in base64.
var LoneKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9+/]{86}==`) })

// SplitTarget returns the endpoint that an endpoint or a connection string names, as
// scheme://host/, and the key if there is one. Its errors never repeat the text.
func SplitTarget(target string) (endpoint, key string, err error) {
	endpoint = strings.TrimSpace(target)
	if scheme, _, _ := strings.Cut(endpoint, "://"); strings.Contains(scheme, "=") {
		endpoint = ""
		for field := range strings.SplitSeq(target, ";") {
			name, value, _ := strings.Cut(field, "=")
			value = strings.Trim(value, " \t\r\n\"'")
			switch strings.ToLower(strings.TrimSpace(name)) {
			case "accountendpoint":
				endpoint = value
			case "accountkey":
				key = value
			}
		}
	}
	if key == "" && strings.Contains(target, "==") && LoneKey().MatchString(target) {
		return "", "", errors.New("a key goes in a connection string, as in 'AccountEndpoint=https://NAME.documents.azure.com/;AccountKey=KEY'")
	}
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Hostname() == "" || parsed.User != nil ||
		strings.Trim(parsed.Path, "/")+parsed.RawQuery+parsed.Fragment != "" {
		return "", "", errors.New("that is not an account; give local, local:DIR, memory, a named connection, " +
			"an endpoint such as https://NAME.documents.azure.com/, or a connection string with AccountEndpoint=")
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host) + "/", key, nil
}
