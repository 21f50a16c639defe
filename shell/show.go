package shell

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/result"
	"github.com/cosmosshell/cosmosshell/shell/value"
)

// maxLastBytes caps the rows that $_ keeps.
const maxLastBytes = 64 << 20

// tally is what the footer says of one typed statement.
type tally struct {
	began   time.Time
	charge  float64       // of the job, at the beginning
	waited  time.Duration // likewise
	listed  bool
	rows    int64
	stopped bool
	silent  bool // the result was one that shows nothing, as that of cd
}

// show prints a result on the console.
func (in *interpreter) show(out output) error {
	console := in.job.console
	options := console.Options()
	options.Format = cmp.Or(out.format, options.Format)
	in.voice.hold(false)
	defer in.voice.hold(false)

	var screen io.Writer = pipeWriter{console.Out}
	closeScreen := func() error { return nil }
	if in.typed && console.Pager != nil && (out.Rows == nil || !out.Rows.Live) {
		pager := console.Pager(in.ctx, func(wait func() error) error { return in.job.unlocked(in.ctx, wait) })
		screen, closeScreen = pager, pager.Close
	}
	var err error
	if out.Rows != nil {
		err = in.showRows(screen, out.Result, options)
	} else {
		watched := &watchedWriter{Writer: screen}
		err = render.Write(watched, out.Result, options)
		if in.tally.silent = !watched.used; watched.used {
			in.remember(out.Result, false)
		}
	}
	if err = cmp.Or(err, closeScreen()); errors.Is(err, ErrStopped) {
		in.tally.stopped = true
		return nil
	}
	return err
}

// showRows counts the rows as they pass, and keeps them for $_ even if the stream then fails.
func (in *interpreter) showRows(screen io.Writer, r result.Result, options render.Options) error {
	var kept []json.RawMessage
	size := 0
	rows, all := *r.Rows, r.Rows.All
	rows.All = func(yield func(json.RawMessage, error) bool) {
		for row, err := range all {
			if size == 0 && !rows.Live {
				in.voice.hold(true)
			}
			if !yield(row, err) || err != nil {
				return
			}
			in.tally.rows++
			if size += len(row); in.typed && size <= maxLastBytes {
				kept = append(kept, row)
			}
		}
	}
	r.Rows, in.tally.listed = &rows, true
	err := render.Write(screen, r, options)
	if in.typed && (err == nil || size > 0) {
		in.remember(result.Result{JSON: rows.Wrap(rawjson.Join(kept))}, size > maxLastBytes)
	}
	return err
}

func (in *interpreter) remember(r result.Result, tooLarge bool) {
	if in.typed && !in.readsLast && !r.IsZero() {
		v, _ := value.OfResult(r) // Only rows can fail.
		in.memory.last.Store(&lastResult{v, tooLarge})
	}
}

// footer ends a typed statement that listed rows or spent request units. Its time leaves out waits for a person.
func (in *interpreter) footer() {
	t := in.tally
	charge := in.job.meter.RU() - t.charge
	if !in.typed || in.job.console.Machine || !t.listed && (charge == 0 || t.silent) {
		return
	}
	var parts []string
	if t.stopped && t.listed {
		parts = append(parts, "stopped after "+render.Count(t.rows, "row"))
	} else if t.listed {
		parts = append(parts, render.Count(t.rows, "row"))
	}
	parts = append(parts, strconv.FormatFloat(math.Round(charge*100)/100, 'f', -1, 64)+" RU")
	if took := time.Since(t.began) - (in.job.waited - t.waited); took < time.Second {
		parts = append(parts, strconv.FormatInt(max(1, took.Milliseconds()), 10)+" ms")
	} else {
		parts = append(parts, took.Round(100*time.Millisecond).String())
	}
	in.voice.Notice(strings.Join(parts, " · "))
}

// watchedWriter notes whether anything was written.
type watchedWriter struct {
	io.Writer
	used bool
}

func (w *watchedWriter) Write(text []byte) (int, error) {
	w.used = true
	return w.Writer.Write(text)
}

// pipeWriter ends the run quietly when the reader has gone, as head does after its lines.
type pipeWriter struct{ io.Writer }

func (w pipeWriter) Write(text []byte) (int, error) {
	written, err := w.Writer.Write(text)
	if isBrokenPipe(err) {
		err = Exit(0)
	}
	return written, err
}

func isBrokenPipe(err error) bool {
	const ended, closing, disconnected = 109, 232, 233 // Windows's numbers for it
	errno, _ := errors.AsType[syscall.Errno](err)
	return errno == syscall.EPIPE || runtime.GOOS == "windows" && (errno == ended || errno == closing || errno == disconnected)
}
