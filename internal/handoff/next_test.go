package handoff_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/handoff"
)

var nextActions = []struct{ text, want string }{
	{"## What's Next\nShip the export.\n", "Ship the export."},
	{"## 5. Exact Next Task\n- **Completed:**\n  - Login\n- **Next task:** Add logout\n", "Add logout"},
	{"## Remaining work\n- Later\n## Next steps\n1. Sooner\n", "Sooner"},
	{"## Next steps\n\n## Next steps\n- The real one\n", "The real one"},
	{"## Next steps\nThese come from the review.\n\n1. Split the cart\n", "Split the cart"},
	{"## Next steps\n### High priority (today)\n#### 1. Fix the cart total\nIt is off by one.\n", "Fix the cart total"},
	{"## Next steps\n### Backend\n- Add the index\n", "Backend: Add the index"},
	{"## Next steps\n### ✅ Login\n- old\n### 2. Add the logout route\n", "Add the logout route"},
	{"## Next steps\n1. ~~Login~~\n2. Logout ✅\n3. Run this:\n   ```sh\n   make cart\n   ```\n", "Run this: make cart"},
	{"## TODO\n| # | Task | State |\n|-|-|-|\n| 1 | Write login | done |\n| 2 | Write logout | |\n", "Write logout"},
	{"**Next steps:**\n- Wrap the\n  long line\n", "Wrap the long line"},
	{"State is fine.\n**Next:** read [the spec](spec.md)\nOwner: nobody\n", "read the spec"},
	{"## Next: wire the limiter\n", "wire the limiter"},
	{"Next steps\n----------\n- Underlined\n", "Underlined"},
	{"## Next steps\nDeploy it now.\n---\nfooter\n", "Deploy it now."},
	{"```sh\n# Next steps\nmake\n```\n", ""},
	{"## Next.js setup\n- Install it\n## Notes for the next agent\n- Be careful\n", ""},
	{"## Next step\nMerge it.\n## Backlog, not next steps\n- Other\n", "Merge it."},
	{"## Next steps\nNone, all is merged.\n## TODO\n- Some day\n", ""},
	{"Work so far.\n## Remaining\n- (to be filled in)\n", ""},
	{"# What's next\n## Version 2\nIt is out.\n", ""},
	{"## Release checklist\n- [ ] Tag\n## Carts\n- [x] Add\n- [ ] Remove\n", "Remove"},
	{"<work_remaining>\n- Later\n</work_remaining>\n<next_action>\nStart with: `make`\n</next_action>", "make"},
	{"<work_remaining>\n  1. Indented step\n</work_remaining>", "Indented step"},
	{"---\nstatus: complete\n---\ngoal: carts: totals\nnow: Fix the total\nnext:\n  - Later\n", "Fix the total"},
	{"goal: carts\nnow: Tracing the total\nnext:\n  - id: 1\n    task: \"Log it\"\n", "Log it"},
	{"goal: carts\nnext_step: >\n  Fold these\n  two lines\n", "Fold these two lines"},
	{"goal: carts\nnext: [First one, Second]\n", "First one"},
	{`{"state": {"nextSteps": [{"id": 1, "title": "Add tests"}]}}`, "Add tests"},
	{"## 2026-03-01\n### Next step\n- Old\n## 2026-03-02 09:00\n### Next step\n" +
		"- Older\n## 2026-03-02 17:00\n### Remaining\n- Newest\n",
		"Newest"},
	{"## Session 9\n**Next:** older\n## Session 10\n**Next:** newer\n", "newer"},
	{"## Session 10\n**Next:** newer\n## Session 9\n**Next:** older\n", "newer"},
	{"## Remaining\n- Current\n## Archive\n### Next steps\n- Stale\n", "Current"},
	{"## Next sprint: split the cart\nRemaining helpers:\n- total\n", "split the cart: total"},
	{"## Checkout — next concrete task\nIt lacks a total.\n", "Checkout: It lacks a total."},
	{"## Next steps\n### Priority 1: Test the cart\n**Goal:** green\n", "Priority 1: Test the cart"},
	{"## Next steps\n- **Status:** blocked\n- Ask for a key\n", "Ask for a key"},
	{"## Next steps\n✅ Login\n⏳ Add logout\n⏳ Add reset\n", "Add logout"},
	{"## Next step\n> Quote the\n> whole line\n", "Quote the whole line"},
	{"## Next step\nDo all in the following sequence.\n", "Do all in the following sequence."},
	{"## Next steps\nNothing blocking.\n1. Tag the release\n", "Tag the release"},
	{"## Proposed next experiments\n- Halve the batch\n", "Halve the batch"},
	{"## Resume here\n- The cart is half done.\n- **Next:** total it\n", "total it"},
	{"## Start here\n- The cart shipped.\n", ""},
	{"## Start here\n- The cart shipped.\n\n**Next:** nothing is queued.\n## Backlog\n- Later\n", ""},
	{"# Next session handoff\n- Author: Kim\n- Repo: shop\n## Remaining\n- Total it\n", "Total it"},
	{"Carts work.\n**Next session:** July 7, 2026\n", ""},
	{"## Goal\nShip.\n## Current state\n- ok\n## Next steps\n## Next steps (in order)\n1. Tag it\n", "Tag it"},
	{"<next_action>\n[what to do first]\n</next_action>\n<remaining_work>\n- Total it\n</remaining_work>", "Total it"},
	{"---\nsequence: 2\nagent: kim\n---\n## Next steps\n- Total it\n", "Total it"},
	{"---\ntask: carts\nremaining:\n  - Total it\n---\n", "Total it"},
	{"---\ntopic: carts are done\n---\n", ""},
	{"goal: carts\nnext_review: 2026-03-01\npending: true\nstill_open:\n  - Merge it\n", "Merge it"},
	{`{"remaining": [{"name": "Login", "status": "done"}, {"name": "Logout"}]}`, "Logout"},
	{"## Nächster konkreter Schritt\nWarenkorb testen\n", "Warenkorb testen"},
	{"## 删除方法（下次也能用）\n- 运行脚本\n", ""},
	{"# What's next\nCarts are stable:\n- totals work\n\n## 1. Add the coupons\nWhy next:\n- they sell\n",
		"Add the coupons"},
	{"## Remaining\n### 1. Fix the cart total\n### 2. Coupons\n**Next steps:**\n- Design them\n", "Fix the cart total"},
	{"## Próximos passos\n1. Testar o carrinho\n", "Testar o carrinho"},
	{"## Prochaines étapes\n- Tester le panier\n", "Tester le panier"},
	{"## Nächste Schritte\n- Warenkorb testen\n", "Warenkorb testen"},
	{"## СЛЕДУЮЩИЕ ШАГИ\n- Проверить корзину\n", "Проверить корзину"},
	{"## 三、下一步计划\n1. **测试：**购物车\n", "测试：购物车"},
	{"## 次にやること\n- カートを試す\n", "カートを試す"},
	{"## 4. 남은 작업\n- 장바구니 확인\n", "장바구니 확인"},

	// Options are not a step.
	{"## Next steps\n### Option A: Cache the totals\nIt is quick.\n### Option B: Drop them\n", ""},
	{"## Next steps (pick one)\n- Cache the totals\n- Drop them\n", ""},
	{"## Next session options\n1. Cache the totals\n", ""},
	{"**Next steps:**\n- **Option 1:** Cache the totals\n- **Option 2:** Drop them\n", ""},
	{"## Next steps\n1. Add export options\n", "Add export options"},
	{"## Next phase\nLikely candidates, by impact:\n\n1. Coupons\n2. Gift cards\n", ""},
	{"## Next steps\n- Could add coupons\n- Could add gift cards\n", ""},
	{"## Next steps\n### Potential extras\n1. Coupons\n2. Gift cards\n", ""},
	{"## Next steps\nNo remaining work on the cart.\n", ""},
	{"## Next steps\nBoth carts have been moved. Add the tax line.\n", "Add the tax line."},

	// Nor are open problems.
	{"## Known gaps and next steps\n- The total drifts\n", ""},
	{"## Known gaps and next steps\n- Fix the total\n", "Fix the total"},
	{"## Später (offen)\n- Die Summe ist zu groß\n", ""},
	{"## Remaining issues\n- The total drifts\n", ""},
	{"## Open items\n- The total drifts\n", ""},
	{"## Open items\n- Fix the total\n", "Fix the total"},
	{"## Remaining considerations\n1. Mocks are global\n## Backlog\n- Add coupons\n", ""},

	// Nor are things to read.
	{"## Next steps\n1. Read the spec\n2. Re-read `cart.go`\n3. Total the cart\n", "Total the cart"},
	{"## Next steps\n1. Read the spec and fix the total\n2. Tag it\n", "Read the spec and fix the total"},
	{"## Next session: read first\n1. `docs/cart.md`\n2. `cart.go`\n", ""},
	{"## How to resume\n1. Read `docs/cart.md`\n", ""},

	// Nor is the state.
	{"## Second round of work on the totals of the cart, with review pending\n- Rounded once\n", ""},
	{"## Plan\n1. Totals are in cents\n", ""},
	{"## Next steps\n- The cart is complete.\n- Add coupons\n", "Add coupons"},
	{"## Next step\nThe cart is complete. Coupons, in `coupon.go`.\n", "Coupons, in coupon.go."},
	{"## Next steps\n**Status:** open\n\n**Priority:** high\n\nCoupons come first.\n", "Coupons come first."},
	{"## Guidance for the next agent\n1. Totals are in cents.\n", ""},
	{"## Pending, not yet committed\n- `cart.go`\n", ""},

	// Nor is an older section.
	{"> Superseded by the new plan.\n\n# Carts\n## Next steps\n- Stale\n", ""},
	{"## 2026-03-02\n### Done\n- Shipped\n## 2026-03-01\n### Next steps\n- Ship it\n", ""},
	{"# Carts, 2026-03-01\n## Findings of 2026-03-02\nIt drifts.\n## Next steps\n- Round once\n", "Round once"},
	{"## 2026-03-02\n### Not done\n- Coupons\n## 2026-03-01\n### Not done\n- Add totals\n", ""},
	{"## Next steps (superseded)\n- Stale\n## Remaining\n- Current\n", "Current"},
	{"## 2026-03-02\nAll shipped.\n## 2026-03-01\n**Next:** ship it\n", ""},
	{"## 2026/03/02 Phase 9\n**Next:** older\n## 2026/03/02 Phase 10\n**Next:** newer\n", "newer"},
	{"Carts work.\n## Previous session\n### Next steps\n- Stale\n", ""},

	// A step may stand under a heading that does not open with "next".
	{"## Worth doing next (if time allows)\n- Add coupons\n", "Add coupons"},
	{"## To go live\n1. Create the database\n", "Create the database"},
	{"## Do these in order\n1. Build it\n", "Build it"},
	{"## State\nCarts work. First thing tomorrow: add coupons.\n", "add coupons."},
	{"## Reglas para todos los cambios\n- Sin atajos\n", ""},
	{"## Suggested approach\n1. Coupons, then gift cards\n", "Coupons, then gift cards"},
	{"## Step 1: reproduce the drift\n## Step 2: fix it\n", "reproduce the drift"},
	{"## Keys pending rotation\n- Mail\n## To build, in priority order\n1. Coupons\n", "Coupons"},
	{"## State\nCarts work. **Next action:** add coupons.\n", "add coupons."},

	// A step comes before its details.
	{"## Next steps\n1. Build it:\n   ```\n   make\n   ```\n   It takes a minute.\n", "Build it: make"},
	{"## Next slice\nCoupons for the cart.\n- The table needs an index.\n", "Coupons for the cart."},
	{"## Prochaines étapes\n### Côté serveur et données\n1. Tester\n", "Côté serveur et données: Tester"},
	{"## Next steps\n- Carts:\n  - [x] Total\n- Add coupons\n", "Add coupons"},
	{"## Next task\nCoupons for the cart.\n\n1. A table\n2. A form\n", "Coupons for the cart."},
	{"## Next steps\n### Immediate: Run the import\nIt was slow.\n- Use the flag\n", "Immediate: Run the import"},
	{"# Next session goals\nDo these in order.\n## Priority 1: Carts\n- Add coupons\n", "Add coupons"},
	{"## State\nCarts work. Next: add coupons.\n", "add coupons."},
}

