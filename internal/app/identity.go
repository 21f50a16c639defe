package app

import (
	"cmp"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/config"
	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/local/store"
	"github.com/cosmosshell/cosmosshell/internal/loopback"
)

// localAccountID is what a local account calls itself, whichever it is.
const localAccountID = "local"

// isProtected reports whether a read-only named connection leads to the same account as connection,
// under any of its names. Where two accounts cannot be told apart, they count as one.
func (a *accounts) isProtected(connection *account.Connection) bool {
	var names []string
	for _, entry := range a.named.all() {
		if !entry.ReadOnly {
			continue
		}
		if config.IsBuiltIn(entry.ConnectionString) && !connection.Local && connection.Description.ID == localAccountID {
			return true // Some cosmosshell serves a local account there, and it may be this one.
		}
		if a.builtIn.isOneStore(entry.ConnectionString, connection.Endpoint) {
			return true
		}
		if names == nil {
			names = a.namesOf(connection.Endpoint, connection)
		}
		isShared := func(name string) bool { return slices.Contains(names, name) }
		if slices.ContainsFunc(a.namesOf(entry.ConnectionString, a.named.ifOpen(entry)), isShared) {
			return true
		}
	}
	return false
}

// namesOf returns the names of the account at a target, each in one spelling. An open connection adds those that the account gives.
func (a *accounts) namesOf(target string, open *account.Connection) []string {
	if config.IsBuiltIn(target) {
		name := a.builtIn.nameOf(target)
		if address, served := a.served.Load(name); served {
			return []string{name, nameAt(address.(string))}
		}
		return []string{name}
	}
	endpoint, _, _ := account.SplitTarget(target) // It has been checked, at start-up or by connecting.
	names := []string{nameAt(endpoint)}
	if open == nil {
		return names
	}
	// A region's endpoint is ACCOUNT-REGION, so the list also names an account that was reached by a region, a tunnel or an alias.
	for region, endpoint := range open.Description.Endpoints {
		name := nameAt(endpoint)
		names = append(names, name, strings.TrimSuffix(name, "-"+strings.ToLower(strings.ReplaceAll(region, " ", ""))))
	}
	return names
}

// nameAt returns the first label of an Azure host, and otherwise the host and port.
func nameAt(endpoint string) string {
	address, err := url.Parse(strings.ToLower(endpoint))
	if err != nil {
		return endpoint
	}
	host := strings.TrimSuffix(address.Hostname(), ".")
	// In every cloud the label is the same under documents.…, sqlx.cosmos.… and their privatelink zones.
	if label, domain, _ := strings.Cut(host, "."); strings.Contains("."+domain, ".documents.") || strings.Contains("."+domain, ".cosmos.") {
		return "azure " + label
	}
	if ip, err := netip.ParseAddr(host); err == nil && ip.Unmap().IsUnspecified() || loopback.IsHost(host) || strings.HasSuffix(host, ".localhost") {
		host = "localhost"
	} else if err == nil {
		host = ip.Unmap().String()
	}
	return host + ":" + cmp.Or(strings.TrimLeft(address.Port(), "0"), map[string]string{"http": "80", "https": "443"}[address.Scheme])
}

// isOneStore asks the disk whether two targets are one local account. No spelling shows that on macOS,
// where a name can be in either Unicode form, and /Users is also under /System/Volumes/Data.
func (b *builtIn) isOneStore(target, other string) bool {
	var paths []string
	for _, target := range []string{target, other} {
		if _, dir, err := b.locate(target); err == nil && config.IsBuiltIn(target) && target != "memory" {
			paths = append(paths, filepath.Join(dir, store.FileName))
		}
	}
	return len(paths) == 2 && files.Same(paths[0], paths[1])
}

// nameOf returns one spelling for the ways to write a local account. Letter case counts on some disks only.
func (b *builtIn) nameOf(target string) string {
	if target == "memory" {
		return target
	}
	// A folder that cannot be reached cannot be written to either.
	_, dir, _ := b.locate(target)
	dir, _ = files.Anywhere.Resolve(dir)
	return "local:" + strings.ToLower(dir)
}
