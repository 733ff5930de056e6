# Debug information that is compressed, shared or split, checked against its plain form.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	load symbols
	load sources
	enter_sandbox
	cat >inner.h <<-'C'
		#define INLINE static inline __attribute__((always_inline))
		extern volatile int sink;
		struct pair { int first, second; };
		INLINE void innermost(int n) { for (int i = 0; i < n; i++) sink += i; }
		INLINE void middle(struct pair p) { innermost(p.first); sink = 2; innermost(p.second + sink); }
	C
	cat >one.c <<-'C'
		#include "inner.h"
		volatile int sink;
		void other(int);
		void unused(void) { middle((struct pair){ sink, 1 }); }
		int main(int count, char **arguments) { middle((struct pair){ count, 2 }); other(count); }
	C
	cat >two.c <<-'C'
		#include "inner.h"
		void other(int n)
		{
			if (__builtin_expect(n > 9, 0))
				middle((struct pair){ n, 3 });
			innermost(n);
		}
	C
}

# build COMPILER FLAG...: makes ./app, `in` and `expected`. Flags in SPLIT are not used for the last.
build() {
	local flags
	read -ra flags <<<"${SPLIT-}"
	"$@" -O2 -c one.c two.c
	"$@" -Wl,--gc-sections,--build-id -o app one.o two.o
	expect app main other
	has "$(<expected)" "other;middle;innermost srcline=$PWD/inner.h:4"
	if [[ ${SPLIT-} ]]; then
		"$@" "${flags[@]}" -O2 -c one.c two.c
		"$@" -Wl,--gc-sections,--build-id -o app one.o two.o
	fi
	sample_all app
}

# compress ELF METHOD SECTION...: puts them under SHF_COMPRESSED, which no tool here does for all.
compress() {
	python3 - "$@" <<-'PYTHON'
		import struct, subprocess, sys, zlib
		path, method, *wanted = sys.argv[1:]
		elf = bytearray(open(path, "rb").read())
		table, count, names = struct.unpack_from("<Q12xHH", elf, 40)
		names, = struct.unpack_from("<Q", elf, table + 64 * names + 24)
		for at in range(table, table + 64 * count, 64):
		    name, flags, offset, size = struct.unpack_from("<I4xQ8xQQ", elf, at)
		    if (name := elf[names + name:elf.index(0, names + name)].decode()) in wanted:
		        wanted.remove(name)
		        plain = elf[offset:offset + size]
		        packed = zlib.compress(plain) if method == "zlib" else subprocess.check_output(["zstd"], input=plain)
		        packed = struct.pack("<I4xQQ", 1 + (method == "zstd"), size, 8) + packed
		        elf += bytes(-len(elf) % 8)
		        struct.pack_into("<4Q", elf, at + 8, flags | 0x800, 0, len(elf), len(packed))
		        elf += packed
		assert not wanted
		open(path, "wb").write(elf)
	PYTHON
}

@test "debug sections in zstd" {
	build gcc -g
	objcopy --compress-debug-sections=zstd app
	has "$(readelf -t app)" ZSTD
	agrees
}

@test "a compressed symbol table" {
	for method in zlib zstd; do
		build gcc -g
		compress app $method .symtab .strtab
		agrees
	done
	build gcc -g
	eu-elfcompress -q -f -t zlib-gnu -n '.debug*' app
	eu-elfcompress -q -f -t zlib -n .symtab app
	agrees
}

@test "a section that lies about its size costs only what it holds" {
	build gcc -g
	compress app zstd .debug_info
	offset=$(readelf -SW app | sed -n 's/.* \.debug_info *PROGBITS *[0-9a-f]* \([0-9a-f]*\).*/\1/p')
	printf '\xff\xff\xff\xff\xff' | dd of=app bs=1 seek=$((0x$offset + 8)) conv=notrunc status=none
	run -0 --separate-stderr field 13 --inline --srcline in
	same "$(tr ' ' '\n' <<<"$output" | sort -u | xargs)" 'main other'
	has "$stderr" 'no usable DWARF'
}

# build_large: like build, but with 18 MB of other units, and as much of line tables, in the middle.
build_large() {
	gcc -c -x assembler -o filler.o - <<-'ASM'
		.section .note.GNU-stack
		.section .debug_abbrev
		table: .byte 1, 0x11, 0, 0x3e, 4, 0, 0, 0  # a compile unit with a block of four-byte length
		.section .debug_info
		.rept 300
		.long 60012; .short 4; .long table; .byte 8, 1; .long 60000; .fill 60000, 1, 7
		.endr
		.section .debug_line
		.fill 18000000
	ASM
	printf '#include "inner.h"\nvoid third(int n) { middle((struct pair){ n, 4 }); }\n' >three.c
	gcc -g -O2 -c one.c two.c three.c
	gcc -Wl,--build-id -o app one.o two.o three.o
	expect app main other third
	gcc -gz -Wl,--build-id -o app one.o filler.o two.o three.o
	sample_all app
}

