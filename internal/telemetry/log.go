package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"sync/atomic"
	"time"
)

// DefaultLogPath returns a name for a new log in dir.
func DefaultLogPath(dir string) string {
	return filepath.Join(dir, "diagnostics-"+time.Now().Format("20060102-150405")+".log")
}

// logFile is the diagnostics log: one JSON object a line.
type logFile struct {
	file    *os.File
	logger  *slog.Logger
	secrets *regexp.Regexp
	lost    atomic.Pointer[error] // of the first line that could not be written
}

// secretPattern matches what a mistyped line can carry into an error message: a named
// key or signature, a bearer token, a JWT, or a bare account key. Its group is what may stay.
const secretPattern = `(?i)((?:AccountKey|sig)(?:\s*=|%3d)\s*["']?|Bearer\s+)[^;&\s"']+|eyJ[\w-]+\.[\w-]+\.[\w-]*|[a-z0-9+/]{80,}={0,2}`

func openLog(path, version string) (*logFile, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot open the diagnostics log: %w; give --diagnostics a file that you can write", err)
	}
	log := &logFile{file: file, secrets: regexp.MustCompile(secretPattern)}
	log.logger = slog.New(slog.NewJSONHandler(log, nil))
	log.logger.Info("start", "version", version, "runtime", runtime.Version(), "platform", runtime.GOOS+"/"+runtime.GOARCH)
	return log, nil
}

func (l *logFile) write(s *span) {
	event, attributes := "request", []slog.Attr{slog.String("trace", s.traceID)}
	if s.kind == commandSpan {
		event, attributes = "command", append(attributes, slog.String("name", s.name))
	}
	attributes = append(attributes, slog.Float64("durationMs", float64(s.end.Sub(s.start).Microseconds())/1000))
	attributes = append(attributes, s.attributes...)
	if s.err != nil {
		attributes = append(attributes, slog.String("error", l.secrets.ReplaceAllString(s.err.Error(), "${1}***")))
	}
	level := slog.LevelInfo
	if s.failed {
		level = slog.LevelWarn
	}
	l.logger.LogAttrs(context.Background(), level, event, attributes...)
}

// Write notes a failure, which slog would drop.
func (l *logFile) Write(line []byte) (int, error) {
	n, err := l.file.Write(line)
	if err != nil {
		l.lost.CompareAndSwap(nil, &err)
	}
	return n, err
}

func (l *logFile) close() error {
	if lost := l.lost.Load(); lost != nil {
		return errors.Join(fmt.Errorf("the diagnostics log is incomplete: %w", *lost), l.file.Close())
	}
	return l.file.Close()
}
