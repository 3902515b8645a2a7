package agent

// Usage is what a conversation has used, with its subagents.
type Usage struct {
	Input, Cached, Output int     // tokens; Cached is the input that was read from a cache
	Dollars               float64 // as the agent last recorded it, or 0
}

// Plus adds two usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.Input + other.Input, u.Cached + other.Cached, u.Output + other.Output, u.Dollars + other.Dollars}
}

// Tokens counts all that went in and came out.
func (u Usage) Tokens() int { return u.Input + u.Cached + u.Output }

// Meter gives the usage of one conversation. It reads the whole transcript at its first call, and later only what has
// been appended. It is for one goroutine at a time.
type Meter func() Usage
