//go:build !freebsd

package service

// LocalFileSystems gives none here: only FreeBSD's NFS server needs to be told of each.
func LocalFileSystems() (map[string]FileSystem, error) { return nil, nil }
