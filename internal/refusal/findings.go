package refusal

import (
	"log/slog"
	"slices"
)

// Findings is what a check has found. Any refusal stops the action, and no warning does.
type Findings struct {
	Refusals List
	Warnings List
}

// Refuse adds a refusal, about a line of the checked document or, with line 0, about no line.
func (f *Findings) Refuse(line int, cause, repair string) { f.Refusals.Append(At(line, cause, repair)) }

// Warn adds a warning, as Refuse adds a refusal.
func (f *Findings) Warn(line int, cause, repair string) { f.Warnings.Append(At(line, cause, repair)) }

// Merge adds the findings of another check.
func (f *Findings) Merge(other Findings) {
	f.Refusals.Append(other.Refusals...)
	f.Warnings.Append(other.Warnings...)
}

// SortByLine puts both lists in the order of the document.
func (f *Findings) SortByLine() {
	byLine := func(a, b *Refusal) int { return a.Line - b.Line }
	slices.SortStableFunc(f.Refusals, byLine)
	slices.SortStableFunc(f.Warnings, byLine)
}

// LogValue gives both lists for the debug log.
func (f Findings) LogValue() slog.Value {
	return slog.GroupValue(slog.Any("refusals", f.Refusals.Lines()), slog.Any("warnings", f.Warnings.Lines()))
}
