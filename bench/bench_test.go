//go:build linux

package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cosmosshell/cosmosshell/shell/commands"
	"github.com/cosmosshell/cosmosshell/shell/syntax"
)

// The suites check their own answers, so running them small shows that they still fit the product.
func TestEverySuiteRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("builds and runs the binary")
	}
	var out strings.Builder
	b := &bench{out: &out, root: "..", shapes: oddShapes[:1], rounds: 1}
	if err := b.run(t.Context(), slices.Sorted(maps.Keys(suites))); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{"With the local account", "100-row query", "GROUP BY, 10 ms", "Durable import", "Import .csv", "under throttling", "rmcon", "| tiny, 52 bytes | 20 |", "| MCP | "} {
		if !strings.Contains(out.String(), row) {
			t.Errorf("no row for %s in:\n%s", row, &out)
		}
	}
}

func TestWrongAnswersAreNoticed(t *testing.T) {
	for name, err := range map[string]error{
		"another document": checkDocument(orders.document(1), 2),
		"a repeated row":   checkSet([]int{1, 0, 1}, numbers(0, 3)),
		"another order":    checkOrdered([]int{1, 0}, numbers(0, 2)),
		"a wrong sum":      checkGroups([][]byte{[]byte(`{"customer":"c0","total":1}`)}, 2),
	} {
		if err == nil {
			t.Errorf("%s passed", name)
		}
	}
}

func TestEachRespectIsJudgedAgainstItsBestPeer(t *testing.T) {
	ours := sample{count: 10, wall: time.Second, peak: 20}
	peers := []sample{{count: 2, wall: time.Second, peak: 90}, {count: 1, wall: time.Second, peak: 30}}
	got := target{speed: 4, memory: 2}.judge(ours, peers)
	if want := "speed 5.00x (4x), memory 1.50x (2x) **missed**"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestGrowthIsHeldAgainstTheJob(t *testing.T) {
	counts := []int{1000, 10_000}
	tenfold := []sample{{cpu: time.Second}, {cpu: 10 * time.Second}}
	hundredfold := []sample{{cpu: time.Second}, {cpu: 100 * time.Second}}
	if !flat.exceeded(counts, tenfold) || linear.exceeded(counts, tenfold) || !linear.exceeded(counts, hundredfold) {
		t.Error("tenfold growth should be too much for a flat job alone, and hundredfold for a linear one too")
	}
}

func TestEveryCommandHasAStep(t *testing.T) {
	typed, called := map[string]bool{}, map[string]bool{}
	for _, s := range steps {
		called[s.command()] = called[s.command()] || s.arguments != ""
		for _, token := range syntax.Tokenize(s.line) {
			if token.Role == syntax.RoleCommand {
				typed[token.In(s.line)] = true
			}
		}
	}
	for _, command := range commands.All(&commands.Services{}) {
		if !typed[command.Name] {
			t.Errorf("%s has no step; add one to bench/steps.go", command.Name)
		} else if command.TerminalOnly == "" && !called[command.Name] {
			t.Errorf("no step calls %s through MCP; give one its arguments", command.Name)
		}
	}
}

func TestTheLargestPassesComeLastAndAreEstimatedFromSmallerOnes(t *testing.T) {
	passes := (&bench{shapes: oddShapes[:2], sizes: []int{1000, 100}, scale: 1}).planPasses()
	if got := fmt.Sprint(passes[5:9]); got != "[100 hot-key through MCP 1,000 tiny through `-c` 1,000 hot-key through `-c` 1,000 tiny through the prompt]" {
		t.Errorf("the order is %s", got)
	}
	passes[0].taken, passes[0].wall = []sample{{wall: time.Second}}, 3*time.Second // The first step is the import.
	if tiny, hot := passes[6].estimate(passes), passes[7].estimate(passes); tiny != 14*time.Second || hot != 0 {
		t.Errorf("estimated %s from a tenth whose import took one of its three seconds, and %s with nothing to go by", tiny, hot)
	}
}

func TestPeersMustBeOnLoopback(t *testing.T) {
	if err := new(bench).addPeer("live=https://shop.example/"); err == nil {
		t.Error("a remote peer was accepted")
	}
}
