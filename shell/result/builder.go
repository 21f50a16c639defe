package result

import (
	"bytes"
	"fmt"
)

// MaxBytes caps a value, and a stream that is held as one.
const MaxBytes = 512 << 20

// ErrTooLarge refuses a value past [MaxBytes].
var ErrTooLarge = fmt.Errorf("the value would be over %d MiB; work on less at a time, or export it to a file", MaxBytes>>20)

// chunkBytes is the size from which a piece is held where it is, and at which smaller ones start a new buffer.
const chunkBytes = 64 << 10

// Builder joins pieces into a value. It allocates the whole only at the end, so one that is too large
// is refused before its memory is taken. The zero value is empty.
type Builder struct {
	chunks [][]byte
	open   []byte
	size   int
}

// Add appends pieces, which must not change afterwards.
func (b *Builder) Add(pieces ...[]byte) error {
	for _, piece := range pieces {
		if b.size += len(piece); b.size > MaxBytes {
			return ErrTooLarge
		}
		switch {
		case len(piece) >= chunkBytes:
			b.chunks, b.open = append(b.chunks, b.open, piece), nil
		case len(b.open)+len(piece) > chunkBytes:
			b.chunks, b.open = append(b.chunks, b.open), append(make([]byte, 0, chunkBytes), piece...)
		default:
			b.open = append(b.open, piece...)
		}
	}
	return nil
}

// Write appends a copy of piece.
func (b *Builder) Write(piece []byte) (int, error) {
	if len(piece) >= chunkBytes {
		piece = bytes.Clone(piece)
	}
	if err := b.Add(piece); err != nil {
		return 0, err
	}
	return len(piece), nil
}

// Len returns the size so far.
func (b *Builder) Len() int { return b.size }

// Bytes returns the whole, and ends the use of b.
func (b *Builder) Bytes() []byte {
	if b.chunks == nil {
		return b.open
	}
	return bytes.Join(append(b.chunks, b.open), nil)
}
