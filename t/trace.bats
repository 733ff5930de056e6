# The field `trace`: tracepoints as their print formats spell them.
# bats file_tags=slow

load common

setup() {
	enter_sandbox
}

# bats test_tags=live
@test "real tracepoints read as in perf script, by every route" {
	needs_tracepoints
	with_tracefs perf record -q -N --no-bpf-event -o t.data -e 'kmem:kmalloc,kmem:mm_page_alloc,raw_syscalls:*' \
		-e 'sched:sched_process_*,timer:hrtimer_start,signal:*,syscalls:sys_enter_openat' \
		-- sh -c 'sleep 0.01; kill -WINCH $$; ls >/dev/null'
	pd-cat -F trace t.data | grep -v '^#' >ours
	perf script -i t.data -F trace:trace | sed 's/^ *//; s/ *$//' >perfs
	diff perfs ours | head
	pd-resolve --trace t.data >lines
	pd-resolve --trace -b -o again.data t.data
	pd-cat -b -o made.data lines
	pd-cat --format perf-script lines >text
	pd-cat --format perf-script made.data >made.text
	for route in lines again.data made.data text made.text; do
		pd-cat -F trace "$route" | grep -v '^#' | diff ours -
	done
	lacks "$(pd-resolve t.data)" trace=
}

# spells FORMAT...: the trace of one payload under each format.
spells() {
	fixture "$@" <<-'END'
		r = Recording()
		payload = bytes(8) + r.pack("iI", -3, 0x15) + b"ab\tc\0xyz" + bytes([10, 0, 0, 1]) + bytes(8)
		for number, text in enumerate(sys.argv[1:], 1):
		    event = r.event(f"a:e{number}", type=TRACEPOINT, config=number, sample_type=BASIC | IDENTIFIER | RAW)
		    r.tracepoint(number, f"a:e{number}", [("int n", 4), ("unsigned int u", 4), ("char s[8]", 8), ("u8 a[4]", 4)], text)
		    r.sample(1, event=event, time=number, raw=payload)
		r.write("f.data")
	END
	pd-cat -F trace f.data | grep -v '^#'
}

@test "a format is worked out as C would" {
	same "$(spells '"%d %u %hhx|%-4d|%05d|%#x %c%%", REC->n, REC->n, REC->n, REC->n, REC->n, REC->u, 65' \
		'"%s %d %d", REC->n < 0 ? "a" "b" : REC->s, 1 + 2 * REC->u - 4 - 1, (u8)~REC->u >> 1' \
		'"%s %s", __print_flags(REC->u, "|", { 1, "A" }, { UNKNOWN, "B" }, { 1 << 2, "C" }), __print_symbolic(REC->n, { -3, "D" })' \
		'"%.3s %pI4 %s %d", REC->s, REC->a, __print_hex(REC->a, 99), REC->a[3]')" \
		'-3 4294967293 fd|-3  |-0003|0x15 A%
ab 38 117
A|C|0x10 D
ab\t 10.0.0.1 0a 00 00 01 1'
}

@test "what has no value is ?, and a malformed format gives the fields" {
	local deep long
	deep=$(printf '(%.0s' {1..20000}) long=$(printf 'REC->n+%.0s' {1..5000})
	same "$(spells '"%d %d %d %d %d %pU %u", REC->n / (REC->u - 21), REC->a[4], REC->a[REC->n], in_kernel(REC->n), REC->absent, REC->a, REC->u')" \
		'? ? ? ? ? ? 21'
	same "$(spells '"%s"' '"%n", 1' '"open' "\"%d\", $deep" "\"%d\", ${long}1" | uniq -c | awk '{ $1 = $1; print }')" \
		'5 n=-3 u=21 s=ab\tc a=10,0,0,1'
}

@test "the perf-script export gives back a trace that needs escapes" {
	spells '"%s\\\n!", REC->s' >direct
	pd-resolve -q --trace f.data | pd-cat --format perf-script >text
	same "$(pd-cat -F trace text | grep -v '^#')" 'ab\tc\\\n!'
}

@test "samples of one tracepoint at one address keep their own threads' names and modes" {
	fixture <<-'EOF'
		r = Recording()
		event = r.event("test:hit", type=TRACEPOINT, config=1, sample_type=BASIC | RAW)
		r.tracepoint(1, event.name, [("long id", 8)])
		for pid in 1, 2:
		    r.comm(pid, f"app{pid}")
		r.mmap(2, 0x1000, 0x1000, "/app")
		r.comm(2, "renamed", time=55)
		for n, (pid, ip, mode) in enumerate([(1, 0x1010, USER), (1, 0x1010, USER), (1, 0x1010, KERNEL), (1, 0x1020, KERNEL),
		                                     (2, 0x1020, USER), (2, 0x1020, USER)], 1):
		    r.sample(ip, pid=pid, time=10 * n, mode=mode, raw=bytes(8) + r.pack("q", n))
		r.write("in.data")
	EOF
	same "$(pd-cat in.data | awk -F'\t' '/^sample/ { print $8, $9, $10, $11, $16 }')" 'u 1010 app1 [unknown] f.id=1
u 1010 app1 [unknown] f.id=2
k 1010 app1 [unknown] f.id=3
k 1020 app1 [unknown] f.id=4
u 1020 app2 /app f.id=5
u 1020 renamed /app f.id=6'
}
