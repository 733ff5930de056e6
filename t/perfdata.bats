# Reading perf.data of every layout, age and byte order, from fixtures built byte by byte.

setup() {
	load common
	enter_sandbox
}

# rich FILE [KEYWORD=VALUE...]: two events that use every field of a sample.
rich() {
	fixture "$@" <<-'EOF'
		options = eval(f"dict({','.join(sys.argv[2:])})")
		pipe = options.pop("pipe", False)
		r = Recording(**options)
		every = (1 << 24) - 1 & ~READ
		a = r.event("cycles", type=HARDWARE, ids=[11, 12], sample_type=every & ~RAW, regs_user=0b101,
		            stack_user=16, regs_intr=0b11, branch_type=1 << 17)
		b = r.event("net:rx", type=TRACEPOINT, config=77, ids=[21], sample_type=BASIC | CPU | RAW)
		r.tracepoint(77, "net:rx", [("int length", 4), ("char device[4]", 4)])
		r.text(HOSTNAME, "web1")
		r.build_id("0123456789abcdef", "/bin/app")
		r.comm(7, "app", time=1)
		r.mmap(7, 0x1000, 0x1000, "/bin/app", inode=(8, 1, 99, 5), time=2)
		r.fork(7, 7, tid=8, time=3)
		r.ksymbol(0x9000, 0x100, "bpf_prog_x", time=3)
		r.sample(0x1010, pid=7, tid=8, time=4, period=5, cpu=6, id=12, addr=0xa, word=3,
		         chain=[USER_MARK, 0x1010, 0x1020], branches=[(0x1030, 0x1040, True)], regs=[1, 2],
		         stack=b"12345678")
		r.sample(0x9010, pid=7, time=5, event=b, mode=KERNEL, raw=bytes(8) + r.pack("i4s", -2, b"eth0"))
		r.lost(9, event=b, time=6)
		r.exit(7, time=7)
		r.write(sys.argv[1], pipe)
	EOF
}

# plain FILE [KEYWORD=VALUE...]: one event, with two samples in app and one in the kernel.
plain() {
	fixture "$@" <<-'EOF'
		options = eval(f"dict({','.join(sys.argv[2:])})")
		pipe = options.pop("pipe", False)
		r = Recording(**options)
		r.event("cpu-clock", sample_type=IP | TID | TIME | PERIOD)
		r.kernel()
		r.comm(7, "app")
		r.mmap(7, 0x1000, 0x1000, "/bin/app", old=True)
		r.sample(0x1010, pid=7, time=1, period=10)
		r.sample(0x1020, pid=7, time=2, period=20)
		r.sample(0xffffffff81000010, pid=7, time=3, period=30, mode=KERNEL)
		r.write(sys.argv[1], pipe)
	EOF
}

PLAIN=$'app\t/bin/app\t10\napp\t/bin/app\t20\napp\t[kernel.kallsyms]\t30'

@test "every field of a sample is found" {
	rich rich.data
	run -0 --separate-stderr pd-cat rich.data
	same "$(grep ^sample <<<"$output")" "$(tabs <<-'EOF'
		sample|0.000000004|6|7|8|cycles|5|u|1010|app|/bin/app|-|-|/bin/app;|u:1020;1010|addr=a|weight=3|data_src=3|transaction=3|phys_addr=3|cgroup=3|data_page_size=3|code_page_size=3|iregs=2:3:1,2|branches=1030/1040/M/0|regs=2:5:1,2|ustack=3132333435363738
		sample|0.000000005|0|7|7|net:rx|1|k|9010|app|bpf_prog_x|-|-|-|-|f.length=-2|f.device=eth0
	EOF
	)"
	has "$output" $'#buildid\t0123456789abcdef\t/bin/app'
	has "$output" $'lost\t0.000000006\t0\t0\t0\tnet:rx\t9'
}

@test "both layouts and both byte orders give the same lines" {
	rich native.data
	pd-cat -q native.data | sort >expected
	for options in 'pipe=True' 'order=">"' 'order=">",pipe=True'; do
		rich other.data "$options"
		pd-cat -q other.data | sort | diff expected -
	done
}

@test "a big-endian 32-bit writer's feature bitmap is understood" {
	rich wide.data 'order=">"'
	fixture <<-'EOF'
		data = bytearray(open("wide.data", "rb").read())
		data[72:80] = data[76:80] + data[72:76]
		open("narrow.data", "wb").write(data)
	EOF
	same "$(pd-cat -q narrow.data)" "$(pd-cat -q wide.data)"
}

