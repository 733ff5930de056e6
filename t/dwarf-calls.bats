# Inlined calls in DWARF that is unusual, or made by hand.
# shellcheck disable=SC2154

setup() {
	load common
	load symbols
	load sources
	enter_sandbox
}

# assemble_main: ./app and `in`, with a sample at each of the four bytes of main. Standard input is
# its DWARF.
assemble_main() {
	{
		cat <<-'ASM'
			.section .note.GNU-stack
			.text
			.globl main; .type main, @function
			main: nop; nop; nop; ret
			.size main, 4
		ASM
		cat
	} | gcc -Wl,--build-id -o app -x assembler -
	list_addresses app main
	sample_all app
}

# build_by_hand: the same, but standard input is the DIEs within main's, and may use the macros below.
build_by_hand() {
	{
		cat <<-'ASM'
			.section .debug_abbrev
			.byte 1, 0x11, 1, 0x11, 1, 0x12, 0x0b, 0, 0
			.byte 2, 0x2e, 1, 0x11, 1, 0x12, 0x0b, 0, 0
			.byte 3, 0x2e, 1, 3, 8, 0, 0
			.byte 4, 0x1d, 1, 3, 8, 0x11, 1, 0x12, 0x0b, 0, 0
			.byte 5, 0x1d, 0, 0x31, 0x13, 0x3b, 0x0b, 0x11, 1, 0x12, 0x0b, 0, 0
			.byte 6, 0x34, 0, 3, 0x7f, 0, 0
			.byte 0
			.macro open_function name; .byte 3; .asciz "\name"; .endm
			.macro open_call name, start, size; .byte 4; .asciz "\name"; .quad main + \start; .byte \size; .endm
			.macro close; .byte 0; .endm
			.macro call_of origin, start; .byte 5; .long \origin - unit; .byte 1; .quad main + \start; .byte 1; .endm
			.macro unknown_form; .byte 6; .endm
			.macro unknown_abbreviation; .byte 7; .endm
			.section .debug_info
			unit: .long end - unit - 4; .short 4; .long 0; .byte 8
			.byte 1; .quad main; .byte 4
			.byte 2; .quad main; .byte 4
		ASM
		cat
		echo 'close; close; end:'
	} | assemble_main
}

# loses_calls STACKS: pd-resolve gives only those, and says once that there may be more.
loses_calls() {
	run -0 --separate-stderr field 13 --inline in
	same "$output" "$1"
	has "$stderr" 'app: some inlined calls are left out'
	same "${#stderr_lines[@]}" 1
}

@test "a call with no code keeps its place while a function within it is read" {
	build_by_hand <<-'ASM'
		open_call outer, 0, 0
		open_function local; open_call stranger, 0, 0; close; close
		open_call inner, 1, 1; close
		close
	ASM
	run -0 --separate-stderr field 13 --strict --inline in
	same "$output$stderr" 'main main;outer;inner main main'
}

@test "calls after a DIE that cannot be read are left out with a warning" {
	for damage in unknown_form unknown_abbreviation; do
		build_by_hand <<<"open_call before, 0, 1; close; $damage; open_call after, 1, 1; close"
		loses_calls 'main;before main main main'
	done
}

@test "calls that are nested too deeply are left out with a warning" {
	build_by_hand <<-'ASM'
		.rept 600; open_function local; .endr
		open_call deep, 0, 1; close
		.rept 600; close; .endr
		open_call after, 1, 1; close
	ASM
	loses_calls 'main main;after main main'
}

@test "a long table of abbreviations is read whole, and again after another" {
	assemble_main <<-'ASM'
		.macro table name, unused
		\name: .set code, 3
		.rept \unused; .uleb128 code; .byte 0x34, 0, 3, 8, 0, 0; .set code, code + 1; .endr
		.byte 1, 0x11, 1, 0x11, 1, 0x12, 0x0b, 0, 0
		.byte 2, 0x1d, 0, 3, 8, 0x11, 1, 0x12, 0x0b, 0, 0, 0
		.endm
		.macro unit table, name, start
		.long 2f - 1f
		1: .short 4; .long \table; .byte 8, 1; .quad main + \start; .byte 1
		.byte 2; .asciz "\name"; .quad main + \start; .byte 1, 0
		2:
		.endm
		.section .debug_abbrev
		table long, 9000; table short, 0; .fill 3000000
		.section .debug_info
		unit long, a, 0; unit short, b, 1; unit long, c, 2; unit short, d, 3
	ASM
	same "$(field 13 --inline in | xargs)" 'main;a main;b main;c main;d'
}

