# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

# Reads `NANOSECONDS TID EVENT [FIELD...]`, or whole lines with `|`, and prints a stream.
samples() {
	awk '/[|]/ { print; next }
		{ printf "sample|%.9f|0|%d|%d|%s|1|u|-|app|-|-|-|-|-", $1 / 1e9, $2, $2, $3
		  for (i = 4; i <= NF; i++) printf "|%s", $i
		  print "" }' | stream
}

spans() {
	pd-span "$@" 2>said | pd-cat -F call,period | tr '\t\n' ' ,'
}

@test "a span has the end's time and the fields of both, also with -b" {
	samples >in <<-'EOF'
		#event|syscalls:sys_enter_read|addresses=buf
		10 1 syscalls:sys_enter_read f.__syscall_nr=0 f.buf=401000 x=1
		12 1 other
		25 1 syscalls:sys_exit_read f.__syscall_nr=0 f.ret=3 x=2
	EOF
	pd-span in >out
	has "$(<out)" $'#event\tspan\tunit=ns'
	same "$(grep ^sample out | cut -f 2,6,7,16- | tr '\t' ' ')" '0.000000012 other 1
0.000000025 span 15 call=read f.__syscall_nr=0 f.buf=0x401000 x=1 f.ret=3 end.x=2'
	same "$(pd-span -b in | pd-cat -F period,call,end.x | tail -n 1)" $'15\tread\t2'
}

@test "numbers are named by the architecture and the thread's width, or not at all" {
	for case in 'x86_64 close 7,read 2,' 'aarch64 io_cancel 7,read 2,'; do
		samples >in <<-EOF
			#info|arch|${case%% *}
			mmap|0|0|1|1|7f0000000000|1000|0|u|-|[vdso]
			mmap|0|0|2|2|f7000000|1000|0|u|-|[vdso]
			1 1 raw_syscalls:sys_enter f.id=3
			8 1 raw_syscalls:sys_exit f.id=3
			11 2 raw_syscalls:sys_enter f.id=3
			13 2 raw_syscalls:sys_exit f.id=3
			21 3 raw_syscalls:sys_enter f.id=3
			22 3 raw_syscalls:sys_exit f.id=3
		EOF
		same "$(spans in)" "${case#* }syscall_3 1,"
		has "$(<said)" '1 system calls are shown by number'
	done
}

@test "probes nest and recurse, and the stack pointer sees through longjmp" {
	samples >in <<-'EOF'
		#info|arch|x86_64
		1 1 probe_a:f
		2 1 uprobe:./a:g
		3 1 probe_a:f
		9 1 uretprobe:./a:g
		20 1 probe_a:f__return
		30 2 probe_a:f regs=2:80:1000
		31 2 probe_a:f regs=2:80:f00
		32 2 probe_a:f regs=2:80:e00
		36 2 probe_a:f__return regs=2:80:f08
		40 2 probe_a:f__return regs=2:80:1008
	EOF
	same "$(spans in)" 'g 7,f 19,f 5,f 10,'
	same "$(<said)" 'pd-span: beginnings with no end: 2'
}

@test "nothing is paired across a loss, and a call recorded twice counts once" {
	samples >in <<-'EOF'
		1 1 syscalls:sys_enter_read
		lost|0.000000005|0|1|1|syscalls:sys_exit_read|2
		9 1 syscalls:sys_exit_read
		10 1 syscalls:sys_enter_read
		11 1 raw_syscalls:sys_enter f.id=0
		14 1 syscalls:sys_exit_read
		16 1 raw_syscalls:sys_exit f.id=0
	EOF
	same "$(spans --arch x86_64 in)" 'read 4,'
	has "$(<said)" 'among the lost samples: 1'
	has "$(<said)" 'ends with no beginning: 1'
}

@test "--from, --to and --by pair anything, in bounded memory" {
	printf '%s\n' '1 1 a k=x' '2 1 a k=y' '5 2 b j=y' '9 3 b j=x' | samples >in
	same "$(spans --from a --to b --by k=j in)" 'a 3,a 8,'
	same "$(spans --from a --to a in)" 'a 1,- 1,- 1,'
	run -3 pd-span --from a --to b --by k in
	run -2 pd-span --from a in
	seq 100000 | sed 's/.*/& 1 a k=&/' | samples >many
	run -3 pd-span --from a --to a --by k -o out many
	has "$output" 'too many were waiting'
}

