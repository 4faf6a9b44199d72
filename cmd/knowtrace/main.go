// Command knowtrace trains knowledge-tracing models and predicts with them.
package main

import "github.com/knowtrace/knowtrace/cmd/commands"

func main() { commands.Main() }
