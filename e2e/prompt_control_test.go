//go:build unix

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cosmosshell/cosmosshell/internal/localtest"
	"github.com/cosmosshell/cosmosshell/internal/termtest"
	"github.com/cosmosshell/cosmosshell/internal/testenv"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// atAStalledAccount starts on an account that answers everything but queries, and tells when one arrives.
func atAStalledAccount(t *testing.T) (*person, <-chan struct{}) {
	t.Parallel()
	store := localtest.Memory(t)
	queried, released := make(chan struct{}, 100), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/docs") && strings.Contains(r.Header.Get("Content-Type"), "query") {
			queried <- struct{}{}
			<-released
		}
		store.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	t.Cleanup(func() { close(released) })
	p := sitAt(t, command(t, "--connect", "AccountEndpoint="+server.URL+";AccountKey="+wire.EmulatorKey, "-k", shopSetUp))
	p.sees("/shop/orders> ‸")
	return p, queried
}

func TestPromptStopsAQueryOnCtrlC(t *testing.T) {
	p, queried := atAStalledAccount(t)
	p.types("SELECT * FROM c\r")
	<-queried
	p.types(ctrlC, "^C\nerror: ", "interrupted", "/shop/orders> ‸")
	p.types("echo still here\r", "\nstill here\n")
}

func TestPromptNeverWaitsForNames(t *testing.T) {
	p, queried := atAStalledAccount(t)
	p.types("SELECT c.\t", "loading…")
	<-queried
	p.types("id FROM c", "SELECT c.id FROM c‸")
}

const manyRows = "SELECT VALUE CONCAT('row ', ToString(a * 100 + b), REPLICATE('.', 60)) FROM c JOIN a IN c.n JOIN b IN c.n\r"

func inShopWithManyRows(t *testing.T, variables ...string) *person {
	numbers := make([]string, 100)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	p := inShop(t, variables...)
	p.types("mkitem {id: 'many', n: ["+strings.Join(numbers, ",")+"]}\r", "RU · ", shopPrompt+"‸")
	return p
}

var stoppedEarly = regexp.MustCompile(`stopped after (\d,)?\d+ rows`)

func TestPromptPagesWithLess(t *testing.T) {
	testenv.Program(t, "less")
	p := inShopWithManyRows(t)
	agent := p.agent(nil)
	p.types(manyRows, "row 0.", "q to stop‸")
	p.agentCalls(agent, "pwd", nil) // The pager does not hold the lock.
	if screen := p.types(" ", "row 40."); strings.Contains(screen.Text, "mcp>") {
		t.Errorf("the echo broke into the pager:\n%s", screen.Text)
	}
	if screen := p.types("q", "mcp> pwd\n", shopPrompt+"‸"); !stoppedEarly.MatchString(screen.Text) {
		t.Errorf("the query did not stop:\n%s", screen.Text)
	}
	p.types(manyRows, "q to stop‸")
	// less can miss a Ctrl+C that comes the instant it has drawn its prompt, so the person keeps pressing.
	for presses := 0; !strings.Contains(p.Screen().Text, shopPrompt) && presses < 100; presses++ {
		p.types(ctrlC)
		time.Sleep(200 * time.Millisecond)
	}
	p.sees(shopPrompt + "‸")
}

func TestPromptPagesWithoutLess(t *testing.T) {
	p := inShopWithManyRows(t, "PATH=")
	p.types(manyRows, "row 0.", "space for more, q to stop‸")
	p.types(" ", "row 40.", "space for more, q to stop‸")
	if screen := p.types("q", shopPrompt+"‸"); !stoppedEarly.MatchString(screen.Text) {
		t.Errorf("the query did not stop:\n%s", screen.Text)
	}
}

func TestPromptReportsAMissingPager(t *testing.T) {
	inShopWithManyRows(t, "PAGER=no-such-pager").types(manyRows, "cannot run the pager", shopPrompt+"‸")
}

func TestPromptFollowsAResize(t *testing.T) {
	p := inShop(t)
	p.startsAfresh()
	p.types("cd ../\t", "offers  orders")
	if err := p.Resize(30, 4); err != nil {
		t.Fatal(err)
	}
	p.types(ctrlU + "123456789")
	p.seesOnly(shopPrompt+"123456789", "‸")
	p.types(strings.Repeat("abcde", 30) + "end")
	row := strings.Repeat("abcde", 6)
	p.seesOnly(row, row, row, "end‸")
	p.types(ctrlA)
	p.seesOnly(shopPrompt+"‸123456789", row, row, row)
}

