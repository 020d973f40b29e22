// Package image builds netboot images from FreeBSD's release sets or base packages, and keeps them.
//
// An image is a directory of the store:
//
//	root/         the NFS root
//	record.json   its version and inputs
//	inventory     every file as it was built
//	mountpoints   directories made since, for the site's mounts
//	config, log/  the config that it was built with, and each stage's output
//
// An image appears and disappears by one rename, and is never rebuilt in place:
// nodes may be running from it.
package image

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"muster/internal/state"
	"muster/racks"
)

// Store is the directory of images, STATE/images.
type Store struct{ Dir string }

// StoreOf gives the site's store.
func StoreOf(site *racks.Site) Store { return Store{Dir: site.State.Images()} }

// Image describes a built image.
type Image struct {
	Name    string    `json:"name"`
	Version string    `json:"version"`
	Built   time.Time `json:"built"`
	Bytes   int64     `json:"bytes"`
	// Digest is the same for two images that have the same files.
	Digest string  `json:"digest"`
	Inputs []Input `json:"inputs"`
}

// Check finds a record that has lost a part.
func (i Image) Check() error {
	if i.Digest == "" || i.Inputs == nil {
		return errors.New("the digest or the list of inputs is missing")
	}
	return nil
}

// Input is something that an image was made from. A package's Name is NAME-VERSION.
type Input struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	SHA256 string `json:"sha256,omitempty"`
}

const recordFile = "record.json"

// A name goes into DHCP's root-path, which holds 127 characters in all.
var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,47}$`)

func checkName(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q cannot name an image: use up to 48 letters, digits, '.', '_' and '-', starting with a letter or digit", name)
	}
	return nil
}

func (s Store) directory(name string) string { return filepath.Join(s.Dir, name) }

// Get describes an image, or says that there is none of that name.
func (s Store) Get(name string) (Image, error) {
	var image Image
	if err := checkName(name); err != nil {
		return image, err
	}
	file := filepath.Join(s.directory(name), recordFile)
	if found, err := (state.File{Path: file, WithoutIt: "nodes can still boot the image, but `muster image` forgets it, and you must remove its directory yourself"}).Read(&image); err != nil {
		return Image{}, err
	} else if !found {
		return image, fmt.Errorf("there is no image %q in %s; `muster image list` lists the images", name, s.Dir)
	}
	image.Name = name
	return image, nil
}

// Path gives an image's root.
func (s Store) Path(name string) (string, error) {
	if _, err := s.Get(name); err != nil {
		return "", err
	}
	return filepath.Join(s.directory(name), "root"), nil
}

// List describes every image, in the order of their names.
func (s Store) List() ([]Image, error) {
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	images := []Image{}
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(s.directory(entry.Name()), recordFile)); err != nil || checkName(entry.Name()) != nil {
			continue
		}
		image, err := s.Get(entry.Name())
		if err != nil {
			return nil, err
		}
		images = append(images, image)
	}
	return images, nil
}

// Remove deletes an image. The caller makes sure that no node needs it.
func (s Store) Remove(name string) error {
	if _, err := s.Get(name); err != nil {
		return err
	}
	work, err := s.newWorkspace()
	if err != nil {
		return err
	}
	return errors.Join(os.Rename(s.directory(name), filepath.Join(work.dir, name)), work.discard())
}
