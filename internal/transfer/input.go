package transfer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"os"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/files"
	"github.com/cosmosshell/cosmosshell/internal/transfer/records"
)

// A Planner turns the record of a given number into its write.
type Planner func(number int64, record json.RawMessage) Task

// Input is a file of records. Where it can be read twice, a survey finds its faults before anything is written.
type Input struct {
	records.Options
	// Accept, if set, can refuse the file once its format is known.
	Accept func(*records.Reader) error
	// Shape is what the last complete reading showed.
	Shape records.Shape

	stream *io.PipeReader
	whole  *io.SectionReader // nil for a pipe
	spool  Spool
}

// NewInput returns the input that r holds. Reading a pipe ends with ctx. Defer Close, which leaves r open.
func NewInput(ctx context.Context, r io.Reader) *Input {
	switch r := r.(type) {
	case interface {
		io.ReaderAt
		Size() int64
	}:
		return &Input{whole: io.NewSectionReader(r, 0, r.Size())}
	case *os.File:
		info, statErr := r.Stat()
		if at, err := r.Seek(0, io.SeekCurrent); err == nil && statErr == nil && files.IsRegular(info) {
			return &Input{whole: io.NewSectionReader(r, at, info.Size()-at)}
		}
	}
	stream, feed := io.Pipe()
	stop := context.AfterFunc(ctx, func() { feed.CloseWithError(context.Cause(ctx)) })
	go func() {
		defer stop()
		_, err := io.Copy(feed, r)
		feed.CloseWithError(err)
	}()
	return &Input{stream: stream}
}

// Repeatable reports whether the input can be read more than once.
func (in *Input) Repeatable() bool { return in.whole != nil }

// Hold makes the input repeatable, by reading a pipe to its end.
func (in *Input) Hold() error {
	if in.Repeatable() {
		return nil
	}
	_, err := io.Copy(&in.spool, in.stream)
	in.whole = in.spool.Reader()
	return err
}

// Unblock ends the reading of a pipe.
func (in *Input) Unblock() {
	if in.stream != nil {
		_ = in.stream.Close()
	}
}

// Close frees what the input holds.
func (in *Input) Close() {
	in.Unblock()
	in.spool.Close()
}

// Digest returns a hash of a repeatable input's bytes.
func (in *Input) Digest(ctx context.Context) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(Interruptible(ctx, hash), in.open())
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (in *Input) open() io.Reader {
	if in.Repeatable() {
		return io.NewSectionReader(in.whole, 0, in.whole.Size())
	}
	return in.stream
}

// Tasks yields the write of each record.
func (in *Input) Tasks(plan Planner) iter.Seq2[Task, error] {
	return func(yield func(Task, error) bool) {
		reader, err := records.NewReader(in.open(), in.Options)
		if err == nil && in.Accept != nil {
			err = in.Accept(reader)
		}
		for number := int64(1); err == nil; number++ {
			var record records.Record
			if record, err = reader.Next(); err != nil {
				break
			}
			if !reader.IsCSV() {
				record.JSON, record.Err = unwrapReject(record.JSON)
			}
			task := Task{Record: record.JSON, Err: record.Err}
			if record.Err == nil {
				task = plan(number, record.JSON)
			}
			if task.Line = record.Line; !yield(task, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(Task{}, err)
			return
		}
		in.Shape = reader.Shape()
	}
}

// Check goes through tasks without writing, and counts those that could not be written as failed.
// Of the options, it heeds Rejects and Progress.
func Check(ctx context.Context, tasks iter.Seq2[Task, error], options Options) (summary Summary, _ error) {
	reported := time.Now()
	for task, err := range tasks {
		if err != nil {
			return summary, err
		}
		if summary.Records++; task.Err != nil {
			if err := summary.add(task, failed, task.Err, options.Rejects); err != nil {
				return summary, err
			}
		}
		if ctx.Err() != nil {
			return summary, context.Cause(ctx)
		}
		if summary.Records%256 == 0 && options.Progress != nil && time.Since(reported) >= ProgressInterval {
			reported = time.Now()
			options.Progress(summary)
		}
	}
	return summary, nil
}
