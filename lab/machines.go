package lab

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"muster/racks"
)

const (
	headID  = "head"
	headMAC = "02:1a:b0:ff:ff:01"

	// Namespace is the kind of machine that runs this machine's own programs.
	Namespace = "namespace"
)

// NodeMAC is the MAC of the nth machine that Up makes, counted from 1.
func NodeMAC(n int) racks.MAC { return racks.MAC{0x02, 0x1a, 0xb0, 0, byte(n >> 8), byte(n)} }

// MachineID names a machine's directory and, after an m, its switch port.
func MachineID(mac racks.MAC) string { return hex.EncodeToString(mac[:]) }

// makeMachine writes a machine's directory: a file for each of its settings.
func (l Lab) makeMachine(id string, settings map[string]string) error {
	if l.has("machines", id) {
		return fmt.Errorf("the lab has the machine %s already", id)
	}
	dir := l.path("machines", id)
	err := os.MkdirAll(dir, 0o755)
	for name, value := range settings {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(value+"\n"), 0o644))
	}
	return err
}

// Plug adds a blank machine and powers it on. It boots once the site knows its MAC.
func (l Lab) Plug(ctx context.Context, mac racks.MAC) error {
	kind, err := os.ReadFile(l.path("kind"))
	if err != nil {
		return ErrDown
	}
	if err := l.makeMachine(MachineID(mac), map[string]string{"mac": mac.String(), "kind": string(kind)}); err != nil {
		return err
	}
	return l.Switch(ctx, "on", MachineID(mac))
}

// Switch turns a machine "on" or "off" as a power cut would. The head's id is "head", and it is waited for.
func (l Lab) Switch(ctx context.Context, position, id string) error {
	if _, err := output(l.InOuter(ctx, "machine", position, id)); err != nil || id != headID || position != "on" {
		return err
	}
	if l.hasFreeBSDHead() {
		return l.awaitFreeBSDHead(ctx)
	}
	return l.awaitFile(ctx, "machines/head/ready", "machines/head/console.log")
}

func (l Lab) startHead(ctx context.Context) error {
	visitor := ""
	if here, _ := os.Getwd(); strings.HasPrefix(here, "/home/") {
		if user := strings.Split(here, "/")[2]; user != DemoUser {
			visitor = "/home/" + user
		}
	}
	err := l.makeMachine(headID, map[string]string{"mac": headMAC, "kind": Namespace, "address": HeadAddress + "/16", "visitor": visitor})
	if err != nil {
		return err
	}
	return l.Switch(ctx, "on", headID)
}
