package handoff_test

import "testing"

var nextActions = map[string]string{
	"## What's Next\nShip the export.\n":                                                              "Ship the export.",
	"## 5. Exact Next Task\n- **Completed:**\n  - Login\n- **Next task:** Add logout\n":               "Add logout",
	"## Remaining work\n- Later\n## Next steps\n1. Sooner\n":                                          "Sooner",
	"## Next steps\n\n## Next steps\n- The real one\n":                                                "The real one",
	"## Next steps\nThese come from the review.\n\n1. Split the cart\n":                               "Split the cart",
	"## Next steps\n### High priority (today)\n#### 1. Fix the cart total\nIt is off by one.\n":       "Fix the cart total",
	"## Next steps\n### Backend\n- Add the index\n":                                                   "Backend: Add the index",
	"## Next steps\n### ✅ Login\n- old\n### 2. Add the logout route\n":                                "Add the logout route",
	"## Next steps\n1. ~~Login~~\n2. Logout ✅\n3. Run this:\n   ```sh\n   make cart\n   ```\n":        "Run this: make cart",
	"## TODO\n| # | Task | State |\n|-|-|-|\n| 1 | Write login | done |\n| 2 | Write logout | |\n":    "Write logout",
	"**Next steps:**\n- Wrap the\n  long line\n":                                                      "Wrap the long line",
	"State is fine.\n**Next:** read [the spec](spec.md)\nOwner: nobody\n":                             "read the spec",
	"## Next: wire the limiter\n":                                                                     "wire the limiter",
	"Next steps\n----------\n- Underlined\n":                                                          "Underlined",
	"## Next steps\nDeploy it now.\n---\nfooter\n":                                                    "Deploy it now.",
	"```sh\n# Next steps\nmake\n```\n":                                                                "",
	"## Next.js setup\n- Install it\n## Notes for the next agent\n- Be careful\n":                     "",
	"## Next step\nMerge it.\n## Backlog, not next steps\n- Other\n":                                  "Merge it.",
	"## Next steps\nNone, all is merged.\n## TODO\n- Some day\n":                                      "",
	"Work so far.\n## Remaining\n- (to be filled in)\n":                                               "",
	"# What's next\n## Version 2\nIt is out.\n":                                                       "",
	"## Release checklist\n- [ ] Tag\n## Carts\n- [x] Add\n- [ ] Remove\n":                            "Remove",
	"<work_remaining>\n- Later\n</work_remaining>\n<next_action>\nStart with: `make`\n</next_action>": "make",
	"<work_remaining>\n  1. Indented step\n</work_remaining>":                                         "Indented step",
	"---\nstatus: complete\n---\ngoal: carts: totals\nnow: Fix the total\nnext:\n  - Later\n":         "Fix the total",
	"goal: carts\nnow: Tracing the total\nnext:\n  - id: 1\n    task: \"Log it\"\n":                   "Log it",
	"goal: carts\nnext_step: >\n  Fold these\n  two lines\n":                                          "Fold these two lines",
	"goal: carts\nnext: [First one, Second]\n":                                                        "First one",
	`{"state": {"nextSteps": [{"id": 1, "title": "Add tests"}]}}`:                                     "Add tests",
	"## Próximos passos\n1. Testar o carrinho\n":                                                      "Testar o carrinho",
	"## Prochaines étapes\n- Tester le panier\n":                                                      "Tester le panier",
	"## Nächste Schritte\n- Warenkorb testen\n":                                                       "Warenkorb testen",
	"## СЛЕДУЮЩИЕ ШАГИ\n- Проверить корзину\n":                                                        "Проверить корзину",
	"## 三、下一步计划\n1. **测试：**购物车\n":                                                                     "测试：购物车",
	"## 次にやること\n- カートを試す\n":                                                                           "カートを試す",
	"## 4. 남은 작업\n- 장바구니 확인\n":                                                                        "장바구니 확인",
}

func TestNextActionOfFreeFormNotes(t *testing.T) {
	for text, want := range nextActions {
		if h := parse(text); h.NextAction != want || len(h.Refusals()) > 0 {
			t.Errorf("%s\ngave %q %v, want %q", text, h.NextAction, h.Refusals(), want)
		}
	}
}
