package mcpserver

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

// What a command says besides its result is kept within these bounds.
const (
	maxWarnings     = 20
	maxWarningBytes = 2 << 10
)

// listener collects a call's notices and warnings, and passes its progress on.
type listener struct {
	progress *progress // nil when the client has not asked for it

	mu       sync.Mutex
	warnings []string
	dropped  int
}

func (l *listener) Notice(message string) { l.Warn(message) }

func (l *listener) Warn(message string) {
	message = render.Shorten(message, maxWarningBytes)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case slices.Contains(l.warnings, message):
	case len(l.warnings) < maxWarnings:
		l.warnings = append(l.warnings, message)
	default:
		l.dropped++
	}
}

func (l *listener) Progress(progress shell.Progress) {
	if l.progress != nil {
		l.progress.report(progress)
	}
}

func (l *listener) heard() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	warnings := slices.Clone(l.warnings)
	if l.dropped > 0 {
		warnings = append(warnings, fmt.Sprintf("and %d more", l.dropped))
	}
	return warnings
}
