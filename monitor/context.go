package monitor

// ContextPercent is how full the session's context is, as a percentage of the point at which its agent would compact
// it. It is 0 when that is not known, and 100 at most.
func (r *Row) ContextPercent() int {
	if r.Log == nil || r.Log.CompactsAt == 0 || r.Log.Context <= 0 {
		return 0
	}
	return min(max(r.Log.Context*100/r.Log.CompactsAt, 1), 100)
}
