package builtin

import (
	"math"
	"strings"

	"github.com/cosmosshell/cosmosshell/internal/nosql/value"
)

// The distance functions, in lower case.
const (
	Cosine     = "cosine"
	DotProduct = "dotproduct"
	Euclidean  = "euclidean"
)

func vectorFunctions() []definition {
	return []definition{
		{"VECTORDISTANCE(vector, vector, exact?, options?)", "How alike two vectors are, by the container's distance function.", vectorDistance},
		{"_VECTORSCORE(vector, vector, exact?, options?)", "A likeness of two vectors for which more is always closer.", vectorScore},
	}
}

func distanceFunction(args arguments) string {
	return strings.ToLower(optional(args, 3, value.Undefined).Get("distanceFunction").Text())
}

func vectorDistance(env *Env, args arguments) value.Value {
	wanted := prepare(env, "vector", args[1].Raw(), func(string) []float64 {
		numbers, _ := floats(nil, args[1])
		return numbers
	})
	var dot, squaresA, squaresB, squaredGap float64
	n := 0
	for element := range args[0].Elements() {
		if n == len(wanted) || element.Kind() != value.KindNumber {
			return value.Undefined
		}
		a, b := element.Float(), wanted[n]
		// The conversions keep arm64 from fusing a product with its sum, after which equal products would not cancel.
		dot, squaredGap = dot+float64(a*b), squaredGap+float64((a-b)*(a-b))
		squaresA, squaresB = squaresA+float64(a*a), squaresB+float64(b*b)
		n++
	}
	switch function := distanceFunction(args); {
	case n == 0 || n != len(wanted):
		return value.Undefined
	case function == Euclidean:
		return value.Number(math.Sqrt(squaredGap))
	case function == DotProduct || dot == 0:
		return value.Number(dot)
	}
	return value.Number(dot / math.Sqrt(squaresA*squaresB))
}

func vectorScore(env *Env, args arguments) value.Value {
	distance := vectorDistance(env, args)
	if distance.Defined() && distanceFunction(args) == Euclidean {
		return value.Number(1 / (1 + distance.Float()))
	}
	return distance
}
