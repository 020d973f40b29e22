package image

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"muster/netboot-image/world"
)

// RunTool does one of the jobs that the builder's scripts call muster for:
//
//	fetch URL DIR SET...
//	digest DIR
//	compress-kernels OBJ
//	unpack-set OBJ ARCHIVE
//	unpack-files OBJ ARCHIVE
//	set-owners OBJ MTREE
//	install-base OBJ REPOSITORY KEYS SETS EXTRAS
//	install-packages OBJ REPOSITORY KEYS PACKAGES
//
// The last two take each list as one argument, add to OBJ/inputs, and print their progress.
func RunTool(ctx context.Context, args []string, out, log io.Writer) error {
	switch {
	case len(args) == 2 && args[0] == "digest":
		digest, err := digestDirectory(args[1])
		if err == nil {
			_, err = fmt.Fprintln(out, digest)
		}
		return err
	case len(args) < 2 || len(args) == 2 && args[0] != "compress-kernels":
		return fmt.Errorf("too few arguments: %q", args)
	case args[0] == "fetch":
		return FetchSets(ctx, args[1], args[2], args[3:], log)
	}
	w, err := world.Open(args[1])
	if err != nil {
		return err
	}
	switch job := args[0]; {
	case job == "compress-kernels":
		err = w.CompressKernels(log)
	case job == "unpack-set":
		err = w.UnpackSet(args[2])
	case job == "unpack-files":
		err = w.UnpackFiles(args[2])
	case job == "set-owners":
		err = w.SetOwners(args[2])
	case job == "install-base" && len(args) == 6:
		err = installation{w, args[1], args[2], args[3], out, log}.base(ctx, strings.Fields(args[4]), strings.Fields(args[5]))
	case job == "install-packages" && len(args) == 5:
		err = installation{w, args[1], args[2], args[3], out, log}.packages(ctx, strings.Fields(args[4]))
	default:
		err = fmt.Errorf("unknown job %q", args[0])
	}
	return errors.Join(err, w.Close())
}
