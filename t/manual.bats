# The manual and the completions cover every flag, and the tree keeps the shape that its guide gives.

setup() {
	load common
	enter_sandbox
	mapfile -t COMMANDS < <(basename -s .c "$ROOT"/cmd/pd-*.c)
}

flags_of() {
	"$1" --help | grep -oE '^ +(-[^ -], )*--?[a-zA-Z][a-z-]*' | grep -oE -- '--?[a-zA-Z][a-z-]*'
}

# complete_in_bash WORD...: what is offered for the last word.
complete_in_bash() {
	# shellcheck disable=SC1090 # made by the build
	source "$PD_BUILD/bash/$1"
	COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
	"_${1//-/_}"
	printf '%s\n' "${COMPREPLY[@]}"
}

# entries_of PAGE: the flags that head an entry there, between spaces. A mention is no entry.
entries_of() {
	echo " $(grep -B 1 $'^\t' "$ROOT/doc/man/$1.scd" | grep '^\*-' | grep -oP '\*\K-[\w-]+' | paste -sd ' ') "
}

@test "every flag in --help has an entry in its manual page, or is named there and has one in pd(7)" {
	shared=$(entries_of pd.7)
	for command in "${COMMANDS[@]}"; do
		flags_of "$command" >flags
		(($(wc -l <flags) >= 8))
		page=$(<"$ROOT/doc/man/$command.1.scd")
		own=$(entries_of "$command.1")
		while read -r flag; do
			[[ $own == *" $flag "* || ($shared == *" $flag "* && $page == *"*$flag*"*) ]] ||
				fail "$command.1 lacks $flag"
		done <flags
		has "$page" $'\n# EXAMPLES\n'
	done
}

@test "pd(7) explains every flag that the commands share" {
	shared=$(entries_of pd.7)
	flags_of pd-resolve | grep -vx -e --srcline -e --trace -e --list-symbols >flags
	while read -r flag; do
		has "$shared" " $flag "
	done <flags
}

# bats test_tags=slow
@test "bash and zsh complete every flag in --help" {
	for command in "${COMMANDS[@]}"; do
		same "$(complete_in_bash "$command" - | sort)" "$(flags_of "$command" | sort)"
		zsh -c '_arguments() { printf "%s\n" "$@" }; source $0' "$PD_BUILD/zsh/$command" >specs
		same "$(grep -oP '^\*\K--?[a-zA-Z]([a-z-]*[a-z])?' specs | sort)" "$(flags_of "$command" | sort)"
	done
}

@test "bash completes values, and each item of a list" {
	same "$(complete_in_bash pd-hist --format f)" folded
	same "$(complete_in_bash pd-hist --format = t | xargs)" "table tsv"
	same "$(complete_in_bash pd-hist -s comm,sample_p)" comm,sample_period
	same "$(complete_in_bash pd-cat --format '' | xargs)" "lines json perf-script pprof firefox llvm-profgen bolt"
}

@test "pd-cat --format rejects a format that is only read, and the one that -b writes" {
	for format in folded perf.data; do
		run -2 pd-cat --format "$format" /dev/null
		has "$output" "--format: '$format' is not lines, json,"
	done
}

@test "each folder of lib/ includes only those that the architecture guide allows, all above it" {
	local seen=' ' folders
	# shellcheck disable=SC2016 # Markdown's backticks
	folders=$(grep -oP '^\| `lib/\K[\w/]+(?=/`)' "$ROOT/doc/architecture.md")
	same "$(grep -v / <<<"$folders" | sort)" "$(ls "$ROOT/lib")"
	# Each path belongs to the longest folder of the table that holds it.
	owners() { grep -oE "^($(paste -sd '|' <<<"$folders"))/" | sed 's,/$,,'; }
	(cd "$ROOT/lib" && grep -rHoP '#include "\K.*/') >includes
	paste <(owners <includes) <(cut -d : -f 2 includes | owners) | sort -u >uses
	for folder in $folders; do
		allowed=$(grep -F "| \`lib/$folder/\`" "$ROOT/doc/architecture.md" | cut -d '|' -f 4)
		seen+="$folder "
		awk -v folder="$folder" '$1 == folder { print $2 }' uses >its-uses
		[ -s its-uses ]
		while read -r used; do
			has " base $folder ${allowed//,/ } " " $used "
			has "$seen" " $used "
		done <its-uses
	done
}

@test "every header starts by stating its job" {
	shopt -s globstar
	for header in "$ROOT"/{lib,cmd}/**/*.h; do
		name=${header##*/}
		{ read -r _; IFS= read -r line; } <"$header"
		has "$line" " * ${name%.h}: "
	done
}

# bats test_tags=live
@test "make demo reports on a recording, or on the bundled stream where recording is forbidden" {
	mkdir forbidding
	printf '#!/bin/sh\nexit 125\n' >forbidding/pd-record
	chmod +x forbidding/pd-record
	PATH=$PWD/forbidding:$PATH run -0 "$ROOT/contrib/demo/run" demo
	has "$output" BUNDLED
	grep -E '% +[0-9]+ +spin +spin +hot$' <<<"$output"
	needs_recording
	run -0 "$ROOT/contrib/demo/run" demo
	lacks "$output" BUNDLED
	grep -E '% +[0-9]+ +spin +spin +hot$' <<<"$output"
}
