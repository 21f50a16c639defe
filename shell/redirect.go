package shell

import (
	"cmp"
	"errors"
	"os"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/shell/render"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

const redirectMode = 0o666 // less the umask, as in other shells

// redirected runs work with its results or errors going to files.
func (f *frame) redirected(redirects []*syntax.Redirect, work func(*frame) error) error {
	if len(redirects) == 0 {
		return work(f)
	}
	redirect := redirects[0]
	path, err := f.evalText(redirect.Target)
	if err == nil && path == "" {
		err = errors.New("the file name is empty")
	}
	if err != nil {
		return f.at(redirect, err)
	}
	path = files.ExpandHome(path)
	rest := func(f *frame) error { return f.redirected(redirects[1:], work) }
	if redirect.Errors {
		return f.errorsTo(&logFile{path: path, appends: redirect.Append}, rest)
	}
	return f.at(redirect, f.resultsTo(path, redirect.Append, rest))
}

// resultsTo replaces a file only once work has succeeded.
func (f *frame) resultsTo(path string, appends bool, work func(*frame) error) error {
	var file *os.File
	var keep func() error
	if appends {
		opened, err := files.Anywhere.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, redirectMode)
		if err != nil {
			return err
		}
		defer opened.Close()
		file, keep = opened, opened.Close
	} else {
		draft, err := files.NewDraft(files.Anywhere, path, redirectMode)
		if err != nil {
			return err
		}
		defer draft.Discard()
		file, keep = draft.File, draft.Commit
	}

	options := render.Options{Format: f.job.console.Options().Format, Separator: f.job.console.Separator}
	if options.Format == render.User {
		options.Format = render.JSON
	}
	inner, live := *f, false
	inner.captured, inner.inFile = false, true
	inner.emit = func(out output) error {
		chosen := options
		chosen.Format, live = cmp.Or(out.format, options.Format), out.Rows != nil && out.Rows.Live
		return render.Write(file, out.Result, chosen)
	}
	err := work(&inner)
	// A report of failed checks is complete, and Ctrl+C is how a live stream ends.
	failure, _ := errors.AsType[*Failure](err)
	if err == nil || isFlow(err) || failure != nil && failure.Reported || live && f.ctx.Err() != nil {
		return cmp.Or(keep(), err)
	}
	return err
}

// errorsTo sends work's notices, warnings and error to a file. The error still ends the run.
func (f *frame) errorsTo(log *logFile, work func(*frame) error) error {
	outer, inner := f.voice, &voice{console: f.job.console, out: log}
	f.voice, f.job.listener = inner, inner
	err := work(f)
	f.voice, f.job.listener = outer, outer
	if err != nil && !isFlow(err) {
		if _, placed := errors.AsType[*fault](err); !placed {
			err = &fault{error: err}
		}
		inner.report(err)
	}
	if logErr := log.close(); logErr != nil {
		if lost, placed := errors.AsType[*fault](err); placed {
			lost.told = false
		}
		outer.Warn("cannot keep the messages: " + logErr.Error())
	}
	return err
}

// logFile is opened by the first write, so that no file appears when there is nothing to say.
type logFile struct {
	path    string
	appends bool
	file    *os.File
	err     error
}

func (l *logFile) Write(text []byte) (written int, _ error) {
	if l.file == nil && l.err == nil {
		mode := os.O_TRUNC
		if l.appends {
			mode = os.O_APPEND
		}
		l.file, l.err = files.Anywhere.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|mode, redirectMode)
	}
	if l.err == nil {
		written, l.err = l.file.Write(text)
	}
	return written, l.err
}

func (l *logFile) close() error {
	if l.file == nil {
		return l.err
	}
	return errors.Join(l.err, l.file.Close())
}
