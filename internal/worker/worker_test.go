package worker

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

const testMemory = 64 << 20

var testJob = Define("test", func(parent func(Message) Message) Handler {
	var hoard [][]byte
	return func(request Message) (Message, error) {
		switch request.Text(0) {
		case "pid":
			return Texts(strconv.Itoa(os.Getpid())), nil
		case "relay":
			return parent(request[1:]), nil
		case "fail":
			return nil, errors.New("it failed")
		case "panic":
			panic("a bug")
		case "hoard":
			hoard = append(hoard, make([]byte, testMemory*5/8))
		case "fill":
			return Texts(strings.Repeat("x", 1<<30)), nil
		case "recurse":
			return Texts(strconv.Itoa(recurse(1 << 30))), nil
		case "spin":
			for parent(nil); ; {
				runtime.Gosched()
			}
		}
		return nil, nil
	}
})

func recurse(depth int) int {
	if depth == 0 {
		return 0
	}
	return recurse(depth-1) + 1
}

func TestMain(m *testing.M) {
	Serve()
	os.Exit(m.Run())
}

func session(t *testing.T) *Session {
	t.Helper()
	s, err := testJob.Begin(t.Context(), testMemory)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func pid(t *testing.T, s *Session) string {
	t.Helper()
	reply, err := s.Ask(t.Context(), Texts("pid"), nil)
	if err != nil {
		t.Fatal(err)
	}
	return reply.Text(0)
}

func TestAChildAsksBack(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	reply, err := session(t).Ask(t.Context(), Texts("relay", "", long), func(m Message) (Message, error) { return Message{m[1], m[0]}, nil })
	if err != nil || len(reply) != 2 || reply.Text(0) != long || reply.Text(1) != "" {
		t.Errorf("got %d parts and %v", len(reply), err)
	}
}

func TestAFailureLeavesTheSessionUsable(t *testing.T) {
	s := session(t)
	for request, want := range map[string]string{"fail": "it failed", "panic": "the interpreter failed: a bug"} {
		if _, err := s.Ask(t.Context(), Texts(request), nil); err == nil || err.Error() != want {
			t.Errorf("%s gave %v", request, err)
		}
		pid(t, s)
	}
}

func TestAChildIsReusedUnlessItDiedOrGrew(t *testing.T) {
	for len(idle) > 0 {
		_ = (<-idle).stop()
	}
	s := session(t)
	first := pid(t, s)
	s.Close()
	if s = session(t); pid(t, s) != first {
		t.Error("an idle child was not reused")
	}
	s.Close()
	s.process.kill()
	s = session(t)
	second := pid(t, s)
	if _, err := s.Ask(t.Context(), Texts("hoard"), nil); err != nil {
		t.Fatal(err)
	}
	s.Close()
	if second == first || pid(t, session(t)) == second {
		t.Error("a dead or large child was reused")
	}
}

func TestMemoryIsBounded(t *testing.T) {
	for _, request := range []string{"hoard", "fill", "recurse"} {
		s := session(t)
		_, _ = s.Ask(t.Context(), Texts(request), nil)
		if _, err := s.Ask(t.Context(), Texts(request), nil); !errors.Is(err, ErrMemory) {
			t.Errorf("%s gave %v", request, err)
		}
	}
	s := session(t)
	for range 3 {
		if _, err := s.Ask(t.Context(), Texts("hoard"), nil); err != nil {
			t.Fatalf("with a limit that was raised: %v", err)
		}
		s.Memory += testMemory
	}
}

func TestCancellingKillsAChild(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause, s := errors.New("enough"), session(t)
	_, err := s.Ask(ctx, Texts("spin"), func(Message) (Message, error) {
		cancel(cause)
		return nil, nil
	})
	if !errors.Is(err, cause) || s.process.command.ProcessState == nil {
		t.Errorf("got %v, and the child is in state %v", err, s.process.command.ProcessState)
	}
}

func TestABusyChildEndsWithItsParent(t *testing.T) {
	s := session(t)
	_, err := s.Ask(t.Context(), Texts("spin"), func(Message) (Message, error) { return nil, s.process.lifeline.Close() })
	if err == nil {
		t.Error("the child replied")
	}
}

func TestAProgramThatDoesNotServeIsNotStarted(t *testing.T) {
	served = false
	defer func() { served = true }()
	if _, err := start(); !errors.Is(err, ErrNotServed) {
		t.Errorf("got %v", err)
	}
}
