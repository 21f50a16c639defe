package nosql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/nosql"
)

func TestLimitsOfValues(t *testing.T) {
	if inside, past := evaluate(t, `LENGTH(REPLICATE("ab", 5000))`, ""), evaluate(t, `REPLICATE("ab", 5001)`, ""); inside.String() != "10000" || past.Defined() {
		t.Errorf("REPLICATE gave %v and %.20v", inside, past)
	}
	const tenMegabytes = `REPLACE(REPLICATE("a", 1000), "a", REPLICATE("b", 10000))`
	for _, c := range []struct {
		frame, piece string
		inside, past int
		says         string
	}{
		{`SELECT VALUE ST_ISVALID({type: "MultiPoint", coordinates: [%s[0, 0]]})`, "[1, 1], ", 9999, 10_000, "10000 positions"},
		{`SELECT VALUE 1 FROM c WHERE c.id IN (%s"")`, tenMegabytes + ", ", 6, 7, "64 MiB"},
	} {
		outcome := func(n int) error {
			program, err := nosql.Compile(fmt.Sprintf(c.frame, strings.Repeat(c.piece, n)), testOptions())
			if err == nil {
				_, err = run(t.Context(), program, people)
			}
			return err
		}
		if inside, past := outcome(c.inside), outcome(c.past); inside != nil || past == nil || !strings.Contains(past.Error(), c.says) {
			t.Errorf("%s: got %v and %v", c.frame, inside, past)
		}
	}
}

func TestARankingWithoutTopFusesTheBestOfEachScore(t *testing.T) {
	plan, err := mustCompile(t, `SELECT c.id FROM c ORDER BY RANK RRF(VectorDistance(c.v, [3, 3]), FullTextScore(c.bio, "red"))`).Plan("")
	if err != nil || len(plan.Hybrid.ComponentQueryInfos) != 2 {
		t.Fatal(plan, err)
	}
	for _, component := range plan.Hybrid.ComponentQueryInfos {
		if !strings.Contains(component.RewrittenQuery, "TOP 50000 ") {
			t.Errorf("a score is read by %s", component.RewrittenQuery)
		}
	}
}
