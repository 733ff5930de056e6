# How make finds the libraries, and what it prints. At most one source file is compiled.
# bats file_tags=slow

setup() {
	load ../common
	enter_sandbox
	unset MAKEFLAGS MAKELEVEL
	OBJECT=$PWD/build/obj/lib/base/buf.o
}

build() {
	make -C "$ROOT" --no-print-directory BUILD="$PWD/build" "$@"
}

# only_programs NAME...: makes ./bin, a PATH with nothing else on it.
only_programs() {
	mkdir bin
	for name; do
		ln -s "$(command -v "$name")" bin
	done
}

@test "compiling is silent, and V=1 shows the command" {
	run -0 build "$OBJECT"
	same "$output" ""
	rm "$OBJECT"
	run -0 build V=1 "$OBJECT"
	has "$output" "-c -o $OBJECT lib/base/buf.c"
}

@test "one message names a missing header, an old library, a missing library and scdoc, and nothing is compiled" {
	mkdir -p include/Zydis
	echo '#include <absent.h>' >include/libdeflate.h
	echo 'int ZydisDecoderDecodeBuffer(void);' >include/Zydis/Zydis.h
	printf 'Name: md\nDescription:\nVersion: 1\nLibs: -labsent\n' >libmd.pc
	only_programs make bash sh cc as ld pkg-config mktemp mkdir rm find
	run -2 env PATH="$PWD/bin" make -C "$ROOT" -k -j 2 BUILD="$PWD/build" CPPFLAGS="-I$PWD/include" \
		PKG_CONFIG_PATH="$PWD"
	same "$(grep -c 'pd cannot be built' <<<"$output")" 1
	same "$(grep -oP '^  \K\w+' <<<"$output" | xargs)" "libdeflate zydis libmd scdoc"
	[ ! -e build ]
}

@test "a missing compiler is named, and the libraries are not blamed" {
	run -2 build CC=absent-cc
	same "$(grep -c '^  ' <<<"$output")" 1
	has "$output" "a working C compiler"
	has "$output" absent-cc
}

@test "PKG_CONFIG gives the flags for a library that is installed elsewhere" {
	printf 'Name: capstone\nDescription:\nVersion: 5\nCflags: -I%s\nLibs: -L%s -lcapstone\n' \
		/opt/cs/include/capstone /opt/cs/lib >capstone.pc
	build -n PKG_CONFIG="env PKG_CONFIG_PATH=$PWD pkg-config" "$PWD/build/bin/pd-annotate" >commands
	has "$(grep -F -- "-o $OBJECT" commands)" " -I/opt/cs/include "
	has "$(tail -n 1 commands)" " -L/opt/cs/lib -lcapstone "
}

@test "without pkg-config, the libraries are found under their usual names" {
	build PKG_CONFIG=absent "$OBJECT"
	build -n PKG_CONFIG=absent "$PWD/build/bin/pd-annotate" >commands
	has "$(tail -n 1 commands)" " -ldw -lelf "
}

@test "make dist and make clean need no compiler" {
	build CC=absent-cc dist
	tar xf build/pd-*.tar.gz
	cd pd-*
	mkdir build
	make CC=absent-cc clean
	[ ! -e build ]
}

@test "make deps finishes before the libraries are looked for, even with -j" {
	build dist
	tar xf build/pd-*.tar.gz
	# This stands in for apt. The compiler works only once it has run.
	printf '#!/bin/sh\nsleep 0.3 && ln -s %s %s\n' "$(command -v cc)" "$PWD/new-cc" >install-deps
	cp install-deps pd-*/contrib/install-deps
	make -C pd-* -j 4 CC="$PWD/new-cc" deps build/obj/lib/base/buf.o
	ls pd-*/build/obj/lib/base/buf.o
}

@test "doc/install.md lists the Debian packages that make deps installs" {
	# shellcheck disable=SC1003,SC2016 # Markdown's backticks
	same "$(sed -n '/apt-get install make/,/^```/p' "$ROOT/doc/install.md" | tr -d '`\\' | xargs)" \
		"sudo apt-get install make $(awk '$1 == "build" { print $2 }' "$ROOT/contrib/packages" | xargs)"
}
