//go:build slurm

package commands

import "testing"

// TestSlurm needs the Slurm that make test-slurm starts.
func TestSlurm(t *testing.T) { runScripts(t, "testdata/slurm", "SLURM_CONF") }
