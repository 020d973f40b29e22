# shellcheck shell=sh
# Uses each part of librrd that calls GLib, and prints what rrdtool answers.
cd "$(mktemp -d)" || exit
t=1700000100
rrdtool create a.rrd --start $t --step 15 DS:sum:GAUGE:120:U:U DS:num:GAUGE:120:U:U RRA:AVERAGE:0.5:1:20
for i in 1 2 3 4 5 6; do rrdtool update a.rrd --template num:sum "$((t + 15 * i)):$i:$i.25"; done
rrdtool last a.rrd

rrdtool create b.rrd --start $((t + 90)) --step 15 --source a.rrd 'DS:copy=num[1]:GAUGE:120:U:U' RRA:AVERAGE:0.5:1:20
rrdtool xport --json --maxrows 10 --start $t --end $((t + 120)) DEF:x=a.rrd:sum:AVERAGE DEF:y=a.rrd:num:AVERAGE \
	DEF:z=b.rrd:copy:AVERAGE CDEF:total=x,y,+ XPORT:x:x XPORT:z:z XPORT:total:total

rrdtool create c.rrd 'DS:no good:GAUGE:120:U:U' RRA:AVERAGE:0.5:1:20 2>&1 || echo refused
rrdtool xport DEF:x=a.rrd:sum:AVERAGE XPORT:unknown 2>&1 || echo refused
rm -r "$PWD"
