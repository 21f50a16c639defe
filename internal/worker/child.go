package worker

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// argument makes the program a child. Its number changes with the messages, as an upgrade can replace the file under a parent.
	argument = "--worker-1"
	// exitMemory is also how the Go runtime exits when it gets no memory, or a stack overflows.
	exitMemory    = 2
	watchInterval = 5 * time.Millisecond
)

// served says that this executable, when it is started again, becomes a child and does nothing else.
var served bool

// Serve belongs at the start of main. In a child it never returns; elsewhere it allows children to be started.
func Serve() {
	if served = true; len(os.Args) != 2 || os.Args[1] != argument {
		return
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // The terminal sends Ctrl+C to the parent too, which decides.
	runtime.GOMAXPROCS(2)                                // for the interpreter, and for the collector and the watch
	// Untouched, this takes no memory, and keeps the collector from running for every few megabytes.
	defer runtime.KeepAlive(make([]byte, 8<<20))
	go func() {
		_, _ = io.Copy(io.Discard, os.Stderr)
		os.Exit(0)
	}()
	c := &child{link: link{bufio.NewReader(os.Stdin), bufio.NewWriter(os.Stdout)}, wake: make(chan struct{}, 1)}
	go c.watch()
	var handle Handler
	for in := c.next(); ; {
		out := frame{kind: reply}
		if in.kind == begin {
			handle = jobs[Job(in.Text(0))](c.ask)
		} else {
			out = respond(handle, in.Message)
		}
		in = c.say(out)
	}
}

func respond(handle Handler, request Message) (out frame) {
	defer func() {
		if cause := recover(); cause != nil {
			out = frame{kind: failure, Message: Texts(fmt.Sprint("the interpreter failed: ", cause))}
		}
	}()
	message, err := handle(request)
	if err != nil {
		return frame{kind: failure, Message: Texts(err.Error())}
	}
	return frame{kind: reply, Message: message}
}

// child is this process, when it is one.
type child struct {
	link
	limit atomic.Int64
	busy  atomic.Bool // it is this side's turn
	wake  chan struct{}
}

func (c *child) ask(request Message) Message {
	return c.say(frame{kind: question, Message: request}).Message
}

// say sends a frame, and returns the parent's next.
func (c *child) say(out frame) frame {
	c.busy.Store(false)
	out.memory = c.checkMemory()
	_ = c.send(out) // If the parent has gone, next finds out.
	return c.next()
}

func (c *child) next() frame {
	in, err := c.receive()
	if err != nil {
		os.Exit(0)
	}
	if limit := int64(in.memory); c.limit.Swap(limit) != limit {
		debug.SetMemoryLimit(limit / 8 * 7) // So that garbage goes before it counts.
		setCeiling(limit)
	}
	c.busy.Store(true)
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return in
}

// watch checks the memory during a turn, and sleeps between turns.
func (c *child) watch() {
	for range c.wake {
		for time.Sleep(watchInterval); c.busy.Load(); time.Sleep(watchInterval) {
			c.checkMemory()
		}
	}
}

// checkMemory returns the bytes held from the system, or exits if those in use are past the limit.
// An allocation counts as soon as it is made, before it is filled.
func (c *child) checkMemory() int {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(samples)
	used := int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
	if used > c.limit.Load() {
		os.Exit(exitMemory)
	}
	return int(used) + int(samples[2].Value.Uint64())
}
