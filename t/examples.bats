# Runs every ```sh block of the guides, in order, in a folder with the files that they mention.

setup_file() {
	load common
	enter_sandbox
	can_record || return 0
	mkdir given
	cd given || return
	workload spin
	mv spin server
	perf_record -N -e cpu-clock -g -o before.data ./server 0.1
	perf_record -N -e cpu-clock -g -o after.data ./server 0.2
	cp after.data perf.data
	cp "$ROOT/share/pd.awk" .
	printf 'hot\ncold\n' >hot.txt
}

setup() {
	load common
	enter_sandbox
	[ -d "$BATS_FILE_TMPDIR/given" ] || needs_recording
	cp "$BATS_FILE_TMPDIR"/given/* .
}

# run_examples PAGE: each block must succeed, and show something or write a file.
run_examples() {
	mkdir blocks
	awk '/^```/ { file = $0 == "```sh" ? sprintf("blocks/%04d", NR) : ""; next }
		file { print >file }' "$ROOT/$1"
	for block in blocks/*; do
		echo "$1:${block#blocks/}"
		files=$(ls -lA --full-time)
		run -0 --separate-stderr bash -e -o pipefail "$block" </dev/null
		[[ $output || $(ls -lA --full-time) != "$files" ]]
	done
}

@test "the examples in README.md run" {
	run_examples README.md
}

@test "the examples in doc/recipes.md run with mawk" {
	mkdir bin
	ln -s "$(command -v mawk)" bin/awk
	PATH=$PWD/bin:$PATH run_examples doc/recipes.md
}

@test "the examples in doc/recipes.md run with gawk" {
	mkdir bin
	ln -s "$(command -v gawk)" bin/awk
	PATH=$PWD/bin:$PATH run_examples doc/recipes.md
}
