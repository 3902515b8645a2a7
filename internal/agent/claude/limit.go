package claude

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
)

// limitResetTime is when the usage limit that an assistant record reports ends, and zero for any other record. The
// session's state.json gives that time only as a sentence. A plain 429, and a limit that only payment lifts, name no
// time.
func limitResetTime(record gjson.Result) time.Time {
	resetsAt := record.Get("quotaLimits.resetsAt").Int()
	limited := record.Get("apiError").Str == "usage_limit_reached" || record.Get("error").Str == "rate_limit"
	if !limited || resetsAt <= 0 {
		return time.Time{}
	}
	return time.Unix(resetsAt, 0)
}

// limitLag is how long the transcript may take to catch up with the session's state.json.
const limitLag = 2 * time.Second

// limitUnlogged reports whether state.json shows a limit that the transcript does not have yet. Until it does, a
// usage limit cannot be told from a failure that needs the user.
func (s *Session) limitUnlogged(e agent.Evidence) bool {
	refused := s.State == Blocked && strings.HasPrefix(s.Needs, "rate limited")
	endsEarlierTurn := e.Log.TurnEnded() && !e.Log.LimitResetsAt.IsZero() && s.StatusSince.Sub(e.Log.Last.At) > limitLag
	lags := !e.Log.TurnEnded() || endsEarlierTurn
	return refused && lags && e.Now.Sub(s.Updated) < limitLag
}
