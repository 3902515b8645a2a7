package shell

import (
	"strings"
	"testing"

	"handoff-tui/internal/proc"
)

func TestOutputIsSafeAndMaskedAndItsEndIsKept(t *testing.T) {
	half := strings.Repeat("a1", 9)
	command := `seq 5000; printf '\033[31mghp_` + half + `'; printf '` + half + `\nlast' >&2; exit 3`
	var output strings.Builder
	tail, err := Run(t.Context(), proc.Env{"PATH=/usr/bin:/bin"}, t.TempDir(), command, &output)
	if proc.ExitCode(err) != 3 {
		t.Fatal(err)
	}
	const end = "\n5000\n[masked]\nlast"
	if !strings.HasSuffix(tail, end) || len(tail) > maxTail {
		t.Errorf("the tail is %q", tail)
	}
	if all := output.String(); !strings.HasPrefix(all, "1\n2\n") || !strings.HasSuffix(all, end+"\n") {
		t.Errorf("the output is %q", all)
	}
}
