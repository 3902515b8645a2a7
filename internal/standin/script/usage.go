package script

// CompactAt is the size of the context, in tokens, at which the CLI compacts it with the default model.
const CompactAt = 367_000

// Usage is the token count of one reply, under the API's names.
type Usage struct {
	Input         int `json:"input_tokens"`
	CacheCreation int `json:"cache_creation_input_tokens"`
	CacheRead     int `json:"cache_read_input_tokens"`
	Output        int `json:"output_tokens"`
}

// Context is the size of the context that the reply was made from.
func (u Usage) Context() int { return u.Input + u.CacheCreation + u.CacheRead }

// Usage is what a reply to the conversation costs. It grows with the conversation.
func (c Conversation) Usage(r Reply) Usage {
	usage := Usage{Input: 100, CacheCreation: 2000, CacheRead: 20000, Output: 50}
	for i, m := range c.Messages {
		switch {
		case m.Assistant && i < 20:
			usage.CacheRead += 4000
		case m.Assistant:
			usage.CacheRead += 10 // keeps a script of thousands of steps within a context window
		}
	}
	if r.Context != 0 {
		usage.CacheRead += r.Context - usage.Context()
	}
	return usage
}
