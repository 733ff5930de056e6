# Names in ELF files: layouts, stubs, debug files and demangling.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	load symbols
	enter_sandbox
}

teardown() {
	[[ ! ${server-} ]] || kill "$server"
}

# assemble FILE: a shared object from the assembly on standard input.
assemble() {
	gcc -x assembler -shared -nostdlib -Wl,--build-id -o "$1" -
}

# with_names FILE NAME...: a shared object with a function of each name, and a recording of them.
with_names() {
	local name
	for name in "${@:2}"; do
		printf '.type "%s", @function\n"%s": ret\n.size "%s", 1\n' "$name" "$name" "$name"
	done | assemble "$1"
	recording_of "$@" >in
}

# Makes `in`, a recording of the program, and then splits its symbols off into app.debug.
split_program() {
	program app alpha -g "$@"
	recording_of app hidden alpha >in
	objcopy --only-keep-debug app app.debug
	strip app
}

@test "names are right in fixed, PIE, static, shared and 32-bit files from each linker" {
	for linker in bfd gold lld; do
		for kind in -no-pie -pie -static '-shared -fPIC' -m32 -Wl,-z,max-page-size=0x200000; do
			# shellcheck disable=SC2086
			program app alpha -fuse-ld=$linker $kind
			recording_of app hidden alpha main >in
			resolves 'hidden alpha main' in
		done
	done
}

@test "lld's segments share a page of the file, and each has its own bias" {
	program app alpha -fuse-ld=lld
	recording_of app alpha >in
	same "$(awk -F'\t' '$1 == "mmap" { print $8 }' in)" 0
	resolves alpha in
}

@test "a symbol covers its own bytes only; the innermost wins; a label reaches to the next" {
	assemble lib <<-'S'
		.type outer, @function; .type inner, @function; .type last, @function
		outer: .fill 4; inner: .fill 4; .size inner, 4; .fill 4; .size outer, 12
		.fill 4
		label: .fill 8
		last: ret; .size last, 1
	S
	{
		mapped lib
		for offset in 3 4 7 8 11 12 16 23 24 25; do
			sample "$(address_of lib outer $offset)"
		done
	} | stream >in
	same "$(names -q in)" 'outer inner inner outer outer [unknown] label label last [unknown]'
}

@test "of aliases, the strong, global one with few underscores and a long name is shown" {
	assemble lib <<-'S'
		.macro alias name; .type \name, @function; .size \name, 1; \name:
		.endm
		.weak a_weak_one; alias a_weak_one; alias strong; ret
		.globl global; alias global; alias a_local_one; ret
		alias __underscores; alias plain; ret
		alias short; alias lengthy; ret
	S
	recording_of lib strong global plain short >in
	resolves 'strong global plain lengthy' in
}

@test "a stripped file has its exported names, and one name for each other function" {
	program lib alpha -shared -fPIC
	{
		mapped lib
		samples_in lib alpha hidden
		sample "$(address_of lib hidden 9)"
	} | stream >in
	start=$(printf 0x%x $((0x$(address_of lib hidden) - LOAD_ADDRESS)))
	strip lib
	resolves "alpha $start $start" in
	has "$(pd-resolve -v in 2>&1)" "symbols read from $PWD/lib, which is stripped"
}

@test "stripped code with no unwind information is [unknown], and the warning says why" {
	program app alpha -fno-asynchronous-unwind-tables
	recording_of app hidden >in
	strip app
	run -0 --separate-stderr names in
	same "$output" '[unknown]'
	has "$stderr" 'it is stripped; install its debug file'
}

# stubs_are_named OBJDUMP: in ./app, what `first` and `second` call is named after its target.
stubs_are_named() {
	local target
	{
		mapped app
		for caller in first second; do
			target=$("$1" -d --disassemble=$caller app |
				awk '/\t(call|bl)[ \t]/ && !/get_pc/ { print $(NF - 1) }')
			sample "$(printf %x $((0x$target + $(bias_of app))))"
			sample "$(printf %x $((0x$target + $(bias_of app) + 5)))"
		done
	} | stream >in
	resolves 'getpid@plt getpid@plt getuid@plt getuid@plt' in
}

write_stub_callers() {
	cat >app.c <<-'C'
		#include <unistd.h>
		int first(void) { return getpid(); }
		int second(void) { return getuid(); }
		int main(void) { return first() + second() + getgid(); }
	C
}