@test "perf script's text gives spans" {
	cat >in <<-'EOF'
		              sh 22555 [001]  3054.955226: raw_syscalls:sys_enter: NR 12 (0, 7fff6d3d8afc, 0, 37f, 0, 0)
		              sh 22555 [001]  3054.955231:  raw_syscalls:sys_exit: NR 12 = 5
	EOF
	same "$(spans in)" 'syscall_12 5000,'
	same "$( (echo '# arch : x86_64' && cat in) | spans)" 'brk 5000,'
}

# bats test_tags=live
@test "a real sleep is timed, and a 32-bit program's calls have their own names" {
	needs_tracepoints
	echo 'int getppid(void); int main(void) { return !getppid(); }' | gcc -m32 -x c -o narrow -
	./narrow || skip "this kernel runs no 32-bit programs"
	with_tracefs pd-record -q -e 'raw_syscalls:*' -o calls.data -- sh -c 'sleep 0.1; ./narrow'
	pd-span calls.data >out
	same "$(pd-cat -F call --where 'comm == "sleep" && period >= 100ms && call ~ /sleep/' out)" clock_nanosleep
	same "$(pd-cat -F f.id --where 'comm == "narrow" && call == "getppid"' out)" 64
}

# bats test_tags=live
@test "pd-record's probes pair rightly when a recursion is left by longjmp" {
	needs_root
	[[ -d /sys/bus/event_source/devices/uprobe ]] || skip "needs a kernel with uprobes"
	gcc -x c -o jumps - <<-'EOF'
		#include <setjmp.h>
		#include <unistd.h>
		jmp_buf back;
		void f(int depth) {
			if (depth == 2)
				longjmp(back, 1);
			if (depth) {
				f(2);
			} else if (!setjmp(back)) {
				usleep(100000);
				f(1);
			}
		}
		int main(void) { f(0); }
	EOF
	for stacks in -q -g --call-graph=dwarf; do
		pd-record -q "$stacks" -e uprobe:./jumps:f -e uretprobe:./jumps:f -o p.data -- ./jumps
		pd-span p.data >out 2>said
		same "$(<said)" 'pd-span: beginnings with no end: 2'
		same "$(pd-cat -F call --where 'period >= 100ms' out)" f
		same "$(pd-cat p.data | spans)" "$(spans p.data)"
		[[ $stacks == -q ]] || has "$(pd-cat -F stack out)" 'main;f'
		[[ $stacks == *dwarf ]] || lacks "$(<out)" regs=
	done
	pd-record -q -e uprobe:./jumps:f -o p.data -- ./jumps
	lacks "$(pd-cat p.data)" regs=
}

@test "fields are joined by their whole names, however long the lines" {
	local long=a_name_that_is_longer_than_one_block_of_sixteen
	printf '%s\n' "1 1 a recall=1 x=k=2 count=1 $long=3 xk=4 z=5" "2 1 b k=6 $long=7 z=8 call=9" | samples >in
	same "$(pd-span --from a --to b in | grep ^sample | cut -f 16- | xargs)" \
		"call=a recall=1 x=k=2 $long=3 xk=4 z=5 k=6 end.$long=7 end.z=8 end.call=9"
}