@test "large compressed sections, which are read in parts" {
	build_large
	has "$(<expected)" "third;middle;innermost srcline=$PWD/inner.h:4"
	agrees -j 1
	agrees -j 2
}

# Their names are long, so that some lie across pages.
write_many_functions() {
	awk -v long="$(printf 'long_%.0s' {1..100})" 'BEGIN {
		print "#include \"inner.h\""
		for (n = 0; n < 100; n++) {
			printf "INLINE void %s%d(int n) { middle((struct pair){ n, %d }); }\n", long, n, n
			printf "void many%d(int n) { if (n > 9) %s%d(n); innermost(n); }\n", n, long, n
		}
	}' >many.c
}

@test "every section may be too large to be held, in each kind of DWARF" {
	local compiler functions
	write_many_functions
	mapfile -t functions < <(seq -f many%g 0 99)
	gcc -c -x assembler -o filler.o - <<-'ASM'
		.section .note.GNU-stack
		.irp name, abbrev, addr, line, ranges, rnglists, str_offsets
		.section .debug_\name; .fill 3000001
		.endr
		.irp name, str, line_str
		.section .debug_\name, "MS", @progbits, 1; .fill 3000000, 1, 'x; .byte 0
		.endr
	ASM
	for compiler in 'gcc -gdwarf-4' 'gcc -gdwarf-5' 'gcc -g -flto -rdynamic' 'clang -gdwarf-5 -ffunction-sections'; do
		$compiler -O2 -c one.c two.c many.c
		$compiler -O2 -Wl,--build-id -o app one.o many.o two.o
		expect app main other "${functions[@]}"
		sed -i -n '1~17p' addresses expected
		has "$(<expected)" 'long_99;middle;innermost'
		for packing in -gz=none -gz=zlib; do
			$compiler -O2 $packing -Wl,--build-id -o app one.o filler.o many.o two.o
			sample_all app
			agrees
		done
	done
}

@test "inlined calls are still found after only lines were wanted of a large file" {
	build_large
	same "$(pd-cat -q -F inlined --where 'srcline != "" && symbol == "third"' in | sort -u | xargs)" \
		"$(sed -n 's/^third[^ ]*;\([^ ]*\) .*/\1/p; s/^third .*/third/p' expected | sort -u | xargs)"
}

@test "any part of a large section can be read, and damage anywhere is noticed" {
	"$PD_BUILD/unit/large_sections"
}

@test "a large section with a wrong checksum gives no line and no call" {
	for section in info line; do
		build_large
		read -r offset size < <(readelf -SW app |
			sed -n "s/.* \.debug_$section *PROGBITS *[0-9a-f]* \([0-9a-f]* [0-9a-f]*\).*/\1/p")
		printf 'oops' | dd of=app bs=1 seek=$((0x$offset + 0x$size - 4)) conv=notrunc status=none
		same "$(pd-cat -q -F srcline in | sort -u)" '[unknown]'
		[[ $section == line ]] || lacks "$(field 13 -q --inline in)" ';'
	done
}

@test "names that lie outside a split file's strings do not use up the limit on rereading" {
	write_many_functions
	gcc -g -gsplit-dwarf -O2 -c one.c two.c many.c
	gcc -Wl,--build-id -o app one.o two.o many.o
	objcopy --dump-section .debug_str_offsets.dwo=offsets many.dwo
	head -c 8 offsets >damaged
	tail -c +9 offsets | tr '\0-\377' '\177' >>damaged
	objcopy --update-section .debug_str_offsets.dwo=damaged many.dwo
	list_addresses app many0
	sample_all app
	run -0 --separate-stderr field 13 --inline in
	has "$output" 'many0;[unknown]'
	same "$stderr" ''
}

@test "an empty unit does not hide those after it" {
	gcc -c -x assembler -o empty.o - <<-'ASM'
		.section .note.GNU-stack
		.section .debug_info
		.long 7; .short 4; .long 0; .byte 8  # a header and no DIE
	ASM
	gcc -g -O2 -c one.c two.c
	gcc -Wl,--build-id -o app one.o two.o
	expect app main other
	gcc -Wl,--build-id -o app one.o empty.o two.o
	sample_all app
	agrees
}

@test "calls whose functions are described in another unit" {
	gcc -g -O2 -flto -rdynamic -Wl,--build-id -o app one.c two.c
	expect app main other
	has "$(<expected)" ";middle;innermost srcline=$PWD/inner.h:4"
	readelf --debug-dump=abbrev app | grep 'DW_AT_abstract_origin *DW_FORM_ref_addr'
	sample_all app
	agrees
}

# bats test_tags=live
@test "a compressed .debug_frame unwinds" {
	needs_recording
	cat >deep.c <<-'C'
		volatile long sink;
		__attribute__((noinline)) void leaf(void) { for (long i = 0; i < 50000000; i++) sink += i; }
		__attribute__((noinline)) void middle(void) { leaf(); sink++; }
		int main(void) { middle(); sink++; }
	C
	for method in zlib zstd; do
		gcc -O2 -g -fno-asynchronous-unwind-tables -Wl,--build-id=uuid -o app deep.c
		compress app $method .debug_frame
		pd-record -q -F 999 --call-graph dwarf -o perf.data ./app
		has "$(field 13 -q perf.data)" 'main;middle;leaf'
	done
}

