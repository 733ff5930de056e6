# Recorded call chains, and the resolver as a library.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	load symbols
	enter_sandbox
}

# Makes `in`, with the stack main;alpha;hidden.
three_frames() {
	program app alpha
	at=$(address_of app hidden)
	callers="$(address_of app main 9);$(address_of app alpha 9)"
	{ mapped app && sample "$at" u - 1 "$callers;$at"; } | stream >in
}

@test "a chain is named root first, with its paths and addresses in step" {
	three_frames
	same "$(field 13 in) $(field 14 in) $(field 15 in)" "main;alpha;hidden $PWD/app;; u:$callers;$at"
}

@test "a caller is looked up one byte before its return address, and a leaf where it is" {
	program app alpha
	at=$(address_of app alpha)
	{ mapped app && sample "$at" u - 1 "$at;$at"; } | stream >in
	same "$(field 13 in)" 'hidden;alpha'
}

@test "the user frame under a kernel stack is no return address" {
	program app alpha
	printf 'ffffffff81000000 T entry\nffffffff81000100 T work\n' >table
	{
		mapped app
		echo 'mmap|-|-|-1|0|ffffffff81000000|1000|0|k|-|[kernel.kallsyms]'
		sample ffffffff81000100 k - 1 "u:$(address_of app alpha);k:ffffffff81000100;ffffffff81000100"
	} | stream >in
	same "$(field 13 --kallsyms table in)" 'alpha;entry;work'
}

@test "an LBR call stack gives the callers" {
	program app alpha
	fixture "$(id_of app)" "$PWD/app" "$(address_of app hidden)" "$(address_of app alpha)" \
		"$(address_of app main)" <<-'PYTHON'
			hidden, alpha, main = (int(address, 16) for address in sys.argv[3:])
			r = Recording()
			r.event("cycles", sample_type=BASIC | CALLCHAIN | BRANCH_STACK, branch_type=1 << 11)
			r.mmap(1, hidden & ~4095, 4096, sys.argv[2], hidden & 0xF000, build_id=sys.argv[1])
			r.sample(hidden, time=2, chain=[USER_MARK, hidden], branches=[(alpha, hidden), (main, alpha)])
			r.write("data")
		PYTHON
	same "$(field 13 data)" 'main;alpha;hidden'
	same "$(pd-cat data | field 13)" 'main;alpha;hidden'
}

@test "a total that was not grouped by command is given none" {
	three_frames
	pd-hist --format lines -s tid in >totals
	same "$(field 10 totals) $(pd-cat -b totals | field 10)" '- -'
}

@test "--max-stack keeps the innermost frames" {
	three_frames
	same "$(field 13 --max-stack 2 in)" 'alpha;hidden'
	same "$(field 13 --max-stack 3 in)" 'main;alpha;hidden'
}

@test "a caller outside every mapping is [unknown], and the warning names the usual cause" {
	program app alpha
	at=$(address_of app alpha)
	{ mapped app && sample "$at" u - 1 "12;$at"; } | stream >in
	run -0 --separate-stderr field 13 in
	same "$output" '[unknown];alpha'
	has "$stderr" 'build it with -fno-omit-frame-pointer'
}

@test "a name is forgotten when another file is mapped over its address, but not by a parent" {
	program old alpha
	program new omega
	at=$(address_of old alpha)
	{
		mapped old
		sample "$at"
		echo 'fork|-|-|2|2|1|1'
		sample "$at" u - 2
		mapped new '' '' 2
		sample "$at" u - 2
		sample "$at"
	} | stream >in
	resolves 'alpha alpha omega alpha' in
}

@test "each byte has the same name in whatever order bytes are asked for" {
	python3 - >lib.s 3>expected <<-'PYTHON'
		import os, random
		random.seed(1)
		for n in range(300):
		    head, inner, tail, gap = (random.choice((0, 1, 7, 16, 40)) for _ in range(4))
		    print(f".type f{n}, @function; .type g{n}, @function; f{n}: .fill {head + 1}")
		    print(f"g{n}: .fill {inner + 1}; .size g{n}, {inner + 1}; .fill {tail}")
		    print(f".size f{n}, . - f{n}; .fill {gap}")
		    names = [f"f{n}"] * (head + 1) + [f"g{n}"] * (inner + 1) + [f"f{n}"] * tail
		    os.write(3, "".join(f"{name}\n" for name in names + ["[unknown]"] * gap).encode())
	PYTHON
	gcc -shared -nostdlib -Wl,--build-id -o lib lib.s
	python3 -c "for i in range($(wc -l <expected)): print('$(sample %x)' % (0x$(address_of lib f0) + i))" >samples
	for order in cat tac 'shuf --random-source=samples'; do
		{ mapped lib && $order samples; } | stream | pd-resolve -q | grep ^sample | sort | cut -f12 | cmp - expected
	done
}

@test "names stay right past the size of the resolver's caches" {
	gcc -x assembler -static -nostdlib -Wl,--build-id,-e,low -o app - <<-'S'
		.globl low, high; .bss
		.type low, @function; low: .skip 200000 * 512; .size low, . - low
		.type high, @function; high: .skip 100000 * 512; .size high, . - high
	S
	objcopy --only-keep-debug app app.debug
	cache app.debug debug
	low=$(address_of app low)
	{
		echo "mmap|-|-|1|1|$low|10000000|0|u|$(id_of app)|/gone"
		python3 -c "for i in range(600000): print('$(sample %x)' % (0x$low + i % 300000 * 512))"
	} | stream >in
	same "$(pd-resolve -q --srcline in | awk -F'\t' '$1 == "sample" { print $12 }' | uniq -c | xargs)" \
		'200000 low 100000 high 200000 low 100000 high'
}

# bats test_tags=live
@test "frame-pointer chains of a real program are perf's" {
	needs_recording
	workload calls
	perf_record -e cpu-clock -g -o data ./calls spin 0.2
	run -0 "$ROOT/t/tools/compare-stacks" -v fp data
	same "${lines[*]:1}" 'deeper 0 shallower 0 different 0'
	has "$(field 13 -q data)" 'main;run;aligned_frame;'
}

@test "the library has no writable global" {
	[[ ! $(nm "$PD_BUILD/libpd.a") =~ __(asan|gcov)_ ]] || skip "instrumented builds add their own"
	# A constant table of pointers is written once, by the loader, and then protected.
	nm -A -f sysv "$PD_BUILD/libpd.a" | grep OBJECT >objects
	run -1 grep -vE '\|\.(rodata|data\.rel\.ro)' objects
}

@test "two resolvers on two threads share nothing, says ThreadSanitizer" {
	[[ $(uname -m) == x86_64 ]] || skip "the workload single-steps only on x86"
	MAKEFLAGS='' make -s -C "$ROOT" -j "$(nproc)" BUILD="$PWD" CFLAGS= SANITIZE=thread "$PWD/unit/two_resolvers"
	workload calls
	./calls copy >in
	# The sanitizer needs addresses that newer kernels may have randomised away.
	setarch -R unit/two_resolvers in >stacks
	same "$(paste -sd ' ' stacks)" "$(field 13 -q --inline in)"
	has "$(<stacks)" 'main;sample_self;run;aligned_frame;variable_frame;leaf'
}
