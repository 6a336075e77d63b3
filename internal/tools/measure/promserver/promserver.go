// Package promserver fills and runs a real Prometheus on loopback, for tests and
// measurements. It needs prometheus and promtool on the PATH.
package promserver

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// BlockSpan is the time that a block covers once a server with the default
// retention has compacted it.
const BlockSpan = 18 * time.Hour

// Fill adds samples to a data folder. They are lines of OpenMetrics, such as
// `up{job="api"} 1 1700000000`, in order of time within each series.
func Fill(ctx context.Context, data string, write func(io.Writer)) error {
	file, err := os.CreateTemp("", "samples")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	out := bufio.NewWriter(file)
	write(out)
	fmt.Fprintln(out, "# EOF")
	if err := cmp.Or(out.Flush(), file.Close()); err != nil {
		return err
	}
	backfill := exec.CommandContext(ctx, "promtool", "tsdb", "create-blocks-from",
		"--max-block-duration="+BlockSpan.String(), "openmetrics", file.Name(), data)
	if log, err := backfill.CombinedOutput(); err != nil {
		return fmt.Errorf("promtool: %w: %s", err, log)
	}
	return nil
}

// Server is a running Prometheus that scrapes nothing and has no rules.
type Server struct {
	URL     string
	process *exec.Cmd
	// ended is closed once the process has.
	ended chan struct{}
}

// Start serves a data folder on a free port, and returns once it is ready.
func Start(ctx context.Context, data string, flags ...string) (*Server, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address, config := free.Addr().String(), filepath.Join(data, "prometheus.yml")
	if err := cmp.Or(free.Close(), os.WriteFile(config, nil, 0o600)); err != nil {
		return nil, err
	}
	flags = append([]string{
		"--config.file=" + config, "--storage.tsdb.path=" + data, "--web.listen-address=" + address, "--log.level=error",
		// Equal bounds switch compaction off, so the blocks stay as they were filled.
		"--storage.tsdb.min-block-duration=2h", "--storage.tsdb.max-block-duration=2h", "--storage.tsdb.retention.time=1y",
	}, flags...)
	s := &Server{URL: "http://" + address, process: exec.CommandContext(ctx, "prometheus", flags...), ended: make(chan struct{})}
	var log strings.Builder
	s.process.Stderr = &log
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(s.ended)
		_ = s.process.Wait() // It ends by being killed, or else says why in its log.
	}()
	for !s.isReady(ctx) {
		select {
		case <-s.ended:
			return nil, cmp.Or(ctx.Err(), errors.New("prometheus ended: "+log.String()))
		case <-time.After(50 * time.Millisecond):
		}
	}
	return s, nil
}

func (s *Server) isReady(ctx context.Context) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/-/ready", nil)
	if err != nil {
		return false
	}
	resp, err := http.DefaultClient.Do(req)
	return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
}

// Stop ends the server and waits for that.
func (s *Server) Stop() {
	_ = s.process.Process.Kill() // It may have ended already.
	<-s.ended
}
