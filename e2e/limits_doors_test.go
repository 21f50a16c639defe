package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/mcptest"
	"github.com/cosmosshell/cosmosshell/internal/rawjson"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

// These catch hangs and blow-ups. They are far above what any case needs on a busy machine.
const (
	timeCap   = time.Minute
	memoryCap = 1 << 30
)

// A door gives the binary an input of size n, and returns its refusal, if any.
type door func(t *testing.T, n int) error

// capped returns a run on an empty account that fails the test if it goes past either cap.
func capped(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), timeCap)
	run := exec.CommandContext(ctx, binary, append([]string{"--connect", "memory"}, args...)...)
	run.Dir, run.Env = t.TempDir(), isolated(t.TempDir())
	t.Cleanup(func() {
		if cancel(); errors.Is(ctx.Err(), context.DeadlineExceeded) {
			t.Errorf("it ran for over %v", timeCap)
		}
		if run.ProcessState != nil && peakMemory(run.ProcessState) > memoryCap {
			t.Errorf("it used %d MiB", peakMemory(run.ProcessState)>>20)
		}
	})
	return run
}

// refusalOf runs a command to its end.
func refusalOf(run *exec.Cmd) error {
	var said strings.Builder
	run.Stderr = &said
	if err := run.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, &said)
	}
	return nil
}

const inContainer = "mkdb d; cd d; mkcon c /pk; cd c; "

// typed gives a line to -c. Windows allows a command line 32,767 characters.
func typed(line text) door {
	return func(t *testing.T, n int) error { return refusalOf(capped(t, "-c", inContainer+line(n))) }
}

// piped gives a script on standard input.
func piped(script text) door {
	return func(t *testing.T, n int) error {
		run := capped(t)
		run.Stdin = strings.NewReader(inContainer + script(n))
		return refusalOf(run)
	}
}

// streamed gives a script of n spaces on standard input, without holding it.
func streamed(t *testing.T, n int) error {
	run := capped(t)
	run.Stdin = io.LimitReader(spaces{}, int64(n))
	return refusalOf(run)
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte{' '}, len(p))), nil }

// saved gives a file to a line that names it with %s. A name that ends in .gz gets it compressed.
func saved(line, name string, content text) door {
	return func(t *testing.T, n int) error {
		run := capped(t, "-c", inContainer+fmt.Sprintf(line, name))
		data := []byte(content(n))
		if filepath.Ext(name) == ".gz" {
			var packed bytes.Buffer
			packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid, and a buffer takes every write.
			_, _ = packer.Write(data)
			_ = packer.Close()
			data = packed.Bytes()
		}
		if err := os.WriteFile(filepath.Join(run.Dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		return refusalOf(run)
	}
}

// called gives an MCP tool one argument.
func called(tool, argument string, value text) door {
	return func(t *testing.T, n int) error {
		client := unasked(t, serve(t, capped(t, "--mcp", "0")))
		client.Do("mkdb", mcptest.Object{"name": "d"})
		client.Do("mkcon", mcptest.Object{"name": "c", "partition_key": "/pk", "database": "d"})
		client.Do("cd", mcptest.Object{"item": "/d/c"})
		reply, err := client.Call(t.Context(), tool, mcptest.Object{argument: value(n)})
		if err != nil {
			return err
		}
		if refusal := mcptest.EnvelopeOf(reply).Text("error"); refusal != "" {
			return errors.New(refusal)
		}
		return nil
	}
}

// sent gives a message to the MCP server on standard input.
func sent(message text) door {
	return func(t *testing.T, n int) error {
		run := capped(t, "--mcp-stdio")
		run.Stdin = strings.NewReader(message(n) + "\n")
		response, err := run.Output()
		if err != nil {
			t.Fatal(err)
		}
		if refusal := rawjson.Get(response, "error"); refusal != nil {
			return errors.New(string(refusal))
		}
		return nil
	}
}

// posted gives a body to the REST gateway, which has the container /dbs/d/colls/c.
func posted(path string, body text) door {
	return func(t *testing.T, n int) error {
		endpoint := serve(t, capped(t, "--serve", "0"))
		if err := errors.Join(
			post(t, endpoint, "dbs", `{"id":"d"}`),
			post(t, endpoint, "dbs/d/colls", `{"id":"c","partitionKey":{"paths":["/pk"],"kind":"Hash"}}`),
		); err != nil {
			t.Fatal(err)
		}
		return post(t, endpoint, path, body(n))
	}
}

func post(t *testing.T, endpoint, path, body string) error {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, endpoint+path, strings.NewReader(body))
	key, _ := base64.StdEncoding.DecodeString(wire.EmulatorKey)
	kind, link := wire.Resource(request.URL.Path)
	date := time.Now().UTC().Format(http.TimeFormat)
	request.Header.Set("Authorization", wire.Authorization(wire.Signature(key, request.Method, kind, link, date)))
	request.Header.Set("X-Ms-Date", date)
	request.Header.Set("X-Ms-Documentdb-Partitionkey", `["a"]`)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusBadRequest {
		return errors.New(string(reply))
	}
	return err
}
