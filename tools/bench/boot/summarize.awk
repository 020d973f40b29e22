# Reads `tcpdump -tt -n -q -e` of one boot. The firmware's time ends with the
# loader's first RPC, and the loader's with the kernel's first TCP packet to NFS.
# Over TCP, a call is counted for each segment with data.

{ sent = index($0, ": " node ".") > 0 }
!sent && match($0, /length [0-9]+:/) { bytes += substr($0, RSTART + 7, RLENGTH - 8) }
sent && /\.111: UDP/ && !loader { loader = $1 }
sent && /\.2049: UDP/ { loader_calls++ }
sent && /\.2049: tcp/ {
	if (!kernel) kernel = $1
	if ($NF > 0) kernel_calls++
}
END { print label, end - start, loader - start, kernel - loader, end - kernel, bytes / 1e6, loader_calls, kernel_calls }
