package shape

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/panics"
)

// Sample describes up to size items of a container, taken in turn from partitions that are spread over all of it.
func Sample(ctx context.Context, data account.Data, path account.Path, size int) (*Shape, error) {
	layout, err := data.Layout(ctx, path)
	if err != nil {
		return nil, err
	}
	partitions := layout.Partitions
	visited := min(len(partitions), size)
	shape := &Shape{}
	// Each round visits a spread of partitions. A second one is needed only where those of the first run dry.
	for len(partitions) > 0 && shape.Items < size {
		var chosen, rest []account.Partition
		stride := max(len(partitions)/visited, 1)
		for i, partition := range partitions {
			if i%stride == 0 && len(chosen) < visited {
				chosen = append(chosen, partition)
			} else {
				rest = append(rest, partition)
			}
		}
		if err := shape.sample(ctx, data, path, chosen, size); err != nil {
			return nil, err
		}
		partitions = rest
	}
	return shape, nil
}

func (s *Shape) sample(ctx context.Context, data account.Data, path account.Path, partitions []account.Partition, size int) error {
	cursors := make([]account.Cursor, len(partitions))
	var group panics.Group
	for i, partition := range partitions {
		want := (size - s.Items + len(partitions) - 1) / len(partitions)
		cursor, err := data.Query(ctx, path, account.Query{Text: "SELECT * FROM c", Partition: partition.ID, Want: want, Structured: true})
		if err != nil {
			return errors.Join(err, group.Wait())
		}
		defer cursor.Close()
		cursors[i] = cursor
		group.Go(func() error {
			_, _ = cursor.Peek() // This fetches the first pages together. Next reports any failure.
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i := 0; len(cursors) > 0 && s.Items < size; {
		i %= len(cursors)
		switch item, err := cursors[i].Next(); {
		case errors.Is(err, io.EOF):
			cursors = slices.Delete(cursors, i, i+1)
		case err != nil:
			return err
		default:
			s.Add(item)
			i++
		}
	}
	return nil
}
