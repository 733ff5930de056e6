# Reports over many recordings, as doc/collection.md shows them: totals merge exactly.
# bats file_tags=slow

load common
load fleet

setup() {
	enter_sandbox
	fill_spool
}

@test "totals merge to the same report in any grouping and order" {
	for keys in comm,dso,symbol stack comm,stack; do
		report "$keys" spool/*.data >direct
		same "$(awk -F '\t' 'NR > 1 { n += $3 } END { print n }' direct)" 3600
		for size in 1 5; do
			printf '%s\n' spool/*.data | shuf --random-source=direct |
				xargs -n "$size" pd-hist --format lines -s "$keys" >mapped
			report "$keys" mapped | cmp - direct
			pd-hist --format lines -s "$keys" mapped | report "$keys" | cmp - direct
		done
	done
}

@test "totals by stack still give the folded stacks, the default table and the callers' shares" {
	pd-hist --format lines -s comm,dso,symbol,stack spool/*.data >totals
	for view in "--format folded" "--format tsv" "--format tsv --children -s symbol"; do
		# shellcheck disable=SC2086
		same "$(pd-hist -e cpu-clock $view totals)" "$(pd-hist -e cpu-clock $view spool/*.data)"
	done
}

@test "xargs -P maps, and pd-hist reduces" {
	find spool -name '*.data' -print0 |
		xargs -0 -P 4 -I {} pd-hist --format lines -s comm,stack -o {}.totals {}
	same "$(report comm,stack spool/*.totals)" "$(report comm,stack spool/*.data)"
}

with_parallel() {
	find spool -name '*.data' -print0 |
		parallel -0 -j 4 -n 3 pd-hist --format lines -s comm,stack | report comm,stack
}

@test "GNU parallel maps, and pd-hist reduces" {
	same "$(with_parallel)" "$(report comm,stack spool/*.data)"
}

@test "a cut recording shows in the status of the reduce" {
	sed -i '200,$d' spool/host3.data
	run -3 --separate-stderr with_parallel
	# shellcheck disable=SC2154
	has "$stderr" spool/host3.data
	same "$(awk -F '\t' 'NR > 1 { n += $3 } END { print n }' <<<"$output")" $((3300 + 198))
}
