package guard

import "testing"

func TestAFullLedgerForgetsNobodyAndStopsGrowing(t *testing.T) {
	budget := Budget{Total: 10}
	a, b, c, d := budget.totalOf("a", 2), budget.totalOf("b", 2), budget.totalOf("c", 2), budget.totalOf("d", 2)
	if a == b || b == c || c != d || d.Limit != 10 || budget.totalOf("a", 2) != a || len(budget.ledger) != 2 {
		t.Errorf("the meters are %p, %p, %p and %p, and the ledger is %v", a, b, c, d, budget.ledger)
	}
}
