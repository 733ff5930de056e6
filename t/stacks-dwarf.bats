# Source lines and inlined calls, checked against addr2line at every instruction of a program.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	load symbols
	enter_sandbox
	cat >inner.h <<-'C'
		#define INLINE static inline __attribute__((always_inline))
		extern volatile int sink;
		INLINE void innermost(int n) { for (int i = 0; i < n; i++) sink += i; }
		INLINE void middle(int n) { innermost(n); sink = 2; innermost(n + sink); }
	C
	cat >one.c <<-'C'
		#include "inner.h"
		volatile int sink;
		void other(int);
		void unused(void) { middle(sink); }
		int main(int count, char **arguments)
		{
			middle(count);
			other(count);
		}
	C
	mkdir sub
	cat >sub/two.c <<-'C'
		#include "../inner.h"
		void other(int n)
		{
			if (__builtin_expect(n > 9, 0))
				middle(n);
			innermost(n);
		}
	C
}

# build COMPILER FLAG...: makes ./app, `in` with a sample at each instruction, and `expected`.
build() {
	"$@" -O2 -ffunction-sections -Wl,--gc-sections,--build-id -o app one.c sub/two.c
	for function in main other; do
		objdump -d --no-show-raw-insn --disassemble=$function app | awk -F'[ :]+' '/^ +[0-9a-f]+:/ { print $2 }'
	done >addresses
	{
		mapped app
		while read -r address; do
			printf -v address %x $((0x$address + LOAD_ADDRESS))
			sample "$address" u - 1 "$address"
		done <addresses
	} | stream >in
	# addr2line prints an address, then a function and a line for each call from the inside out.
	addr2line -afi -e app <addresses | sed 's/ (discriminator.*//; s/.*:[?0]$/[unknown]/' | awk '
		function flush() { if (stack) print stack, "srcline=" line; stack = line = ""; n = 0 }
		/^0x/ { flush(); next }
		++n % 2 { stack = $0 (stack ? ";" : "") stack }
		n == 2 { line = $0 }
		END { flush() }' >expected
	has "$(<expected)" "main;middle;innermost srcline=$PWD/"
}

agrees() {
	pd-resolve -q --inline --srcline in | awk -F'\t' '$1 == "sample" { print $13, $16 }' | diff expected -
}

@test "gcc and clang, DWARF 4 and 5" {
	for compiler in gcc clang; do
		for version in 4 5; do
			build $compiler -gdwarf-$version
			agrees
		done
	done
}

@test "the locator gives what nm and addr2line do for any address, with no sample" {
	local start length offset address symbol stack line asked=()
	build gcc -g
	IFS='|' read -r _ _ _ _ _ start length offset _ < <(mapped app)
	nm -S app >symbols
	paste -d ' ' addresses expected >known
	[ -s known ]
	while read -r address stack line; do
		asked+=("$(printf %x $((0x$address + LOAD_ADDRESS)))")
		read -ra symbol < <(grep " ${stack%%;*}$" symbols)
		printf '%s %s %s %x %x %s' "$address" "$(realpath app)" "${symbol[3]}" \
			"0x${symbol[0]}" "0x${symbol[1]}" "${line#srcline=}"
		tr ';' '\n' <<<"$stack" | tac | sed '$d; s/^/ /' | tr -d '\n'
		echo
	done <known >located
	has "$(<located)" ' innermost middle'
	# Twice, for the second answers come from the caches.
	"$PD_BUILD/unit/locator" "$(realpath app)" "$start" "$length" "$offset" "${asked[@]}" "${asked[@]}" 1 >out
	cat located located - <<<unmapped | diff - out
}

@test "link-time optimisation, and lld" {
	build gcc -g -flto -fno-inline-functions-called-once -fno-inline-functions -fno-ipa-cp -rdynamic
	agrees
	build clang -g -fuse-ld=lld
	agrees
}

@test "compressed sections" {
	for style in zlib zlib-gnu; do
		build gcc -g
		objcopy --compress-debug-sections=$style app
		agrees
	done
}

@test "a section is decompressed once, whichever of its fields are asked for" {
	build gcc -g -gz
	gcc -x c -shared -fPIC -o counter.so - <<-'C'
		#define _GNU_SOURCE
		#include <dlfcn.h>
		#include <stdio.h>
		int libdeflate_zlib_decompress(void *a, void *packed, size_t size, void *b, size_t c, void *d)
		{
			typeof(libdeflate_zlib_decompress) *real = dlsym(RTLD_NEXT, __func__);
			dprintf(8, "%p\n", packed);
			return real(a, packed, size, b, c, d);
		}
	C
	for keys in srcline inlined srcline,inlined; do
		LD_PRELOAD=$PWD/counter.so ASAN_OPTIONS=verify_asan_link_order=0 pd-hist -s $keys in >/dev/null 8>sections
		[ -s sections ]
		same "$keys:$(sort sections | uniq -d)" "$keys:"
	done
}

@test "no .debug_aranges" {
	build gcc -g
	objcopy --remove-section .debug_aranges app
	agrees
}

@test "a split debug file" {
	build gcc -g
	objcopy --only-keep-debug app app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug app
	agrees
}

@test "a dwz file, which is checked by build-id" {
	build gcc -g
	cp app twin
	dwz -m common.debug app twin
	has "$(readelf -S app)" .gnu_debugaltlin
	agrees
	program common.debug impostor -g
	run -0 --separate-stderr field 13 --inline --srcline in
	lacks "$output" ';'
	has "$stderr" 'no usable DWARF'
}

@test "an inlined frame has an empty address, and a caller is expanded at its call" {
	cat >call.cc <<-'C'
		extern "C" __attribute__((noinline)) void leaf() { asm(""); }
		namespace space { inline __attribute__((always_inline)) void calls(int) { leaf(); } }
		int main() { space::calls(1); }
	C
	g++ -g -O1 -fno-ipa-pure-const -o app call.cc
	after=$(objdump -d --disassemble=main app | awk -F'[ :]+' 'called { print $2; exit } { called = /call/ }')
	printf -v after %x $((0x$after + LOAD_ADDRESS))
	at=$(address_of app leaf)
	{ mapped app && sample "$at" u - 1 "$after;$at"; } | stream >in
	same "$(field 13 --inline in) $(field 15 --inline in)" "main;space::calls;leaf u:$after;;$at"
	same "$(field 13 --inline --no-demangle in)" 'main;_ZN5space5callsEi;leaf'
	same "$(field 13 in)" 'main;leaf'
}

@test "without DWARF the source line is [unknown], and the warning says what to do" {
	program app alpha
	recording_of app alpha >in
	run -0 --separate-stderr field 16 --srcline in
	same "$output" 'srcline=[unknown]'
	has "$stderr" 'left with no source line: no usable DWARF was found; build it with -g'
}

@test "source lines can be added to a stream that is already resolved" {
	build gcc -g
	pd-resolve in >resolved
	same "$(field 16 --srcline resolved)" "$(field 16 --srcline in)"
}

@test "pd-hist groups by source line and file, with nothing to warn of" {
	program app alpha -g
	recording_of app hidden alpha alpha >in
	run -0 --separate-stderr pd-hist --strict --format tsv -s srcline,srcfile in
	same "$stderr" ''
	same "$(cut -f3,5,6 <<<"$output" | tail -n +2)" "$(tabs <<-ROWS
		2|$PWD/<stdin>:3|$PWD/<stdin>
		1|$PWD/<stdin>:2|$PWD/<stdin>
	ROWS
	)"
}
