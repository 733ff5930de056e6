# Recorded call chains, and the resolver as a library.
# shellcheck disable=SC2154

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
		mapped old && sample "$at"
		echo 'fork|-|-|2|2|1|1'
		sample "$at" u - 2
		mapped new '' '' 2 && sample "$at" u - 2
		sample "$at"
	} | stream >in
	resolves 'alpha alpha omega alpha' in
}

@test "names stay right past the size of the resolver's caches" {
	gcc -x assembler -shared -nostdlib -Wl,--build-id -o lib - <<-'S'
		.type low, @function; low: .fill 200000; .size low, 200000
		.type high, @function; high: .fill 100000; .size high, 100000
	S
	{
		mapped lib
		python3 -c "for i in range(600000): print('$(sample %x)' % (0x$(address_of lib low) + i % 300000))"
	} | stream >in
	same "$(pd-resolve in | awk -F'\t' '$1 == "sample" { print $12 }' | uniq -c | xargs)" \
		'200000 low 100000 high 200000 low 100000 high'
}

@test "frame-pointer chains of a real program are perf's" {
	needs_recording
	workload calls
	perf_record -e cpu-clock -g -o data ./calls spin 0.2
	run -0 "$ROOT/t/tools/compare-stacks" -v fp data
	same "${lines[*]:1}" 'deeper 0 shallower 0 different 0'
	has "$(field 13 -q data)" 'main;run;aligned_frame;'
}

@test "the library has no writable global" {
	! nm "$PD_BUILD/libpd.a" | grep -q __asan_ || skip "sanitizers add their own"
	same "$(nm -A "$PD_BUILD/libpd.a" | awk '$(NF - 1) ~ /^[bBCdDgGsSvV]$/')" ''
}

@test "two resolvers on two threads share nothing, says ThreadSanitizer" {
	[[ $(uname -m) == x86_64 ]] || skip "the workload single-steps only on x86"
	printf '%s\0' "$ROOT"/lib/{base,model,machine,lines,store,symbols,dwarf,unwind,resolve}/*.c |
		awk -v RS='\0' -F/ '{ print $0; print "-o"; print $(NF - 1) "-" $NF ".o" }' |
		xargs -d '\n' -n 3 -P "$(nproc)" gcc -fsanitize=thread -I"$ROOT/lib" -D_GNU_SOURCE -c
	ar qcs libpd.a ./*.o
	gcc -fsanitize=thread -I"$ROOT/lib" -D_GNU_SOURCE -o two "$ROOT/t/unit/two_resolvers.c" libpd.a \
		-ldw -lelf -liberty -lzstd -llzma -lz
	workload calls
	./calls copy >in
	# The sanitizer needs addresses that newer kernels may have randomised away.
	setarch -R ./two in >stacks
	same "$(paste -sd ' ' stacks)" "$(field 13 -q --inline in)"
	has "$(<stacks)" 'main;sample_self;run;aligned_frame;variable_frame;leaf'
}
