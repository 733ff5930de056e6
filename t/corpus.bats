# Recordings from other projects, perf versions and machines, against their reference results.
# PD_CORPUS names a folder of NAME.data files, with expected/NAME.events and NAME.comm-dso.
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
	[[ -d ${PD_CORPUS:-} ]] || skip "PD_CORPUS names no folder of recordings"
}

# totals KEY...: the samples and period of each row of standard input, in the reference's form.
totals() {
	pd-hist -q --symfs "$PWD" --format tsv -s "$1" |
		awk -F'\t' -v OFS='\t' 'NR > 1 { print $1, $5, $6, $3, $4 }' | sort
}

# agrees ROUTE: every recording, sent through those commands, gives its rows and its events.
agrees() {
	local file expected
	for file in "$PD_CORPUS"/*.data; do
		expected=$PD_CORPUS/expected/$(basename "$file" .data)
		echo "$file"
		bash -o pipefail -c "$1" <"$file" >routed
		totals comm,dso <routed >rows
		diff "$expected.comm-dso" rows
		pd-cat -q --info routed | awk -F'\t' -v OFS='\t' '$1 == "event" && $3 != "samples=0" {
			print $2, substr($3, 9), substr($4, 8) }' | sort | diff "$expected.events" -
	done
}

@test "each recording gives its events and rows" {
	agrees cat
}

@test "the same through lines" {
	agrees 'pd-cat -q'
}

@test "the same through -b, in pipe and file layout" {
	agrees 'pd-cat -q -b | pd-cat -q -b'
}

@test "the same through lines and back to perf.data" {
	agrees 'pd-cat -q | pd-cat -q -b'
}

@test "perf reads every sample of what -b makes of each" {
	for file in "$PD_CORPUS"/*.data; do
		echo "$file"
		pd-cat -q -F tid,period "$file" | sort >expected
		if [[ ! -s expected ]]; then
			same "$(<"$PD_CORPUS/expected/$(basename "$file" .data).events")" ""
			continue
		fi
		pd-cat -q -b -o file.data "$file"
		pd-cat -q -b "$file" | cat >pipe.data
		for layout in file pipe; do
			# In pipe layout perf prints call chains whatever -F says, unless -G.
			perf script -f -G -i $layout.data -F tid,period 2>errors |
				awk -v OFS='\t' 'NF { print $1, $2 }' | sort | cmp expected - ||
				fail "$layout layout: $(<errors)"
		done
	done
}
