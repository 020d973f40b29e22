package dhcptftp

import (
	"fmt"
	"net/netip"
	"path/filepath"
	"slices"

	"muster/dhcp-tftp/nfs3"
	"muster/racks"
)

// checkCopies asks another NFS server, as a loader would, for each image that nodes boot from it.
func checkCopies(site *racks.Site, server netip.Addr) error {
	images := map[string]bool{}
	for _, node := range site.Nodes {
		if node.RootServer == server && node.Image != "" {
			images[node.Image] = true
		}
	}
	if len(images) == 0 {
		return nil
	}
	client, err := nfs3.Dial(site.Network.Head, server)
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	for _, image := range racks.SortedKeys(images) {
		root := site.State.ImageRoot(image)
		handle, err := client.Mount(root)
		if err != nil {
			return fmt.Errorf("it does not serve %s: %w", root, err)
		}
		for _, path := range neededPaths(site, root) {
			if _, err := client.Lookup(handle, path); err != nil {
				return fmt.Errorf("its copy of the image %s lacks %s: %w", image, path, err)
			}
		}
	}
	return nil
}

// neededPaths gives the kernel, init, and the site's mount points, where the head's own copy has them behind no link.
func neededPaths(site *racks.Site, root string) []string {
	paths := []string{"/boot/kernel/kernel", "/sbin/init"}
	for _, mount := range site.Mounts {
		paths = append(paths, mount.Path)
	}
	root, _ = filepath.EvalSymlinks(root) // the check of the images names one that is missing
	return slices.DeleteFunc(paths, func(path string) bool {
		found, err := filepath.EvalSymlinks(root + path)
		return root == "" || err != nil || found != root+path
	})
}
