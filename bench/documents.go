//go:build linux

package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	database = "bench"
	keyPath  = "/customer"

	// The documents from 0 up follow each other in runs that share a value.
	perCustomer = 20
	perReferrer = 10
	perCoupon   = 50
	cities      = 50
)

// Every property is a function of a document's number, so an answer can be checked without a second database.
func id(i int) string       { return "d" + strconv.Itoa(i) }
func customer(i int) string { return "c" + strconv.Itoa(i/perCustomer) }
func city(i int) string     { return "city" + strconv.Itoa(i%cities) }
func referrer(i int) string { return "r" + strconv.Itoa(i/perReferrer) }
func coupon(i int) string   { return fmt.Sprintf("coupon-%05d", i/perCoupon) }

// total differs for each of the first 1,000,003 documents, in no useful order.
func total(i int) int { return i * 7919 % 1_000_003 }

// shape is a kind of document.
type shape struct {
	name  string
	sizes []int // the counts that the wide suite stores
	key   func(i int) string
	rest  func(i int) string // the members after the common ones
}

func (s shape) String() string { return s.name }

// orders are about 420 bytes each.
var orders = shape{name: "orders", key: customer, rest: func(i int) string {
	return fmt.Sprintf(`,"referrer":%q,"status":%q,"placed":"2026-%02d-%02dT10:30:00Z","gift":%t,`+
		`"address":{"street":"%d Harbour Road","postcode":"%05d"},"tags":["web","repeat"],`+
		`"lines":[{"sku":"sku-%d","quantity":%d,"price":19.99},{"sku":"sku-%d","quantity":1,"price":4.5}],`+
		`"note":"Leave the parcel with the neighbour if nobody is in; paid in part with %s at the till."`,
		referrer(i), []string{"pending", "shipped", "delivered"}[i%3], i%12+1, i%28+1, i%7 == 0,
		i%300, i%99991, i%977, i%5+1, i%613, coupon(i))
}}

var upToAMillion = []int{1000, 100_000, 1_000_000}

// oddShapes are those of the wide suite. The counts of the larger ones keep a container within 1.5 GB,
// of which the steps make about ten copies.
var oddShapes = []shape{
	{name: "tiny", sizes: upToAMillion, key: id, rest: func(int) string { return "" }},
	{name: "hot-key", sizes: upToAMillion, key: func(int) string { return customer(0) }, rest: func(i int) string {
		return fmt.Sprintf(`,"event":"page viewed","url":"/products/%d?from=%s"`, i%9973, referrer(i))
	}},
	{name: "nested", sizes: upToAMillion, key: customer, rest: func(i int) string {
		const pairs = 60 // of an object and an array; the service allows 128 levels
		return `,"tree":` + strings.Repeat(`{"n":1,"child":[`, pairs) + strconv.Itoa(i) + strings.Repeat(`]}`, pairs)
	}},
	{name: "vectors", sizes: []int{1000, 10_000, 100_000}, key: customer, rest: func(i int) string {
		text := []byte(`,"embedding":[`)
		for d := range 1536 {
			text = append(strconv.AppendFloat(text, float64(total(i*1536+d))/1e6-0.5, 'f', 6, 64), ',')
		}
		return string(text[:len(text)-1]) + "]"
	}},
	{name: "megabyte", sizes: []int{20, 100, 1000}, key: customer, rest: func(i int) string {
		return `,"body":"` + strings.Repeat(`A line of \"text\" é\n`+coupon(i), 1_000_000/35) + `"`
	}},
}

func (s shape) document(i int) []byte {
	return fmt.Appendf(nil, `{"id":%q,"customer":%q,"total":%d,"city":%q%s}`, id(i), s.key(i), total(i), city(i), s.rest(i))
}

// writeFile saves the first documents as JSON Lines.
func (s shape) writeFile(path string, count int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	lines := bufio.NewWriter(file)
	for i := range count {
		_, _ = lines.Write(append(s.document(i), '\n')) // Flush returns the error.
	}
	return errors.Join(lines.Flush(), file.Close())
}

// numbers returns count numbers, from first up.
func numbers(first, count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = first + i
	}
	return all
}

// runOf returns the run of the given length that holds document i.
func runOf(i, length, count int) []int {
	first := i - i%length
	return numbers(first, min(length, count-first))
}

func byTotal(a, b int) int { return cmp.Compare(total(a), total(b)) }

// numberOf is the inverse of id, and -1 for any other text.
func numberOf(id string) int {
	i, err := strconv.Atoi(strings.TrimPrefix(id, "d"))
	if err != nil {
		return -1
	}
	return i
}

func checkOrdered(got, want []int) error {
	if !slices.Equal(got, want) {
		return fmt.Errorf("wrong answer: got %d documents, from %v; want %d, from %v", len(got), got[:min(len(got), 5)], len(want), want[:min(len(want), 5)])
	}
	return nil
}

// checkSet is checkOrdered for an answer that can come in any order.
func checkSet(got, ascending []int) error {
	slices.Sort(got)
	return checkOrdered(got, ascending)
}
