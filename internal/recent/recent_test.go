package recent

import (
	"strconv"
	"testing"
)

func TestOnlyTheLatestAndTheKeptRemain(t *testing.T) {
	const all = 5*Callers + 1
	m := Map[int]{Keep: func(n int) bool { return n == 7 }}
	for n := 1; n <= all; n++ {
		m.Set(strconv.Itoa(n), n)
	}
	if held := len(m.young) + len(m.old); held > 2*Callers+1 {
		t.Errorf("%d names are held", held)
	}
	for name, want := range map[int]int{7: 7, 8: 0, all - Callers: all - Callers} {
		if got := m.Get(strconv.Itoa(name)); got != want {
			t.Errorf("%d has the value %d", name, got)
		}
	}
}
