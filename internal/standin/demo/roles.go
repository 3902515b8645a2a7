package demo

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/standin/script"
)

// role is one session of the demo. The paths in its calls are relative to its worktree.
type role struct {
	name, branch, prompt string
	replies              []script.Reply
}

func check() script.Call { return script.Bash("sh scripts/check.sh", "Run the checks") }

const (
	limiter = `const WINDOW = 60 * 1000;
const LIMIT = 120;
const windows = new Map();

// Returns the seconds to wait, or 0 when the request may go ahead.
export function throttle(client, now) {
  let window = windows.get(client);
  if (!window || now - window.start >= WINDOW) {
    window = { start: now, count: 0 };
    windows.set(client, window);
  }
  window.count += 1;
  return window.count > LIMIT ? Math.ceil((window.start + WINDOW - now) / 1000) : 0;
}
`
	routeOpening   = "export function route(request, handlers) {\n"
	debugLine      = "  console.log(request.client, wait);\n"
	throttledRoute = `import { throttle } from "./throttle.js";

` + routeOpening + `  const wait = throttle(request.client, Date.now());
` + debugLine + `  if (wait) return { status: 429, headers: { "Retry-After": wait } };
`
	// Apostrophes stand for backquotes, which a raw string cannot hold.
	rateLimitsReport = `## Rate limits

A client gets **120 requests a minute**. Above that it gets 429, with the seconds to wait.

| File | Change |
|---|---|
| 'src/api/throttle.js' | counts the requests of each client |
| 'src/api/router.js' | turns a client away before any handler runs |

'''js
if (wait) return { status: 429, headers: { "Retry-After": wait } };
'''

Before this goes out:

1. The counts are in memory, so each server has its own.
2. The window is fixed, not sliding.
   - A burst across two windows can reach 240.

result: rate limits are in place and pushed`
)

// rateLimits is a whole session: a task list, a subagent, a check that fails, a compaction and a report.
func rateLimits() role {
	const (
		router   = "src/api/router.js"
		throttle = "src/api/throttle.js"
	)
	tasks := []script.Call{
		script.AddTask("Count requests for each client"),
		script.AddTask("Answer 429 above the limit"),
	}
	return role{
		name:   "rate-limits",
		branch: "feat/rate-limits",
		prompt: "Limit each API client to 120 requests a minute.",
		replies: []script.Reply{
			script.Say("This takes two steps.", tasks...),
			script.Do(script.StartTask(1), script.Delegate("Look for an earlier limiter", "SCENARIO:survey:limit")),
			script.Do(script.Read(router), script.Bash("grep -rn request src", "Find where requests arrive")),
			script.Say("Every request passes through the router, so the limit belongs there.",
				script.Write(throttle, limiter),
				script.Edit(router, routeOpening, throttledRoute),
			),
			script.Do(script.FinishTask(1), script.StartTask(2), check()),
			script.Say("I left debug output in the router.", script.Edit(router, debugLine+"  if", "  if")),
			script.Do(check()).FillingContext(),
			script.Do(script.Commit("Count requests for each client", throttle)),
			script.Do(script.Commit("Answer 429 above the limit", router)),
			script.Do(script.Push(), script.FinishTask(2)),
			script.Say(strings.ReplaceAll(rateLimitsReport, "'", "`")),
		},
	}
}

func authRefresh() role {
	const (
		source = "src/auth/session.js"
		cause  = "A token is refreshed only once it has expired, so a request sent in its last second fails. " +
			"I will refresh a minute early."
		entry = "## 1.4.2\n\n- A session no longer ends during checkout.\n\n"
	)
	search := script.Bash("grep -rn needsRefresh src", "Find the refresh logic")
	release := script.Bash("sh scripts/release.sh 1.4.2", "Release 1.4.2")
	return role{
		name:   "auth-refresh",
		branch: "fix/auth-refresh",
		prompt: "Customers are logged out in the middle of checkout. Fix it and release a patch.",
		replies: []script.Reply{
			script.Say("That sounds like a token that expires in flight.", search),
			script.Do(script.Read(source)),
			script.Say(cause, script.Edit(source, "token.issuedAt + LIFETIME", "token.issuedAt + LIFETIME - 60 * 1000")),
			script.Do(script.Commit("Refresh tokens a minute before they expire", source)),
			script.Do(script.Edit("CHANGELOG.md", "## 1.4.1", entry+"## 1.4.1")),
			script.Do(script.Commit("Describe 1.4.2", "CHANGELOG.md")),
			script.Do(check()),
			script.Say("The checks pass, so the patch can go out.", release),
			script.Do(script.Push()).After(time.Second),
			script.Say("The tag and the branch are pushed.\n\nresult: released 1.4.2 with the refresh fix").After(time.Second),
		},
	}
}

