# For the suites on symbols and stacks: line streams that put samples at known places in real files.

LOAD_ADDRESS=0x7f0000000000

id_of() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# bias_of ELF: what is added to its addresses when it is mapped.
bias_of() {
	case $(readelf -h "$1") in
	*'EXEC ('*) echo 0 ;;
	*ELF32*) echo $((0x50000000)) ;;
	*) echo $((LOAD_ADDRESS)) ;;
	esac
}

# mapped ELF [BUILD-ID [PATH [PID]]]: mmap lines for its code, as the kernel would map it.
mapped() {
	local bias offset address size pid=${4:-1}
	bias=$(bias_of "$1")
	readelf -lW "$1" | awk '$1 == "LOAD" && / [R ][W ]E / { print $2, $3, $6 }' |
		while read -r offset address size; do
			printf 'mmap|-|-|%d|%d|%x|%x|%x|u|%s|%s\n' "$pid" "$pid" \
				$((bias + (address & ~4095))) \
				$(((address + size + 4095 & ~4095) - (address & ~4095))) \
				$((offset & ~4095)) "${2:-$(id_of "$1")}" "${3:-$(realpath "$1")}"
		done
}

# address_of ELF SYMBOL [OFFSET]: where it is once the file is mapped.
address_of() {
	local value
	value=$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')
	printf '%x\n' $((0x${value:?no symbol $2} + $(bias_of "$1") + ${3:-0}))
}

# sample ADDRESS [MODE [TIME [PID [STACK_IPS]]]]
sample() {
	echo "sample|${3:--}|-|${4:-1}|${4:-1}|e|1|${2:-u}|$1|c|-|-|-|-|${5:--}"
}

# samples_in ELF SYMBOL...: one at the start of each.
samples_in() {
	local symbol
	for symbol in "${@:2}"; do
		sample "$(address_of "$1" "$symbol")"
	done
}

# recording_of ELF SYMBOL...: a whole stream, with the file's build-id.
recording_of() {
	{ mapped "$1" && samples_in "$@"; } | stream
}

this_host() {
	echo "#info|hostname|$(uname -n)"
	echo "#info|osrelease|$(uname -r)"
}

# field NUMBER ARGUMENT...: that field of each sample from pd-resolve, on one line.
field() {
	pd-resolve "${@:2}" | awk -F'\t' -v n="$1" '$1 == "sample" { print $n }' | paste -sd ' '
}

names() {
	field 12 "$@"
}

# resolves NAMES ARGUMENT...: pd-resolve gives those symbols, and has nothing to warn of.
resolves() {
	run -0 --separate-stderr names --strict "${@:2}"
	same "$output$stderr" "$1"
}

# warns NAMES WARNING ARGUMENT...: it gives those symbols and one warning, which --strict minds.
warns() {
	run -0 --separate-stderr names "${@:3}"
	same "$output" "$1"
	has "$stderr" "$2"
	same "${#stderr_lines[@]}" 1
	run -3 --separate-stderr names --strict "${@:3}"
	same "$output" "$1"
}

# program FILE FUNCTION [FLAG...]: compiles `main`, `hidden` (static) and FUNCTION (exported).
program() {
	"${CC:-gcc}" -x c -O0 -Wl,--build-id -o "$1" - "${@:3}" <<-C
		int puts(const char *);
		static int hidden(void) { return puts("$2"); }
		int $2(void) { return hidden(); }
		int main(void) { return $2(); }
	C
}

# cache FILE [MEMBER [BUILD-ID]]: puts it in ~/.debug as perf does.
cache() {
	local id=${3:-$(id_of "$1")}
	mkdir -p ".debug/cached/$id" ".debug/.build-id/${id:0:2}"
	ln -sfn "../../cached/$id" ".debug/.build-id/${id:0:2}/${id:2}"
	cp "$1" ".debug/cached/$id/${2:-elf}"
}
