# For suites that check source lines and inlined calls against llvm-symbolizer. Load `symbols` first.

# list_addresses ELF FUNCTION...: writes `addresses`, with every byte of those functions.
list_addresses() {
	local start size
	llvm-nm -S "$1" | grep -wF "$(printf '%s\n' "${@:2}")" | while read -r start size _; do
		seq $((0x$start)) $((0x$start + 0x$size - 1))
	done >addresses
}

# expect ELF FUNCTION...: the same, and writes `expected`.
expect() {
	list_addresses "$@"
	# It prints a function and a line for each call from the inside out, and then a blank line.
	llvm-symbolizer -e "$1" <addresses | awk -v RS= -F'\n' '{
		for (stack = $(i = 1); (i += 2) < NF;) stack = $i ";" stack
		sub(/:[0-9]+$/, "", $2)
		gsub(/\/\.\//, "/", $2)
		print stack, "srcline=" ($2 ~ /:0$/ ? "[unknown]" : $2)
	}' >expected
}

# sample_all ELF: writes `in`, with a sample at each of the addresses.
sample_all() {
	local bias address
	bias=$(bias_of "$1")
	{
		mapped "$1"
		while read -r address; do
			printf -v address %x $((address + bias))
			sample "$address" u - 1 "$address"
		done <addresses
	} | stream >in
}

# agrees [OPTION...]: pd-resolve gives what is expected.
agrees() {
	pd-resolve -q --inline --srcline "$@" in |
		awk -F'\t' '$1 == "sample" { gsub(/\/\.\//, "/"); print $13, $16 }' | diff expected - | head -n 20
}
