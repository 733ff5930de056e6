# What perf.data says is missing, stale or made up.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

@test "off-CPU sums have no time, and all off-CPU periods are nanoseconds" {
	fixture <<-'EOF'
		for name, kind in ("new", BASIC | RAW | CGROUP), ("old", BASIC | CALLCHAIN | CGROUP), ("bare", BASIC):
		    r = Recording()
		    r.event("cpu-clock")
		    off = r.event("offcpu-time", config=10, sample_type=kind)
		    r.sample(0x10, pid=7, time=100 * 10**9)
		    for time in 102 * 10**9, 0xFFFFFFFF00000001:
		        r.sample(0x20, pid=7, time=time, event=off, period=750_000_000, word=55 * (name == "old"),
		                 raw=r.pack("ii", 7, 7) + r.words([750_000_000, 2, USER_MARK, 0x20, 55]))
		    r.write(name)
	EOF
	pd-cat -b -o copy new
	for file in new old bare copy; do
		same "$(pd-cat -F time $file | xargs)" '100.000000000 102.000000000 -'
		has "$(pd-cat --info $file)" $'duration\t2.000000000'
		has "$(pd-hist -q $file)" '1500000000 (1.500 s)'
	done
	same "$(pd-cat -F cgroup new | xargs)" '- 55 55'
	same "$(pd-cat -F cgroup old | xargs)" '- 55 55'
	has "$(pd-cat new | pd-cat -b | pd-cat --info)" $'duration\t2.000000000'
}

@test "a build-id flag that the kernel left on an inode is seen through" {
	fixture <<-'EOF'
		r = Recording()
		r.event("e")
		for major in 0, 8, 9, 254, 259:
		    r.mmap(7, 0x1000, 0x1000, f"/on{major}", mode=USER | 0x4000, inode=(major, 1, 99, 0))
		for size in 4, 8, 16, 20:
		    r.mmap(7, 0x1000, 0x1000, "/real", build_id="ab" * size)
		r.write("data")
	EOF
	same "$(pd-cat data | awk '$1 == "mmap" { print length($10) }' | xargs)" '1 1 1 1 1 8 16 32 40'
	same "$(pd-cat data | grep -c '^#inode')" 5
}

@test "cut lists of maps and faults of the hardware trace are told, by every route" {
	fixture <<-'EOF'
		r = Recording()
		r.event("e")
		r.mmap(7, 0x1000, 0x1000, "/app", mode=USER | 0x1000)
		for flags in 0, 1, 1 | 4, 8, 2:
		    r.sideband(11, r.words([0, 64, flags]), time=1)
		r.sideband(13, r.words([12]), 0x8000)
		r.sample(0x1000, pid=7, time=2)
		r.write("data")
		r.raw(72, bytes(104))
		r.write("undecoded")
	EOF
	pd-cat -q -o as-lines data
	pd-cat -q -b -o copy data
	pd-cat -q -b -o rebuilt as-lines
	for file in data as-lines copy rebuilt; do
		run -0 --separate-stderr pd-hist -s pid $file
		has "$stderr" 'gave up listing the mappings of 1 running process,'
		has "$stderr" '2 of 5 pieces of the hardware trace were truncated'
		has "$stderr" '1 of 5 pieces of the hardware trace have gaps'
		has "$stderr" '1 of 5 pieces of the hardware trace lost samples that collided'
		same "${#stderr_lines[@]}" 4
		has "$(pd-cat -q $file)" $'#info\tfiltered_by_bpf\t12\n'
	done
	run -0 --separate-stderr pd-cat undecoded
	has "$stderr" 'failed to decode the hardware trace in 1 place,'
}
