package demo

import (
	"os"
	"slices"
	"time"

	"handoff-tui/internal/standin/script"
	"handoff-tui/internal/standin/world"
)

// The task of the chain that hands itself on while the user watches. It has to be launched by handoff-tui itself.
const (
	ChainName = "shipping-rates"
	ChainTask = "Add shipping rates for each zone, and free shipping from 50 euros."
)

const (
	zonesFile = "src/shipping/zones.js"
	ratesFile = "src/shipping/rate.js"

	zones = `export const ZONES = { home: 390, europe: 890, world: 1990 };
`
	rates = `import { ZONES } from "./zones.js";

export function rate(zone, cents) {
  return ZONES[zone] ?? ZONES.world;
}
`
	chainHandoff = `## Where the work stopped

The zones and their rates are committed, and the checks pass.

## In flight

` + ratesFile + ` is written and not yet committed.

## Next actions

1. Make shipping free from 50 euros, in ` + ratesFile + `.
2. Run the checks, commit and push.

## Open questions, risks, dependencies

An unknown zone pays the highest rate, so that no order ships for nothing.

## Suggested skills

testing
`
)

// scriptChain saves the replies of the chain's two hops. The first fills its context within some seconds, and then
// reads on until it is asked for its handoff.
func scriptChain(w *world.World) error {
	first := []script.Reply{
		script.Do(script.Bash("grep -rn total src", "Find where an order is priced")),
		script.Say("The zones come first.", script.Write(zonesFile, zones)),
		script.Do(script.Commit("List the shipping zones", zonesFile)),
		script.Do(check()),
		script.Say("Next is the rate of an order.", script.Write(ratesFile, rates)),
	}
	for i := range first {
		first[i].Context = script.CompactAt * (66 + 4*i) / 100
	}
	look := script.Do(script.Bash("sleep 1; git status --short", "Look at what is uncommitted"))
	look.Context = first[len(first)-1].Context
	first = append(first, slices.Repeat([]script.Reply{look}, 600)...)

	second := []script.Reply{
		script.Say("The handoff says that free shipping is next.", script.Read(ratesFile)),
		script.Do(script.Edit(ratesFile, "  return ZONES", "  if (cents >= 5000) return 0;\n  return ZONES")),
		script.Do(check()),
		script.Do(script.Commit("Price shipping, free from 50 euros", ratesFile)),
		script.Do(script.Push()),
		script.Say("result: shipping has a rate for each zone, and is free from 50 euros"),
	}
	dir := worktreeOf(w, ChainName)
	for hop, replies := range [][]script.Reply{first, second} {
		for i := 1 - hop; i < len(replies); i++ {
			replies[i].Delay = 2 * time.Second
		}
		if err := saveScript(w, script.OfHop(ChainName, hop+1), dir, replies); err != nil {
			return err
		}
	}
	return os.WriteFile(script.File(w.Home, script.OfHop(ChainName, 1)+".handoff"), []byte(chainHandoff), 0o600)
}
