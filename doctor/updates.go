package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/cosmosshell/cosmosshell/internal/panics"
)

const (
	repository       = "cosmosshell/cosmosshell"
	releasesURL      = "https://api.github.com/repos/" + repository + "/releases?per_page=100"
	maxReleasesBytes = 5 << 20
)

type release struct {
	Tag        string `json:"tag_name"`
	Draft      bool   `json:"draft"`
	Prerelease bool   `json:"prerelease"`
}

func (d Doctor) checkUpdates(ctx context.Context, disabled bool) Check {
	current := canonical(d.Version)
	switch {
	case disabled:
		return Skip.check("updates", "update-check-disabled", "The release lookup is turned off.")
	case current == "" || isUntagged(current):
		return Skip.check("updates", "update-version-unknown", "This build is not a release, so there is nothing to compare.")
	}
	return timed(ctx, probeTimeout, func(ctx context.Context) Check {
		releases, err := d.fetchReleases(ctx)
		switch {
		case err != nil && ctx.Err() != nil:
			return Skip.check("updates", "update-check-timeout", "GitHub did not answer in time. --no-update-check skips the wait.")
		case err != nil:
			return Skip.check("updates", "update-check-unavailable", "The list of releases could not be read from GitHub.")
		}
		return compareReleases(current, releases)
	})
}

// fetchReleases makes one request. A bare transport follows no redirect.
func (d Doctor) fetchReleases(ctx context.Context) (_ []release, err error) {
	defer panics.Recover(&err)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, releasesURL, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("User-Agent", "cosmosshell")
	response, err := d.Releases.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("status %d", response.StatusCode)
	}
	var releases []release
	err = json.NewDecoder(io.LimitReader(response.Body, maxReleasesBytes)).Decode(&releases)
	return releases, err
}

// compareReleases offers a prerelease only to someone who runs one.
func compareReleases(current string, releases []release) Check {
	var latest string
	for _, candidate := range releases {
		version := canonical(candidate.Tag)
		early := candidate.Prerelease || semver.Prerelease(version) != ""
		if !candidate.Draft && (!early || semver.Prerelease(current) != "") && semver.Compare(version, latest) > 0 {
			latest = version
		}
	}
	if latest == "" {
		return Skip.check("updates", "update-no-release", "No release has been published yet.")
	}
	check := Pass.check("updates", "update-current", "This is the latest release.")
	if semver.Compare(latest, current) > 0 {
		check = Warn.check("updates", "update-available", "Version %s is out. Get it from https://github.com/%s/releases.", latest[1:], repository)
	}
	check.LatestVersion = new(latest[1:])
	return check
}

// canonical returns a version as package semver spells it, or "" if it is not one.
func canonical(version string) string {
	return semver.Canonical("v" + strings.TrimPrefix(version, "v"))
}

// isUntagged recognises the time and hash with which Go stamps a build between releases.
func isUntagged(version string) bool {
	return regexp.MustCompile(`\d{14}-[0-9a-f]{12}$`).MatchString(version)
}
