package arm_test

import "github.com/cosmosshell/cosmosshell/internal/worker"

// The loopback Azure checks scripts in a child process.
func init() { worker.Serve() }
