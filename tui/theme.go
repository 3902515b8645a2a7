package tui

import (
	"strings"

	xansi "github.com/charmbracelet/x/ansi"

	"handoff-tui/monitor"
)

// style is what a piece of text means. A theme says how that looks.
type style uint8

const (
	plain style = iota
	strong
	italic
	muted
	faint // rules and borders
	accent
	title
	good
	warning
	danger
	info
	code
	attention // bold warning
	badge
	match
	addedWords
	removedWords
	styleCount
)

// theme holds each style's escape sequence. Ordinary text keeps the terminal's own colour.
type theme struct {
	sequences [styleCount]string
	selected  string
}

type palette struct{ muted, faint, accent, good, warning, danger, info, code, selected string }

var (
	dark  = palette{"#8f96ab", "#474c5e", "#b39dff", "#6fdc9a", "#f5c062", "#ff7a8c", "#6cc0ff", "#6fd8d0", "#2b2d42"}
	light = palette{"#656b7d", "#b9bdcb", "#6438d6", "#008700", "#af5f00", "#d70000", "#005fd7", "#008787", "#e9e5fa"}
	// either reads on both, for a terminal that does not say what its background is.
	either = palette{"#808698", "#808698", "#8f6df0", "#2a9d5c", "#c07f12", "#e5485f", "#338be0", "#1c9b96", ""}
)

func themeFor(darkBackground bool) *theme {
	if darkBackground {
		return newTheme(dark)
	}
	return newTheme(light)
}

func newTheme(p palette) *theme {
	fg := func(hex string) xansi.Style { return xansi.Style{}.ForegroundColor(xansi.XParseColor(hex)) }
	attributes := map[style]xansi.Style{
		strong:    xansi.Style{}.Bold(),
		italic:    xansi.Style{}.Italic(true),
		muted:     fg(p.muted),
		faint:     fg(p.faint),
		accent:    fg(p.accent),
		title:     fg(p.accent).Bold(),
		good:      fg(p.good),
		warning:   fg(p.warning),
		danger:    fg(p.danger),
		info:      fg(p.info),
		code:      fg(p.code),
		attention: fg(p.warning).Bold(),
		badge:     fg(p.accent).Bold().Reverse(true),
		match:     fg(p.warning).Reverse(true),

		addedWords:   fg(p.good).Reverse(true),
		removedWords: fg(p.danger).Reverse(true),
	}
	t := &theme{}
	for s, a := range attributes {
		t.sequences[s] = a.String()
	}
	if p.selected != "" {
		t.selected = xansi.Style{}.BackgroundColor(xansi.XParseColor(p.selected)).String()
	}
	return t
}

// verdictStyle is a verdict's shape, word and colour. The shape and the word carry the meaning without the colour.
type verdictStyle struct {
	glyph, word string
	style       style
	meaning     string // for the help
}

var verdictStyles = map[monitor.Verdict]verdictStyle{
	monitor.Unknown:  {"?", "unknown", warning, "its state is unreadable"},
	monitor.Orphaned: {"!", "orphaned", danger, "its daemon is gone"},
	monitor.NeedsYou: {"◆", "needs you", attention, "waits for your answer"},
	monitor.Stalled:  {"◔", "stalled", warning, "busy without progress"},
	monitor.Dead:     {"†", "dead", danger, "died in mid-turn"},
	monitor.Failed:   {"✕", "failed", danger, "it reported a failure"},
	monitor.Blocked:  {"✕", "blocked", danger, "finished, cannot land"},
	monitor.Ready:    {"▲", "ready", good, "finished, can land"},
	monitor.Working:  {"●", "working", info, "busy and progressing"},
	monitor.Paused:   {"‖", "paused", muted, "goes on by itself"},
	monitor.InReview: {"◇", "in review", info, "its pull request waits"},
	monitor.Idle:     {"○", "idle", muted, "alive, with no result"},
	monitor.Queued:   {"◌", "queued", muted, "waits in a plan"},
	monitor.Landed:   {"✓", "landed", accent, "the base has its work"},
	monitor.Done:     {"✓", "done", muted, "nothing to land"},
	monitor.Stopped:  {"■", "stopped", muted, "stopped on purpose"},
}

func (v verdictStyle) span() span { return span{v.glyph + " " + v.word, v.style} }

func verdictStyleOf(r *monitor.Row) verdictStyle {
	if r.Pending && (r.Verdict == monitor.Done || r.Verdict == monitor.Idle || r.Verdict == monitor.Ready) {
		return verdictStyle{glyph: "·", word: "checking", style: muted}
	}
	return verdictStyles[r.Verdict]
}

var markStyles = [...]style{monitor.Empty: faint, monitor.Good: good, monitor.Stale: warning, monitor.Broken: danger}

func markSpan(m monitor.Mark) span { return span{m.Glyph(), markStyles[m]} }

// paint draws a line, on the background of a selection if asked.
func (t *theme) paint(l line, selected bool) string {
	var b strings.Builder
	background := ""
	if selected {
		background = t.selected
	}
	for _, s := range l {
		if s.text == "" {
			continue
		}
		on := background + t.sequences[s.style]
		b.WriteString(on + clean(s.text))
		if on != "" {
			b.WriteString(xansi.ResetStyle)
		}
	}
	return b.String()
}
