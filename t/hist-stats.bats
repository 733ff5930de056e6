# bats file_tags=slow

setup() {
	load common
	enter_sandbox
	{
		echo '#event|e|unit=ns'
		seq 1000 | sed 's/.*/sample|1|0|1|1|e|&000|u|-|app|-|f|main;f;f|-|-|n=&/'
	} | stream >in
}

figures() {
	pd-hist --stats --format json "$@" | jq -r '"\(.min) \(.p50) \(.p90) \(.p99) \(.max)"'
}

@test "--stats is within 1%, by every route that keeps the periods" {
	figures -s comm in >got
	awk '{ exit $1 != 1000 || $5 != 1e6 || ($2 / 5e5 - 1) ^ 2 + ($3 / 9e5 - 1) ^ 2 + ($4 / 99e4 - 1) ^ 2 > 1e-4 }' got
	same "$(figures -s symbol --children in)" "$(cat got got)"
	same "$(pd-hist -s comm,period --format lines in in | figures -s comm)" "$(<got)"
	same "$(figures -s comm --weight n --where 'n <= 100' in)" '1 50 90 99 100'
	has "$(pd-hist -s comm --stats in)" '1.00 us  501 us'
}

@test "--stats keeps the values of thousands of rows apart" {
	awk 'BEGIN { for (turn = 0; turn < 10; turn++) for (row = 0; row < 6000; row++)
		printf "sample|1|0|1|1|e|%d|u|-|app|-|f|-|-|-|row=%d\n", 10 * (row % 10) + turn + 1, row }' | stream >many
	pd-hist --stats -s row --format json many |
		jq -r '(.row | tonumber % 10 * 10) as $base | [.min, .p50, .p90, .max] | map(. - $base) | @csv' >got
	same "$(uniq -c got | xargs)" '6000 1,5,9,10'
}

@test "--stats makes nothing up from sums" {
	pd-hist -s comm --format lines -o totals in
	run -3 --separate-stderr pd-hist -s comm --stats --format tsv totals
	has "${lines[1]}" $'\t-\t-\t-\t-\t-\tapp'
}

@test "log2 gives buckets in order, with units, and totals keep them" {
	same "$(pd-hist -s 'log2(n)' --order key --format tsv --where 'n < 18' in | cut -f 3,5 | xargs)" \
		'samples log2(n) 1 1 2 2 4 4 8 8 2 16'
	pd-hist -s 'log2(period)' --order key in >table
	has "$(<table)" '[512 ns, 1.02 us)'
	pd-hist -s 'log2(period)' --format lines in | pd-hist -s 'log2(period)' --order key | diff table -
	run -2 pd-hist -s 'log2(comm)' in
	run -3 pd-hist -s 'log2(none)' in
}

@test "the unit comes from the stream, and from the name only if that says nothing" {
	for case in 'cpu-clock|unit=bytes|5 bytes' 'tick|type=1|config=0|5 (0.000 ms)' \
		'cpu-clock|type=1|config=2|5' 'cpu-clock|from=perf-script|5 (0.000 ms)'; do
		printf '%s\n' "#event|${case%|*}" "sample|1|0|1|1|${case%%|*}|5|u|-|app|-|-|-|-|-" | stream >one
		same "$(pd-hist -s comm one | sed -n 2p)" "# Total period: ${case##*|}"
		same "$(pd-hist -s comm --format lines one | pd-hist -s comm | sed -n 2p)" "# Total period: ${case##*|}"
	done
}

@test "values of one field that look alike keep their own rows" {
	local values=(a b ab aab abb abcd abcdabcd abcdXabcd abcdefghXabcdefgh abcdefghYabcdefgh aaaa aaaaa)
	for _ in 1 2 3; do
		for n in "${!values[@]}"; do
			echo "sample|1.000000000|0|1|1|span|$n|u|10|app|/app|f|-|-|-|x=1|call=${values[n]}"
		done
	done | stream >in
	same "$(pd-hist -s call --stats --format json in | jq -r '"\(.max) \(.samples) \(.call)"' | sort -n)" \
		"$(for n in "${!values[@]}"; do echo "$n 3 ${values[n]}"; done)"
}
