package commands

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/server"
)

const tokenVariable = "KNOWTRACE_TOKEN"

func serveCommand() *cli.Command {
	const category = "Limits"
	limits := server.DefaultLimits()
	return &cli.Command{
		Name:      "serve",
		Usage:     "answer live calls about students, over HTTP",
		UsageText: "knowtrace serve --from runs/first --listen 127.0.0.1:8080",
		Flags: []cli.Flag{
			fromFlag(),
			&cli.StringFlag{Name: "listen", Value: "127.0.0.1:8080", Usage: "the `HOST:PORT` to listen on; any but loopback needs a token"},
			&cli.StringFlag{Name: "token-file", Usage: "a `FILE` with the bearer token that callers must send", DefaultText: "$" + tokenVariable},
			&cli.BoolFlag{Name: "log-calls", Usage: "log every call, not only those refused", DisableDefaultText: true},
			&cli.BoolFlag{Name: "stdio", Usage: "instead, answer each line of standard input, and end with it or with the parent process", DisableDefaultText: true},
			threadsFlag(category),
			&cli.IntFlag{Name: "max-body", Value: int(limits.BodyBytes >> 20), Usage: "`MB` in a request", Category: category},
			&cli.IntFlag{Name: "max-answers", Value: limits.Answers, Usage: "`N` answers in a call, and as many questions", Category: category},
			&cli.IntFlag{Name: "max-students", Value: limits.Students, Usage: "`N` students in a batch", Category: category},
			&cli.IntFlag{Name: "max-calls", Value: limits.Calls, Usage: "`N` calls in progress", Category: category},
			&cli.DurationFlag{Name: "timeout", Value: limits.Time, Usage: "the `TIME` for a request to arrive, and again for its work", Category: category},
		},
		Action: serve,
	}
}

func serve(c *cli.Context) error {
	if err := checkRange(c, "threads", 0, mostThreads); err != nil {
		return err
	}
	runtime.GOMAXPROCS(min(c.Int("threads"), runtime.GOMAXPROCS(0))) // 0 changes nothing
	if c.Bool("stdio") {
		return serveLines(c)
	}
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP) // before the model is read, so that one meanwhile does not end the program
	defer close(hangUps)
	defer signal.Stop(hangUps)
	config, err := serverConfigFrom(c)
	if err != nil {
		return err
	}
	address, err := net.ResolveTCPAddr("tcp", c.String("listen"))
	if err != nil {
		return usagef("--listen is %q: it must be HOST:PORT, as in 127.0.0.1:8080 (%v)", c.String("listen"), err)
	} else if !address.IP.IsLoopback() && config.Token == "" {
		return usagef("--listen %s can be reached from other machines, so it needs a token: give --token-file, or set %s", c.String("listen"), tokenVariable)
	}
	if err := require(c, "from"); err != nil {
		return err
	}
	m, err := engine.Load(c.String("from")) // loadModel would keep it after a reload
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w: give another --listen", err)
	}
	isServing.Store(true)
	s := server.New(m, config)
	go func() {
		for range hangUps {
			s.Reload(c.String("from"))
		}
	}()
	return s.Serve(c.Context, listener)
}

func serverConfigFrom(c *cli.Context) (config server.Config, err error) {
	const mostMB, most = 4096, 1 << 30
	if err := checkRange(c, "max-body", 1, mostMB); err != nil {
		return config, err
	}
	for _, flag := range []string{"max-answers", "max-students", "max-calls"} {
		if err := checkRange(c, flag, 1, most); err != nil {
			return config, err
		}
	}
	limits := server.DefaultLimits()
	limits.BodyBytes, limits.Answers, limits.Students, limits.Calls = int64(c.Int("max-body"))<<20, c.Int("max-answers"), c.Int("max-students"), c.Int("max-calls")
	if limits.Time = c.Duration("timeout"); limits.Time < time.Millisecond || limits.Time > 24*time.Hour {
		return config, usagef("--timeout is %v: it must be from 1ms to 24h", limits.Time)
	}
	config = server.Config{Limits: limits, Log: slog.New(slog.NewJSONHandler(c.App.ErrWriter, nil)), LogCalls: c.Bool("log-calls")}
	config.Token, err = tokenFrom(c)
	return config, err
}

// tokenFrom returns "" if none is given. An empty one is an error: it is likely a secret that failed to arrive.
func tokenFrom(c *cli.Context) (string, error) {
	source := tokenVariable
	token, isGiven := os.LookupEnv(tokenVariable)
	if c.IsSet("token-file") {
		text, err := atomicfile.ReadSmall(c.String("token-file"))
		if err != nil {
			return "", err
		}
		source, token, isGiven = c.String("token-file"), string(text), true
	}
	token = strings.TrimSpace(token)
	if isGiven && (token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return "", fmt.Errorf("%s must hold a token: one word of ASCII, such as the output of: openssl rand -hex 32", source)
	}
	return token, nil
}

func serveLines(c *cli.Context) error {
	for _, flag := range c.LocalFlagNames() {
		if flag != "stdio" && flag != "from" && flag != "threads" {
			return usagef("--%s cannot go with --stdio", flag)
		}
	}
	orphaned := whenOrphaned(c.Context)
	m, err := loadModel(c)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- server.ServeLines(context.WithoutCancel(c.Context), m, os.Stdin, c.App.Writer) }()
	select {
	case err := <-ended:
		return err
	case <-orphaned:
		return nil
	case <-c.Done():
		return c.Err()
	}
}

// whenOrphaned tells of the parent's end. That of standard input does too, but not while a fork of the parent holds the pipe.
func whenOrphaned(ctx context.Context) <-chan struct{} {
	const interval = 250 * time.Millisecond
	parent, orphaned := os.Getppid(), make(chan struct{})
	go func() {
		for ; ctx.Err() == nil; time.Sleep(interval) {
			if os.Getppid() != parent {
				close(orphaned)
				return
			}
		}
	}()
	return orphaned
}
