#!/usr/bin/env bats
# pd-record: breakpoints, counters in samples (:S), data addresses and branch stacks.
# shellcheck disable=SC2016,SC2154
# bats file_tags=live

load record

setup_file() { build_workloads; }
setup() { enter_with_workloads; }
teardown() { kill_background; }

# Builds ./watched, which writes `cell` 300 times in `put` and reads it 200 times in `get`.
needs_breakpoints() {
	gcc -x c -O1 -no-pie -o watched - <<-'END'
		volatile long cell;
		__attribute__((noinline)) void put(void) { cell = 0; }
		__attribute__((noinline)) void get(void) { (void)cell; }
		int main(void) { for (int i = 0; i < 500; i++) i < 300 ? put() : get(); }
	END
	cell=0x$(nm watched | awk '$3 == "cell" { print $1 }')
	put=0x$(nm watched | awk '$3 == "put" { print $1 }')
	perf record -q -N --no-bpf-event -e "mem:$cell/8:w:u" -o theirs ./watched ||
		skip "breakpoints cannot be set here"
	[[ $(perf_count theirs put) == 300 ]] || skip "breakpoints do not work here"
}

# weights FILE...: each event's summed period in `touch`.
weights() {
	pd-cat --where 'symbol == "touch"' -F event,period "$@" | sums
}

sums() {
	awk '{ sum[$1] += $2 } END { for (event in sum) print event, sum[event] }' | sort | xargs
}

# Runs on one CPU, so that no count is left behind on another.
pinned() {
	taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" "$@"
}

# Stands in for the kernel, where the C expression of `attr` is true, with EINVAL.
refusing() {
	gcc -x c -shared -fPIC -o refusing.so - -ldl <<-END
		#define _GNU_SOURCE
		#include <dlfcn.h>
		#include <errno.h>
		#include <linux/perf_event.h>
		#include <sys/syscall.h>
		long syscall(long call, struct perf_event_attr *attr, long b, long c, long d, long e, long f) {
			long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
			return call == SYS_perf_event_open && ($1) ? errno = EINVAL, -1 : real(call, attr, b, c, d, e, f);
		}
	END
	LD_PRELOAD=$PWD/refusing.so ASAN_OPTIONS=verify_asan_link_order=0 "${@:2}"
}

@test "a breakpoint samples each write, access or call, as often as perf's" {
	needs_breakpoints
	while read -r event in_put in_get; do
		pd-record -e "$event" -o ours ./watched
		perf record -q -N --no-bpf-event -e "$event" -o theirs ./watched
		for name in ours theirs; do
			both_count $name put "$in_put"
			both_count $name get "$in_get"
		done
	done <<-END
		mem:$cell/8:w:u 300 0
		mem:$cell:u 300 200
		mem:$put:x 300 0
	END
	pinned pd-record -d -e "mem:$cell/8:w/name=writes,period=10/u,mem:$put:x/name=calls/" -o f ./watched
	same "$(pd-cat -F event,period f | sums)" "calls 300 writes 300"
	same "$(pd-cat --where 'event == "writes"' -F symbol_daddr f | uniq -c | xargs)" "30 cell"
}

@test "a breakpoint that the CPU cannot set is refused with the cause" {
	needs_breakpoints
	run -125 pd-record -e mem:0x1000/64:w:u -o f true
	has "$output" "use 1, 2, 4 or 8 bytes"
	run -125 pd-record -e "$(seq -s, -f 'mem:%g:w:u' 4096 64 6000)" -o f true
	has "$output" "no breakpoint left"
}

@test "with :S only the leader samples, and the members weigh what they counted, as in perf" {
	needs_breakpoints
	group="{mem:$put:x,mem:$cell/8:w}:Su"
	pinned pd-record -i -c 10 -e "$group" -o ours ./watched 2>said
	has "$(cat said)" "30 samples"
	pinned perf record -q -N --no-bpf-event -i -c 10 -e "$group" -o theirs ./watched
	for name in ours theirs; do
		same "$(pd-cat -F period $name | sort -n | uniq -c | xargs)" "1 9 59 10"
		same "$(perf script -i $name -F period | sort -n | uniq -c | xargs)" "1 9 59 10"
	done
}