# bats test_tags=slow
@test "the first magic, the short headers and attrs of any size are read" {
	for options in header_size={56,72,104}',magic=b"PERFFILE",attr_size=64' \
		'magic=b"PERFFILE",order=">",header_size=72' 'magic=b"PERFFILE",pipe=True' \
		attr_size={72,96,136,144,256}{,',pipe=True'}; do
		plain old.data "$options"
		run -0 pd-cat -F comm,path,period old.data
		same "$output" "$PLAIN"
	done
}

@test "tracepoints are named by the 2009 event_types table, not by this machine" {
	fixture <<-'EOF'
		r = Recording(magic=b"PERFFILE", header_size=72, attr_size=64)
		kind = IP | TID | ID | PERIOD
		switch = r.event("", type=TRACEPOINT, config=1, sample_type=kind, flags=())
		faults = r.event("", type=HARDWARE, config=1, sample_type=kind, flags=())
		r.event_types = [(1, "ancient:switch")]
		r.mmap(7, 0x400000, 0x1000, "/bin/app", offset=3, mode=0, old=True)
		r.sample(0x400010, pid=7, event=switch)
		r.sample(0x400010, pid=7, event=faults)
		r.write("2009.data")
	EOF
	same "$(pd-cat -F event,path 2009.data)" $'ancient:switch\t/bin/app\ninstructions:HG\t/bin/app'
	# The kernel gave the offset in pages.
	has "$(pd-cat 2009.data)" $'400000\t1000\t3000\tu'
}

@test "a tracepoint's name and fields survive a print format that cannot be parsed" {
	fixture <<-'EOF'
		r = Recording(names=False)
		r.event("", type=TRACEPOINT, config=900, sample_type=BASIC | RAW)
		r.tracepoint(900, "syscalls:sys_enter_write",
		             [("unsigned int fd", 4), ("__data_loc char[] text", 4), ("void * buf", 8),
		              ("unsigned char address[4]", 4), ("int pid", 4)], '"%s", }{ __what(REC->')
		r.sample(1, raw=bytes(8) + r.pack("IHHQ4Bi", 3, 32, 5, 0xbeef, 10, 0, 0, 1, 44) + b"a\tb;\0")
		r.write("trace.data")
	EOF
	run -0 pd-cat -F event,fd,text,buf,address,pid,f.pid trace.data
	same "$output" $'syscalls:sys_enter_write\t3\ta\\tb;\tbeef\t10,0,0,1\t1\t44'
}

# bats test_tags=slow
@test "a malformed tracepoint format costs only the names of the fields" {
	for declaration in '__data_loc char[ text' 'char text[4' 'char text[\x01]' 'char text["]' "char text[']"; do
		fixture "$declaration" <<-'EOF'
			r = Recording(names=False)
			r.event("", type=TRACEPOINT, config=900, sample_type=BASIC | RAW)
			r.tracepoint(900, "net:rx", [(sys.argv[1].encode().decode("unicode_escape"), 4)])
			r.sample(1, raw=bytes(8) + b"abc\0")
			r.write("trace.data")
		EOF
		run -0 --separate-stderr pd-cat -F event,raw trace.data
		same "$output" $'net:rx\t000000000000000061626300'
		has "$stderr" 'no usable format for net:rx'
	done
}

@test "events with no recorded name are named as perf names them" {
	fixture <<-'EOF'
		r = Recording(names=False)
		for type, config in (0, 5), (1, 4), (3, 0), (3, 0x10102), (3, 0x203), (4, 0x1a8):
		    r.sample(1, time=len(r.events) + 1, event=r.event("", type=type, config=config))
		r.write("nameless.data")
	EOF
	same "$(pd-cat -F event nameless.data)" "$(perf script -F event -i nameless.data | sed 's/^ *//; s/: *$//')"
}

@test "events are told apart by id, even with one config or one name" {
	fixture <<-'EOF'
		r = Recording(names=False)
		for number, kind in enumerate([HARDWARE, SOFTWARE, SOFTWARE]):
		    r.sample(1, time=number + 1, period=number + 1, event=r.event("", type=kind, config=0))
		r.write("three.data")
	EOF
	same "$(pd-cat -F event,period three.data)" $'cycles:HG\t1\ncpu-clock:HG\t2\ncpu-clock:HG#2\t3'
}

