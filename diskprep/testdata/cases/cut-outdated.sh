# shellcheck shell=sh disable=SC2034,SC2154 # harness.sh comes first
# A power cut at each step of moving to a new layout.
new_disk
partitions="/var:0:16:16 /data:0:16:16 swap:0:16:16"
boot none "was blank"
version=2 partitions="swap:0:16:16 /var:rest:16:0"
cut_everywhere none "had another layout"
