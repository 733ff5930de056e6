# pd-buildids: the builds that a recording names, those that it touched, and those not here.
# shellcheck disable=SC2154  # run sets $stderr

load common
load archive

setup() {
	enter_sandbox
	A=$(id_of aa) B=$(id_of bb) C=$(id_of cc)
}

# One sample in /leaf, called from /caller; /idle is only mapped.
three_files() {
	stream <<-EOF
		mmap|1|0|7|7|1000|1000|0|u|$A|/leaf
		mmap|1|0|7|7|2000|1000|0|u|$B|/idle
		mmap|1|0|7|7|3000|1000|0|u|$C|/caller
		sample|2|0|7|7|cpu-clock|1|u|1100|app|/leaf|-|-|/caller;/leaf|3100;1100
	EOF
}

@test "every build is listed once, by path" {
	three_files >in
	same "$(pd-buildids in in)" "$C /caller"$'\n'"$B /idle"$'\n'"$A /leaf"
}

@test "--with-hits counts callers, and --with-hits=ip does not" {
	three_files >in
	pd-cat -b in >in.data
	for input in in in.data; do
		same "$(pd-buildids --with-hits "$input")" "$C /caller"$'\n'"$A /leaf"
		same "$(pd-buildids -H "$input")" "$C /caller"$'\n'"$A /leaf"
		same "$(pd-buildids --with-hits=ip "$input")" "$A /leaf"
	done
}

@test "--with-hits counts both ends of a branch, and a variable in a file or its .bss" {
	for pair in "branches=2100/1100/P/0=$B /idle" "branches=1100/1200/P/0,1100/3100/M/0=$C /caller" \
		"addr=2100=$B /idle" "addr=4100=$C /caller"; do
		stream >in <<-EOF
			mmap|1|0|7|7|1000|1000|0|u|$A|/leaf
			mmap|1|0|7|7|2000|1000|0|u|$B|/idle
			mmap|1|0|7|7|3000|1000|0|u|$C|/caller
			mmap|1|0|7|7|4000|1000|0|u|-|//anon
			mmap|1|0|7|7|8000|1000|0|u|-|/database
			sample|2|0|7|7|cpu-clock|1|u|1100|app|/leaf|-|-|-|-|${pair%=*}
			sample|3|0|7|7|cpu-clock|1|u|1100|app|/leaf|-|-|-|-|addr=8100
		EOF
		same "$(pd-buildids -H in 2>&1)" "${pair##*=}"$'\n'"$A /leaf"
		same "$(pd-buildids --with-hits=ip in)" "$A /leaf"
	done
}

@test "--with-hits finds branches and data addresses in perf.data" {
	fixture <<-'EOF'
		r = Recording()
		r.event("e", sample_type=BASIC | ADDR | BRANCH_STACK)
		for number, name in enumerate(["own", "target", "data", "idle"], 1):
		    r.mmap(7, number << 12, 0x1000, f"/{name}", build_id=f"0{number}" * 20, time=1)
		r.sample(0x1000, pid=7, time=2, addr=0x3000, branches=[(0x1000, 0x2000)])
		r.write("data")
	EOF
	same "$(pd-buildids -H data | cut -d' ' -f2 | xargs)" '/data /own /target'
}

@test "of two builds at one path, only the one that was hit is listed" {
	stream >in <<-EOF
		mmap|1|0|7|7|1000|1000|0|u|$A|/app
		mmap|1|0|8|8|1000|1000|0|u|$B|/app
		mmap|1|0|9|9|1000|1000|0|u|$C|/app
		sample|2|0|8|8|cpu-clock|1|u|1100|app|/app|-|-|-|-
	EOF
	same "$(pd-buildids -H in)" "$B /app"
}

@test "a hit in one input says nothing of the same path in another" {
	three_files >first
	stream <<<"mmap|1|0|7|7|1000|1000|0|u|$B|/leaf" >second
	same "$(pd-buildids --with-hits=ip first second)" "$A /leaf"
	same "$(pd-buildids --with-hits=ip second first)" "$A /leaf"
}

@test "a sample in the kernel is no hit for a program that is named like one" {
	stream >in <<-EOF
		mmap|1|0|7|7|1000|1000|0|u|$A|/bin/vmlinux-tool
		sample|2|0|7|7|cpu-clock|1|k|ffffffff81000110|app|[kernel.kallsyms]|-|-|-|-
	EOF
	run -0 pd-buildids -q -H in
	same "$output" ""
}

@test "an id that comes after its samples still counts" {
	stream >in <<-EOF
		sample|2|0|7|7|cpu-clock|1|u|1100|app|/app|main|-|-|-
		#buildid|$A|/app
		#buildid|$B|/idle
	EOF
	same "$(pd-buildids -H in)" "$A /app"
}

@test "a hit file with no id is left out with a warning, which --strict makes a loss" {
	three_files | sed "s/$A/-/" >in
	run -0 --separate-stderr pd-buildids -H in
	same "$output" "$C /caller"
	has "$stderr" "/leaf: left out, as the input has no build-id for it"
	run -3 pd-buildids -H --strict in
}

@test "a path stays on one line" {
	same "$(stream <<<"#buildid|$A|/a b\\nc" | pd-buildids)" "$A /a b\\nc"
}

