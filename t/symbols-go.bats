# Stripped Go programs, checked against the DWARF of the same program. The `go` on PATH builds them.
# shellcheck disable=SC2154
# bats file_tags=slow

setup() {
	load common
	load symbols
	load sources
	enter_sandbox
	export GOCACHE=$BATS_FILE_TMPDIR/cache
	cat >hot.go <<-'GO'
		package main

		var sink int

		func square(i int) int { return i * i }
		func add(i int)        { sink += square(i) }

		//go:noinline
		func churn(n int) {
			for i := 0; i < n; i++ {
				add(i)
			}
		}
		func main() { churn(9) }
	GO
	printf '%s\n' 'package main' '// int twice(int n) { return 2 * n; }' 'import "C"' \
		'func init() { sink = int(C.twice(2)) }' >c.go
}

# build LINKER-FLAGS ARGUMENT...: makes a stripped ./app, `in` and `expected`.
build() {
	go build -ldflags="-B 0x0123456789abcdef $1" -o full "${@:2}"
	go build -ldflags="-B 0x0123456789abcdef $1 -s -w" -o app "${@:2}"
	lacks "$(readelf -S app)" .symtab
	expect full main.churn
	has "$(<expected)" "main.churn;main.add;main.square srcline=$PWD/hot.go:5"
	sample_all app
}

@test "names, lines and inlined calls, also when position-independent" {
	build '' hot.go
	agrees
	build '' -buildmode=pie hot.go
	agrees
}

@test "cgo, where the linker merges the table away or leaves its pointers to relocations" {
	build '' hot.go c.go
	agrees
	build '' -buildmode=pie hot.go c.go
	agrees
	build -extldflags=-fuse-ld=lld -buildmode=pie hot.go c.go
	agrees
}

@test "with symbols but no DWARF, and with only some symbols" {
	build '' hot.go
	objcopy --strip-debug full app
	agrees
	objcopy --strip-debug --strip-symbol main.churn full app
	agrees
}

@test "a program that holds another is named by its own table" {
	printf 'package main\nfunc main() {}\n' >inner.go
	go build -ldflags='-s -w' -o inner inner.go
	printf '%s\n' 'package main' 'import _ "embed"' '//go:embed inner' 'var inner string' \
		'func init() { sink = int(inner[sink]) }' >holder.go
	build '' hot.go holder.go
	agrees
}

@test "an archive of symbols only keeps the names" {
	build '' hot.go
	pd-archive --symbols-only -o slim.tar in
	rm app
	pd-archive -x slim.tar
	same "$(names in | tr ' ' '\n' | sort -u)" main.churn
}

@test "a table of an unknown version names nothing" {
	build '' hot.go
	offset=$(objdump -h app | awk '$2 == ".gopclntab" { print $6 }')
	printf '\xf7' | dd of=app bs=1 seek=$((0x$offset)) conv=notrunc status=none
	same "$(names -q in | tr ' ' '\n' | sort -u)" '[unknown]'
}