func searchIndex() role {
	const (
		finding = "Each query scans every title. An index fixes that, but when it is built changes what customers see."
		index   = `export function buildIndex(products) {
  const pairs = products.flatMap((p) => p.title.split(" ").map((word) => [word, p]));
  return Map.groupBy(pairs, ([word]) => word.toLowerCase());
}
`
	)
	question := script.Question{
		Header:   "Index",
		Question: "When should the index be rebuilt?",
		Options: []script.Option{
			{Label: "On every edit", Description: "Always current, and saving a product is slower"},
			{Label: "Nightly", Description: "A new product is found the next day"},
		},
	}
	return role{
		name:   "search-index",
		branch: "feat/search-index",
		prompt: "Search is slow above 10,000 products. Give it an index.",
		replies: []script.Reply{
			script.Do(script.Read("src/search/query.js")),
			script.Say(finding, script.Ask(question)),
			script.Say("Understood. First the index itself.", script.Write("src/search/index.js", index)).After(time.Second),
			script.Do(script.Commit("Index products by the words of their titles", "src/search")).After(time.Second),
			script.Do(script.Push()).After(time.Second),
			script.Say("result: the search index is built and pushed"),
		},
	}
}

func flakyImport() role {
	run := script.Bash("sh scripts/import.sh fixtures/orders.csv", "Run the import")
	again := script.Say("It may be a timing problem. I will run it once more.", run).After(8 * time.Second)
	return role{
		name:   "flaky-import",
		branch: "fix/flaky-import",
		prompt: "The nightly import of orders fails now and then. Find out why.",
		replies: slices.Concat(
			[]script.Reply{script.Say("I will reproduce it first.", script.Read("scripts/import.sh"))},
			slices.Repeat([]script.Reply{script.Do(run)}, 6),
			slices.Repeat([]script.Reply{again}, 900),
		),
	}
}

// lastCall describes the last call of the session that dies.
const lastCall = "Find other users of the key"

// cacheKeys stops at a gate, where it is killed.
func cacheKeys(gate string) role {
	const source = "src/cache/key.js"
	addCurrency := script.Edit(source,
		"(product) {\n  return `product:${product.id}`",
		"(product, currency) {\n  return `product:${product.id}:${currency}`",
	)
	return role{
		name:   "cache-keys",
		branch: "fix/cache-keys",
		prompt: "Prices show in the wrong currency after a customer switches. Suspect the cache.",
		replies: []script.Reply{
			script.Do(script.Read(source)),
			script.Say("The key ignores the currency, so the first visitor decides it for everyone.", addCurrency),
			script.Do(script.Bash("grep -rn cacheKey src web", lastCall)),
			script.Say("Nothing else builds this key.", check()).When(gate).After(time.Second),
			script.Do(script.Commit("Key cached products by currency", source)).After(time.Second),
			script.Do(script.Push()).After(time.Second),
			script.Say("result: cached prices are kept apart by currency"),
		},
	}
}

// docsSite writes a page for each module and then goes over them for about two hours.
func docsSite() role {
	modules := []struct{ name, source, function, summary string }{
		{"cart", "src/cart/total.js", "total", "adds up the lines of a cart and applies its coupon"},
		{"auth", "src/auth/session.js", "needsRefresh", "says whether a token is due to be replaced"},
		{"api", "src/api/router.js", "route", "hands a request to the handler for its path"},
		{"search", "src/search/query.js", "search", "finds the products whose titles hold every word"},
		{"checkout", "web/checkout.js", "showError", "marks a field as invalid and says why"},
	}
	var (
		tasks              []script.Call
		writing, reviewing []script.Reply
	)
	for i, m := range modules {
		page := "docs/" + m.name + ".md"
		text := fmt.Sprintf("# %s\n\n`%s` in `%s` %s.\n", m.name, m.function, m.source, m.summary)
		tasks = append(tasks, script.AddTask("Document "+m.name))
		writing = append(writing,
			script.Say("Next is the "+m.name+" page.", script.StartTask(i+1), script.Read(m.source)),
			script.Do(script.Write(page, text)),
			script.Do(script.Commit("Document "+m.name, page)),
			script.Do(check(), script.FinishTask(i+1)),
		)
		reviewing = append(reviewing,
			script.Say("I will compare the "+m.name+" page with the code.", script.Read(page)),
			script.Do(script.Bash("grep -rn "+m.function+" src web", "Find uses of "+m.function)),
			script.Do(script.Bash("git log --oneline -3 -- "+m.source, "Look for recent changes")),
		)
	}
	replies := slices.Concat(
		[]script.Reply{script.Do(tasks...)},
		writing,
		slices.Repeat(reviewing, 100),
		[]script.Reply{script.Do(script.Push()), script.Say("result: every module has a page")},
	)
	const firstPage = 5 // replies that come at once, so that the demo opens with a commit
	for i := firstPage; i < len(replies); i++ {
		replies[i].Delay = time.Duration(3+i%4) * time.Second
	}
	return role{"docs-site", "docs/reference", "Write a reference page for each module.", replies}
}
