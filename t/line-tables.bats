# The source line of every address, against llvm-symbolizer.
# bats file_tags=slow

setup() {
	load common
	load symbols
	enter_sandbox
	mkdir -p src/parts
	cat >src/parts/steps.h <<-'EOF'
		static inline int step(volatile int *p, int n)
		{
			while (n--)
				*p += n;
		#line 90000
			return *p;
		}
	EOF
	cp src/parts/steps.h src/src-steps.h
	sed -i 's/step/other_step/' src/src-steps.h
	cat >src/main.c <<-'EOF'
		#include "parts/steps.h"
		#include "src-steps.h"
		volatile int total;
		void unused(void)
		{
			__asm__(".fill 4200, 1, 0x90");
			total++;
		}
		__attribute__((noinline)) int work(int n)
		{
			__asm__(".fill 300, 1, 0x90");
			return step(&total, n) + other_step(&total, 2 * n);
		}
		void _start(void)
		{
			total = work(total);
			step(&total, total);
		}
	EOF
}

# build COMPILER FLAG...: `program`, whose addresses are its file's offsets.
build() {
	(cd src && "$@" -O2 -I. -ffunction-sections -fPIE -pie -nostdlib -Wl,--build-id -o ../program main.c)
}

addresses() {
	nm -S -t d program | awk '$4 == "work" || $4 == "_start" { for (n = 0; n < $2; n++) print $1 + n }'
}

our_lines() {
	addresses | awk -v OFS='\t' -v path="$PWD/program" -v id="$(id_of program)" '
		BEGIN { print "mmap", 1, "-", 1, 1, 100000, 100000, 0, "u", id, path }
		{ print "sample", 2, "-", 1, 1, "c", 1, "u", sprintf("%x", 1048576 + $1), "c", path, "-", "-", "-", "-" }' |
		pd-cat -q -F srcline
}

their_lines() {
	addresses | llvm-symbolizer -e program --output-style=GNU --functions=none --no-inlines |
		sed 's/ (discriminator.*//; s/.*:0$/[unknown]/'
}

@test "each address has its line, in every version of DWARF" {
	for compiler in gcc clang; do
		for flags in -gdwarf-2 -gdwarf-3 -gdwarf-4 -gdwarf-5 '-gdwarf-5 -gdwarf64'; do
			# shellcheck disable=SC2086 # several flags
			build $compiler $flags
			same "$(our_lines)" "$(their_lines)"
			has "$(our_lines)" "parts/steps.h:4"
		done
	done
}

@test "a function that the linker discarded does not lend its lines to the code at its offsets" {
	build gcc -g
	our_lines >expected
	build gcc -g -Wl,--gc-sections
	lacks "$(nm program)" unused
	our_lines | diff expected -
}

@test "a file whose name starts like that of a relative folder still lies in that folder" {
	sed -i 's,"src-steps.h","./src-steps.h",' src/main.c
	build gcc -g "-fdebug-prefix-map=$PWD=."
	has "$(our_lines)" "./src/./src-steps.h:4"
}

@test "of overlapping ranges, the last counts" {
	"$PD_BUILD/unit/die_ranges"
}

@test "a sequence of lines goes on after another that lies within it" {
	gcc -x assembler -pie -nostdlib -Wl,--build-id -o program - <<-'ASM'
		.text
		.globl _start; .type _start, @function
		_start: .fill 10, 1, 0x90
		.size _start, 10
		.section .debug_abbrev
		.byte 1, 0x11, 0, 0x10, 0x17, 0x11, 1, 0x12, 0x0b, 0, 0, 0
		.section .debug_info
		.long 21; .short 4; .long 0; .byte 8, 1; .long 0; .quad _start; .byte 10
		.macro row offset, lines; .byte 0, 9, 2; .quad _start + \offset; .byte 3, \lines, 1; .endm
		.macro end offset; .byte 0, 9, 2; .quad _start + \offset; .byte 0, 1, 1; .endm
		.section .debug_line
		.long 3f - 1f
		1: .short 4; .long 2f - 0f
		0: .byte 1, 1, 1, 0, 1, 4, 0, 1, 1, 0; .asciz "/a.c"; .byte 0, 0, 0, 0
		2: row 0, 9; row 3, 1; row 4, 1; row 6, 1; end 8
		row 2, 19; row 3, 1; end 5
		row 9, 29; end 10
		3:
	ASM
	same "$(our_lines | xargs)" '/a.c:10 /a.c:10 /a.c:20 /a.c:21 /a.c:21 /a.c:12 /a.c:13 /a.c:13 [unknown] /a.c:30'
}

@test "numbers that are stored in few bits keep their values" {
	"$PD_BUILD/unit/slim"
}
