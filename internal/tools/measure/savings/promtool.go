package savings

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planselect/planselect/internal/tools/measure/promserver"
)

// checkBackfill runs the command that a warm-up prints, as it is printed, and
// requires that it give the added rules the history that their readers need.
// Its blocks go to a server of their own: there is one for each rule and two
// hours, which would slow the measured queries until they were compacted.
func (l *lab) checkBackfill(ctx context.Context, warmUp report) error {
	data, err := os.MkdirTemp("", "backfill")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)
	command := exec.CommandContext(ctx, "sh", "-c", warmUp.Backfill)
	command.Env = append(os.Environ(), "URL="+l.URL, "DATA="+data, "LOADED="+unix(l.now))
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("the backfill command: %w: %s", err, out)
	}
	filled := &server{now: l.now}
	if filled.Server, err = promserver.Start(ctx, data); err != nil {
		return err
	}
	defer filled.stop()
	for _, rule := range warmUp.NewRules {
		needed := time.Duration(rule.WarmUpSeconds) * time.Second
		if needed < time.Hour {
			continue
		}
		// Series at both ends of the window show that it is covered.
		result, err := filled.instant(ctx, fmt.Sprintf("count(%[1]s) and count(%[1]s offset %v)", rule.Record, model.Duration(needed-10*time.Minute)))
		if err != nil {
			return err
		}
		if len(result.Result) == 0 {
			return fmt.Errorf("the backfill command leaves %s without %v of history", rule.Record, model.Duration(needed))
		}
	}
	return nil
}