@test "records take effect in time order, across rounds" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles")
		r.comm(1, "first", time=1)
		for time in 10, 40:
		    r.sample(1, time=time)
		r.round()
		r.sample(1, time=50)
		r.comm(1, "second", time=20)
		r.sample(1, time=30)
		r.round()
		r.sample(1, time=45)
		r.sample(2, time=50)
		r.write("rounds.data")
	EOF
	same "$(pd-cat -F time,ip,comm rounds.data | sed 's/0.0*//' | xargs)" \
		"10 1 first 30 1 second 40 1 second 45 1 second 50 1 second 50 2 second"
}

@test "fork copies maps, exec drops them, and a new map cuts an old one" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles")
		r.comm(1, "shell", time=1)
		r.mmap(1, 0x1000, 0x3000, "/bin/shell", time=2)
		r.fork(2, 1, time=3)
		r.mmap(1, 0x2000, 0x1000, "/lib/new.so", time=4)
		for ip in 0x1fff, 0x2000, 0x3000, 0x4000:
		    r.sample(ip, pid=1, time=5)
		r.sample(0x2000, pid=2, time=6)
		r.comm(2, "child", exec=True, time=7)
		r.sample(0x2000, pid=2, time=8)
		r.mmap(2, 0x8000, 0x1000, "//anon", time=9)
		r.exit(2, time=10)
		r.sample(0x8000, pid=2, time=11)
		r.sample(0x2000, pid=3, time=12)
		r.write("tasks.data")
	EOF
	expected=$(tabs <<-'EOF'
		shell|shell
		shell|new.so
		shell|shell
		shell|[unknown]
		shell|shell
		child|[unknown]
		child|[JIT] tid 2
		:3|[unknown]
	EOF
	)
	same "$(pd-cat -F comm,dso tasks.data)" "$expected"
	# The same from the other lines alone, and from perf.data made of those.
	pd-cat tasks.data | awk -F'\t' -v OFS='\t' '$1 == "sample" { $10 = $11 = "-" } 1' >bare.pd
	same "$(pd-cat -F comm,dso bare.pd)" "$expected"
	same "$(pd-cat -b bare.pd | pd-cat -F comm,dso)" "$expected"
}

@test "leader sampling gives a sample for each counter that moved" {
	fixture <<-'EOF'
		r = Recording()
		for name in "cycles", "misses":
		    r.event(name, sample_type=BASIC | READ, read_format=READ_GROUP | READ_ID)
		for time, values in enumerate([(100, 7), (250, 7), (300, 9), (0, 9), (20, 9)], 1):
		    r.sample(1, time=time, counters=list(enumerate(values, 1)))
		r.write("leader.data")
	EOF
	same "$(pd-cat -F event,period leader.data | xargs)" "cycles 100 misses 7 cycles 150 cycles 50 misses 2 cycles 20"
}

@test "deferred user frames join the samples that wait for them" {
	fixture <<-'EOF'
		r = Recording(attr_size=144)
		r.event("cycles", sample_type=BASIC | CALLCHAIN, flags=(SAMPLE_ID_ALL, DEFER_CALLCHAIN))
		def waiting(ip, pid, cookie):
		    r.sample(ip, pid=pid, time=ip, mode=KERNEL, chain=[KERNEL_MARK, ip, DEFERRED_MARK, cookie])
		waiting(1, 7, 0xc1)
		waiting(2, 8, 0xc1)
		waiting(3, 7, 0xc1)
		r.user_frames(0xc1, [0x1010, 0x1020], pid=7, time=4)
		waiting(5, 8, 0xc2)
		r.exit(8, time=6)
		r.comm(8, "successor", time=7)
		r.write("deferred.data")
	EOF
	expected=$'1\tu:1020;1010;k:1\n3\tu:1020;1010;k:3\n2\tk:2\n5\tk:5'
	same "$(pd-cat -F ip,stack_ips deferred.data)" "$expected"
	lacks "$(pd-cat -F comm deferred.data)" successor
	pd-cat -b -o joined.data deferred.data
	same "$(pd-cat -F ip,stack_ips joined.data)" "$expected"
	same "$(perf script -i joined.data -F ip --max-stack 9 | xargs)" "1 1010 1020 2 3 1010 1020 5"
}

