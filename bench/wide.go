//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cosmosshell/cosmosshell/shell/render"
)

// fewestDocuments is what the steps need to find their answers.
const fewestDocuments = 20

// pass is every step through one door, on so many documents of one shape.
type pass struct {
	shape shape
	count int
	door  *door

	taken []sample      // by step; nil if the pass was left out or cut short
	wall  time.Duration // with its setting up
	err   error
}

func (p *pass) String() string {
	return fmt.Sprintf("%s %s through %s", render.Count(p.count, ""), p.shape, p.door.name)
}

// wide times every step through every door, at each size of every shape, on a durable local account.
// A pass that would overrun the time allowed is left out, and a step that fails does not end the others.
func (b *bench) wide(ctx context.Context) error {
	passes, began := b.planPasses(), time.Now()
	var failures []error
	for _, p := range passes {
		if ctx.Err() != nil || b.within > 0 && time.Since(began)+p.estimate(passes) > b.within {
			continue
		}
		started := time.Now()
		p.taken, p.err = b.timeSteps(ctx, p)
		p.wall = time.Since(started)
		log.Printf("%s: %s", p, duration(p.wall))
		if p.err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", p, p.err))
		}
	}
	wideReport{b.out, passes}.print(time.Since(began))
	return errors.Join(append(failures, ctx.Err())...)
}

// planPasses orders the passes by how much each tells: the smaller sizes, then every shape's
// largest through the first door, and then through the others, which do the same work behind it.
func (b *bench) planPasses() []*pass {
	var smaller, largest, rest []*pass
	for _, s := range b.shapes {
		counts := b.countsOf(s)
		for i, count := range counts {
			for _, d := range doors {
				switch p := (&pass{shape: s, count: count, door: d}); {
				case i < len(counts)-1:
					smaller = append(smaller, p)
				case d == doors[0]:
					largest = append(largest, p)
				default:
					rest = append(rest, p)
				}
			}
		}
	}
	return slices.Concat(smaller, largest, rest)
}

func (b *bench) countsOf(s shape) (counts []int) {
	if b.sizes != nil {
		s.sizes = b.sizes
	}
	for _, size := range s.sizes {
		counts = append(counts, max(int(float64(size)*b.scale), fewestDocuments))
	}
	slices.Sort(counts)
	return slices.Compact(counts)
}

// estimate scales the growing steps of the shape's largest pass so far, with a margin for colder caches.
func (p *pass) estimate(passes []*pass) time.Duration {
	ran := slices.DeleteFunc(slices.Clone(passes), func(other *pass) bool { return other.taken == nil || other.shape.name != p.shape.name })
	if len(ran) == 0 {
		return 0
	}
	guide := slices.MaxFunc(ran, func(a, b *pass) int { return cmp.Or(a.count-b.count, cmp.Compare(a.wall, b.wall)) })
	var growing time.Duration
	for i, used := range guide.taken {
		if steps[i].growth == linear {
			growing += used.wall
		}
	}
	return guide.wall - growing + time.Duration(1.2*float64(growing)*float64(p.count)/float64(guide.count))
}

func (b *bench) timeSteps(ctx context.Context, p *pass) ([]sample, error) {
	// A folder for each pass keeps the disk from filling, and the history and notes of one from the next.
	in := *b
	in.dir = b.path("wide")
	defer os.RemoveAll(in.dir)
	if err := os.Mkdir(in.dir, 0o700); err != nil {
		return nil, err
	}
	if err := p.shape.writeFile(in.path("items.jsonl"), p.count); err != nil {
		return nil, err
	}
	if err := os.WriteFile(in.path("allowlist.json"), []byte(allowlist), 0o600); err != nil {
		return nil, err
	}
	create := fmt.Sprintf("mkdb %s; cd %[1]s; mkcon %s %s", database, wideContainer, keyPath)
	if _, _, err := finish(in.command(ctx, b.binary, "--connect", wideAccount, "-c", create)); err != nil {
		return nil, err
	}
	run, leave, err := p.door.open(&in, ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	fill := strings.NewReplacer("#count", fmt.Sprint(p.count), "#key", p.shape.key(0)).Replace
	taken := make([]sample, len(steps))
	var failures []error
	for i, s := range steps {
		used, err := step{s.growth, fill(s.line), fill(s.arguments), fill(s.want)}.check(run)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", s.line, err))
		default:
			taken[i] = used
		}
	}
	return taken, errors.Join(failures...)
}

func (s step) check(run runner) (sample, error) {
	used, output, err := run(s)
	// The prompt groups the digits of a number.
	if err == nil && used.count > 0 && !bytes.Contains(bytes.ReplaceAll(output, []byte(","), nil), []byte(s.want)) {
		err = fmt.Errorf("wrong answer: %s is not in %.500q", s.want, output)
	}
	return used, err
}