# Many calls of threads that overlap, with all that the short cut for perf.data must leave alone
# scattered among them. `expected` gets the number and the time of the calls of each name.
busy_threads() {
	fixture "$@" <<-'EOF'
		import collections, random
		random.seed(1)
		NAMES = {10: {0: "read", 1: "write", 59: "execve", 15: "rt_sigreturn", 999: "syscall_999"},
		         20: {3: "read", 4: "write", 11: "execve", 119: "sigreturn", 999: "syscall_999"}}
		r = Recording()
		r.text(ARCH, "x86_64")
		parts = BASIC | CPU | RAW | (CALLCHAIN if sys.argv[1] == "stacks" else 0)
		enter, leave = (r.event(f"raw_syscalls:sys_{name}", type=TRACEPOINT, config=n, sample_type=parts)
		                for n, name in enumerate(["enter", "exit"], 1))
		other = r.event("cpu-clock")
		r.tracepoint(1, enter.name, [("long id", 8), ("unsigned long args[6]", 48)])
		r.tracepoint(2, leave.name, [("long id", 8), ("long ret", 8)])
		r.kernel()
		for pid, vdso in (10, 0x7F0000000000), (20, 0xF7000000):
		    r.comm(pid, f"app{pid}")
		    r.mmap(pid, vdso, 0x1000, "[vdso]")
		    r.mmap(pid, 0x1000, 0x1000, f"/app{pid}")
		inside, sums = {}, collections.Counter()
		for time in range(1, 30000):
		    pid, tid = random.choice(4 * [(10, 10)] + [(10, 11), (10, 11 + 1024), (20, 20)])
		    luck, where = random.randrange(100), dict(pid=pid, tid=tid, time=time, cpu=tid % 2, mode=KERNEL)
		    where.update(ip=0xFFFFFFFF81000010 if time % 5 else 0x10, chain=[USER_MARK, 0x1010][:2 * (time % 2)])
		    if luck == 0:
		        r.sample(event=other, **where)
		    elif time % 997 == 0:
		        r.comm(pid, f"at{time}", tid=tid, time=time)
		    elif (tid not in inside) != (luck == 1):
		        number = random.choices(list(NAMES[pid]), [20, 20, 1, 1, 1])[0]
		        arguments = [random.choice([0, 0, 0, 0, 0, 0, 0, 7, 2**64 - 1]) for _ in range(6)]
		        r.sample(event=enter, raw=bytes(8) + r.words([number] + arguments), **where)
		        inside[tid] = number, time
		    else:
		        number, start = inside.pop(tid, (0, None))
		        name = NAMES[pid].get(number, "")
		        told = -1 if name.endswith("sigreturn") else number + (luck == 2)
		        r.sample(event=leave, raw=bytes(8) + r.pack("qq", told, luck - 9), **where)
		        if start and (told in (number, -1) or name == "execve"):
		            sums[name, "calls"] += 1
		            sums[name, "time"] += time - start
		    if time % 40 == 0 and time < 15000:
		        r.round()
		r.write("busy.data")
		r.write("piped.data", True)
		with open("expected", "w") as expected:
		    for name in sorted({name for name, _ in sums}):
		        print(sums[name, "calls"], sums[name, "time"], name, sep="\t", file=expected)
	EOF
}

@test "perf.data gives the spans that its lines give, however its threads overlap" {
	for kind in flat stacks; do
		busy_threads $kind
		pd-cat busy.data | pd-span 2>lines.said | grep ^sample >lines
		pd-span busy.data 2>said >spans
		grep ^sample spans | cmp - lines
		same "$(grep 'with no [eb]' said)" "$(grep 'with no [eb]' lines.said)"
		pd-span -q - < <(cat piped.data) | grep ^sample | cmp - lines
		same "$(pd-hist -q -e span -s call --format tsv spans | tail -n +2 | cut -f 3- | sort -k 3)" "$(<expected)"
		same "$(pd-span -q -b busy.data | pd-cat -F time,tid,comm,period,call,f.args,f.ret | cksum)" \
			"$(pd-cat -F time,tid,comm,period,call,f.args,f.ret spans | cksum)"
	done
}

@test "calls are paired when their callers come later, or never" {
	fixture <<-'EOF'
		r = Recording()
		r.text(ARCH, "x86_64")
		enter, leave = (r.event(f"raw_syscalls:sys_{name}", type=TRACEPOINT, config=n, sample_type=BASIC | RAW | CALLCHAIN,
		                        flags=(SAMPLE_ID_ALL, DEFER_CALLCHAIN)) for n, name in enumerate(["enter", "exit"], 1))
		r.tracepoint(1, enter.name, [("long id", 8), ("unsigned long args[6]", 48)])
		r.tracepoint(2, leave.name, [("long id", 8), ("long ret", 8)])
		for time, event, chain in (1, enter, []), (3, leave, []), (10, enter, [DEFERRED_MARK, 1]), (11, enter, [DEFERRED_MARK, 2]), (15, leave, []):
		    r.sample(1, event=event, time=time, chain=chain, raw=bytes(64))
		r.write("late.data")
	EOF
	same "$(spans --arch x86_64 late.data)" 'read 2,read 5,'
}

@test "calls are named by the architecture that was given last" {
	samples >in <<-'EOF'
		#info|arch|x86_64
		mmap|0|0|1|1|7f0000000000|1000|0|u|-|[vdso]
		1 1 raw_syscalls:sys_enter f.id=1
		2 1 raw_syscalls:sys_exit f.id=1
		#info|arch|aarch64
		3 1 raw_syscalls:sys_enter f.id=1
		5 1 raw_syscalls:sys_exit f.id=1
	EOF
	same "$(spans in)" 'write 1,io_destroy 2,'
}
