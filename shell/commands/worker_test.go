package commands_test

import "github.com/cosmosshell/cosmosshell/internal/worker"

// The test binary is its own worker for scripts.
func init() { worker.Serve() }
