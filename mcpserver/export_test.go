package mcpserver

import "time"

// The limits that tests go past.
const (
	MaxQuestions    = maxQuestions
	MaxIdleSessions = maxIdleSessions
)

// SetPatience changes how long idle sessions and open questions last. Call it before any request.
func (s *Server) SetPatience(session, question time.Duration) {
	s.sessions.patience, s.sessions.streamPatience, s.questions.patience = session, session, question
}

// SetMaxAllIdle changes how many idle sessions all callers may have together. Call it before any request.
func (s *Server) SetMaxAllIdle(n int) { s.sessions.maxAllIdle = n }

// Held counts what the server is keeping for its clients.
func (s *Server) Held() (count int) {
	for range s.sdk.Sessions() {
		count++
	}
	s.sessions.mu.Lock()
	count += len(s.sessions.byID)
	s.sessions.mu.Unlock()
	s.questions.mu.Lock()
	count += len(s.questions.byState)
	s.questions.mu.Unlock()
	s.subscribers.mu.Lock()
	defer s.subscribers.mu.Unlock()
	return count + len(s.subscribers.bySession)
}
