# shellcheck shell=sh disable=SC2034
#
# What a config may set.  Relative paths start at the config's own directory.

# The sets to unpack, in order, as MANIFEST names them without ".txz".
# With --pkgbase: sets such as "minimal", or single base packages such as "zfs".
NANO_SETS="base kernel"

# Base packages that nodes need and the minimal set lacks.  Each is added if the
# repository has it.
NANO_PKGBASE_EXTRAS="ssh nfs ntp dma jail csh libexecinfo"

# The keys that may sign the catalogues of base packages and of NANO_PACKAGE_DIR:
# a directory of fingerprints, a public key, or "none".  FreeBSD's own if empty.
NANO_PKGBASE_KEYS=
NANO_PACKAGE_KEYS=

# cust_install_files copies $NANO_TOOLS/Files over the image.
NANO_TOOLS=.

# An mtree(5) file that gives owners and modes to some of those files.
NANO_CUST_FILES_MTREE=

# Where cust_pkgng finds packages, a directory or a URL; $NANO_TOOLS/Pkg if empty.
NANO_PACKAGE_DIR=

# Package names, or patterns for their files.  Dependencies are added.
NANO_PACKAGE_LIST="*"

# The limit of /etc in RAM, in 512-byte sectors.
NANO_RAM_ETCSIZE=131072

# The limit of /var and of /tmp on a node that has no disk, likewise.
NANO_RAM_TMPVARSIZE=1048576

# cust_comconsole takes the line's speed from -S.
NANO_BOOT2CFG="-h -S115200"

# Whether the loader gets a gzipped copy of the kernel: fewer bytes, in more NFS calls.
NANO_COMPRESS_KERNEL=YES

# Mount points that every image has.  `muster apply` adds the site's own.
NANO_MOUNT_POINTS="/home /usr/aero /scratch /bigdisk"

# Filled by early_customize_cmd, customize_cmd and late_customize_cmd.
NANO_EARLY_CUSTOMIZE=
NANO_CUSTOMIZE=
NANO_LATE_CUSTOMIZE=

# pprint shows messages up to this level.
PPLEVEL=2

: "${NANO_SETS_URL:=}" "${NANO_PKGBASE:=}"
