package charge

import "testing"

func TestAPageCostsTheSameOnEveryProcessor(t *testing.T) {
	for items, want := range map[int]float64{69: 4.22, 99: 4.97, 223: 8.07} {
		if got := Round(Page(1, items, 0)); got != want {
			t.Errorf("%d items cost %v, want %v", items, got, want)
		}
	}
}
