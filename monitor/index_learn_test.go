package monitor

import (
	"testing"

	"handoff-tui/internal/ledger"
)

func TestAWantedFileThatHasGoneIsLookedForOnce(t *testing.T) {
	key := fileKey{hashed(ledgerSource), "key"}
	gone := &indexEntry{fileKey: key, id: "7c5dcf5d", standing: atRest, seen: true, skipped: true}
	x := &index{entries: []*indexEntry{gone}, interest: Interest{Rows: []string{gone.id}}}
	o := &observer{last: Snapshot{Ledger: &ledger.Contents{}}}
	if !x.learn(o) {
		t.Fatal("no pass is made for a wanted file that was skipped")
	}
	if x.learn(o) {
		t.Fatal("passes are made for ever for a file that is no longer there")
	}
}
