package worker

import (
	"bufio"
	"encoding/binary"
	"io"
)

// Message is what one side says to the other. The receiver may keep its parts.
type Message [][]byte

// Texts returns a message of these parts.
func Texts(parts ...string) Message {
	message := make(Message, len(parts))
	for i, part := range parts {
		message[i] = []byte(part)
	}
	return message
}

// Text returns a part as a string.
func (m Message) Text(i int) string { return string(m[i]) }

// The kinds of frame.
const (
	begin = iota
	question
	reply
	failure
)

type frame struct {
	kind int
	// memory is what the child may hold, from the parent, and what it does hold, from the child.
	memory int
	Message
}

// link is one side's ends of the two pipes.
type link struct {
	in  *bufio.Reader
	out *bufio.Writer
}

func (l link) roundTrip(out frame) (frame, error) {
	if err := l.send(out); err != nil {
		return frame{}, err
	}
	return l.receive()
}

func (l link) send(f frame) error {
	// A bufio.Writer keeps its first error for Flush.
	number := func(n int) { _, _ = l.out.Write(binary.AppendUvarint(l.out.AvailableBuffer(), uint64(n))) }
	number(f.kind)
	number(f.memory)
	number(len(f.Message))
	for _, part := range f.Message {
		number(len(part))
		_, _ = l.out.Write(part)
	}
	return l.out.Flush()
}

func (l link) receive() (f frame, err error) {
	number := func() int {
		var n uint64
		if err == nil {
			n, err = binary.ReadUvarint(l.in)
		}
		return int(n)
	}
	f = frame{number(), number(), make(Message, number())}
	for i := range f.Message {
		if f.Message[i] = make([]byte, number()); err == nil {
			_, err = io.ReadFull(l.in, f.Message[i])
		}
	}
	return f, err
}
