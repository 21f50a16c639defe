//go:build linux

// Command bench measures cosmosshell beside its peers, on loopback, and checks every answer.
// It prints Markdown. Run it from the repository's root, as "task bench" does.
//
// It reads CPU time and peak memory from Linux, and builds only there.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cosmosshell/cosmosshell/internal/loopback"
)

const ourName = "cosmosshell"

var suites = map[string]func(*bench, context.Context) error{
	"start":    (*bench).startUp,
	"mcp":      (*bench).toolCalls,
	"sdk":      (*bench).transfers,
	"account":  (*bench).accounts,
	"formats":  (*bench).formats,
	"throttle": (*bench).throttled,
	"wide":     (*bench).wide,
}

// bench is one run.
type bench struct {
	out    io.Writer
	root   string // the repository
	dir    string // for everything that the run writes
	binary string

	npm    bool // whether the peers from npm take part
	peers  []gateway
	shapes []shape
	sizes  []int         // in place of each shape's own
	within time.Duration // how long the wide suite may take, or 0
	scale  float64       // of every document count
	rounds int
	spell  time.Duration // how long one round of a repeated operation lasts
}

func main() {
	if target := os.Getenv(floorVariable); target != "" {
		if err := serveFloor(target); err != nil {
			log.Fatal(err)
		}
		return
	}
	b := &bench{out: os.Stdout, root: ".", shapes: oddShapes}
	flag.StringVar(&b.binary, "binary", "", "measure this `file`, not a fresh build")
	flag.BoolVar(&b.npm, "npm", true, "include the peers in bench/package.json")
	flag.Func("peer", "add a gateway on loopback that takes the emulator key, as `NAME=URL`", b.addPeer)
	flag.Func("shapes", "limit the wide suite to these comma-separated `names`", b.chooseShapes)
	flag.Func("sizes", "give each shape of the wide suite these comma-separated `counts` of documents", b.chooseSizes)
	flag.DurationVar(&b.within, "within", 30*time.Minute, "leave out the passes of the wide suite that would end later than this; 0 runs all")
	flag.Float64Var(&b.scale, "scale", 1, "multiply the document counts")
	flag.IntVar(&b.rounds, "rounds", 3, "report the median of this many rounds")
	flag.DurationVar(&b.spell, "spell", time.Second, "repeat a short operation for this long in each round")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [FLAG]... [start] [mcp] [sdk] [account] [formats] [throttle] [wide]\nThe default is the first four suites, which have peers.")
		flag.PrintDefaults()
	}
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"start", "mcp", "sdk", "account"}
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, names)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) addPeer(text string) error {
	name, url, _ := strings.Cut(text, "=")
	if name == "" || !loopback.IsURL(url) {
		return errors.New("give NAME=URL with a loopback URL, such as other=http://127.0.0.1:8081/")
	}
	b.peers = append(b.peers, gateway{name: name, url: url})
	return nil
}

func (b *bench) chooseShapes(names string) error {
	b.shapes = nil
	for name := range strings.SplitSeq(names, ",") {
		i := slices.IndexFunc(oddShapes, func(s shape) bool { return s.name == name })
		if i < 0 {
			return fmt.Errorf("there is no shape %q; choose from %v", name, oddShapes)
		}
		b.shapes = append(b.shapes, oddShapes[i])
	}
	return nil
}

func (b *bench) chooseSizes(counts string) error {
	for text := range strings.SplitSeq(counts, ",") {
		count, err := strconv.Atoi(text)
		if err != nil {
			return errors.New("give whole numbers, such as 1000,100000")
		}
		b.sizes = append(b.sizes, count)
	}
	return nil
}

func (b *bench) run(ctx context.Context, names []string) (err error) {
	for _, name := range names {
		if suites[name] == nil {
			return fmt.Errorf("there is no suite %q; choose from %v", name, slices.Sorted(maps.Keys(suites)))
		}
	}
	if b.rounds < 1 {
		return errors.New("--rounds must be at least 1")
	}
	if b.dir, err = os.MkdirTemp("", "cosmosshell-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.locate(ctx); err != nil {
		return err
	}
	for _, name := range names {
		if err := suites[name](b, ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// locate makes the paths absolute, and builds the binary unless one was given.
func (b *bench) locate(ctx context.Context) (err error) {
	if b.root, err = filepath.Abs(b.root); err != nil {
		return err
	}
	if _, err := os.Stat(b.module("")); b.npm && err != nil {
		return errors.New("the peers are not installed; run task bench, or pass --npm=false")
	}
	if b.binary != "" {
		b.binary, err = filepath.Abs(b.binary)
		return err
	}
	b.binary = b.path(ourName)
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", b.binary, "./cmd/cosmosshell")
	build.Dir, build.Env, build.Stderr = b.root, append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	return uncache(b.binary)
}

// uncache makes a new binary load as an installed one does. The linker leaves it
// cached in large blocks, which then count as resident even where they are never used.
func uncache(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return errors.Join(file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) module(path string) string {
	return filepath.Join(b.root, "bench", "node_modules", path)
}

// scaled returns a document count, which is never too small for a page of 100 rows.
func (b *bench) scaled(count int) int { return max(int(float64(count)*b.scale), 200) }
