package codex

import "testing"

func TestSubagentsCountForTheThreadThatTheyDescendFrom(t *testing.T) {
	waiting := status{Type: active, ActiveFlags: []string{"waitingOnApproval"}}
	first, own := &request{needs: "first"}, &request{needs: "own"}
	all := reports{}
	for _, r := range []*report{
		{thread: thread{ID: "a", Status: status{Type: idle}}},
		{thread: thread{ID: "a1", ParentThreadID: "a", Status: status{Type: notLoaded}}},
		{thread: thread{ID: "a2", ParentThreadID: "a1", Status: waiting}, request: first},
		{thread: thread{ID: "a3", ParentThreadID: "a", Status: waiting}, request: &request{}},
		{thread: thread{ID: "b", Status: waiting}, request: own},
		{thread: thread{ID: "b1", ParentThreadID: "b", Status: waiting}, request: &request{}},
		{thread: thread{ID: "c", Status: status{Type: idle}}},
		{thread: thread{ID: "c1", ParentThreadID: "c", Status: status{Type: idle}}, commands: true},
		{thread: thread{ID: "loop", ParentThreadID: "loop", Status: waiting}},
	} {
		all[r.ID] = r
	}
	got := all.folded()
	if len(got) != 3 || got["a"].request != first || got["b"].request != own {
		t.Errorf("the requests are wrong in %+v", got)
	}
	if !got["a"].delegates || !got["a"].Status.waiting() || got["c"].delegates || !got["c"].commands {
		t.Errorf("a is %+v, and c is %+v", got["a"], got["c"])
	}
	if all["a"].delegates {
		t.Error("a report was changed in place")
	}
}
