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
	run_examples doc/guides/waiting.md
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

# collect_on HOST VERSION PROGRAM
collect_on() {
	cp server "$3"
	"$ROOT/contrib/collect/pd-collect" --spool fleet --cache cache --label "host=$1" \
		--label "service=$3" --label "version=$2" -- -e cpu-clock:u -g --all-cgroups -- "./$3" 0.1
	for file in fleet/"$HOSTNAME"-*; do
		[[ $file == */web[0-9]-* ]] || mv "$file" "fleet/$1-${file##*-}"
	done
	rm "$3"
}

@test "the guide to fleets answers its questions" {
	collect_on web2 1.4.1 early
	from=$(date -u +%FT%T.%NZ)
	collect_on web1 1.4.1 api
	collect_on web2 1.4.2 api
	mkdir -p bin guide
	printf '#!/bin/sh\nshift; exec "$@"\n' >bin/ssh
	chmod +x bin/ssh
	sed "s/2026-12-25.14:00/$from/; s/2026-12-25.14:05/$(date -u +%FT%T.%NZ)/; s,/var/lib/pd/,," \
		"$ROOT/doc/collection.md" >guide/page
	PATH=$PWD/bin:$PATH ROOT=guide run_examples page
	for row in '20[0-9-]+T[0-9]{2}:[0-9][05]:00\S*Z' 'web2 +early' '/\S* +api' '1\.4\.2 +hot' \
		'api +[0-9a-f]{40}' r7 'web2 +other'; do
		grep -E "% +[0-9]+ +$row\$" printed
	done
	has "$(<web2.svg)" "<title>api ("
	lacks "$(<web2.svg)" "<title>early ("
	has "$(<web1.svg)" "<title>hot ("
	same "$(pd-cat -F host,comm incident.data | sort -u | xargs)" "web1 api web2 api"
	has "$(perf script -i incident.data -F ip,sym)" hot
}