// Unlike the emulator, tmux wraps its lines anew, as most terminals do.
func TestPromptFollowsAResizeThatRewraps(t *testing.T) {
	t.Parallel()
	program, socket := testenv.Program(t, "tmux"), filepath.Join(t.TempDir(), "s")
	tmux := func(args ...string) string {
		run := exec.Command(program, append([]string{"-S", socket, "-f", os.DevNull}, args...)...)
		run.Env = append(isolated(t.TempDir()), "NO_COLOR=1")
		output, err := run.CombinedOutput()
		if err != nil {
			t.Fatalf("tmux %v: %v: %s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	sees := func(want string) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
			if got := tmux("capture-pane", "-p", "-J", "-S", "-"); strings.Join(strings.Fields(got), " ") == want {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("want %q, but the screen stayed at:\n%s", want, got)
			}
		}
	}
	tmux("new-session", "-d", "-x", "80", "-y", "24", binary, "-k", "for $i in [1, 2, 3, 4] { echo $i }")
	t.Cleanup(func() { tmux("kill-server") })
	want := "1 2 3 4 disconnected>"
	sees(want)
	want += " "
	for _, width := range []string{"40", "100", "35"} {
		typed := strings.Repeat("x", 30)
		tmux("send-keys", typed)
		want += typed
		sees(want)
		tmux("resize-window", "-x", width)
		// tmux tells the program a moment later, and keys in between would be drawn for the old width.
		for stty := "stty size <" + tmux("display", "-p", "#{pane_tty}"); ; time.Sleep(20 * time.Millisecond) {
			if size, err := exec.Command("sh", "-c", stty).Output(); err != nil || strings.HasSuffix(string(size), " "+width+"\n") {
				break
			}
		}
		tmux("send-keys", "y")
		want += "y"
		sees(want)
	}
}

func TestPromptRestoresTheTerminal(t *testing.T) {
	for name, c := range map[string]struct {
		keys, shows string
		signal      os.Signal
		code        int
	}{
		"exit":                 {keys: "exit 3\r", code: 3},
		"end of input":         {keys: ctrlD},
		"SIGTERM":              {keys: "echo ran > file", shows: "file‸", signal: syscall.SIGTERM},
		"SIGHUP":               {keys: "echo ran > file", shows: "file‸", signal: syscall.SIGHUP},
		"SIGTERM in a search":  {keys: ctrlR, shows: "search", signal: syscall.SIGTERM},
		"SIGTERM in the pager": {keys: "help\r", shows: "q to stop‸", signal: syscall.SIGTERM},
		"SIGTERM in a question": {
			keys: "mkdb old; rmdb old\r", shows: "items?", signal: syscall.SIGTERM,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// A shell stands around it, because the terminal ends with the first program on it.
			run := command(t)
			run.Path, run.Args = "/bin/sh", []string{"sh", "-c", `read -r go; sh -c 'echo $$ >pid; exec cosmosshell --connect memory'; echo "code $?"; read -r done`}
			p := sitAt(t, run)
			before, _ := p.Modes()
			p.types("\r", "memory:/> ‸")
			p.types(c.keys, c.shows)
			if c.signal != nil {
				text, _ := os.ReadFile(filepath.Join(run.Dir, "pid"))
				pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
				if err != nil || syscall.Kill(pid, c.signal.(syscall.Signal)) != nil {
					t.Fatalf("cannot signal process %q", text)
				}
			}
			checkRestored(p, p.sees("\ncode "+strconv.Itoa(c.code)+"\n"), before)
			if _, err := os.Stat(filepath.Join(run.Dir, "file")); err == nil {
				t.Error("the half-typed line ran")
			}
		})
	}
}

func TestPromptSuspends(t *testing.T) {
	t.Parallel()
	run := command(t)
	run.Path, run.Args, run.Env = testenv.Program(t, "bash"), []string{"bash", "--norc"}, append(run.Env, "PS1=outside: ")
	p := sitAt(t, run)
	p.sees("outside: ‸")
	p.types("cosmosshell\r", "disconnected> ‸")
	p.types("echo half\x1a", "Stopped", "outside: ‸")
	p.types("fg\r", "disconnected> echo half‸")
	p.types(" way\r", "\nhalf way\ndisconnected> ‸")
	p.types(ctrlD, "outside: ‸")
}

func checkRestored(p *person, screen termtest.Screen, before unix.Termios) {
	p.t.Helper()
	if after, err := p.Modes(); err != nil || after != before {
		p.t.Errorf("the terminal's modes were %v, and are now %v (%v)", before, after, err)
	}
	if strings.LastIndex(screen.Output, "\x1b[?2004l") < strings.LastIndex(screen.Output, "\x1b[?2004h") {
		p.t.Error("bracketed paste is still on")
	}
}

func TestPromptPaysLittleForRowsThatAreNotRead(t *testing.T) {
	t.Parallel()
	run := command(t, "--connect", "memory", "--demo")
	run.Env = append(run.Env, "PATH=")
	p := sitAt(t, run)
	p.sees("/demo/orders> ‸")
	p.types("SELECT * FROM c\r", "q to stop‸")
	if screen := p.types("q", "stopped after", "> ‸"); !regexp.MustCompile(` · 1?\d(\.\d+)? RU`).MatchString(screen.Text) {
		t.Errorf("one screen cost 20 RU or more:\n%s", screen.Text)
	}
}

func TestPromptFiltersChangesAsTheyCome(t *testing.T) {
	p := inShop(t)
	p.types("watch -b | jq -r '.values[].shipTo.city | ascii_upcase'\r", "\nOSLO\n")
	p.types(ctrlC, shopPrompt+"‸")
	p.types("watch -b | filter '.values | select(.total == 5) | map(.total * 111)'\r", "\n555\n")
	p.types(ctrlC, shopPrompt+"‸")
}
