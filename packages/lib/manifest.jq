# A package's +MANIFEST, from the tab-separated tables that pkg.sh writes.
def rows: split("\n") | map(select(. != "") | split("\t"));
def table: rows | map({(.[0]): .[1]}) | add;
def words: [splits(" +") | select(. != "")];
def escaped: gsub("%"; "%25"); # pkg decodes %XX in paths, scripts and the description
def attributes: {uname: .[1], gname: .[2], perm: (("000" + .[3])[-4:])};
def libraries(tag): [$libraries | rows[] | select(.[0] == tag) | .[1]] | unique;

($port | table) as $p
| ($entries | rows) as $rows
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
    licenselogic: (if ($p.LICENSE | words | length) < 2 then "single" elif $p.LICENSE_COMB == "dual" then "or" else "and" end),
    licenses: ($p.LICENSE | words),
    desc: ($description | rtrimstr("\n") | escaped),
    deps: ($depends | map({(.name): {origin, version}}) | add),
    categories: ($p.CATEGORIES | words),
    users: ($p.USERS | words),
    groups: ($p.GROUPS | words),
    annotations: {FreeBSD_version: $osversion},
    shlibs_provided: (libraries("SONAME") | map(select(startswith("lib")))),
    shlibs_required: (libraries("NEEDED") - (libraries("NEEDED") - [$depends[].shlibs_provided[]?])),
    messages: [$message | scan("type: *(\\w+)\\s+message: *<<EOM\n([\\s\\S]*?)\nEOM") | {type: .[0], message: .[1]}],
    files: ($rows | map(select(.[0] != "dir") | {
      (.[4] | escaped): ({sum: ("1$" + .[5])} + attributes + (if .[6] != "" then {symlink_target: .[6]} else {} end))
    }) | add),
    directories: ($rows | map(select(.[0] == "dir") | {(.[4] | escaped): attributes}) | add),
    scripts: ({"pre-install": $pre, "post-install": $post, "pre-deinstall": $deinstall} | with_entries(select(.value != "") | .value |= escaped))
  }
| with_entries(select(.value | IN(null, [], {}) | not))
