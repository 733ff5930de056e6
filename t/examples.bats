# Runs every ```sh block of the README and the guides, in order, in a directory with the files that they mention.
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
	cp "$ROOT/doc/guides/words.c" .
	printf 'hot\ncold\n' >hot.txt
}

setup() {
	load common
	enter_sandbox
	[ -d "$BATS_FILE_TMPDIR/given" ] || needs_recording
	cp "$BATS_FILE_TMPDIR"/given/* .
}

# run_examples PAGE [WRAPPER...]: each block must succeed. What they print is kept in `printed`.
run_examples() {
	rm -rf blocks
	mkdir blocks
	awk '/^```/ { file = $0 == "```sh" ? sprintf("blocks/%04d", NR) : ""; next }
		file { print >file }' "$ROOT/$1"
	for block in blocks/*; do
		echo "$1:${block#blocks/}"
		"${@:2}" bash -e -o pipefail "$block" </dev/null >>printed
	done
}

# has_printed PATTERN...: each pattern matches the end of a line that the examples printed.
has_printed() {
	local row
	for row; do
		grep -qE -- "$row\$" printed || fail "no line ends in: $row"$'\n'"$(<printed)" || return
	done
}

@test "the examples in README.md run" {
	run_examples README.md
}

@test "the export for readers of perf script has a tracepoint's fields only as from-perf.md says" {
	needs_tracepoints
	with_tracefs pd-record -q -N -e raw_syscalls:sys_exit -o perf.data -- true
	run_examples doc/from-perf.md
	has_printed 'raw_syscalls:sys_exit: NR [0-9]+ = 0'
	lacks "$(pd-cat -q --format perf-script perf.data)" ' NR '
}

@test "the guide to CPU time runs" {
	run_examples doc/guides/cpu.md
	has_printed '% +[0-9]+ +words +words +find' '% +[0-9.]+% +[0-9]+ +count_file' '^# Call trees: .*'
	grep -q '<title>find (' cpu.svg
}

@test "the guide to lines runs, and quotes the source as it is" {
	run_examples doc/guides/lines.md
	has_printed '% +[0-9]+ +/\S+/words\.c:3[45]' ' words\.c:3[45] +[0-9a-f]+: .*'
	grep -oP '\b\d\d  (static |\{|\}| {8}).*' "$ROOT/doc/guides/lines.md" >quoted
	same "$(wc -l <quoted)" 11
	expand words.c | awk '{ print NR "  " $0 }' >numbered
	same "$(grep -Fxf quoted numbered)" "$(<quoted)"
}

@test "the guide to calls runs" {
	needs_root
	needs_tracepoints
	[ -d /sys/bus/event_source/devices/uprobe ] || skip "the kernel has no uprobes"
	run_examples doc/guides/calls.md with_tracefs
	set -- /usr/include/linux/[a-e]*.h
	has_printed "100.00% +$# .* count_file" '% +[0-9]+ +\[.*s, .*s\)' "event 'span'"
}

@test "the guide to changes runs" {
	run_examples doc/guides/changes.md
	has_printed "^# Before: .* in 10 runs" "^# After: .* in new1.data" '^ +-[0-9]+ .*% .* find'
	grep -q '</svg>' change.svg
}

@test "the guide to waiting runs" {
	needs_root
	workload sleeps -Dnap=PostgresMain -Ddoze=XLogFlush
	pd-record -q --off-cpu --call-graph dwarf -o perf.data -- ./sleeps 5
	run_examples doc/guides/waiting.md
	has_printed '% +5 +blocked +XLogFlush'
	grep -q '<title>XLogFlush (' wall.svg
}

# follow_recipes AWK
follow_recipes() {
	mkdir bin
	ln -s "$(command -v "$1")" bin/awk
	sed "s,/usr/local/share/pd,$ROOT/share," "$ROOT/doc/recipes.md" >page
	export AWKPATH=.:$ROOT/share
	PATH=$PWD/bin:$PATH ROOT=. run_examples page
	has_printed '% .* server +hot' '% .* server +cold' '% .* loops' '% +[0-9]+ +4' \
		'^cpu-clock(:u)? [0-9]+ [0-9]+000' '% +[0-9]+ +job' '^ *[0-9]+ work' '% +[0-9]+ +cold' \
		'% +[0-9]+ +work +hot' $'^server\t[0-9]+\\.[0-9]{9}'
	same "$(pd-cat -F symbol,stack merged.pd)" \
		"$(pd-cat -F symbol,stack perf.pd | sed -E 's/\<(hot|cold)\>/loops/g')"
	has "$(<cold.svg)" '<title>cold ('
	lacks "$(<cold.svg)" '<title>hot ('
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

@test "the guide to hosts and the page on collection answer their questions" {
	collect_on web2 1.4.1 early
	from=$(date -u +%FT%T.%NZ)
	collect_on web1 1.4.1 api
	collect_on web2 1.4.2 api
	mkdir -p bin guide
	printf '#!/bin/sh\nshift; exec "$@"\n' >bin/ssh
	chmod +x bin/ssh
	sed "s/2026-12-30 22:59Z/$from/; s/2026-12-30 23:00Z/$(date -u +%FT%T.%NZ)/; s,/var/lib/pd/,," \
		"$ROOT/doc/guides/hosts.md" "$ROOT/doc/collection.md" >guide/page
	PATH=$PWD/bin:$PATH ROOT=guide run_examples page
	has_printed '% +[0-9]+ +20\S+:00Z +web1' '^# Shares are compared.*'
	for row in '20[0-9-]+T[0-9]{2}:[0-9][05]:00\S*Z' 'web2 +early' '/\S* +api' '1\.4\.2 +hot' \
		'api +[0-9a-f]{40}' r7 'web2 +other'; do
		has_printed "% +[0-9]+ +$row"
	done
	has "$(<web2.svg)" "<title>api ("
	lacks "$(<web2.svg)" "<title>early ("
	has "$(<web1.svg)" "<title>hot ("
	same "$(pd-cat -F host,comm incident.data | sort -u | xargs)" "web1 api web2 api"
	has "$(perf script -i incident.data -F ip,sym)" hot
}
