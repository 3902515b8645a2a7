package demo

import (
	"fmt"
	"slices"
	"time"

	"handoff-tui/internal/standin/script"
)

// role is one session of the demo. The paths in its calls are relative to its worktree.
type role struct {
	name, branch, prompt string
	replies              []script.Reply
}

func check() *script.Call { return script.Bash("sh scripts/check.sh", "Run the checks") }

func rateLimits() role {
	const limiter = `const WINDOW = 60 * 1000;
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
	const router = "src/api/router.js"
	return role{
		"rate-limits",
		"feat/rate-limits",
		"Limit each API client to 120 requests a minute.",
		[]script.Reply{
			{Text: "Every request passes through the router, so the limit belongs there.", Call: script.Read(router)},
			{Call: script.Write("src/api/throttle.js", limiter)},
			{Call: script.Commit("Count requests for each client", "src/api")},
			{
				Text: "Now the router can turn a client away, and say for how long.",
				Call: script.Edit(router, "export function route(request, handlers) {\n",
					"import { throttle } from \"./throttle.js\";\n\nexport function route(request, handlers) {\n"+
						"  const wait = throttle(request.client, Date.now());\n  if (wait) return { status: 429, headers: { \"Retry-After\": wait } };\n"),
			},
			{Call: check()},
			{Call: script.Commit("Answer 429 above the limit", "src/api")},
			{Call: script.Push()},
			{Text: "A client over the limit gets 429 with a Retry-After header.\n\nresult: rate limits are in place and pushed"},
		},
	}
}

func authRefresh() role {
	const source = "src/auth/session.js"
	return role{
		"auth-refresh",
		"fix/auth-refresh",
		"Customers are logged out in the middle of checkout. Fix it and release a patch.",
		[]script.Reply{
			{
				Text: "That sounds like a token that expires in flight.",
				Call: script.Bash("grep -rn needsRefresh src", "Find the refresh logic"),
			},
			{Call: script.Read(source)},
			{
				Text: "A token is refreshed only once it has expired, so a request sent in its last second fails. I will refresh a minute early.",
				Call: script.Edit(source, "token.issuedAt + LIFETIME", "token.issuedAt + LIFETIME - 60 * 1000"),
			},
			{Call: script.Commit("Refresh tokens a minute before they expire", source)},
			{
				Call: script.Edit(
					"CHANGELOG.md",
					"## 1.4.1",
					"## 1.4.2\n\n- A session no longer ends during checkout.\n\n## 1.4.1",
				),
			},
			{Call: script.Commit("Describe 1.4.2", "CHANGELOG.md")},
			{Call: check()},
			{
				Text: "The checks pass, so the patch can go out.",
				Call: script.Bash("sh scripts/release.sh 1.4.2", "Release 1.4.2"),
			},
			{Call: script.Push(), Delay: time.Second},
			{Text: "The tag and the branch are pushed.\n\nresult: released 1.4.2 with the refresh fix", Delay: time.Second},
		},
	}
}

func searchIndex() role {
	const source = "src/search/query.js"
	return role{
		"search-index",
		"feat/search-index",
		"Search is slow above 10,000 products. Give it an index.",
		[]script.Reply{
			{Call: script.Read(source)},
			{
				Text: "Each query scans every title. An index fixes that, but when it is built changes what customers see.",
				Call: script.Ask(
					"Index", "When should the index be rebuilt?",
					script.Option{Label: "On every edit", Description: "Always current, and saving a product is slower"},
					script.Option{Label: "Nightly", Description: "A new product is found the next day"}),
			},
			{Text: "Understood. First the index itself.", Delay: time.Second, Call: script.Write(
				"src/search/index.js",
				"export function buildIndex(products) {\n  const pairs = products.flatMap((p) => p.title.split(\" \").map((word) => [word, p]));\n"+
					"  return Map.groupBy(pairs, ([word]) => word.toLowerCase());\n}\n",
			)},
			{Call: script.Commit("Index products by the words of their titles", "src/search"), Delay: time.Second},
			{Call: script.Push(), Delay: time.Second},
			{Text: "result: the search index is built and pushed"},
		},
	}
}

func flakyImport() role {
	again := script.Reply{Call: script.Bash("sh scripts/import.sh fixtures/orders.csv", "Run the import")}
	slowly := again
	slowly.Text, slowly.Delay = "It may be a timing problem. I will run it once more.", 8*time.Second
	return role{
		"flaky-import",
		"fix/flaky-import",
		"The nightly import of orders fails now and then. Find out why.",
		slices.Concat(
			[]script.Reply{{Text: "I will reproduce it first.", Call: script.Read("scripts/import.sh")}},
			slices.Repeat([]script.Reply{again}, 6),
			slices.Repeat([]script.Reply{slowly}, 900),
		),
	}
}

// lastWords describes the last call of the session that dies.
const lastWords = "Find other users of the key"

func cacheKeys(revival string) role {
	const source = "src/cache/key.js"
	return role{
		"cache-keys",
		"fix/cache-keys",
		"Prices show in the wrong currency after a customer switches. Suspect the cache.",
		[]script.Reply{
			{Call: script.Read(source)},
			{
				Text: "The key ignores the currency, so the first visitor decides it for everyone.",
				Call: script.Edit(
					source,
					"(product) {\n  return `product:${product.id}`",
					"(product, currency) {\n  return `product:${product.id}:${currency}`",
				),
			},
			{Call: script.Bash("grep -rn cacheKey src web", lastWords)},
			{Text: "Nothing else builds this key.", Call: check(), Gate: revival, Delay: time.Second},
			{Call: script.Commit("Key cached products by currency", source), Delay: time.Second},
			{Call: script.Push(), Delay: time.Second},
			{Text: "result: cached prices are kept apart by currency"},
		},
	}
}

// docsSite writes a page for each module and then goes over them for about two hours.
func docsSite() role {
	var writing, reviewing []script.Reply
	for _, m := range []struct{ name, source, function, summary string }{
		{"cart", "src/cart/total.js", "total", "adds up the lines of a cart and applies its coupon"},
		{"auth", "src/auth/session.js", "needsRefresh", "says whether a token is due to be replaced"},
		{"api", "src/api/router.js", "route", "hands a request to the handler for its path"},
		{"search", "src/search/query.js", "search", "finds the products whose titles hold every word"},
		{"checkout", "web/checkout.js", "showError", "marks a field as invalid and says why"},
	} {
		page := "docs/" + m.name + ".md"
		writing = append(
			writing,
			script.Reply{Text: "Next is the " + m.name + " page.", Call: script.Read(m.source)},
			script.Reply{
				Call: script.Write(page, fmt.Sprintf("# %s\n\n`%s` in `%s` %s.\n", m.name, m.function, m.source, m.summary)),
			},
			script.Reply{Call: script.Commit("Document "+m.name, page)},
			script.Reply{Call: check()},
		)
		reviewing = append(reviewing,
			script.Reply{Text: "I will compare the " + m.name + " page with the code.", Call: script.Read(page)},
			script.Reply{Call: script.Bash("grep -rn "+m.function+" src web", "Find uses of "+m.function)},
			script.Reply{Call: script.Bash("git log --oneline -3 -- "+m.source, "Look for recent changes")})
	}
	replies := slices.Concat(
		writing,
		slices.Repeat(reviewing, 100),
		[]script.Reply{{Call: script.Push()}, {Text: "result: every module has a page"}},
	)
	for i := 4; i < len(replies); i++ {
		replies[i].Delay = time.Duration(3+i%4) * time.Second
	}
	return role{"docs-site", "docs/reference", "Write a reference page for each module.", replies}
}
