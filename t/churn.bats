# Processes with their own paths and names come and go, and what only they needed is forgotten.
# shellcheck disable=SC2154
# bats file_tags=slow

setup_file() {
	load common
	enter_sandbox
	fixture <<-'EOF'
		for count in 15_000, 60_000:
		    r = Recording()
		    r.event("e", sample_type=BASIC | CALLCHAIN)
		    for pid in range(5_000_000, 5_000_000 + count):
		        r.fork(pid, 1, time=pid)
		        r.comm(pid, f"job{pid}", time=pid)
		        r.mmap(pid, 0x1000, 0x1000, f"/none/job{pid}", inode=(8, 1, pid, 1), time=pid)
		        r.mmap(pid, 0x2000, 0x1000, "//anon", time=pid)
		        r.sample(0x1000, pid=pid, time=pid, chain=[USER_MARK, 0x1000, 0x2010])
		        r.exit(pid, time=pid)
		        if pid == 5_003_000:
		            r.comm(7, "stays", time=pid)
		            r.mmap(7, 0x1000, 0x1000, "/none/stays", time=pid)
		        if pid % 500 == 0:
		            r.round()
		    r.mmap(7, 0x2000, 0x1000, "/none/job5004000", inode=(8, 1, 5_004_000, 1), time=pid)
		    r.sample(0x1000, pid=7, time=pid, chain=[USER_MARK, 0x1000, 0x2010])
		    r.write(f"{count}.data")
	EOF
	pd-cat -o 15000.pd 15000.data
	pd-cat -o 60000.pd 60000.data
}

setup() {
	load common
	enter_sandbox
	ln -s "$BATS_FILE_TMPDIR"/*000.* .
}

@test "every sample keeps its own comm and paths" {
	for file in 60000.data 60000.pd; do
		pd-resolve -q -o resolved $file
		same "$(awk -F'\t' '$1 == "sample" && !($10 == "job" $4 && $11 == "/none/job" $4 &&
			$14 == "/tmp/perf-" $4 ".map;" $11) { print $10, $11, $14 }' resolved)" \
			'stays /none/stays /none/job5004000;/none/stays'
		for key in comm path dso stack_paths; do
			same "$(pd-hist -q --format tsv -s $key $file | awk -F'\t' '$3 == 1 && !seen[$5]++' | wc -l)" 60001
		done
		same "$(pd-hist -q --format tsv --children -s path $file | wc -l)" 120002
		same "$(pd-filter -q -c job5059000,job5009000 $file | pd-cat -q -F pid | xargs)" '5009000 5059000'
		same "$(pd-filter -q --dsos job5059000,/none/job5009000 $file | pd-cat -q -F pid | xargs)" '5009000 5059000'
	done
}

@test "--where compares each sample's own comm and paths" {
	for where in 'comm ~ /^job50.9000$/' 'dso ~ /^job50.9000$/' 'stack_paths ~ /-50.9000[.]map/'; do
		pd-filter -q --where "$where" -o kept 60000.pd
		same "$(grep ^sample kept | cut -f4 | xargs)" "$(seq -s ' ' 5009000 10000 5059000)"
	done
}

@test "-b keeps each sample's own comm and paths, and each file's inode" {
	pd-resolve -q -o wanted 60000.data
	for file in 60000.data 60000.pd; do
		pd-resolve -q -b -o binary $file
		pd-cat -o got binary
		cmp <(grep ^sample wanted) <(grep ^sample got)
		cmp <(grep '^#inode.*/none/' wanted | sort -u) <(grep '^#inode.*/none/' got | sort -u)
	done
}

@test "a path that -b refers to again is right after the reader has freed it" {
	fixture <<-'EOF'
		r = Recording()
		r.event("e", sample_type=BASIC | CALLCHAIN)
		for pid in range(5_000_000, 5_030_000):
		    is_sampled = pid in (5_003_000, 5_029_000)
		    r.mmap(pid, 0x1000, 0x1000, "/none/twice" if is_sampled else f"/none/{pid}", time=pid)
		    if is_sampled:
		        r.sample(0x1000, pid=pid, time=pid, chain=[USER_MARK, 0x1000])
		    r.exit(pid, time=pid)
		r.write("rare")
		r.records.clear()
		r.comm(1, "idle")
		r.write("idle")
	EOF
	# A writer that merges frees no names, so it spells out each path only once.
	pd-resolve -q -b --merge -o binary rare idle
	same "$(pd-cat -q binary | grep ^sample | cut -f11,14 | xargs)" '/none/twice /none/twice /none/twice /none/twice'
}

