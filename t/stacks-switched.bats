# Stacks that are hard to follow: they are right as far as they go, and never skip a frame.
# shellcheck disable=SC2154
# bats file_tags=live

setup() {
	load common
	enter_sandbox
	[[ $(uname -m) == x86_64 ]] || skip "these tests build for x86 with the host's compiler"
	needs_recording
}

needs() {
	command -v "$1" >/dev/null || skip "needs $1"
}

build() {
	"$@" -O2 -w -Wl,--build-id -o app "$ROOT/t/workloads/switches.c"
}

# record RECORDER ARGUMENT...: into ./data.
record() {
	"$1" -q -e cpu-clock:u -F 999 --call-graph dwarf,32768 -o data "${@:2}"
}

# stacks_of PATTERN: the distinct stacks that match, from main on if they have it.
stacks_of() {
	pd-cat -q -F stack data | grep -E "$1" | sed -E 's/.*;main;/main;/' | sort -u
}

# The frame between a handler and the code it interrupted has no name in a stripped file.
passes_signal_frame() {
	same "$(stacks_of ';leaf$' | sed -E 's/waiter;[^;]+;handler/waiter;RETURN;handler/')" \
		'main;run;waiter;RETURN;handler;leaf'
}

@test "a 32-bit handler's stack goes on through the vdso, from either recorder" {
	build gcc -m32
	./app signal || skip "this kernel runs no 32-bit programs"
	for recorder in pd-record perf_record; do
		for mode in signal siginfo; do
			record $recorder ./app $mode
			passes_signal_frame
		done
		record $recorder ./app syscall
		has "$(stacks_of 'getppid;')" 'main;run;asker;getppid;'
	done
}

@test "pd-record keeps the 32-bit vdso, so its frames have names and callers" {
	gcc -m32 -O1 -x c -o app - <<-'C' || skip "needs gcc -m32"
		#include <time.h>
		int main(void) {
			struct timespec t;
			while (clock() < CLOCKS_PER_SEC / 8)
				for (int i = 0; i < 200000; i++) clock_gettime(CLOCK_MONOTONIC_COARSE, &t);
		}
	C
	./app || skip "this kernel runs no 32-bit programs"
	in_vdso() { pd-cat --where 'dso ~ "vdso"' -F stack "$@" data; }
	record pd-record ./app
	pd-archive -o archive data
	pd-archive -x --buildid-dir far archive
	in_vdso -q --buildid-dir far >stacks
	has "$(<stacks)" __vdso_clock_gettime
	same "$(grep -c ';main;' stacks)" "$(wc -l <stacks)"
	for recorder in pd-record perf_record; do
		record $recorder -N ./app
		run -0 --separate-stderr in_vdso
		has "$stderr" 'no copy was kept of this vdso'
		lacks "$stderr" -fasynchronous-unwind-tables
	done
}

@test "a stack that reaches main is not said to end early" {
	needs musl-gcc
	for linking in -static -pie; do
		build musl-gcc $linking
		record pd-record ./app signal
		run -0 --separate-stderr pd-cat -F stack --where 'symbol == "leaf"' data
		has "$output" main
		# Samples from before main may still be.
		[[ ! $stderr =~ [0-9]{2}\.[0-9]+%\ of\ copied ]] || fail "$stderr"
	done
}

@test "a larger copy is advised only if there can be one" {
	gcc -O1 -x c -o app - <<-'C'
		int main(void) { volatile char big[100000]; for (int i = 0; i < 100000000; i++) big[i % 100000]++; }
	C
	for pair in '32768=raise it' '65528=already the maximum'; do
		pd-record -q -e cpu-clock:u -F 500 --call-graph "dwarf,${pair%=*}" -o data ./app
		run -0 --separate-stderr pd-hist -s stack data
		has "$(grep truncated <<<"$stderr")" "${pair#*=}"
	done
	lacks "$stderr" 'raise it'
}

@test "musl has no unwind tables, and is passed by its code" {
	needs musl-gcc
	for linking in -static -pie; do
		build musl-gcc $linking
		record pd-record ./app signal
		same "$(stacks_of ';leaf$')" 'main;run;waiter;__restore_rt;handler;leaf'
		record pd-record ./app library
		same "$(stacks_of 'compare$' | cut -d';' -f1-3 | sort -u)" 'main;run;sorter'
	done
}

