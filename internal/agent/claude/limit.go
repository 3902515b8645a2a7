package claude

import (
	"time"

	"github.com/tidwall/gjson"
)

// limitLifts is when the usage limit that an assistant record reports ends, and zero for any other record. The job's
// file gives that time only as a sentence. A plain 429, and a limit that only payment lifts, name no time.
func limitLifts(record gjson.Result) time.Time {
	resetsAt := record.Get("quotaLimits.resetsAt").Int()
	limited := record.Get("apiError").Str == "usage_limit_reached" || record.Get("error").Str == "rate_limit"
	if !limited || resetsAt <= 0 {
		return time.Time{}
	}
	return time.Unix(resetsAt, 0)
}
