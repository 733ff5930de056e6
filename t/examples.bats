# Runs every ```sh block of the guides, in order, in a folder with the files that they mention.
# bats file_tags=live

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

# run_examples PAGE: each block must succeed. What they print is kept in `printed`.
run_examples() {
	mkdir blocks
	awk '/^```/ { file = $0 == "```sh" ? sprintf("blocks/%04d", NR) : ""; next }
		file { print >file }' "$ROOT/$1"
	for block in blocks/*; do
		echo "$1:${block#blocks/}"
		bash -e -o pipefail "$block" </dev/null >>printed
	done
}

@test "the examples in README.md run" {
	run_examples README.md
}

@test "the guide to waiting runs" {
	needs_root
	workload sleeps -Dnap=PostgresMain -Ddoze=XLogFlush
	pd-record -q --off-cpu --call-graph dwarf -o perf.data -- ./sleeps 5
	run_examples doc/waiting.md
	grep -E '% +5 +blocked +XLogFlush$' printed
	grep -q '<title>XLogFlush (' wall.svg
}

# follow_recipes AWK
follow_recipes() {
	mkdir bin
	ln -s "$(command -v "$1")" bin/awk
	PATH=$PWD/bin:$PATH run_examples doc/recipes.md
	for row in '% .* server +hot' '% .* server +cold' '% .* loops' '% +[0-9]+ +4' \
		'^cpu-clock(:u)? [0-9]+ [0-9]+000' '% +[0-9]+ +job' '^ *[0-9]+ work' '% +[0-9]+ +cold'; do
		grep -E "$row\$" printed
	done
	grep -q '<title>hot (' warm.svg
	grep -q '<title>main (' main.svg
}

@test "the recipes work with mawk" {
	follow_recipes mawk
}

@test "the recipes work with gawk" {
	follow_recipes gawk
}
