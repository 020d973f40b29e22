package fanout

import (
	"context"
	"io"
)

// GatherLimit is how many bytes Gather keeps of each stream of each node.
const GatherLimit = 64 << 10

// An Output is a node's Result with the start of what it printed.
type Output struct {
	Result
	Stdout, Stderr string
	Truncated      bool // a stream was longer than GatherLimit
}

// Gather is Run for commands that print little. It returns an Output for each target, in order.
func Gather(ctx context.Context, targets []Target, command string, options Options) ([]Output, error) {
	return job{command: command}.gather(ctx, targets, options)
}

func (j job) gather(ctx context.Context, targets []Target, options Options) ([]Output, error) {
	sink := make(gatherSink, len(targets))
	for _, target := range targets {
		sink[target.Name] = new(nodeBuffers)
	}
	j.sink = sink
	results, err := j.runAll(ctx, targets, options)
	if err != nil {
		return nil, err
	}
	outputs := make([]Output, len(results))
	for i, result := range results {
		kept := sink[result.Node]
		outputs[i] = Output{
			Result: result, Stdout: string(kept.stdout.data), Stderr: string(kept.stderr.data),
			Truncated: kept.stdout.truncated || kept.stderr.truncated,
		}
	}
	return outputs, nil
}

type gatherSink map[string]*nodeBuffers

type nodeBuffers struct{ stdout, stderr limitedBuffer }

func (s gatherSink) Open(node string) (stdout, stderr io.WriteCloser) {
	return &s[node].stdout, &s[node].stderr
}

// A limitedBuffer keeps the start of a stream.
type limitedBuffer struct {
	data      []byte
	truncated bool
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	free := GatherLimit - len(b.data)
	b.data = append(b.data, p[:min(free, len(p))]...)
	b.truncated = b.truncated || len(p) > free
	return len(p), nil
}

func (*limitedBuffer) Close() error { return nil }