@test "a coroutine's stack ends at the function that it was made to return to" {
	build gcc -fno-omit-frame-pointer
	record pd-record ./app by-hand
	same "$(stacks_of ';leaf$')" 'finished;coroutine;leaf'
	record pd-record ./app context
	same "$(stacks_of ';leaf$' | sed -E 's/^[^;]+;/START;/')" 'START;coroutine;leaf'
}

@test "a stack ends at inline assembly that changed stacks behind the table's back" {
	build gcc
	record pd-record ./app inline
	same "$(stacks_of ';leaf$')" 'by_inline_assembly;coroutine;leaf'
}

@test "signal returns, coroutines and changes of stack are also seen in a very large program" {
	needs musl-gcc
	printf '.section .note.GNU-stack\n.text\n.fill 9000000\n' >padding.s
	build musl-gcc -static padding.s
	record pd-record ./app signal
	same "$(stacks_of ';leaf$')" 'main;run;waiter;__restore_rt;handler;leaf'
	build gcc -fno-omit-frame-pointer padding.s
	record pd-record ./app by-hand
	same "$(stacks_of ';leaf$')" 'finished;coroutine;leaf'
	build gcc padding.s
	record pd-record ./app inline
	same "$(stacks_of ';leaf$')" 'by_inline_assembly;coroutine;leaf'
}

@test "a handler on its own stack gives the interrupted function, and no more" {
	build gcc
	record pd-record ./app altstack
	same "$(stacks_of ';leaf$' | sed -E 's/;[^;]+;handler/;handler/')" 'waiter;handler;leaf'
	run -0 --separate-stderr pd-hist -s stack data
	lacks "$stderr" 'size of the copy'
	has "$stderr" 'end where the program changed stacks'
}

@test "a frame pointer that is a caller's is not followed" {
	cat >app.c <<-'C'
		#include <string.h>
		#include <sys/mman.h>
		/* mov $200000000, %ecx; again: dec %ecx; jnz again; ret */
		const char code[] = "\xb9\x00\xc2\xeb\x0b\xff\xc9\x75\xfc\xc3";
		void inner(void) { ((void (*)(void))memcpy(mmap(0, 4096, 7, 0x22, -1, 0), code, 10))(); }
		int main(void) { inner(); }
	C
	gcc -O0 -o app app.c
	record pd-record ./app
	same "$(pd-cat -q -F path,stack data | awk '$1 ~ /perf-.*map/ { print $2 }' | sort -u)" '[unknown]'
}

@test "a jitdump's unwind table leads past code with no frame pointer; without it the stack stops" {
	gcc -O1 -fno-omit-frame-pointer -o app "$ROOT/t/workloads/trampoline.c"
	record pd-record -k mono ./app table
	same "$(stacks_of ';leaf$')" 'main;enter;trampoline;leaf'
	record pd-record -k mono ./app
	same "$(stacks_of ';leaf$')" 'trampoline;leaf'
	run -0 --separate-stderr pd-hist -s stack data
	has "$stderr" 'end early, in generated code'
}

@test "a goroutine's stack is whole, the system stack ends at the switch, and no C flag is advised" {
	needs go
	cat >app.go <<-'GO'
		package main

		var kept [][]*int

		func main() {
			for i := 0; i < 20000; i++ {
				kept = append(kept[:i%1000], make([]*int, 2000))
			}
		}
	GO
	go build -o app app.go
	record pd-record ./app
	same "$(stacks_of 'main\.main' | cut -d';' -f2,3 | sort -u)" 'runtime.main;main.main'
	same "$(stacks_of 'systemstack[.a-z0-9]*;.*gcDrain' | cut -c1-19 | sort -u)" runtime.systemstack
	load symbols
	{ mapped app - && sample "$(address_of app main.main 9)" u - 1 "10;$(address_of app main.main 9)"; } |
		stream >chain
	run -0 --separate-stderr pd-resolve --symfs / chain
	has "$stderr" 'past Go code'
	lacks "$stderr" -fno-omit-frame-pointer
}

@test "the functions that BOLT moved and those that it left are both unwound" {
	needs llvm-bolt-16
	build gcc -Wl,--emit-relocs
	llvm-bolt-16 app -o bolted --funcs=leaf,run >log 2>&1
	record pd-record ./bolted signal
	passes_signal_frame
}
