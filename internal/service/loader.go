package service

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"muster/racks"
)

// LoaderOption is the private DHCP option that brings the site's settings to an image's /boot/lua/local.lua.
const LoaderOption = 224

// chelsio are the names that cxgbe(4) gives its ports, by the card's generation.
var chelsio = []string{"cxgbe", "cxl", "cc", "che"}

// chelsioFirmware is what cxgbe would load from the root file system, which is not mounted yet when it attaches.
var chelsioFirmware = []string{"t4fw_cfg", "t5fw_cfg", "t6fw_cfg", "t7fw_cfg"}

// TakesLoaderSettings says whether an image reads LoaderOption. Those of earlier releases do not.
func TakesLoaderSettings(site *racks.Site, image string) bool {
	script, _ := os.ReadFile(site.State.ImageRoot(image, "boot/lua/local.lua"))
	return bytes.Contains(script, []byte("dhcp.option-"+strconv.Itoa(LoaderOption)))
}

// DriverModules gives the kernel modules of an image that make up a driver, or none if the image lacks it.
// The loader itself adds the modules that these depend on.
func DriverModules(site *racks.Site, image, driver string) []string {
	boot := os.DirFS(site.State.ImageRoot(image, "boot"))
	has := func(module string) bool {
		plain, _ := fs.Glob(boot, "*/"+module+".ko")
		packed, _ := fs.Glob(boot, "*/"+module+".ko.gz")
		return len(plain)+len(packed) > 0
	}
	if slices.Contains(chelsio, strings.TrimPrefix(driver, "if_")) && has("if_cxgbe") {
		return append(slices.DeleteFunc(slices.Clone(chelsioFirmware), func(module string) bool { return !has(module) }), "if_cxgbe")
	}
	for _, module := range []string{"if_" + driver, driver} {
		if has(module) {
			return []string{module}
		}
	}
	return nil
}

// CheckDrivers fails if the image lacks a driver that the site chooses for one of the nodes.
func CheckDrivers(site *racks.Site, image string, nodes []*racks.Node) error {
	needs := map[string][]*racks.Node{}
	for _, node := range nodes {
		for _, driver := range node.Profile.Loader.Drivers {
			needs[driver] = append(needs[driver], node)
		}
	}
	if len(needs) == 0 || !TakesLoaderSettings(site, image) {
		return nil
	}
	for _, driver := range racks.SortedKeys(needs) {
		if DriverModules(site, image, driver) == nil {
			return fmt.Errorf("the image %s lacks the driver %s, which %s chooses for %s: there is neither if_%[2]s.ko nor %[2]s.ko in its /boot/kernel or /boot/modules",
				image, driver, racks.SettingsFile, racks.Fold(needs[driver]))
		}
	}
	return nil
}

// HasJumboFrames says whether a server of roots may send frames that a loader cannot receive.
func HasJumboFrames(site *racks.Site) bool {
	return site.Boot.JumboFrames || HeadLink(site).MTU > EthernetMTU
}

// LoaderWarnings names each image in use that cannot take the settings that its nodes need.
func LoaderWarnings(site *racks.Site) (warnings []string) {
	jumbo := HasJumboFrames(site)
	for _, image := range site.ImagesInUse() {
		if TakesLoaderSettings(site, image) {
			continue
		}
		nodes := site.NodesBooting(image)
		old := fmt.Sprintf("the image %s is from an earlier muster, or has its own /boot/lua/local.lua", image)
		if jumbo {
			warnings = append(warnings, fmt.Sprintf("%s: the head has jumbo frames, so %s may hang in the loader", old, racks.Fold(nodes)))
		}
		if nodes = slices.DeleteFunc(nodes, func(node *racks.Node) bool { return !node.Profile.Loader.IsSet() }); len(nodes) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: drivers, serial_port and serial_speed have no effect on %s", old, racks.Fold(nodes)))
		}
	}
	return warnings
}
