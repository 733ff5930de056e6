# pd-hist --branches.
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

rows() {
	pd-hist -q --branches --format tsv --order key "$@" | tail -n +2 | cut -f 3- | tr '\t' ' '
}

# Three branches in two samples, and a sample with none.
make_recording() {
	printf 'void leaf(void) {}\nvoid twig(void) { leaf(); }\nint main(void) { twig(); }\n' >app.c
	gcc -g -no-pie -o app app.c
	nm app >symbols
	fixture "$PWD/app" "${1:-8}" <<-'EOF'
		at = {w[2]: int(w[0], 16) for w in map(str.split, open("symbols")) if len(w) == 3}
		r = Recording()
		r.event("cpu-clock", sample_type=BASIC | BRANCH_STACK, branch_type=int(sys.argv[2]))
		r.comm(1, "app")
		r.kernel()
		r.mmap(1, 0x400000, 0x2000, sys.argv[1])
		r.sample(at["main"], period=900, branches=[(at["twig"], at["leaf"], True), (at["main"], at["twig"])])
		r.sample(0xFFFFFFFF81000010, mode=KERNEL, period=70, branches=[(at["twig"], at["leaf"], True)])
		r.sample(at["main"], period=5)
		r.write("in.data")
	EOF
}

@test "each branch counts once, with the names and lines of both ends, by every route" {
	make_recording
	keys=symbol_from,symbol_to,dso_to,mispredict,srcline_from,srcline_to
	pd-cat in.data >lines
	pd-resolve -q --symfs / in.data >resolved
	pd-cat -b resolved >rebuilt.data
	pd-hist -q --symfs / --branches --format lines -s $keys in.data >totals
	for file in in.data lines resolved rebuilt.data totals; do
		same "$(rows --symfs / -s $keys "$file" | sed "s|$PWD/||g")" "1 1 main twig app N/A app.c:3 app.c:2
2 2 twig leaf app Y app.c:2 app.c:1"
		same "$(rows --symfs / -s symbol_from --where 'symbol_to == "leaf"' "$file")" '2 2 twig'
	done
	run -0 pd-hist --symfs / --branches in.data
	has "$output" '1 of 3 samples have no branches'
	has "$output" 'Target Symbol'
}

@test "cycles can be summed, transactions are told, and what is no branch is a loss" {
	head='sample|1|0|1|1|cycles|9|u|10|app|/app|f|-|-|-'
	stream >in <<<"$head|branches=10/20/P/7/X,10/20/P/5/X,30/40/M/1/XA,50/60/-/0"
	same "$(rows --weight cycles -s addr_from,addr_to,mispredict,in_tx,abort in)" '2 12 10 20 N Y N
1 1 30 40 Y Y Y
1 0 50 60 N/A N N'
	stream >in <<<"$head|branches=10/20/P/7,30/40"
	run -3 pd-hist --branches -s addr_to in
	has "$output" 'is not FROM/TO'
	stream >in <<<"$head"
	run -3 pd-hist --branches in
	has "$output" 'record with -b'
	run -3 pd-hist -s symbol_to in
	has "$output" 'it needs pd-hist --branches'
}

@test "the corpus gives the rows of perf report -b, by every route" {
	[[ -d ${PD_CORPUS:-} ]] || skip "PD_CORPUS names no folder of recordings"
	keys=comm,dso_from,dso_to,mispredict,cycles
	for name in lbr-4.14 branch-spec-amd branch-hw-index-aarch64 etm-inject-kernel-aarch64 \
		raw-callgraph-branch-3.4; do
		cp "$PD_CORPUS/$name.data" in.data
		echo "$name"
		# perf shows cycles as a signed number of 16 bits.
		"${NEWEST_PERF:-perf}" report -b -n --stdio -g none --no-children -w 9,12,30,60,60 -t '|' -s $keys -i in.data |
			awk -F' *[|] *' '!/^#/ && NF > 6 { sub(/ +$/, ""); n[$3 " " $4 " " $5 " " $6 " " ($7 + 65536) % 65536] += $2 }
				END { for (row in n) print n[row], n[row], row }' | sort >expected
		[[ -s expected ]]
		pd-cat -q in.data >lines
		pd-resolve -q in.data >resolved
		pd-cat -q -b in.data >copy.data
		pd-cat -q -b resolved >rebuilt.data
		pd-hist -q --branches --format lines -s $keys in.data >totals
		for file in in.data lines resolved copy.data rebuilt.data totals; do
			rows -s $keys "$file" | sort | diff expected -
		done
	done
}

@test "open calls are no branches taken" {
	make_recording $((1 << 11))
	pd-cat in.data >lines
	for file in in.data lines; do
		run -3 pd-hist --branches "$file"
		has "$output" 'left out 3 samples of --call-graph lbr'
	done
}