func TestNextActionOfFreeFormNotes(t *testing.T) {
	for _, c := range nextActions {
		if h := parse(c.text); h.NextAction != c.want || len(h.Refusals) > 0 {
			t.Errorf("%s\ngave %q %v, want %q", c.text, h.NextAction, h.Refusals, c.want)
		}
	}
}

func TestOnlyADeclaredNextActionIsNotAGuess(t *testing.T) {
	const payload = "## Goal\nShip.\n## Current state\n- ok\n## Next steps\n"
	relay := strings.Replace(fixture(t, "relay"), "Fix: merge PR #42", "null", 1)
	for _, c := range []struct {
		text    string
		guessed bool
	}{
		{fixture(t, "relay"), false},
		{relay, false},
		{strings.Replace(relay, "1. Merge it.", "### Soon\n1. Merge it.", 1), true},
		{"---\nsequence: 1\nagent: a\n---\n## Remaining\n- Tag it\n", false},
		{"---\nsequence: 1\nagent: a\n---\n## TODO\n- Tag it\n", true},
		{"---\nlaunch_repo: 'shop'\ntask: 'Tag it'\n---\n", false},
		{payload + "- [x] Test it\n- [ ] Tag it\n", false},
		{payload + "### Release\n- Tag it\n", true},
		{payload + "1. Test it\n## Next steps, a day later\n1. Tag it\n", true},
		{"---\nnext_action: Tag it\n---\nHalf done.", false},
		{`{"nextAction": "Tag it"}`, false},
		{`{"todo": ["Tag it"]}`, true},
		{fixture(t, "notes"), true},
	} {
		if h := parse(c.text); h.NextAction == "" || h.Guessed != c.guessed {
			t.Errorf("%s\ngave %q, guessed: %v", c.text, h.NextAction, h.Guessed)
		}
	}
}

