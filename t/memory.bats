# The fields of memory samples: what data_src says, and which variable lies at addr.
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

# touched FILE: the samples of each variable that the workload's loop touched.
touched() {
	pd-hist -q --format tsv --order key --where 'symbol == "touch"' -s symbol_daddr,dso_daddr "$@" |
		tail -n +2 | cut -f 3,5- | tr '\t' ' '
}

@test "mem, snoop and tlb are spelt from data_src" {
	for source in 11868100242 10650100842 1e05080021 183a00800042; do
		echo "sample|1|0|1|1|loads|1|u|10|app|/app|f|-|-|-|addr=1234567|data_src=$source"
	done | stream >in
	same "$(pd-cat -F mem,snoop,tlb,dcacheline in)" "$(tabs <<-EOF
		LFB/MAB hit|None|L1 or L2 hit|1234540
		L3 hit|None|L2 miss|1234540
		N/A|N/A|N/A|1234540
		Remote socket, same board RAM hit|HitM|N/A|1234540
	EOF
	)"
	pd-hist --format lines -s dcacheline in >totals
	same "$(pd-cat -F count --where 'dcacheline == 0x1234540' totals)" 4
	has "$(pd-cat --list-fields in)" symbol_daddr
}

@test "each level, snoop and TLB bit has the newest perf's words, and so has the corpus" {
	[[ -x ${NEWEST_PERF:-} ]] || skip "NEWEST_PERF names no perf"
	fixture <<-'EOF'
		r = Recording()
		r.event("loads", sample_type=BASIC | ADDR | WEIGHT | DATA_SRC)
		words = [1 << bit | hit for bit in range(5, 19) for hit in (0, 2 << 5, 4 << 5)]
		words += [n << 33 | 2 << 5 | far for n in range(1, 16) for far in (0, 1 << 37, 1 << 37 | n % 5 << 43)]
		words += [n << 19 | n % 4 << 38 for n in range(32)] + [n << 26 for n in range(128)] + [0x28 << 5]
		for time, word in enumerate(words):
		    r.sample(1, time=time + 1, word=word)
		r.write("in.data")
	EOF
	for file in in.data ${PD_CORPUS:+"$PD_CORPUS/weight-struct-5.17.data"}; do
		"$NEWEST_PERF" script -f -F data_src -i "$file" |
			sed -E 's/.*LVL ([^|]*)\|SNP ([^|]*)\|TLB ([^|]*)\|.*/\1\t\2\t\3/; s/ \t/\t/' >expected
		pd-cat -F mem,snoop,tlb "$file" | diff expected -
	done
}

# bats test_tags=live
@test "page faults name variables of .data and .bss, and nothing else, from both recorders" {
	needs_recording
	echo '__attribute__((aligned(4096))) char theirs[20 << 12], on_disk[8 << 12] = { 1 };' |
		gcc -shared -fPIC -xc -o libtheirs.so -
	for flags in -pie -no-pie; do
		workload variables "$flags"
		pd-record -q -e page-faults:u -c 1 -d -o pd.data ./variables ./libtheirs.so
		perf_record -e page-faults:u -c 1 -d -o perf.data ./variables ./libtheirs.so
		pd-cat pd.data >lines
		pd-resolve -q -b pd.data >resolved.data
		pd-hist -q --format lines -s symbol,symbol_daddr,dso_daddr pd.data >totals
		for file in pd.data perf.data lines resolved.data totals; do
			same "$(touched "$file")" "10 [unknown] anon
$(($(stat -c %s libtheirs.so) / 4096)) [unknown] libtheirs.so
30 filled variables
50 hidden variables
20 theirs libtheirs.so
40 zeroed variables"
		done
	done
	has "$(pd-cat -q -F symoff_daddr pd.data)" $'zeroed+0x8\nzeroed+0x1008\n'
}

# bats test_tags=live
@test "a rebuilt program lends no variable its name" {
	needs_recording
	workload variables
	pd-record -q -N -e page-faults:u -c 1 -d -o pd.data ./variables
	workload variables -Dzeroed=other
	run -0 pd-hist -s symbol_daddr pd.data
	lacks "$output" other
	has "$output" 'not the recorded build'
}
