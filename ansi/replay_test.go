package ansi

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/acarl005/stripansi"
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// recordings lists real output of `claude logs`. Beside each lies the screen that tmux made of it.
func recordings(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.bin")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	return paths
}

func tmuxScreen(t *testing.T, recording string) []string {
	t.Helper()
	return strings.Split(strings.TrimRight(string(read(t, strings.TrimSuffix(recording, ".bin")+".txt")), "\n"), "\n")
}

// evened evens out where terminals differ: tmux drops a skin tone, and gives one column to a heart with a selector.
func evened(line string) string {
	return strings.TrimRight(strings.NewReplacer("\U0001F3FD", "", "\ufe0f  ", "\ufe0f ").Replace(line), " ")
}

func TestARecordingReplaysToItsScreen(t *testing.T) {
	for _, path := range recordings(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got, want := Replay(read(t, path)), tmuxScreen(t, path)
			if got.Cut || len(got.Lines) != len(want) {
				t.Fatalf("cut %v with %d lines, want %d", got.Cut, len(got.Lines), len(want))
			}
			for i := range want {
				if evened(got.Lines[i]) != evened(want[i]) {
					t.Errorf("line %d\n got %q\nwant %q", i+1, got.Lines[i], want[i])
				}
			}
		})
	}
}

func TestStrippingEscapesLeavesMostLinesBroken(t *testing.T) {
	whole, all := 0, 0
	for _, path := range recordings(t) {
		stripped := stripansi.Strip(string(read(t, path)))
		for _, line := range tmuxScreen(t, path) {
			if line = strings.TrimSpace(line); line != "" {
				if all++; strings.Contains(stripped, line) {
					whole++
				}
			}
		}
	}
	if t.Logf("stripansi keeps %d of %d lines whole", whole, all); whole*2 > all {
		t.Error("stripping keeps most lines: the emulator may no longer be worth its cost")
	}
}

func TestALogThatPassedItsCapSaysSoAndShowsNoFragment(t *testing.T) {
	// The start of a real one, and the move home with which each frame ends.
	screen := Replay(append(read(t, "testdata/over-cap.head"), "\x1b[H"...))
	text := strings.Join(screen.Lines, "\n")
	if !screen.Cut || strings.Contains(text, "9G") || !strings.Contains(text, "india juliet mike romeo") {
		t.Errorf("cut %v:\n%s", screen.Cut, text)
	}
}

func TestALogMayStartAtAnyByteOfASequence(t *testing.T) {
	const sequence = "\x1b[38;2;255;10;10m"
	for i := range len(sequence) {
		for _, rest := range []string{"\x1b[1;1Hhello", "hello\x1b[0m"} {
			if sequence[i:] == "m" && rest[0] != esc {
				continue // a lone letter cannot be told from text
			}
			if got := Replay([]byte(sequence[i:] + rest)).Lines; !slices.Equal(got, []string{"hello"}) {
				t.Errorf("%q gives %q", sequence[i:]+rest, got)
			}
		}
	}
}

var awkward = []struct {
	name, recording string
	want            []string
}{
	{"a title with the byte 0x9C", "\x1b]0;✳ Claude Code\ahello", []string{"hello"}},
	{"a link", "\x1b]8;;file:///notes\x1b\\notes\x1b]8;;\x1b\\", []string{"notes"}},
	{"a title that never ends", "\x1b]0;title\nhello", []string{"", "hello"}},
	{
		"an oversized scroll region",
		"\x1b[2J\x1b[1;9999r\x1b[9999S\x1b[9999T\x1b[9999L\x1b[9999M\x1b[Hhello",
		[]string{"hello"},
	},
	{"a scroll region upside down", "\x1b[2J\x1b[50;2r\x1b[3S\x1b[Hhello", []string{"hello"}},
	{"huge counts", "x\x1b[2147483647b\x1b[99999999999999999999I\x1b[2147483647@\x1b[2J\x1b[Hhello", []string{"hello"}},
	{"questions to the terminal", strings.Repeat("\x1b[6n\x1b[c", 5000) + "hello", []string{"hello"}},
	{"the alternate screen", "hello\x1b[?1049h", []string{"hello"}},
	{"an end in mid-sequence", "hello\x1b[38;2", []string{"hello"}},
	{"plain output of a shell job", "\x1b[32mok\x1b[m\r\n50%\r99%\nend\n", []string{"ok", "99%", "end"}},
	{"text that looks like a fragment", "5m left\n", []string{"5m left"}},
	{"nothing", "", nil},
}

