//go:build linux

package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cosmosshell/cosmosshell/shell/render"
)

const (
	// noiseFloor is the CPU time below which growth says nothing.
	noiseFloor = 50 * time.Millisecond
	// allowance is how far a step may outgrow its job before it is flagged. It covers logarithms and colder caches.
	allowance = 3
	// memoryBudget is what the local account and a client in one process may hold, however much is stored.
	memoryBudget = 400 << 20
)

// wideReport prints the wide suite: every figure, and then a summary for docs/performance.md.
type wideReport struct {
	out    io.Writer
	passes []*pass
}

func (r wideReport) print(total time.Duration) {
	var shapes []shape
	for _, p := range r.passes {
		if p.door == doors[0] && !slices.ContainsFunc(shapes, func(s shape) bool { return s.name == p.shape.name }) {
			shapes = append(shapes, p.shape)
			r.printDetails(p.shape)
		}
	}
	fmt.Fprintf(r.out, "\n## Summary\n\n%d jobs a pass, in %s.\n", len(steps), total.Round(time.Second))
	r.printMainJobs(shapes)
	r.printDoors()
	r.printFlags(shapes)
}

// finished returns a shape's whole passes through a door, the smallest first.
func (r wideReport) finished(s shape, d *door) []*pass {
	return slices.DeleteFunc(slices.Clone(r.passes), func(p *pass) bool { return p.taken == nil || p.shape.name != s.name || p.door != d })
}

func (r wideReport) printDetails(s shape) {
	columns := []string{"Step"}
	for _, d := range doors {
		var counts []string
		for _, p := range r.finished(s, d) {
			counts = append(counts, render.Count(p.count, ""))
		}
		columns = append(columns, d.name+": "+strings.Join(counts, "; "))
	}
	printHeader(r.out, fmt.Sprintf("%s: documents of %d bytes", s, len(s.document(0))), append(columns, "Peak MiB", "Flags")...)
	for i, step := range steps {
		cells := []string{step.label()}
		for _, d := range doors {
			var times []string
			for _, p := range r.finished(s, d) {
				if p.taken[i].count > 0 {
					times = append(times, duration(p.taken[i].wall))
				}
			}
			cells = append(cells, strings.Join(times, "; "))
		}
		printRow(r.out, append(cells, mebibytes(r.peak(s, i)), strings.Join(r.flags(s, i), ", "))...)
	}
}

// peak goes by the first door, which alone has a process for each step.
func (r wideReport) peak(s shape, step int) (most int64) {
	for _, p := range r.finished(s, doors[0]) {
		most = max(most, p.taken[step].peak)
	}
	return most
}

func (r wideReport) flags(s shape, step int) (flags []string) {
	for _, d := range doors {
		var counts []int
		var series []sample
		for _, p := range r.finished(s, d) {
			if p.taken[step].count > 0 {
				counts, series = append(counts, p.count), append(series, p.taken[step])
			}
		}
		if steps[step].growth.exceeded(counts, series) {
			flags = append(flags, "grows through "+d.name)
		}
	}
	if peak := r.peak(s, step); peak > memoryBudget {
		flags = append(flags, "holds "+mebibytes(peak)+" MiB")
	}
	return flags
}

// exceeded goes by CPU time, which a busy machine disturbs less than the clock.
func (g growth) exceeded(counts []int, series []sample) bool {
	for i := 1; i < len(series); i++ {
		limit := max(series[i-1].cpu, noiseFloor).Seconds() * allowance
		if g == linear {
			limit *= float64(counts[i]) / float64(counts[i-1])
		}
		if series[i].cpu.Seconds() > limit {
			return true
		}
	}
	return false
}

func (r wideReport) printMainJobs(shapes []shape) {
	columns := []string{"Shape", "Documents"}
	for _, job := range mainJobs {
		columns = append(columns, job.name)
	}
	printHeader(r.out, "Main jobs through "+doors[0].name+", start-up included", append(columns, "Peak MiB of any job")...)
	for _, s := range shapes {
		name := fmt.Sprintf("%s, %s", s, render.Count(len(s.document(0)), "byte"))
		for _, p := range r.finished(s, doors[0]) {
			cells := []string{name, render.Count(p.count, "")}
			for _, job := range mainJobs {
				cells = append(cells, duration(p.taken[slices.Index(steps, job.step)].wall))
			}
			largest := slices.MaxFunc(p.taken, func(a, b sample) int { return cmp.Compare(a.peak, b.peak) })
			printRow(r.out, append(cells, mebibytes(largest.peak))...)
			name = ""
		}
	}
}

func (r wideReport) printDoors() {
	printHeader(r.out, "The cost of each door", "Door", "Jobs", "Jobs that need not grow: median", "95th percentile", "Time of those that do, against "+doors[0].name)
	for _, d := range doors {
		var jobs int
		var flats []time.Duration
		var own, first time.Duration
		for _, p := range r.passes {
			if p.door != d || p.taken == nil {
				continue
			}
			beside := slices.DeleteFunc(r.finished(p.shape, doors[0]), func(other *pass) bool { return other.count != p.count })
			jobs = 0
			for i, used := range p.taken {
				switch jobs += used.count; {
				case used.count == 0:
				case steps[i].growth == flat:
					flats = append(flats, used.wall)
				case len(beside) > 0 && beside[0].taken[i].count > 0:
					own, first = own+used.wall, first+beside[0].taken[i].wall
				}
			}
		}
		if slices.Sort(flats); first > 0 {
			printRow(r.out, d.name, fmt.Sprint(jobs), duration(flats[len(flats)/2]), duration(flats[len(flats)*95/100]), fmt.Sprintf("%.2fx", own.Seconds()/first.Seconds()))
		}
	}
}

func (r wideReport) printFlags(shapes []shape) {
	var notes, skipped []string
	for _, s := range shapes {
		for i, step := range steps {
			if flags := r.flags(s, i); flags != nil {
				notes = append(notes, fmt.Sprintf("%s on %s %s.", step.label(), s, strings.Join(flags, ", and ")))
			}
		}
	}
	for _, p := range r.passes {
		if p.err != nil {
			notes = append(notes, fmt.Sprintf("%s **failed**: %.300v", p, p.err))
		} else if p.taken == nil {
			skipped = append(skipped, p.String())
		}
	}
	if notes == nil {
		notes = []string{"Nothing."}
	}
	fmt.Fprintf(r.out, "\n### Flagged\n\n- %s\n", strings.Join(notes, "\n- "))
	if skipped != nil {
		fmt.Fprintf(r.out, "\nLeft out for time: %s.\n", strings.Join(skipped, "; "))
	}
}
