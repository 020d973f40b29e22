package rotate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
	"muster/services/munge"
	sge "muster/sge-port"
)

var mungeServices = []string{service.NodeSettings, service.Munge}

const cutOff = "the scheduler may refuse them, and parallel jobs on them may fail, until `muster push` reaches them"

// mungeKey changes every machine at once, since a munged has only one key. So it begins only if every node answers or is off.
func (r *rotation) mungeKey(ctx context.Context) error {
	if err := r.ready(mungeServices...); err != nil {
		return err
	}
	if !r.site.Munge {
		return r.unusedMungeKey(ctx)
	}
	unreached, err := script(asRoot(r.site), munge.SwitchScript, "prepare")(ctx, r.site.Nodes)
	if err != nil {
		return err
	}
	_, nodes := unreached.split(r.site.Nodes)
	r.dropOff(ctx, unreached)
	if err := r.mayBeginWithout(unreached); err != nil {
		return err
	}
	if err := r.switchMunge(ctx, nodes); err != nil {
		return err
	}
	// This also finds a node that booted meanwhile.
	held, err := r.deliver(ctx, r.site.Nodes, r.sharesMungeKey)
	if err == nil {
		err = r.unlessForced(held, "The head and the other nodes have the new key", cutOff)
	}
	if err != nil {
		return err
	}
	return r.retireMunge(ctx)
}

// unusedMungeKey needs no care, since nothing checks a credential. Switching MUNGE on takes a push, which brings the key.
func (r *rotation) unusedMungeKey(ctx context.Context) error {
	if err := r.replace(ctx, mungeServices...); err != nil {
		return err
	}
	if _, err := r.deliver(ctx, r.site.Nodes, script(asRoot(r.site), "true")); err != nil {
		return err
	}
	return r.retireMunge(ctx)
}

// mayBeginWithout refuses to leave nodes behind, unless the head has the new key already: the others must not wait then.
func (r *rotation) mayBeginWithout(held causes) error {
	if r.Force || r.resumed {
		return nil
	}
	return r.unlessForced(held, "The key has not changed", cutOff)
}

// switchMunge takes the nodes and the head through the steps of munge.SwitchScript.
func (r *rotation) switchMunge(ctx context.Context, nodes []*racks.Node) (err error) {
	// The steps take seconds, and a cluster that is left between them starts no job until its nodes give up waiting.
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(ignored)

	if r.site.Services.Scheduler {
		resume, errPause := sge.CellOf(r.site).PauseScheduler(ctx, r.site.Head.Name)
		if errPause != nil {
			return errPause
		}
		defer func() { err = errors.Join(err, resume()) }()
	}
	step := func(args ...string) (causes, error) {
		return script(asRoot(r.site), munge.SwitchScript, args...)(ctx, nodes)
	}
	defer func() {
		failed, errResume := step("resume")
		err = errors.Join(err, errResume)
		if len(failed) > 0 && !r.Force {
			err = errors.Join(err, r.unlessForced(failed, "Their execd may be down", cutOff))
		} else if len(failed) > 0 {
			r.Say("execd may be down on %s; `kickexecds` starts it", failed.nodes())
		}
	}()
	failed, err := step("pause")
	if err := cmp.Or(err, r.mayBeginWithout(failed)); err != nil {
		return err
	}
	if err := r.replace(ctx, mungeServices...); err != nil {
		return err
	}
	_, err = step("switch", string(r.keys.MungeKey())) // sharesMungeKey finds the nodes that fail
	return err
}

func (r *rotation) sharesMungeKey(ctx context.Context, nodes []*racks.Node) (causes, error) {
	credential, err := munge.Credential(ctx)
	if err != nil {
		return nil, err
	}
	return script(asRoot(r.site), munge.AcceptScript, credential)(ctx, nodes)
}

// retireMunge also deletes the old key where apply took it for the head's own, as it does on a head that had none.
func (r *rotation) retireMunge(ctx context.Context) error {
	original := r.site.State.Originals(r.site.Platform.Munge.Config)
	old, _ := r.keys.Old(r.prefix)
	if kept, err := os.ReadFile(original); err == nil && string(kept) == old {
		if err := state.RemoveFile(original); err != nil {
			return err
		}
	}
	return r.retire(ctx)
}
