//go:build !linux || race

package worker

// setCeiling leaves it to the watch. The race detector maps several times what a program uses.
func setCeiling(int64) {}
