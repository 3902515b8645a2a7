package handoff

import (
	"slices"
	"strings"
	"testing"
)

func TestATypedTaskDeclaresOnlyAScope(t *testing.T) {
	const task = "\uFEFF---\r\nbranch: other\r\nhop: many\r\n---\r\nMend RM-12.\r\n\r\nedit only: `api/`\r\n"
	h := FromTask(task)
	if h.Branch != "" || h.Hop != 0 || len(h.Refusals)+len(h.Warnings) > 0 {
		t.Errorf("it was read as a handoff: %+v", h)
	}
	if !slices.Equal(h.Scope.Paths, []string{"api/"}) || strings.ContainsAny(h.Text, "\r\uFEFF") {
		t.Errorf("its scope is %v, and its text %q", h.Scope, h.Text)
	}
	if h.Digest == Parse("HANDOFF.md", []byte(task)).Digest {
		t.Error("a file with the same text would count as launched")
	}
}

func TestATypedTaskIsRefusedOnlyIfItIsNoText(t *testing.T) {
	for task, cause := range map[string]string{
		"":                             "empty",
		"\x1b[2J\n\x07":                "empty",
		"a\x00b":                       "binary",
		strings.Repeat("a", MaxSize+1): "larger",
	} {
		if h := FromTask(task); h.Digest != "" || !strings.Contains(h.Refusals.Error(), cause) {
			t.Errorf("want %q, got %v", cause, h.Refusals)
		}
	}
	if h := FromTask("???"); h.Title != "???" || len(h.Refusals) > 0 {
		t.Errorf("got %+v", h)
	}
}

func TestATokenInATypedTaskIsReportedAndKeptOutOfItsTitle(t *testing.T) {
	h := FromTask("Use ghp_" + strings.Repeat("aB3", 12) + " for the API")
	if h.Title != "Use [masked] for the API" || len(h.Warnings) != 1 {
		t.Errorf("its title is %q, with the warnings %v", h.Title, h.Warnings)
	}
}
