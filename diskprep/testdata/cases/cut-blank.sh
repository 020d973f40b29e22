# shellcheck shell=sh disable=SC2034,SC2154 # harness.sh comes first
# A power cut at each step of partitioning a blank disk.
new_disk
cut_everywhere none "was blank"
