package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"

	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/cosmosshell/cosmosshell/internal/account"
)

// diagnose turns a failed probe into a check. It never quotes the error, which can hold
// names, addresses and whatever a server chose to say.
func diagnose(status Status, id string, err error) Check {
	if errors.Is(err, account.ErrRefused) || errors.Is(err, account.ErrBudget) {
		return Skip.check(id, "probe-not-allowed", "Not tried, because this caller's access rules or RU budget do not allow it.")
	}
	code, cause, next := diagnoseTransport(err)
	if refusal, ok := errors.AsType[*account.Error](err); ok {
		code, cause, next = diagnoseStatus(refusal.Status)
		// The clients' advice knows which role is missing, and tells a firewall from a clock.
		if advice := refusal.Advice; advice != "" && (code == "unauthorized" || code == "forbidden" || id == "arm") {
			next = strings.ToUpper(advice[:1]) + advice[1:] + "."
		}
	}
	return status.check(id, code, "%s %s", cause, cmp.Or(next, "Run the command that fails with --diagnostics for the details."))
}

func diagnoseStatus(status int) (code, cause, next string) {
	switch {
	case status == http.StatusUnauthorized:
		return "unauthorized", "The credential was not accepted.", "Check the key or the tenant, and connect again."
	case status == http.StatusForbidden:
		return "forbidden", "Access was denied.", "Check the role assignments and the account's firewall."
	case status == http.StatusNotFound:
		return "not-found", "It was not found.", "Check the names, whose letter case matters."
	case status == http.StatusProxyAuthRequired:
		return "proxy-authentication-required", "The proxy wants a user name and password.", "Put them in HTTPS_PROXY, as http://user:password@host:port."
	case status == http.StatusRequestTimeout:
		return "timeout", "No answer came in time.", "Check the network, the VPN and the proxy, and try again."
	case status == http.StatusTooManyRequests:
		return "throttled", "Requests are being throttled.", "Wait and try again, or raise the throughput."
	case status >= http.StatusInternalServerError:
		return "unreachable", "The service is not answering properly.", "Try again, and look at Azure Service Health if it lasts."
	default:
		return "probe-failed", "The probe failed.", ""
	}
}

func diagnoseTransport(err error) (code, cause, next string) {
	// Windows has its own error numbers, which it words in the user's language. A proxy's refusal of CONNECT arrives as text alone.
	const windowsReset, windowsRefused = syscall.Errno(10054), syscall.Errno(10061)
	says := func(text string) bool { return strings.Contains(err.Error(), text) }
	switch {
	case is[*azidentity.AuthenticationFailedError](err):
		return "authentication-failed", "Entra ID gave no token.", "Sign in again, with az login or connect, and check the tenant."
	case errors.Is(err, account.ErrCredential):
		return "credential-unavailable", "No token could be had, or the given one has expired.", "Run az login or supply a fresh token, and connect again."
	case is[*net.DNSError](err):
		return "dns-failed", "The endpoint's name does not resolve.", "Check its spelling. For a private endpoint, check the VPN and the private DNS zone."
	case is[*tls.CertificateVerificationError](err), is[tls.RecordHeaderError](err), says("tls: "), errors.Is(err, http.ErrSchemeMismatch):
		return "tls-failed", "No trusted TLS connection could be made.", "If a proxy inspects traffic, add its certificate to the system's trust store."
	case says(http.StatusText(http.StatusProxyAuthRequired)):
		return diagnoseStatus(http.StatusProxyAuthRequired)
	case says("connection refused"), errors.Is(err, windowsRefused):
		return "connection-refused", "The connection was refused.", "Check the port, and that the emulator or the proxy is running."
	case says("connection reset"), errors.Is(err, windowsReset), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "connection-reset", "The connection was cut.", "Check for a firewall or a proxy on the way, and try again."
	case errors.Is(err, context.DeadlineExceeded), says("timeout"):
		return diagnoseStatus(http.StatusRequestTimeout)
	case errors.Is(err, account.ErrUnreachable), is[net.Error](err):
		return "unreachable", "The network did not carry the request.", "Check the network, the VPN and the proxy."
	default:
		return diagnoseStatus(0)
	}
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}