@test "off-CPU samples take task, period and stack from their payload" {
	fixture <<-'EOF'
		r = Recording()
		r.event("offcpu-time", config=10, sample_type=BASIC | RAW)
		r.comm(7, "sleeper")
		r.sample(1, pid=99, raw=r.pack("ii", 7, 7) + r.words([5000, 3, USER_MARK, 0x10, 0x20, 0]))
		r.write("off.data")
	EOF
	same "$(pd-cat -F comm,period,ip,stack_ips off.data)" $'sleeper\t5000\t10\tu:20;10'
}

@test "guest and hypervisor samples keep their modes and never use the host's maps" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles", sample_type=BASIC | CALLCHAIN)
		r.kernel(0x1000, 0x1000)
		r.mmap(1, 0x1000, 0x1000, "/bin/qemu")
		r.mmap(0, 0x1000, 0x1000, "[guest.kernel.kallsyms]_text", mode=GUEST_KERNEL, old=True)
		r.sample(0x1010, mode=GUEST_KERNEL, chain=[GUEST_KERNEL_MARK, 0x1010, GUEST_USER_MARK, 0x1020])
		r.sample(0x1010, mode=GUEST_USER)
		r.sample(0x1010, mode=HYPERVISOR)
		r.write("guest.data")
	EOF
	same "$(pd-resolve -q guest.data | pd-cat -F mode,path,symbol,stack_ips)" "$(tabs <<-'EOF'
		gk|[guest.kernel.kallsyms]|[unknown]|gu:1020;gk:1010
		gu|[unknown]|[unknown]|-
		h|[unknown]|[unknown]|-
	EOF
	)"
}

@test "hardware traces and unknown records are skipped, and said to be" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles")
		r.raw(71, r.words([24, 0, 0, 0, 0]), payload=b"\xff" * 24)
		r.raw(200, bytes(8))
		r.raw(23, bytes(40))
		r.sample(0x10)
		r.write("odd.data")
	EOF
	run -0 --separate-stderr pd-cat -F ip odd.data
	same "$output" 10
	has "$stderr" "skipped 24 bytes of hardware trace, which pd does not decode"
	has "$stderr" "unknown type 200 (2 unknown records in total)"
}

# bats test_tags=slow
@test "a record may straddle compressed records of either kind" {
	fixture <<-'EOF'
		import subprocess
		for kind in 81, 83:
		    r = Recording()
		    r.event("cycles")
		    for time in range(1, 20001):
		        r.sample(time * 0x9e3779b97f4a7c15, time=time, period=time)
		    packed = subprocess.check_output("zstd", input=b"".join(r.records))
		    r.records = []
		    for at in range(0, len(packed), 1001):
		        piece = packed[at:at + 1001]
		        r.raw(kind, piece if kind == 81 else padded(r.words([len(piece)]) + piece))
		        r.round()
		    r.write(f"{kind}.data")
	EOF
	pd-cat -F period 81.data | cmp - <(seq 20000)
	pd-cat -F period 83.data | cmp - <(seq 20000)
}

@test "gzip, zstd and pipes may carry either form" {
	plain file.data
	plain pipe.data pipe=True
	pd-cat file.data >lines.data
	for form in file pipe lines; do
		for wrap in cat gzip zstd; do
			$wrap <$form.data >wrapped
			same "$(pd-cat -F comm,path,period wrapped)" "$PLAIN"
			same "$($wrap <$form.data | pd-cat -F comm,path,period)" "$PLAIN"
		done
	done
}

@test "recordings joined with cat are all read" {
	plain file.data
	plain pipe.data pipe=True
	pd-cat -b -o ours.data file.data
	for first in file pipe ours; do
		for second in file pipe ours; do
			cat $first.data $second.data >both.data
			run -0 pd-cat -F comm,path,period both.data
			same "$output" "$PLAIN"$'\n'"$PLAIN"
			same "$(cat $first.data $second.data | pd-cat)" "$(pd-cat $first.data $second.data | grep -v ^#info.input)"
		done
	done
}

@test "anything else joined to a recording is reported" {
	plain file.data
	plain pipe.data pipe=True
	pd-cat file.data >lines.data
	for pair in 'file lines' 'pipe lines' 'lines file'; do
		cat "${pair% *}.data" "${pair#* }.data" >both.data
		run --separate-stderr pd-cat -F comm,path,period both.data
		same "$output" "$PLAIN"
		same "$status" 3
		has "$stderr" "pd-cat: both.data"
	done
}

