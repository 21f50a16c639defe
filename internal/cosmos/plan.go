package cosmos

import (
	"context"
	"crypto/sha256"
	"encoding/json"

	"github.com/cosmosshell/cosmosshell/internal/cosmos/pipeline"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
	"github.com/cosmosshell/cosmosshell/internal/wire"
)

const maxCachedPlans = 256

// A planner says how to run a job.
type planner func(context.Context, pipeline.Job) (*pipeline.Plan, error)

// plan saves the request for a plan where its answer is evident.
func (k *container) plan(ctx context.Context, job pipeline.Job) (*pipeline.Plan, error) {
	if plan := k.evidentPlan(job); plan != nil {
		return plan, nil
	}
	return k.askPlan(ctx, job)
}

// evidentPlan returns the plan of a query that takes each item on its own, and has to visit all the job's
// partitions. It leaves to the gateway whatever must be merged or routed, and whatever we cannot compile.
func (k *container) evidentPlan(job pipeline.Job) *pipeline.Plan {
	options := nosql.Options{Container: k.language, Parameters: map[string]json.RawMessage{}}
	for _, parameter := range job.Query.Parameters {
		options.Parameters[parameter.Name] = parameter.Value
	}
	program, err := nosql.Compile(job.Query.Text, options)
	if err != nil {
		return nil
	}
	shape, keys := program.Shape, program.Keys()
	merged := shape.Whole || shape.Distinct || len(shape.OrderBy) > 0 || shape.Offset > 0
	everyKey := len(keys) == 1 && len(keys[0]) == 0
	if merged || !everyKey && len(wire.Parts(k.Ranges(), job.Span)) > 1 {
		return nil
	}
	return pipeline.ScanPlan(shape.Limit)
}

// askPlan asks the gateway. Parameters can change the answer.
func (k *container) askPlan(ctx context.Context, job pipeline.Job) (*pipeline.Plan, error) {
	request := newQuery(containerAddress(k.path, "docs"), job.Query.Text, job.Query.Parameters)
	id := sha256.Sum256(request.body)
	k.mu.Lock()
	plan := k.plans[id]
	k.mu.Unlock()
	if plan != nil {
		return plan, nil
	}
	request.set(wire.HeaderPlanRequest, "True").set(wire.HeaderQueryVersion, "1.4").set(wire.HeaderQueryFeatures, pipeline.Features)
	reply, err := k.send(ctx, request, "")
	if err != nil {
		return nil, err
	}
	if plan, err = pipeline.ParsePlan(reply.body); err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.plans == nil || len(k.plans) == maxCachedPlans {
		k.plans = map[[sha256.Size]byte]*pipeline.Plan{}
	}
	k.plans[id] = plan
	return plan, nil
}

func (k *container) dropPlans() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.plans = nil
}
