package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCtrlCStopsEveryCommandThatWaitsForInputAndSaysSo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C on Windows")
	}
	for _, args := range []string{
		"plan -", "explain - --query q", "size -", "export - --format memo", "fanout --sizes -",
		"verify -", "rules - --out new", "stats - --prometheus http://127.0.0.1:1",
	} {
		t.Run(args, func(t *testing.T) {
			t.Parallel()
			var stderr strings.Builder
			program := exec.CommandContext(t.Context(), "planselect", strings.Fields(args)...)
			program.Dir, program.Stderr = t.TempDir(), &stderr
			stdin, err := program.StdinPipe()
			require.NoError(t, err)
			require.NoError(t, program.Start())
			// More than a pipe holds, so the program is reading when this returns.
			_, err = io.WriteString(stdin, strings.Repeat("# more to come\n", 20_000))
			require.NoError(t, err)

			require.NoError(t, program.Process.Signal(os.Interrupt))
			require.Error(t, program.Wait())
			assert.Equal(t, exitFailure, program.ProcessState.ExitCode())
			assert.Regexp(t, `^planselect: .*interrupted\n$`, stderr.String())
			assert.NoDirExists(t, program.Dir+"/new")
		})
	}
}

func TestCtrlCWaitsForHeldWorkAndForNothingElse(t *testing.T) {
	for held, want := range map[bool]error{true: nil, false: errInterrupted} {
		synctest.Test(t, func(t *testing.T) {
			std := streams{held: make(chan struct{}, 1)}
			ctx, interrupt := context.WithCancel(t.Context())
			assert.Equal(t, want, untilInterrupted(ctx, std, func() error {
				if held {
					defer std.holdInterrupt()()
				}
				interrupt()
				time.Sleep(time.Minute)
				return nil
			}))
			time.Sleep(time.Minute)
		})
	}
}

func TestAnErrorAfterCtrlCSaysSoOnce(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	for err, want := range map[error]string{context.Canceled: "interrupted", errInterrupted: "interrupted", io.EOF: "interrupted: EOF"} {
		assert.EqualError(t, blameInterrupt(ctx, err), want)
		assert.Equal(t, err, blameInterrupt(t.Context(), err))
	}
}
