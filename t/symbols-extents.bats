# Where a module, or a symbol with no size, ends.
# shellcheck disable=SC2016
# bats file_tags=slow

setup() {
	load common
	load symbols
	enter_sandbox
	cat >table <<-'TABLE'
		ffffffff81000000 T _text
		ffffffff81000100 t last_function
		ffffffff81000200 R some_table
		ffffffff81000300 T _etext
		ffffffff81800000 D some_data
		ffffffffc0400000 t older_fn	[older]
		ffffffffc0400800 t trampoline	[__builtin__ftrace]
		ffffffffc0408000 t newer_fn	[newer]
		ffffffffc0408400 r newer_table	[newer]
	TABLE
	KERNEL='mmap|-|-|-1|0|ffffffff81000000|2000000|ffffffff81000000|k|-|[kernel.kallsyms]_text'
	OLDER='mmap|-|-|-1|0|ffffffffc0400000|18000|0|k|-|[older]'
	NEWER='mmap|-|-|-1|0|ffffffffc0408000|4000|0|k|-|[newer]'
}

# at ADDRESS...: the dso and symbol of each, given the mmap lines on standard input.
at() {
	local address
	{ cat && for address; do sample "ffffffff$address" k; done; } | stream |
		pd-cat -q --kallsyms table -F dso,symbol | xargs
}

@test "a module ends where the next starts, whichever is listed first" {
	for order in "$OLDER $NEWER" "$NEWER $OLDER"; do
		same "$(tr ' ' '\n' <<<"$KERNEL $order" | at c0400010 c0408010 c0410000)" \
			'[older] older_fn [newer] newer_fn [unknown] [unknown]'
	done
}

@test "a BPF program is not taken for the module below it" {
	same "$(printf '%s\n' "$KERNEL" "$OLDER" 'mmap|1|-|-1|0|ffffffffc0401000|80|0|k|-|bpf_prog_1' |
		at c0400010 c0401010)" '[older] older_fn bpf_prog_1 bpf_prog_1'
}

@test "a line of kallsyms ends at the next, of any kind or module" {
	same "$(printf '%s\n' "$KERNEL" "$OLDER" "$NEWER" | at 810001ff 81000200 81000400 c0400800 c0408400 |
		sed 's/\[kernel.kallsyms\] //g')" \
		'last_function [unknown] [unknown] [older] [unknown] [newer] [unknown]'
}

@test "a label ends at a function whose symbol is gone" {
	gcc -x assembler -shared -nostdlib -Wl,--build-id -o whole - <<-'ASM'
		.text
		.globl label, framed, other
		label: .fill 16, 1, 0
		.type gone, %function
		gone: .cfi_startproc; .fill 16, 1, 0; .cfi_endproc
		.size gone, 16
		bare: .fill 16, 1, 0
		framed: .cfi_startproc; .fill 16, 1, 0; .cfi_endproc
		after: .fill 16, 1, 0
		other: .fill 16, 1, 0
	ASM
	objcopy -N gone -N bare -N after whole lib
	local gone
	gone=$(nm whole | awk '$3 == "gone" { sub(/^0*/, "", $1); print $1 }')
	same "$({ mapped lib && samples_in whole label gone bare framed after other; } | stream | names -q)" \
		"label 0x$gone [unknown] framed [unknown] other"
}

@test "the part of a function that its symbol leaves out is known by the function's start" {
	gcc -x assembler -shared -nostdlib -Wl,--build-id -o whole - <<-'ASM'
		.text
		.type short, %function
		short: .cfi_startproc; .fill 15, 1, 0
		.size short, 15
		rest: .byte 0; .cfi_endproc
		.fill 16, 1, 0
	ASM
	objcopy -N rest whole lib
	local start
	start=$(nm whole | awk '$3 == "short" { sub(/^0*/, "", $1); print $1 }')
	same "$({ mapped lib && samples_in whole short rest; } | stream | names -q)" "short 0x$start"
}

@test "a label ends at one that is not shown" {
	gcc -x assembler -shared -nostdlib -Wl,--build-id -o lib - <<-'ASM'
		.section own, "ax"
		.type shown, %function
		shown: .fill 16, 1, 0
		unshown: .fill 16, 1, 0
	ASM
	same "$(recording_of lib shown unshown | names -q)" 'shown [unknown]'
}

# bats test_tags=live
@test "pd-record writes modules that do not overlap" {
	needs_root
	needs_recording
	printf '%s\n' 'newer 16384 0 - Live 0xffffffffc0408000' 'older 98304 0 - Live 0xffffffffc0400000' >modules
	mkdir real
	# The search for leaks needs the real /proc.
	ASAN_OPTIONS+=:detect_leaks=0 unshare -m sh -ec 'mount -t proc proc real; mount -t tmpfs none /proc
		ln -s "$PWD"/real/* /proc/; rm -f /proc/modules; cp modules /proc/modules
		pd-record -q -N -e cpu-clock -o data true'
	same "$(pd-cat data | awk '$1 == "mmap" && $11 ~ /er]$/ { print $7, $11 }' | xargs)" '8000 [older] 4000 [newer]'
}