@test "a flame graph tells JIT code from files whose paths had the same number" {
	fixture <<-'EOF'
		r = Recording()
		r.event("e")
		for pid in range(5_000_000, 5_040_000):
		    is_jit = pid % 7 < 3
		    r.comm(pid, "jit" if is_jit else "native", time=pid)
		    r.mmap(pid, 0x1000, 0x1000, "//anon" if is_jit else f"/none/{pid}", time=pid)
		    r.sample(0x1000, pid=pid, time=pid)
		    r.exit(pid, time=pid)
		r.write("mixed")
	EOF
	pd-flame -q -o graph.svg mixed
	# One box of each kind. A path that was taken for the other kind would split one.
	same "$(grep -o '<title>.unknown. ([0-9,]*' graph.svg | tr -dc '0-9\n' | sort | xargs)" '17142 22858'
}

@test "pd-buildids counts the files of ended processes that have no build-id" {
	pd-buildids -H 60000.data 2>said
	named=$(grep -o ': /none/job[0-9]*: left out' said | sort -u | wc -l)
	more=$(sed -n 's/.*each of \([0-9]*\) more files of ended processes: left out.*/\1/p' said)
	same $((named + more)) 60001 # the path that comes back counts twice
}

@test "a build-id that is listed long after its file was hit is still asked for" {
	id=1234567890123456789012345678901234567890
	sed "\$i #buildid\t$id\t/none/job5009000" 60000.pd >late
	same "$(pd-buildids -q -H late)" "$id /none/job5009000"
}

@test "an inode is told again when its path comes back" {
	same "$(grep -c '^#inode.*/none/job5004000$' 60000.pd)" 2
}

@test "a BPF program keeps its name in stacks after its input has ended" {
	fixture <<-'EOF'
		r = Recording()
		r.event("e", sample_type=BASIC | CALLCHAIN)
		address = 0xFFFFFFFFC0000000
		r.ksymbol(address, 64, "bpf_prog_early")
		r.sample(address, mode=KERNEL, chain=[KERNEL_MARK, address])
		r.write("bpf.data")
	EOF
	pd-hist -q --format folded 15000.data bpf.data 60000.data | grep -x ':1;bpf_prog_early 1'
	pd-flame -q --min-width 0 15000.data bpf.data 60000.data >graph.svg
	grep -q bpf_prog_early graph.svg
}

@test "the unresolved samples of files that are gone are summed up" {
	run -0 --separate-stderr pd-hist -s symbol 60000.data
	has "$stderr" '[files of ended processes]: '
	has "$stderr" 'it was not found'
}

peak() {
	python3 -S -c 'import os, sys; print(os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)' "$@"
}

@test "four times the processes take no more memory" {
	[[ $(ldd "$PD_BUILD/bin/pd-cat") != *asan* ]] || skip "the sanitizer holds on to freed memory"
	for command in pd-resolve 'pd-hist -s symbol --children' 'pd-filter -c stays' 'pd-filter --dsos stays' \
		'pd-filter --where comm==dso||path~/x/' 'pd-buildids -H' 'pd-cat -b'; do
		# shellcheck disable=SC2086
		(($(peak $command -q -o out 60000.pd) * 2 < $(peak $command -q -o out 15000.pd) * 3)) || fail "$command grew"
	done
}

@test "eight times the inputs take no more memory" {
	[[ $(ldd "$PD_BUILD/bin/pd-cat") != *asan* ]] || skip "the sanitizer holds on to freed memory"
	fixture <<-'EOF'
		r = Recording()
		r.event("e")
		r.mmap(1, 1 << 30, 1 << 30, "/gone/program")
		for place in range(4000):
		    r.sample((1 << 30) + 256 * place)
		r.write("wide.data")
	EOF
	local -a few=(wide.data{,,,,,,,})
	local -a many=(wide.data{,,,,,,,}{,,,,,,,})
	(($(peak pd-hist -q -o out "${many[@]}") * 2 < $(peak pd-hist -q -o out "${few[@]}") * 3))
}