@test ":S counts each child by itself, where the kernel can" {
	run pinned pd-record -c 1 -e '{faults,minor-faults}:Su' -o f sh -c './faults 700 & ./faults 300; wait'
	[[ $output != *"before Linux 6.12"* ]] || skip "this kernel cannot"
	same "$status $(weights f)" "0 faults 1000 minor-faults 1000"
}

@test ":S on older kernels is refused with the remedy, or read without their newer fields" {
	old='attr->inherit && attr->sample_type & PERF_SAMPLE_READ || attr->read_format & PERF_FORMAT_LOST'
	run -125 refusing "$old" pd-record -e '{faults,minor-faults}:Su' -o f true
	has "$output" "before Linux 6.12, :S cannot follow new threads and children; leave them out with -i"
	refusing "$old" pinned pd-record -i -g -c 1 -e '{faults,minor-faults}:Su' -o f ./faults 100
	same "$(weights f)" "faults 100 minor-faults 100"
}

@test "neither a new slice nor a delay adds earlier counts to a sample" {
	pinned pd-record -i -c 1 -e '{faults,minor-faults}:Su' --switch-output=20K -o f ./faults 1000
	slices=(f.*)
	((${#slices[@]} > 3))
	same "$(weights "${slices[@]}")" "faults 1000 minor-faults 1000"
	pinned pd-record -i -c 1 -e faults:Su -D 50 -o late ./faults 300 1000
	same "$(pd-cat -F period late | sort -u)" 1
}

@test "callers are copied though counters precede them" {
	echo 'int relay(int (*f)(void)) { return f() + 1; }' |
		gcc -x c -fno-omit-frame-pointer -shared -nostdlib -o caller.so -
	echo 'int relay(int (*)(void)); int burn(void) { for (volatile int i = 0; i < 3e7; i++); return -1; }
		int main(void) { return relay(burn); }' | gcc -x c -o program - -x none "$PWD/caller.so"
	for event in '{cpu-clock,faults}:Su' cpu-clock:Su; do
		rm -rf "$HOME/.debug"
		pd-record -i -g -e "$event" -o f ./program
		cmp caller.so "$(stored "$(build_id caller.so)")"
	done
}

@test "a library whose variables alone are touched is copied, and keeps their names" {
	echo 'char table[1 << 20]; void unused(void) {}' | gcc -x c -shared -nostdlib -o table.so -
	echo 'extern char table[]; int main(void) { table[1 << 19] = 1; }' |
		gcc -x c -fPIC -o program - -x none "$PWD/table.so"
	pd-record -d "${EVERY_FAULT[@]}" -o f ./program
	has "$(perf buildid-list -i f)" "$(build_id table.so)"
	rm table.so
	same "$(pd-cat --where 'symbol == "main"' -F symbol_daddr f | grep table)" table
}

@test "branch stacks are recorded or refused, and never quietly left out" {
	for options in -b '-j any_call,u' '--call-graph lbr' '-e cycles/branch_type=any/u'; do
		# shellcheck disable=SC2086
		run pd-record $options -o f ./faults 1000
		if ((status)); then
			same $status 125
			has "$output" "branch stacks (-b, -j, lbr)"
		else
			has "$(perf evlist -v -i f)" BRANCH_STACK
		fi
	done
	run -125 pd-record -b -e cpu-clock:u -o f true
	has "$output" "only hardware events have branch stacks"
	pd-record -b -e faults/branch_type=no/u -o f true
}

@test "-j with only a mode keeps that mode, and takes any branch" {
	has "$(pd-record --dry-run -v -j u 2>&1)" branch_sample_type=9
}
