# A package's +MANIFEST, from the tab-separated tables that pkg.sh writes.
def rows: split("\n") | map(select(. != "") | split("\t"));
def table: rows | map({(.[0]): .[1]}) | add;
def words: [splits(" +") | select(. != "")];

($port | table) as $p
| {
    name: $p.PKGBASE,
    origin: $p.PKGORIGIN,
    version: $p.PKGVERSION,
    comment: $p.COMMENT,
    maintainer: $p.MAINTAINER,
    www: $p.WWW,
    abi: $abi,
    arch: ($abi | ascii_downcase | sub("amd64"; "x86:64") | sub("aarch64"; "aarch64:64")),
    prefix: $p.PREFIX,
    flatsize: $flatsize,
    licenselogic: (if ($p.LICENSE | words | length) > 1 then "and" else "single" end),
    licenses: ($p.LICENSE | words),
    desc: ($description | rtrimstr("\n")),
    deps: ($depends | map({(.name): {origin, version}}) | add),
    categories: ($p.CATEGORIES | words),
    users: ($p.USERS | words),
    groups: ($p.GROUPS | words),
    annotations: {FreeBSD_version: $osversion},
    files: ($sums | table),
    directories: ($entries | rows | map(select(.[0] == "dir") | {(.[4]): "y"}) | add),
    scripts: ({"pre-install": $pre, "post-install": $post} | with_entries(select(.value != "")))
  }
| with_entries(select(.value | IN(null, [], {}) | not))
