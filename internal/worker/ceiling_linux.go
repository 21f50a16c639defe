//go:build !race

package worker

import (
	"sync"
	"syscall"
)

var inherited = sync.OnceValues(func() (data, stack syscall.Rlimit) {
	_ = syscall.Getrlimit(syscall.RLIMIT_DATA, &data) // These fail only on a bad argument.
	_ = syscall.Getrlimit(syscall.RLIMIT_STACK, &stack)
	return data, stack
})

// setCeiling has the kernel refuse a heap far past the limit, which ends this process before it fills any.
// The watch alone can be late: a collection stops it, and then waits for a long copy to end.
func setCeiling(limit int64) {
	const runtimeBytes, threads = 128 << 20, 8
	data, stack := inherited()
	room := uint64(limit/4 + runtimeBytes)
	if stack.Cur < 1<<40 { // With cgo, this is the size of each thread's stack.
		room += threads * stack.Cur
	}
	data.Cur = min(data.Cur, uint64(limit)+room)
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &data) // A process may always stay within what it inherited.
}