# bats test_tags=slow
@test "the files of a --threads directory are merged by time" {
	fixture <<-'EOF'
		import os
		os.mkdir("threads")
		r = Recording()
		r.event("cycles")
		r.features[DIRECTORY] = r.words([1])
		r.comm(1, "app")
		r.write("threads/data")
		for ring in range(4):
		    r.records = []
		    for time in range(ring + 1, 60001, 3) if ring < 3 else ():
		        r.sample(1, time=time, period=time)
		    open(f"threads/data.{ring}", "wb").write(r.data(0))
	EOF
	run -2 pd-hist threads -o threads/data
	run -2 pd-cat -b threads/ -o ./threads/data.0
	run -2 pd-hist threads/data -o threads/data.1
	pd-cat -b threads -o data
	touch data.1
	pd-cat -F period data -o data.1 # a plain recording has no parts
	cmp data.1 <(seq 60000)
	pd-cat -F time threads -o threads/data.txt
	pd-cat -F period threads | cmp - <(seq 60000)
	run -3 pd-cat threads/data
	has "$output" "give the directory"
	echo 'a report was written over this file' >threads/data.1
	run -3 --separate-stderr pd-cat -F period threads
	has "$stderr" "threads/data.1: offset 0x0: record needs"
	rm threads/data.1
	run -3 --separate-stderr pd-cat -F period threads
	same "${#lines[@]} $stderr" "40000 pd-cat: threads: data.1 is missing, so its samples are lost"
}

# bats test_tags=slow
@test "more ids than one record holds stay one event" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles", ids=list(range(1, 20001)))
		r.event("misses", ids=[30000])
		r.sample(1, id=20000)
		r.sample(1, id=30000)
		r.write("many.data")
	EOF
	same "$(pd-cat -b many.data | pd-cat | cut -f1,2,6 | grep -o '#event\|cycles\|misses' | xargs)" \
		"#event cycles #event misses cycles misses"
}

@test "a build that was replaced during the recording is not given the last one's id" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles")
		for pid in 1, 2:
		    r.build_id("abcd", "/bin/app")
		    r.mmap(pid, 0x1000, 0x1000, "/bin/app", inode=(8, 1, 100 + pid, 0), time=pid)
		r.write("rebuilt.data")
	EOF
	expected=$(printf '1\t%040d\n2\tabcd' 0)
	for route in 'pd-cat' 'pd-cat -b | pd-cat' 'pd-cat | pd-cat -b | pd-cat'; do
		same "$(bash -c "$route" <rebuilt.data | grep ^mmap | cut -f4,10)" "$expected"
	done
}

@test "a program called vmlinux is not the kernel, and a kernel listed by its file is" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles")
		r.build_id("aaaa", "/boot/vmlinux-6", mode=KERNEL)
		r.build_id("bbbb", "/bin/vmlinux-tool")
		r.kernel()
		r.mmap(1, 0x1000, 0x1000, "/bin/vmlinux-tool")
		r.write("two.data")
	EOF
	for route in 'pd-cat' 'pd-cat -b | pd-cat' 'pd-cat | pd-cat -b | pd-cat'; do
		same "$(bash -c "$route" <two.data | grep ^mmap | cut -f10 | xargs)" "aaaa bbbb"
	done
}

# bats test_tags=live
@test "the counts of perf stat record are said to be skipped" {
	needs_recording
	perf stat record -e task-clock,page-faults -o counts.data true 2>/dev/null
	run -0 pd-cat -F period counts.data
	same "$output" "pd-cat: counts.data: skipped the counts of perf stat; perf stat report shows them"
}

@test "a build-id that follows its mapping does not pass to the next file at that path" {
	fixture <<-'EOF'
		r = Recording()
		r.event("cycles", flags=())
		for pid, inode in (1, 5), (2, 6), (3, 6), (4, 5):
		    r.mmap(pid, 0x1000, 0x1000, "/bin/app", inode=(8, 1, inode, 0))
		    if pid < 3:
		        r.build_id(f"{pid}" * 4, "/bin/app")
		        r.raw(67, *r.build_ids.pop())
		r.write("late.data", pipe=True)
	EOF
	same "$(pd-cat late.data | grep ^mmap | cut -f10 | xargs)" "- - 2222 1111"
}