@test "PLT stubs are named after their targets, however the linker lays them out" {
	write_stub_callers
	for flags in -fuse-ld={bfd,gold,lld}\ {-pie,-no-pie,-Wl\,-z\,now,-m32} \
		'-fcf-protection -Wl,-z,ibtplt' '-fuse-ld=lld -Wl,-z,force-ibt'; do
		# shellcheck disable=SC2086
		gcc -Wl,--build-id $flags -o app app.c 2>/dev/null
		stubs_are_named objdump
	done
}

@test "PLT stubs are named on AArch64" {
	write_stub_callers
	for flags in -pie -no-pie '-no-pie -Wl,-z,force-bti'; do
		# shellcheck disable=SC2086
		aarch64-linux-gnu-gcc $flags -o app app.c 2>/dev/null
		stubs_are_named aarch64-linux-gnu-objdump
	done
}

@test "the stub of an indirect function is named after that function" {
	gcc -x c -shared -fPIC -o lib - <<-'C'
		static int fast(void) { return 1; }
		static void *choose(void) { return fast; }
		static int chosen(void) __attribute__((ifunc("choose")));
		int caller(void) { return chosen(); }
	C
	stub=$(objdump -d --disassemble=caller lib | awk '/\tcall/ { print $(NF - 1) }')
	{ mapped lib && sample "$(printf %x $((0x$stub + LOAD_ADDRESS)))"; } | stream >in
	resolves chosen@plt in
}

@test "a debug link is followed beside the file, into .debug and under /usr/lib/debug" {
	split_program
	objcopy --add-gnu-debuglink=app.debug app
	mkdir -p "root$PWD"
	mv app "root$PWD"
	for folder in "$PWD" "$PWD/.debug" "/usr/lib/debug$PWD"; do
		mkdir -p "root$folder"
		cp app.debug "root$folder"
		resolves 'hidden alpha' --symfs root in
		rm "root$folder/app.debug"
	done
	lacks "$(names --symfs root in)" hidden
}

@test "with no build-id, a debug link is checked by its checksum" {
	program app alpha -g -Wl,--build-id=none
	{ mapped app - && samples_in app hidden; } | stream >in
	objcopy --only-keep-debug app app.sym
	objcopy --strip-all --add-gnu-debuglink=app.sym app
	resolves hidden --symfs / in
	objcopy --redefine-sym hidden=impostor app.sym
	[[ $(names --symfs / in) == 0x* ]]
}

@test "a debug file is found by build-id, under /usr/lib/debug and in the cache" {
	for kind in -pie -static -fuse-ld=lld; do
		split_program $kind
		id=$(id_of app)
		install -D app "root$PWD/app"
		install -D app.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
		resolves 'hidden alpha' --symfs root in
		cache app.debug debug
		rm app.debug
		resolves 'hidden alpha' in
	done
}

@test "a debug file alone gives names when the program is gone" {
	for kind in -pie -no-pie; do
		split_program $kind
		cache app.debug debug
		rm app app.debug
		resolves 'hidden alpha' in
	done
}

@test "the C library's private functions are named from its debug package" {
	libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
	id=$(id_of "$libc")
	debug=/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
	[[ -e $debug ]] || skip "the C library's debug package is not installed"
	{ mapped "$libc" && samples_in "$debug" _int_malloc _int_free 2>/dev/null; } | stream >in
	resolves '_int_malloc _int_free' in
}

@test "MiniDebugInfo adds to the exported names" {
	program lib alpha -shared -fPIC
	recording_of lib hidden alpha >in
	objcopy --only-keep-debug lib mini
	objcopy --strip-all --keep-symbol=hidden mini
	xz mini
	objcopy --strip-all --add-section .gnu_debugdata=mini.xz lib
	resolves 'hidden alpha' in
}

@test "the cache is --buildid-dir, else PERF_BUILDID_DIR, else ~/.debug" {
	program app alpha
	recording_of app alpha >in
	cache app
	rm app
	resolves alpha in
	mv .debug moved
	mkdir empty
	PERF_BUILDID_DIR=moved resolves alpha in
	PERF_BUILDID_DIR=empty resolves alpha --buildid-dir moved in
	PERF_BUILDID_DIR=moved warns '[unknown]' 'was not found' --buildid-dir empty in
}

@test "--symfs is the root of recorded paths, and must be a folder" {
	program app alpha
	{ mapped app '' /opt/app && samples_in app alpha; } | stream >in
	install -D app root/opt/app
	resolves alpha --symfs root in
	run -1 pd-resolve --symfs nowhere in
	same "$output" 'pd-resolve: --symfs nowhere: No such file or directory'
	run -1 pd-resolve --symfs app in
	same "$output" 'pd-resolve: --symfs app: not a directory'
}

