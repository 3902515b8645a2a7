package demo

import (
	"context"
	"errors"
	"time"

	"handoff-tui/internal/standin/github"
	"handoff-tui/internal/standin/script"
	"handoff-tui/internal/standin/world"
)

const (
	giftSource = "src/cart/gift.js"
	giftBranch = "feat/gift-cards"

	// giftCheck is the demo's CI. It fails a commit whose gift cards can pay more than is due.
	giftCheck = `git cat-file -e "$COMMIT:` + giftSource + `" 2>/dev/null || exit 0
git show "$COMMIT:` + giftSource + `" | grep -q Math.min && exit 0
cat <<END
ok 1 - a card pays a part of an order
not ok 2 - a card that holds more than the order keeps the rest
  expected: { due: 0, balance: 1500 }
  received: { due: -1500, balance: 0 }
END
exit 1`
)

// giftCards has a pull request with a red check, which it mends when that is handed back.
func giftCards() role {
	const redeem = `// Pays as much of an order as a gift card can.
export function redeem(card, cents) {
  const paid = card.balance;
  return { due: cents - paid, balance: card.balance - paid };
}
`
	capped := script.Edit(giftSource, "paid = card.balance;", "paid = Math.min(card.balance, cents);")
	return role{
		name:   "gift-cards",
		branch: giftBranch,
		prompt: "Let customers pay with a gift card.",
		replies: []script.Reply{
			script.Do(script.Write(giftSource, redeem)),
			script.Do(script.Commit("Redeem gift cards", giftSource)),
			script.Do(script.Push()),
			script.Say("result: gift cards can be redeemed"),
			script.Say("The check and the reviewer agree: a card must not pay more than is due.", capped).After(time.Second),
			script.Do(script.Commit("Leave the rest of a gift card on the card", giftSource)).After(time.Second),
			script.Do(script.Push()).After(time.Second),
			script.Say("result: gift cards can be redeemed, and keep what is left"),
		},
	}
}

// addGitHub has the pull request of giftCards wait for its branch.
func addGitHub(ctx context.Context, w *world.World, self string) error {
	pull := github.Pull{
		Number: 1, State: "OPEN", Branch: giftBranch, Base: "main", Title: "Redeem gift cards",
		Threads: []github.Thread{{Path: giftSource, Line: 3, Text: "What if the card holds more than the order costs?"}},
	}
	return errors.Join(w.AddGitHub(ctx, self), github.In(w.Home).Update(ctx, func(s *github.State) {
		s.CI, s.NeedsChecks = giftCheck, true
		s.Pulls = []*github.Pull{&pull}
	}))
}