@test "--missing keeps what is neither at its path nor stored, from a recording or a list" {
	library here.so "$A"
	library stored.so "$B"
	pd-archive --store <<<"$B $PWD/stored.so"
	cp here.so rebuilt.so
	rm stored.so
	stream >in <<-EOF
		#buildid|$A|$PWD/here.so
		#buildid|$B|$PWD/stored.so
		#buildid|$C|$PWD/rebuilt.so
	EOF
	same "$(pd-buildids --missing in)" "$C $PWD/rebuilt.so"
	truncate -s 1000 "$(entry "$B")/elf"
	same "$(pd-buildids in | pd-buildids --missing)" "$C $PWD/rebuilt.so"$'\n'"$B $PWD/stored.so"
}

# bats test_tags=live
@test "a live recording gives perf's lists" {
	needs_recording
	workload spin
	perf_record -N --buildid-all -e cpu-clock -g -o perf.data ./spin 0.1
	same "$(pd-buildids perf.data)" "$(perf buildid-list -i perf.data | sort -k 2)"
	same "$(pd-buildids --with-hits=ip perf.data)" "$(perf buildid-list -H -i perf.data | sort -k 2)"
}

# bats test_tags=live
@test "a caller that only unwinding finds is a hit" {
	needs_recording
	gcc -x c -O1 -shared -fPIC -o libvia.so - <<<'int via(int (*call)(void)) { return call() + 1; }'
	gcc -x c -O1 -o app - -x none "$PWD/libvia.so" <<<'#include <time.h>
		int via(int (*)(void));
		static int spin(void) {
			while (clock() < CLOCKS_PER_SEC / 10) for (volatile long i = 0; i < 1000000; i++);
			return -1;
		}
		int main(void) { return via(spin); }'
	perf_record --buildid-mmap -e cpu-clock:u -F 200 --call-graph dwarf -o perf.data ./app
	has "$(pd-buildids -H perf.data)" libvia.so
	lacks "$(pd-buildids --with-hits=ip perf.data)" libvia.so
	rm -rf app libvia.so .debug
	run -0 --separate-stderr pd-buildids -H --missing perf.data
	lacks "$output" libvia.so
	has "$stderr" "more files may be missing"
	run -0 pd-buildids --missing perf.data
	has "$output" libvia.so
	lacks "$output" "more files may be missing"
}

@test "names of JIT code that an archive would leave behind are warned of" {
	stream >raw <<-EOF
		mmap|1|0|7|7|1000|1000|0|u|-|/tmp/perf-7.map
		sample|2|0|7|7|cpu-clock|1|u|1100|app|/tmp/perf-7.map|-|-|-|-
	EOF
	sed 's/map\t-/map\tscript/' raw >named
	pd-cat -b named >named.data
	run -0 pd-buildids -H raw
	same "$output" "pd-buildids: JIT code has no build-id, so no archive can hold its symbols; keep them in the recording with pd-resolve -b"
	run -0 pd-archive --with-data raw -o all.tar.gz
	has "$output" "JIT code has no build-id"
	for input in named named.data; do
		run -0 pd-buildids -H $input
		same "$output" ""
	done
}

@test "a cut stream gives its builds and status 3; other bad input has its own status" {
	three_files | head -n -1 >cut.pd
	run -3 --separate-stderr pd-buildids --with-hits=ip cut.pd
	same "$output" "$A /leaf"
	run -1 pd-buildids </dev/null
	same "$output" "pd-buildids: standard input: the input is empty"
	run -1 pd-buildids <<<"hello world"
	has "$output" "this is not perf.data"
	run -2 pd-buildids --with-hits=all cut.pd
}

# matches_corpus SUFFIX [OPTION]: each recording that has such a result, directly and through lines.
matches_corpus() {
	local expected recording count=0
	[ -d "${PD_CORPUS-}" ] || skip "PD_CORPUS names no folder of recordings"
	for expected in "$PD_CORPUS"/expected/*."$1"; do
		recording=$PD_CORPUS/$(basename "$expected" ".$1").data
		{ pd-buildids -q "${@:2}" "$recording" || (($? == 3)); } | sort >direct
		{ pd-cat -q "$recording" | pd-buildids -q "${@:2}" || (($? == 3)); } | sort >through-lines
		diff -u "$expected" direct || touch differed
		diff -u "$expected" through-lines || touch differed
		count=$((count + 1))
	done
	[ ! -e differed ]
	((count >= 30))
}

# bats test_tags=slow
@test "the corpus gives its build-ids" {
	matches_corpus buildids
}

# bats test_tags=slow
@test "the corpus gives its hits" {
	matches_corpus hits --with-hits=ip
}

# bats test_tags=slow
@test "a build that no sample hit is not asked for: in execve, past a mapping, beside one with no id" {
	local others="mmap|0|0|7|7|1000|1000|0|u|$A|/app"
	stream >in <<-EOF
		$others
		mmap|0|0|8|8|5000|1000|0|u|$B|/app
		#exec|1|0|8|8
		sample|1.1|0|8|8|cpu-clock|1|k|ffffffff81000110|sh|[kernel.kallsyms]|a|b;a|/app;[kernel.kallsyms]|u:5100;k:ffffffff81000110
	EOF
	same "$(pd-buildids -q -H in)" "$B /app"
	stream >in <<-EOF
		$others
		mmap|0|0|8|8|5000|1000|0|u|$B|/app
		sample|1|0|8|8|cpu-clock|1|u|9000|sh|/lib|a|b;a|/app;/lib|u:6000;u:9000
	EOF
	same "$(pd-buildids -q -H in)" "$B /app"
	stream >in <<-EOF
		$others
		mmap|0|0|8|8|5000|1000|0|u|-|/app
		sample|1|0|8|8|cpu-clock|1|u|5100|sh|/app|-|-|-|-
	EOF
	run -0 --separate-stderr pd-buildids -H in
	same "$output" ""
	has "$stderr" "/app: left out"
}