func TestAwkwardRecordings(t *testing.T) {
	for _, c := range awkward {
		if got := Replay([]byte(c.recording)).Lines; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestScrollingOutputKeepsWhatLeftTheScreen(t *testing.T) {
	var want []string
	for i := range 3 * minRows {
		want = append(want, fmt.Sprint("line ", i))
	}
	if got := Replay([]byte(strings.Join(want, "\r\n"))); !slices.Equal(got.Lines, want) {
		t.Errorf("got %d lines", len(got.Lines))
	}
}

func TestOfVeryLongOutputTheEndIsKept(t *testing.T) {
	recording := strings.Repeat("early\n", 100_000) + strings.Repeat("late\n", scrollback+minRows-1) + "end"
	lines := Replay([]byte(recording)).Lines
	if len(lines) != scrollback+minRows || lines[0] != "late" || lines[len(lines)-1] != "end" {
		t.Errorf("got %d lines, from %q to %q", len(lines), lines[0], lines[len(lines)-1])
	}
}

func TestAScreenLargerThanUsualIsNotFolded(t *testing.T) {
	lines := Replay([]byte("\x1b[2J\x1b[150;400Hfar")).Lines
	if len(lines) != 150 || lines[149] != strings.Repeat(" ", 399)+"far" {
		t.Errorf("got %d lines, the last being %q", len(lines), lines[len(lines)-1])
	}
}

func TestAPlayerKeepsNothingOfAnEarlierRecording(t *testing.T) {
	player := NewPlayer(200, 50)
	for _, earlier := range []string{strings.Repeat("old\n", 200), "\x1b[2J\x1b[3;9r\x1b[900;900Hold\x1b7\x1b[99L"} {
		for _, recording := range []string{strings.Repeat("line\n", 70), "\x1b[2J\x1b8a\x1b[40;190Hb"} {
			player.Replay([]byte(earlier))
			if got, want := player.Replay([]byte(recording)), Replay([]byte(recording)); !slices.Equal(got.Lines, want.Lines) {
				t.Errorf("after %q: got %q, want %q", earlier, got.Lines, want.Lines)
			}
		}
	}
}

func BenchmarkPlayer(b *testing.B) {
	frame := []byte("\x1b[2J\x1b[H" + strings.Repeat(strings.Repeat("text ", 30)+"\r\n", 49))
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			Replay(frame)
		}
	})
	b.Run("kept", func(b *testing.B) {
		for player := NewPlayer(200, 50); b.Loop(); {
			player.Replay(frame)
		}
	})
}

func FuzzReplay(f *testing.F) {
	for _, c := range awkward {
		f.Add([]byte(c.recording[:min(len(c.recording), 200)]))
	}
	f.Add(
		[]byte("\x1b[2;5r\x1b[9;300H全\x1b[3P\x1b[2X\x1b7\x1bM\x1bD\x1b8\x1b[4Z👩‍💻\x1b[5b\x1b[999d\x1b[999`\x1b[2@\x1b[1K"),
	)
	f.Fuzz(func(t *testing.T, recording []byte) {
		for _, line := range Replay(recording).Lines {
			if requireSafe(t, line); strings.Contains(line, "\n") {
				t.Fatalf("%q is more than a line", line)
			}
		}
	})
}