func TestTitleOfFreeFormNotes(t *testing.T) {
	for text, want := range map[string]string{
		"# Carts — Session Handoff\nHalf done.":                                     "Carts",
		"# Übergabe: Warenkorb\nHalb fertig.":                                       "Warenkorb",
		"## Handoff: carts\nHalf done.":                                             "carts",
		"# Handoff, Mar 3\n## Current goal\nTotal carts in whole cents. It drifts.": "Total carts in whole cents.",
		"---\ntask: 3\n---\n<current_state>\nTotalling carts\n</current_state>":     "Totalling carts",
		`{"tests": {"summary": "all pass"}, "project": "shop"}`:                     "shop",
	} {
		if got := parse(text).Title; got != want {
			t.Errorf("%s\ngave %q, want %q", text, got, want)
		}
	}
}

func TestNotesDoNotPassOnTheirWritersMachineOrModel(t *testing.T) {
	dir := t.TempDir()
	for front, want := range map[string]string{
		"worktree: /Users/nobody-here/shop\nmodel: gpt-5": "",
		"worktree: " + dir + "\nmodel: opus":              dir + "opus",
	} {
		path := filepath.Join(dir, "HANDOFF.md")
		must(t, os.WriteFile(path, []byte("---\n"+front+"\n---\nHalf done."), 0o600))
		if h := handoff.Read(path); h.Worktree+h.Model != want || len(h.Refusals) > 0 {
			t.Errorf("%s gave %+v", front, h)
		}
	}
}