@test "a list of ranges may lie across the pages of a large section" {
	assemble_main <<-'ASM'
		.section .debug_abbrev
		.byte 1, 0x11, 1, 0x11, 1, 0x12, 0x0b, 0, 0
		.byte 2, 0x1d, 0, 3, 8, 0x55, 0x17, 0, 0, 0
		.section .debug_ranges
		.fill (4 << 20) - 16 * 3 - 5
		list: .quad 9, 9, 9, 9, 0, 1, 2, 3, 0, 0
		.section .debug_info
		.long 2f - 1f
		1: .short 4; .long 0; .byte 8, 1; .quad main; .byte 4
		.byte 2; .asciz "a"; .long list; .byte 0
		2:
	ASM
	same "$(field 13 --inline in | xargs)" 'main;a main main;a main'
}

@test "a long name is not read again for any number of calls" {
	build_by_hand <<-'ASM'
		long: .byte 3; .fill 400000, 1, 'x'; .byte 0; close
		.rept 20000; call_of long, 9; .endr
		call_of long, 1
	ASM
	loses_calls 'main main;[unknown] main main'
}

@test "assembly in two sections has lines, though its list of ranges starts with a base of 0" {
	cat >app.s <<-'ASM'
		.section .note.GNU-stack
		.text
		.globl main; .type main, @function
		main: nop
		ret
		.size main, . - main
		.section .text.more, "ax"
		.type more, @function
		more: ret
		.size more, . - more
	ASM
	for version in 3 4 5; do
		as --gdwarf-$version -o app.o app.s
		gcc -Wl,--build-id -o app app.o
		list_addresses app main more
		sample_all app
		same "$(pd-cat -F srcline in | sed 's,.*/,,' | sort | xargs)" 'app.s:4 app.s:5 app.s:9'
	done
}

@test "a discarded function with a cold part lends its calls to no other" {
	cat >app.c <<-'C'
		volatile int sink;
		__attribute__((cold, noinline)) void rare(void) { sink = 1; }
		static inline void never_runs(void) { sink++; __asm__ volatile(".fill 9000, 1, 0x90"); }
		void unused(void) { if (sink) { rare(); sink = 5; rare(); } sink = 2; never_runs(); }
		int main(void) { __asm__ volatile(".fill 20, 1, 0x90"); }
	C
	for linker in gold bfd lld; do
		for version in 4 5; do
			gcc -gdwarf-$version -O2 -ffunction-sections -fuse-ld=$linker -Wl,--gc-sections,--build-id -o app app.c
			list_addresses app main
			sample_all app
			same "$(field 13 --strict --inline in | xargs -n 1 | sort -u)" main
		done
	done
}

@test "a reference from one split unit to another names no wrong function" {
	cat >a.c <<-'C'
		volatile int sink;
		void wanted(int n) { for (int i = 0; i < n; i++) sink += i; }
		__attribute__((noinline)) void first(int n) { sink = n; }
	C
	# The offset of `wanted` in its unit is that of a decoy in this one.
	cat >b.c <<-C
		volatile int one, two;
		$(printf 'static void decoy%d(void) { one += two; }\n' {1..20})
		void wanted(int), first(int);
		int main(int count, char **arguments) { $(printf 'decoy%d();' {1..20}) first(count); wanted(count); }
	C
	clang -O2 -gdwarf-5 -gsplit-dwarf -flto -fuse-ld=lld -o app a.c b.c \
		-Wl,--build-id,-E,-mllvm,-split-dwarf-cross-cu-references
	list_addresses app main
	sample_all app
	run -0 --separate-stderr field 13 --inline in
	same "$(xargs -n 1 <<<"$output" | grep ';' | uniq | xargs)" "$(printf 'main;decoy%d ' {1..20})main;[unknown]"
	has "$stderr" 'app: some inlined calls are left out'
}
