package image

import (
	"context"
	"errors"
	"fmt"
	"io"

	"muster/netboot-image/world"
)

// RunTool does one of the jobs that the builder's scripts call muster for:
//
//	fetch URL DIR SET...
//	digest DIR
//	unpack-set OBJ ARCHIVE
//	unpack-files OBJ ARCHIVE
//	set-owners OBJ MTREE
//	install-packages OBJ DIR [PACKAGE...]    prints them as lines of OBJ/inputs
func RunTool(ctx context.Context, args []string, out, log io.Writer) error {
	switch {
	case len(args) == 2 && args[0] == "digest":
		digest, err := digestDirectory(args[1])
		if err == nil {
			_, err = fmt.Fprintln(out, digest)
		}
		return err
	case len(args) < 3:
		return fmt.Errorf("too few arguments: %q", args)
	case args[0] == "fetch":
		return FetchSets(ctx, args[1], args[2], args[3:], log)
	}
	w, err := world.Open(args[1])
	if err != nil {
		return err
	}
	switch args[0] {
	case "unpack-set":
		err = w.UnpackSet(args[2])
	case "unpack-files":
		err = w.UnpackFiles(args[2])
	case "set-owners":
		err = w.SetOwners(args[2])
	case "install-packages":
		err = installPackages(w, args[2], args[3:], out, log)
	default:
		err = fmt.Errorf("unknown job %q", args[0])
	}
	return errors.Join(err, w.Close())
}

func installPackages(w *world.World, dir string, wanted []string, out, log io.Writer) error {
	packages, err := w.InstallPackages(dir, wanted, log)
	if err != nil {
		return err
	}
	for _, p := range packages {
		sum, err := hashFile(p.File)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "package\t%s-%s\t%s\n", p.Name, p.Version, sum); err != nil {
			return err
		}
	}
	return nil
}