@test "C++ names lose their parameter lists, unless --no-demangle" {
	mangled=(_ZN1n1fIlEEvT_ _ZNSt6vectorIiSaIiEE9push_backERKi _ZN3FooC2Ev _ZZ4mainENKUliE_clEi
		_ZN12_GLOBAL__N_14workEv.cold _Znot_cxx)
	with_names lib "${mangled[@]}"
	resolves "n::f<long> std::vector<int, std::allocator<int> >::push_back Foo::Foo \
main::{lambda(int)#1}::operator() (anonymous namespace)::work _Znot_cxx" in
	resolves "${mangled[*]}" --no-demangle in
}

@test "a C++ name of several kilobytes is demangled, and one that would explode is not" {
	long=$(printf 'x%.0s' {1..3000})
	bomb=_Z1fI1AIiiE
	for i in {1..9} {A..Z}; do bomb+="S0_IS${i}_S${i}_E"; done
	with_names lib "_ZN3000${long}1fEv" "${bomb}Evv"
	resolves "$long::f ${bomb}Evv" in
}

@test "Rust names are demangled in the legacy and the v0 scheme, without their hashes" {
	# shellcheck disable=SC2016
	with_names lib _ZN4core3fmt5write17h0123456789abcdefE \
		'_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE.llvm.42' \
		_RNvNtCs1234_7mycrate6module8function _RINvCs1234_7mycrate4sortmEB2_
	resolves 'core::fmt::write core::ptr::drop_in_place<u8> mycrate::module::function mycrate::sort::<u32>' in
}

@test "OCaml names are decoded" {
	with_names lib camlList__map_12 caml_alloc
	resolves 'List.map_12 caml_alloc' in
}

@test "the vdso is named by its build-id, or for a recording of this kernel" {
	python3 - <<-'PYTHON'
		line = next(line for line in open("/proc/self/maps") if "[vdso]" in line)
		start, end = (int(number, 16) for number in line.split()[0].split("-"))
		with open("/proc/self/mem", "rb") as memory, open("vdso", "wb") as copy:
		    memory.seek(start)
		    copy.write(memory.read(end - start))
	PYTHON
	read -r value name < <(nm -D vdso | awk '$2 == "T" && /getres/ { sub(/@.*/, ""); print $1, $3 }')
	at=$(sample "$(printf %x $((0x$value + LOAD_ADDRESS)))")
	{ mapped vdso '' '[vdso]' && echo "$at"; } | stream >in
	resolves "$name" in
	{ this_host && mapped vdso - '[vdso]' && echo "$at"; } | stream >in
	resolves "$name" in
	{ mapped vdso - '[vdso]' && echo "$at"; } | stream >in
	warns '[unknown]' "may belong to a different kernel" in
	{ mapped vdso 0123456789 '[vdso]' && echo "$at"; } | stream >in
	warns '[unknown]' 'build 0123456789 was not found' in
}

# serve FOLDER: a web server on loopback, named in DEBUGINFOD_URLS, that logs to `requests`.
serve() {
	mkfifo greeting
	python3 -u -m http.server --bind 127.0.0.1 --directory "$1" 0 >greeting 2>requests 3>&- &
	server=$!
	read -r _ _ _ _ _ port _ <greeting
	export DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/downloads
	export no_proxy=127.0.0.1
}

# bats test_tags=live
@test "--debuginfod fetches what is missing, checks it, and is never used unasked" {
	split_program
	id=$(id_of app)
	install -D app "served/buildid/$id/executable"
	install -D app.debug "served/buildid/$id/debuginfo"
	rm app app.debug
	sed -i 's,/app$,/vmlinux-tool,' in # a program, whatever it is called
	serve served
	warns '[unknown] [unknown]' 'or use --symfs or --debuginfod' --inline in
	[[ ! -s requests ]]
	resolves 'hidden alpha' --debuginfod in
	has "$(<requests)" /executable
	has "$(pd-resolve --debuginfod --srcline in)" '<stdin>:3'

	rm -r downloads
	program "served/buildid/$id/executable" impostor
	cp "served/buildid/$id/"{executable,debuginfo}
	warns '[unknown] [unknown]' "not the recorded build $id" --debuginfod in
}

@test "--debuginfod with no server named is bad usage" {
	stream </dev/null >in
	run -2 pd-resolve --debuginfod in
	has "$output" 'set DEBUGINFOD_URLS'
}

@test "the cache of pages agrees with the mappings, however they change" {
	"$PD_BUILD/unit/page_cache"
}
