package handoff_test

import (
	"strings"
	"testing"
)

const template = "# Handoff\n\nUpdated: [DATE]\n\n## Done\n\n[What happened]\n\n" +
	"## Next Steps\n\n1. [First thing to do]\n\n*Fill this in before you leave.*\n"

func TestATemplateWithOnlyItsPlaceholdersIsRefused(t *testing.T) {
	for _, text := range []string{
		template,
		"# <project>\n**Date:** YYYY-MM-DD\n**Status:** Draft | Ready\n## Next\n- [ ] <task> — <why>\n",
		"# Handoff\n> Copy this file and fill it in.\n## State\n{{state}}\n## Next steps\n1. {first step}\n",
		"## Done\n_What was finished._\n## Next steps\n(The first thing to do)\n",
		"## Done\nDescribe the work so far.\n## Next steps\n1. Step 1\n2. Step 2\n",
		"## Files\n| File | Why |\n|-|-|\n| `[path]` | [reason] |\n## Commands\n```\n<command>\n```\n## Next\nTBD\n",
		"## Goal\n[One sentence]\n## Current state\n- ...\n## Next steps\n1. [Step]: [detail]\n",
		"---\nstatus: draft\nnext_action: <what to do first>\n---\n## State\nTODO: describe the state\n",
		"## 状态\n[当前状态]\n## 下一步\n1. [第一步]\n",
		"status: draft\ngoal: <goal>\nnext:\n  - [first step]\n",
		`{"version": 1, "goal": "<goal>", "next_steps": ["{{step}}"]}`,
		`{"goal": "", "next_steps": []}`,
		"## State\n- Passing:\n- Failing:\n## Next step\n- Biggest ticket:\n## Commands\n- Lint: `make vet shop`\n",
		"## State\n- Passing:\n- Failing:\n## Next session startup\n1. Review this handoff.\n2. Run `./setup.sh`.\n",
		"# Handoff template\nCopy it when a session ends.\n## Done\n- List each item that was finished.\n" +
			"## Blocked\n- Items that wait for someone else.\n## Next steps\n1. What to do first, and why.\n",
		"# Handoff\n> This file is rewritten on each run.\n> Keep it short and fresh.\n\n## Next\n1. [Step]\n",
		"## Done\n<!-- one line each -->\n- [ ]\n## Files\n| File | Why |\n|-|-|\n| | |\n| `path/to/a.go` | reason |\n",
		"## Tests\n| Suite | Result |\n|-|-|\n| Unit | |\n| Browser | TBD |\n## Next\n1. <step>\n",
		"**Date:** YYYY-MM-DD\n**Status:** Open / Blocked / Done\n## Next\n- Criteria:\n  - [ ] [first]\n",
		"## State\n{{state}}\n## Next\n{{next}}\n## Rules\n- Never push to trunk.\n",
		"# Handover template\n## Next\n<step>\n## Leaving checklist\n- [ ] Lint passes\n",
		"## State\n<state>\n## Risks\n<risks>\n## Next\n<step>\n## Logs\n```\nshopctl logs <service>\n```\n",
		"# Agent handoff\n\nTicket:\nCommits and their authors:\nMachines used:\nFirst move for the reader:\n",
		"# Handoff template\nCopy this template.\n## Done\n- Toggles and settings affected.\n" +
			"## Outcome\n- What to look for (colours; speed).\n",
		strings.Repeat("- Reviewer:\n", 6) + "## Risks\n\nHunches and hazards. Never include cookies.\n\n" +
			"## Outcome\n\nSay why the behaviour differs.\n",
		"# Handoff template\nOur agents rotate hourly.\n```\n# Handoff\n## Next\n1. [step]\n```\n" +
			"## Example\n## Next steps\n1. Fix the cart\n",
		"# Notas\n> Plantilla de traspaso. Se renueva cada tarde.\n## Estado\n- Funciona:\n- Falla:\n- Riesgo:\n" +
			"## Pruebas\n- Pruebas: `./scripts/probar.sh`\n",
		"# 交接模板\n\n作者：\n\n分支：\n\n## 下一步\n\n- \n",
	} {
		h := parse(text)
		refusals := h.Refusals
		if len(refusals) != 1 || !strings.Contains(refusals[0].Cause, "skeleton") || h.NextAction != "" {
			t.Errorf("%s\ngave %q %v", text, h.NextAction, refusals)
		}
	}
}

func TestOneFilledLineMakesATemplateAHandoff(t *testing.T) {
	for _, text := range []string{
		strings.Replace(template, "[What happened]", "Carts work.", 1),
		strings.Replace(template, "[What happened]", "购物车已完成", 1),
		strings.Replace(template, "[First thing to do]", "Fix the <Cart> total", 1),
		strings.Replace(template, "[First thing to do]", "Deploy", 1),
		"## Next steps\n- Fix `<Cart>`\n",
		strings.Replace(template, "Updated: [DATE]", "Next: tag it", 1),
		"*The cart is half done.*\n",
		"## State\n- Passing:\n- Failing: the cart total rounds down\n- Skipped:\n",
		"## Commands\n- Lint: `make vet shop`\n",
		"Status: half done\n",
		strings.Replace(template, "[First thing to do]", "Run the tests", 1),
		strings.Replace(template, "[First thing to do]", "Write the summary for the README", 1),
		strings.Replace(template, "[What happened]", "Status: the cart is done", 1),
		strings.Replace(template, "[What happened]", "| cart | totals drift by a cent |", 1),
		"# Handoff template\n## Done\nThe cart is done.\n## Next steps\n1. [Step]\n2. [Step]\n",
		"# Invoice template\nVAT rounds wrongly.\n\nOwner: TBD\n\nDue: TBD\n",
		"List endpoint returns 500.\n\nWhat broke it is the cursor.\n",
		"Owner: TBD\n\nDue: TBD\n## Release checklist\n- [ ] Tag v2\n",
		strings.Repeat("- Reviewer:\n", 8) + "## State\n\nWorking on the cart totals.\n",
		strings.Repeat("- Reviewer:\n", 8) + "## State\n\nAdded the cart total.\n\nExplain why `Total` rounds.\n",
		"Ticket:\nGoal: round the cart total up\nFiles:\n",
		"# Handoff\nThe cart is half done.\n## Template\n```\n# Handoff\n[state]\n```\n",
		"# 发票模板\n税额算错了\n\n作者：\n\n分支：\n",
		"Make the cart and the invoice agree.\n\nExplain why totals differ to support.\n",
	} {
		if refusals := parse(text).Refusals; len(refusals) > 0 {
			t.Errorf("%s\ngave %v", text, refusals)
		}
	}
}
