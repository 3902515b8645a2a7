//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/testbed"
)

// BenchmarkApproval times `reply --choose 1` on the real CLI, from its start to its confirmation.
func BenchmarkApproval(b *testing.B) {
	bed := realBed(b)
	bed.Allow()
	file := bed.Write(filepath.Join(bed.Home, "ours.md"), benchHandoff("ours", "text"))
	launched := bed.Run(bed.Repo, product, "relay", file)
	if launched.Code != 0 {
		b.Fatal(launched.Stderr)
	}
	var table figures
	for _, id := range []string{strings.Fields(launched.Stdout)[0], bed.Start(bed.Repo, "theirs", "text")} {
		table.add("an approval, ms", ms(median(runs, func(i int) time.Duration { return approval(b, bed, id, i) })))
	}
	table.print("our successor", "another session")
}

func approval(b *testing.B, bed *testbed.Bed, id string, round int) time.Duration {
	shows := func(text string) {
		bed.Until("the status shows "+text, func() bool {
			return strings.Contains(gjson.Get(bed.Run(bed.Repo, product, "status", "--json").Stdout,
				`successors.#(id=="`+id+`").verdict`).Str, text)
		})
	}
	shows("done")
	bed.Run(bed.Repo, product, "reply", id, fmt.Sprint("SCENARIO:permission:", id, round))
	shows("needs-you")
	return timeCommand(b, bed, 1, product, "reply", id, "--choose", "1")
}
