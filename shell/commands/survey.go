package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cosmosshell/cosmosshell/internal/account"
	"github.com/cosmosshell/cosmosshell/internal/insight"
	"github.com/cosmosshell/cosmosshell/internal/shape"
	"github.com/cosmosshell/cosmosshell/shell"
	"github.com/cosmosshell/cosmosshell/shell/render"
)

// survey is a look at one container: its definition, a sample of its items, and its notes.
type survey struct {
	subject     insight.Subject
	rights      account.Rights
	definition  account.Container
	shape       *shape.Shape
	fields      []shape.Field
	fingerprint insight.Fingerprint
	notes       insight.Record
}

func subjectOf(target shell.Target) insight.Subject {
	return insight.Subject{Endpoint: target.Connection().Endpoint, Path: target.Path, View: target.Rights(target.Path).View}
}

func takeSurvey(ctx context.Context, target shell.Target, notes *insight.Notes, sample int) (s survey, err error) {
	s.subject, s.rights = subjectOf(target), target.Rights(target.Path)
	if s.definition, err = target.Container(ctx, target.Path); err != nil {
		return s, err
	}
	if s.notes, err = notes.Of(s.subject); err != nil {
		return s, err
	}
	if s.shape, err = shape.Sample(ctx, target, target.Path, sample); err != nil {
		return s, err
	}
	s.fields = s.shape.Fields()
	// A handful of items would make any optional field look like a change of shape.
	judged := s.shape
	if sample < insight.SampleSize && len(s.notes.Notes) > 0 {
		if judged, err = shape.Sample(ctx, target, target.Path, insight.SampleSize); err != nil {
			return s, err
		}
	}
	s.fingerprint = insight.Take(s.definition, judged.Fields())
	return s, nil
}

// documentCount is nil where an RU budget stopped the count, which the rest of a description does not need.
func documentCount(ctx context.Context, target shell.Target) (*int64, error) {
	switch usage, err := target.Usage(ctx, target.Path); {
	case errors.Is(err, account.ErrBudget):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return &usage.Documents, nil
	}
}

// insightReport is the note that holds for a container now.
type insightReport struct {
	Note      string            `json:"note,omitempty"`
	Author    string            `json:"author,omitempty"`
	Written   time.Time         `json:"written,omitzero"`
	Freshness insight.Freshness `json:"freshness"`
	// Request asks for a note, where one is needed and the caller may write it.
	Request string `json:"request,omitempty"`
}

func (s survey) insight() (report insightReport) {
	var current int
	if current, report.Freshness = s.notes.Current(s.fingerprint); current >= 0 {
		note := s.notes.Notes[current]
		report.Note, report.Author, report.Written = note.Text, note.Author, note.Written
	} else if mayWriteNotes(s.rights) && s.shape.Items > 0 {
		report.Request = "Once you know what these items mean, save it with insight set."
	}
	return report
}

func mayWriteNotes(rights account.Rights) bool {
	return rights.Create || rights.Update || rights.Delete
}

// baseline is what can be said of a container that has no note.
func (s survey) baseline() string {
	return fmt.Sprintf("Partitioned by %s. Fields in %s: %s.",
		strings.Join(s.definition.KeyPaths(), ", "), render.Count(s.shape.Items, "sampled item"), cmp.Or(shape.Outline(s.fields), "none"))
}
