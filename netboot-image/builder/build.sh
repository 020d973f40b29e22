#!/bin/sh
#
# Make a netboot image from release sets or base packages, in the manner of nanobsd(8).
#
# usage: build.sh NAME OBJDIR [CONFIG]
#
# The image's root is made in OBJDIR/root, a log for each stage in OBJDIR/log,
# and the list of what went in as OBJDIR/inputs.  `muster image build` runs
# this script, then seals OBJDIR and moves it into the store.  It passes:
#
#	MUSTER_TOOL	a command for what sh cannot do (see ../tool.go)
#	MUSTER_STAGES	a directory of directories, each with an install.sh to run
#	NANO_SETS_DIR	the directory with MANIFEST and the sets
#	NANO_SETS_URL	where to download them from, if anywhere
#	NANO_PKGBASE	a repository of base packages, in place of those two
#	MUSTER_PKGBASE_KEYS	what replaces the config's NANO_PKGBASE_KEYS, if anything
#
# CONFIG is sourced last, so it can replace any variable or stage.

# shellcheck source-path=SCRIPTDIR
set -e
umask 022

builder=$(cd "$(dirname "$0")" && pwd)
config=${3:-}
NANO_NAME=$1
NANO_OBJ=$2
inputs=$2/inputs

. "$builder/defaults.sh"
. "$builder/stages.sh"
. "$builder/sets.sh"
. "$builder/diskless.sh"
. "$builder/customize.sh"
. "$builder/nanobsd.sh"

place_output "$1" "$2"
mkdir -p "$NANO_WORLDDIR" "$NANO_LOG"
exec 4>&2
trap report_failure EXIT

read_config
# A config written for nanobsd may name its own places; the store decides.
place_output "$1" "$2"
find_nano_tools
check_customizations

run_stages "$NANO_EARLY_CUSTOMIZE"
if [ -n "$NANO_PKGBASE" ]; then
	run_stage install_pkgbase
else
	[ -z "$NANO_SETS_URL" ] || run_stage fetch_sets
	run_stage verify_sets
	run_stage install_sets
fi
run_stage setup_nanobsd_etc
# A config for nanobsd may replace this stage and the next with ones that know nothing of netbooting.
[ -f "$NANO_WORLDDIR/usr/libexec/muster/rc" ] || run_stage setup_netboot_etc
run_stage install_extras
run_stages "$NANO_CUSTOMIZE"
run_stage setup_nanobsd
[ -f "$NANO_WORLDDIR/conf/base/etc/extract" ] || run_stage setup_netboot
run_stages "$NANO_LATE_CUSTOMIZE"
run_stage finish_image

: >"$NANO_OBJ/finished"
