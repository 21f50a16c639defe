package e2e

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// A program that would take all the memory there is must end with a refusal, and leave the shell alive to give it.
func TestRunawayPrograms(t *testing.T) {
	needLargeInputs(t)
	t.Parallel()
	jq := func(program string) door { return typed(number("jq -n '" + program + "'")) }
	procedure := func(body text) door {
		return saved("sproc create s %s; sproc exec s --partition-key a", "s.js", func(n int) string { return "function () {" + body(n) + "}" })
	}
	for _, runaway := range []struct {
		name         string
		inside, past int
		says         string
		door         door
	}{
		{"jq repeats", 1000, 2e9, "512 MiB", jq(`"x" * … | length`)},
		{"jq sets a far index", 1000, 5e8, "512 MiB", jq(`.[…] = 1 | length`)},
		{"jq joins", 10, 1e6, "512 MiB", jq(`[range(1e5) | ""] | join("x" * …) | length`)},
		{"jq writes shared parts", 5, 60, "512 MiB", jq(`reduce range(…) as $i ("x" * 9999; [., .]) | tojson | length`)},
		{"jq indents", 5, 9000, "512 MiB", jq(`reduce range(…) as $i ([range(1e5)]; [.]) | ., .`)},
		{"script repeats", 2e7, 8e9, "256 MB", procedure(number(`"x".repeat(…)`))},
		{"script spreads", 1000, 4e9, "256 MB", procedure(number(`Math.max.apply(null, {length: …})`))},
		// On a busy machine, these two can run out of time first.
		{"script writes shared parts", 5, 60, "was stopped", procedure(number(`let a = "x".repeat(9999); for (let i = 0; i < …; i++) a = [a, a]; JSON.stringify(a)`))},
		{"script overflows a built-in", 100, 3e7, "was stopped", procedure(number(`try { JSON.parse("[".repeat(…)) } catch {}`))},
	} {
		t.Run(runaway.name, func(t *testing.T) { crosses(t, runaway.door, runaway.inside, runaway.past, runaway.says) })
	}
}

// refusalWithin runs a line with so many KiB of address space.
func refusalWithin(t *testing.T, space int, line string) string {
	run := capped(t, "-c", line)
	run.Path, run.Args = "/bin/sh", append([]string{"sh", "-c", fmt.Sprintf(`ulimit -v %d && exec "$@"`, space), "sh"}, run.Args...)
	return fmt.Sprint(refusalOf(run))
}

func needUlimit(t *testing.T) {
	if needLargeInputs(t); runtime.GOOS != "linux" {
		t.Skip("only Linux enforces ulimit -v")
	}
}

func TestDoublingIsRefusedWithinFourGigabytes(t *testing.T) {
	needUlimit(t)
	t.Parallel()
	for _, step := range []string{`$a + $a`, `$"$a$a"`, `[$a, $a]`, `{a: $a, b: $a}`, `(echo $a $a)`} {
		if refusal := refusalWithin(t, 4_000_000, `$a = "xxxxxxxxxx"; while true { $a = `+step+` }`); !strings.Contains(refusal, "over 512 MiB") {
			t.Errorf("%s gave %.300s", step, refusal)
		}
	}
}

func TestTooLittleAddressSpaceIsNamed(t *testing.T) {
	needUlimit(t)
	t.Parallel()
	if refusal := refusalWithin(t, 4_000_000, times("…", "connect local:dir#", "; ")(10)); !strings.Contains(refusal, "raise ulimit -v") {
		t.Errorf("got %.300s", refusal)
	}
}