@test "a supplement by either link is found beside the program, though a copy is cached" {
	for link in -r '-r -5'; do
		build gcc -g
		cp app twin
		# shellcheck disable=SC2086
		dwz -m common.debug $link app twin
		cache app
		agrees
		compress common.debug zstd .debug_info .debug_str
		rm app
		agrees
		rm -r common.debug .debug
	done
}

@test "a .debug_sup supplement is checked by its checksum, and archived" {
	build gcc -g
	cp app twin
	dwz -5 -m common.debug app twin
	pd-archive -o all.tar in
	sed s/innermost/impostors/g one.c two.c inner.h -i
	gcc -g -O2 -o first one.c two.c
	cp first second
	dwz -5 -m common.debug first second
	run -0 --separate-stderr field 13 --inline --srcline in
	lacks "$output" ';'
	has "$stderr" 'no usable DWARF'
	pd-archive -x all.tar
	agrees
}

@test "a supplement that holds only strings" {
	build gcc -g
	gcc -g -o twin -x c - <<<'char innermost, middle, sink, count, first, second; void main(void) {}'
	dwz -m common.debug app twin
	has "$(readelf -SW common.debug)" .debug_str
	lacks "$(readelf -SW common.debug)" .debug_info
	agrees
}

@test ".dwo files and packages, from gcc and clang, in DWARF 4 and 5" {
	for compiler in gcc clang; do
		for flags in -gdwarf-{4,5}\ -f{,no-}function-sections; do
			# shellcheck disable=SC2086
			SPLIT=-gsplit-dwarf build $compiler $flags
			agrees
			# llvm-dwp 14 can hang on gcc's DWARF 5, and dwp 2.40 crashes on anybody's.
			case $compiler$flags in
			gcc-gdwarf-4*) dwp -e app ;;
			clang*) llvm-dwp -e app -o app.dwp ;;
			*) continue ;;
			esac
			rm ./*.dwo
			agrees
			rm app.dwp
		done
	done
}

@test "split DWARF with type units, 64-bit offsets, 32-bit code, or left in the objects" {
	SPLIT='-gsplit-dwarf -fdebug-types-section' build gcc -g
	agrees
	SPLIT='-gsplit-dwarf -gdwarf64' build gcc -g
	agrees
	SPLIT=-gsplit-dwarf build gcc -gdwarf-4 -m32
	agrees
	SPLIT=-gsplit-dwarf=single build clang -g
	agrees
	SPLIT='-gsplit-dwarf -gz' build gcc -g
	agrees
}

@test "calls that clang leaves in the skeleton need no .dwo file" {
	for version in 4 5; do
		SPLIT='-gsplit-dwarf -fsplit-dwarf-inlining' build clang -gdwarf-$version
		agrees
		rm ./*.dwo
		agrees
	done
}

@test ".dwo files are found after a move, and under --symfs" {
	SPLIT=-gsplit-dwarf build gcc -g
	mkdir -p moved "root$PWD"
	cp app ./*.dwo "root$PWD"
	mv app ./*.dwo moved
	agrees --symfs root
	sample_all moved/app
	agrees
}

@test "a stale .dwo file or package gives no name, and one warning" {
	for version in 4 5; do
		SPLIT=-gsplit-dwarf build clang -gdwarf-$version
		clang -gdwarf-$version -gsplit-dwarf -O2 -Dinnermost=impostor -c one.c two.c
		llvm-dwp one.dwo two.dwo -o app.dwp
		run -0 --separate-stderr field 13 --inline in
		same "$(tr ' ' '\n' <<<"$output" | sort -u | xargs)" 'main other'
		has "$stderr" '.dwo: inlined calls are left out'
		same "${#stderr_lines[@]}" 1
		rm app.dwp
	done
}

@test "a pipe in the place of a .dwo file is not opened" {
	SPLIT=-gsplit-dwarf build gcc -g
	rm one.dwo
	mkfifo one.dwo
	run -0 --separate-stderr timeout 20 pd-resolve --inline in
	has "$output" 'other;middle;innermost'
	has "$stderr" 'one.dwo: inlined calls are left out'
}

@test "an archive carries .dwo and .dwp files, also by way of a build-id directory" {
	for form in dwo dwp; do
		SPLIT=-gsplit-dwarf build clang -g
		[[ $form == dwo ]] || llvm-dwp -e app -o app.dwp
		pd-archive -o first.tar.gz in
		pd-archive --symbols-only -o slim.tar.gz in
		lacks "$(tar tf slim.tar.gz)" split-dwarf
		rm app ./*.dw[op]
		pd-archive -x --buildid-dir "near-$form" first.tar.gz
		pd-archive --buildid-dir "near-$form" in | pd-archive -x --buildid-dir "far-$form"
		agrees --buildid-dir "far-$form"
	done
}
