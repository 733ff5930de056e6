# Assertions about profiles, for bats suites. README.md, beside this file, describes them.
# A PROFILE is anything that pd reads. Input that is cut or has no samples fails every assertion.

# pd_profile PROFILE [PD-RECORD OPTION...] [--] COMMAND...
pd_profile() {
	local recording status=0 event=(-e cycles) word
	rm -f -- "$1" # an earlier profile must not pass for this one
	recording=$(mktemp -- "$1.XXXXXX") || return
	# --off-cpu alone would change the default event, and with it what old baselines compare to.
	for word in "${@:2}"; do
		[[ $word != -- ]] || break
		[[ $word != -e* && $word != --event* ]] || event=()
	done
	_pd_with_store pd-record -q -g --off-cpu "${event[@]}" -o "$recording" "${@:2}" || status=$?
	# Named at once, so that the profile outlives a rebuild of the program.
	[[ ! -s $recording ]] || _pd_with_store pd-resolve -q -o "$1" "$recording" || ((status)) || status=1
	rm -f -- "$recording"
	return "$status"
}

# pd_assert_share_above PROFILE SYMBOL PERCENT [PD-HIST OPTION...]
pd_assert_share_above() {
	_pd_quietly _pd_check_share above "$@"
}

# pd_assert_share_below PROFILE SYMBOL PERCENT [PD-HIST OPTION...]
pd_assert_share_below() {
	_pd_quietly _pd_check_share below "$@"
}

# pd_assert_in_stack PROFILE SYMBOL [PD-RESOLVE OPTION...]
pd_assert_in_stack() {
	_pd_quietly _pd_check_stacks 1 "$@"
}

# pd_refute_in_stack PROFILE SYMBOL [PD-RESOLVE OPTION...]
pd_refute_in_stack() {
	_pd_quietly _pd_check_stacks 0 "$@"
}

# pd_assert_blocked_below PROFILE SECONDS [PD-HIST OPTION...]
pd_assert_blocked_below() {
	_pd_quietly _pd_check_blocked "$@"
}

# pd_assert_no_regression BASELINE PROFILE PERCENT [PD-DIFF OPTION...]
pd_assert_no_regression() {
	_pd_quietly _pd_check_regression "$@"
}

# pd_assert_no_slower BEFORE-COMMAND AFTER-COMMAND PERCENT [PD-DIFF OPTION...]
pd_assert_no_slower() {
	local folder status=0
	folder=$(mktemp -d) || return
	_pd_quietly _pd_check_commands "$folder" "$@" || status=$?
	rm -rf -- "$folder"
	return "$status"
}

_pd_fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# What pd warns of is shown only if it may explain a failure.
_pd_quietly() {
	local said
	said=$("$@" 2>&1) || _pd_fail "$said"
}

# The copies of test builds go when bats ends, and stay out of ~/.debug.
_pd_with_store() {
	"$1" --buildid-dir "${PERF_BUILDID_DIR:-${BATS_RUN_TMPDIR:?not under bats}/pd-buildids}" "${@:2}"
}

_pd_is_number() {
	[[ $1 =~ ^[0-9]+(\.[0-9]+)?$ ]] || _pd_fail "'$1' is not a $2, such as 12.5"
}

# Whether a name in a profile is the one asked for, which may leave out a version such as @GLIBC_2.2.5.
# Names reach awk through the environment, since -v would undo their escapes.
_PD_IS_WANTED='function is_wanted(name, wanted) {
	return name "" == wanted || (index(name, wanted "@") == 1 && name !~ /@plt$/)
}'

# _pd_files_with PROFILE SYMBOL [OPTION...]: prints the mapped files that have the function, or fails.
_pd_files_with() {
	local symbol=$2 store=${PERF_BUILDID_DIR:-${BATS_RUN_TMPDIR-}/pd-buildids} places=() option
	while (($# > 2)); do
		option=$3
		[[ $option != --symfs && $option != --buildid-dir ]] || option+="=${4-}"
		[[ $option != --symfs=* && $option != --buildid-dir=* && $option != --no-demangle &&
			$option != --debuginfod ]] || places+=("$option")
		set -- "$1" "$2" "${@:4}"
	done
	{
		[[ ! -d $store ]] || pd-resolve -q --list-symbols --buildid-dir "$store" "${places[@]}" -i "$1"
		pd-resolve -q --list-symbols "${places[@]}" -i "$1"
	} | LC_ALL=C SYMBOL=$symbol awk -F'\t' "$_PD_IS_WANTED"'
		is_wanted($1, ENVIRON["SYMBOL"]) && !seen[$2]++ { print $2; found = 1 }
		END { exit !found }' ||
		_pd_fail "$symbol is in no sample of $1, and in no file that it maps: it may be misspelt, inlined or stripped"
}

_pd_check_share() {
	local rows status=0
	[[ ${3-} ]] || _pd_fail "a profile and a symbol are needed" || return
	_pd_is_number "${4-}" percentage || return
	# A row that is left out or split would pass any upper bound.
	[[ ! " ${*:5}" =~ \ (-s|-p|--sort|--parent|--time-quantum|--format|--top|--percent-limit) ]] ||
		_pd_fail "${BASH_REMATCH[1]} cannot be used with a share assertion" || return
	rows=$(pd-hist --format tsv -s symbol -i "$2" "${@:5}") || return
	# Without stacks, a caller's share would be its own alone, and pass any upper bound.
	if [[ ${rows%%$'\n'*} == *children_overhead* && $rows == *$'\n'* ]]; then
		pd-resolve -q -i "$2" | awk -F'\t' '$1 == "sample" && $13 != "-" { n++ } END { exit !n }' ||
			_pd_fail "$2 has no stacks for --children: record with -g" || return
	fi
	LC_ALL=C SIDE=$1 PROFILE=$2 SYMBOL=$3 BOUND=$4 awk -F'\t' "$_PD_IS_WANTED"'
		NR == 1 { column = $5 == "children_overhead" ? 5 : 2; next }
		NR == 2 { event = $1 }
		{ seen += wanted = is_wanted($NF, ENVIRON["SYMBOL"]) }
		$1 != event { next }
		# The children of two versions may overlap, so a lower bound takes the larger.
		wanted && column == 5 && ENVIRON["SIDE"] == "above" { share = $5 > share ? $5 : share }
		wanted && (column == 2 || ENVIRON["SIDE"] == "below") { share += $column }
		wanted || NR <= 11 { rows = rows sprintf("%s %6.2f%%  %s\n", wanted ? ">" : " ", $column, $NF) }
		END {
			if (NR < 2) { print ENVIRON["PROFILE"] " has no samples"; exit 1 }
			excess = share - ENVIRON["BOUND"]
			if (ENVIRON["SIDE"] == "above" ? excess > 0 : excess < 0) exit seen ? 0 : 9
			printf "expected %s %s %s%% of %s in %s, but it has %.2f%%\n%s", ENVIRON["SYMBOL"],
			    ENVIRON["SIDE"], ENVIRON["BOUND"], event, ENVIRON["PROFILE"], share, rows
			exit 1
		}' <<<"$rows" >&2 || status=$?
	((status == 9)) || return "$status"
	_pd_check_stacks 1 "$2" "$3" 2>/dev/null || _pd_files_with "$2" "$3" "${@:5}"
}

# Ends with 9 if the symbol is in no stack, and with 10 if besides some waits went unseen.
_pd_search_stacks() (
	set -o pipefail
	pd-resolve -i "$2" "${@:4}" | LC_ALL=C WANTED=$1 PROFILE=$2 SYMBOL=$3 awk -F'\t' "$_PD_IS_WANTED"'
		function show_commonest(counts,    shown, stack, best) {
			for (shown = 0; shown < 10; shown++) {
				best = ""
				for (stack in counts)
					if (best == "" || counts[stack] > counts[best]) best = stack
				if (best == "") break
				printf "%8.0f  %s\n", counts[best], best
				delete counts[best]
			}
			exit 1
		}
		function holds(stack, item,    frames, n) {
			for (n = split(stack, frames, ";"); n; n--)
				if (is_wanted(frames[n], item)) return 1
		}
		$1 == "#event" && $2 == "off-cpu" { has_waits = 1 }
		$1 == "#dropped" && $2 == "off-cpu" { lacks_some = 1 }
		$1 == "sample" {
			has_stacks += $13 != "-"
			samples[$13 == "-" ? $12 : $13] += $16 ~ /^count=/ ? substr($16, 7) : 1
		}
		END {
			symbol = item = ENVIRON["SYMBOL"]
			profile = ENVIRON["PROFILE"]
			while ((at = index(item, ";"))) item = substr(item, 1, at - 1) "\\x3b" substr(item, at + 1)
			# These call clock_nanosleep, and frame pointers skip them in most C libraries.
			inner = !(ENVIRON["WANTED"] + 0) && item ~ /^(u|nano)?sleep$/ ? "clock_nanosleep" : item
			for (stack in samples)
				if (holds(stack, item) || holds(stack, inner)) found += matching[stack] = samples[stack]
			if (ENVIRON["WANTED"] + 0) {
				if (found) exit
				printf "expected %s in a stack of %s; the commonest stacks are:\n", symbol, profile
				show_commonest(samples)
			} else if (found) {
				printf "expected %s in no stack of %s, but %.0f samples have it:\n", symbol, profile, found
				show_commonest(matching)
			} else if (!has_stacks) {
				print profile " has no stacks to search: record with -g"
				exit 1
			}
			exit has_waits && !lacks_some && !("[blocked]" in samples) ? 9 : 10
		}' >&2
)

_pd_check_stacks() {
	local status=0 files
	[[ ${3-} ]] || _pd_fail "a profile and a symbol are needed" || return
	_pd_search_stacks "$@" || status=$?
	((status >= 9)) || return "$status"
	files=$(_pd_files_with "${@:2}") || return
	# A call that only waits takes no CPU samples.
	[[ $status == 9 || ! $files =~ /libc\.|/libpthread|/ld-musl|^\[kernel ||
		! $3 =~ sleep|wait|poll|select|pause|futex|lock|sync|read|recv|accept|connect ]] ||
		_pd_fail "$2 lacks the stacks of waits, so it cannot show that $3 was not called:" \
			"record with pd_profile as root, or use pd_assert_blocked_below"
}

_pd_check_blocked() {
	local rows
	_pd_is_number "${2-}" "number of seconds" || return
	rows=$(pd-hist --format tsv -e wall -s state,comm,stack -i "$1" "${@:3}") || return
	LC_ALL=C PROFILE=$1 BOUND=$2 awk -F'\t' '
		$5 == "blocked" { blocked += $4 / 1e9 }
		$5 == "blocked" && ++shown <= 10 { rows = rows sprintf("%8.3f s  %s  %s\n", $4 / 1e9, $6, $7) }
		END {
			if (NR < 2) { print ENVIRON["PROFILE"] " has no samples"; exit 1 }
			if (blocked < ENVIRON["BOUND"] + 0) exit
			printf "expected under %s s of blocked time in %s, but it has %.3f s\n%s",
			    ENVIRON["BOUND"], ENVIRON["PROFILE"], blocked, rows
			exit 1
		}' <<<"$rows" >&2
}

_pd_check_regression() {
	local profile rows events=()
	_pd_is_number "${3-}" percentage || return
	for profile in "$1" "$2"; do
		rows=$(pd-hist -q --format tsv -s symbol --top 1 -i "$profile") || return
		[[ $rows == *$'\n'* ]] || _pd_fail "$profile has no samples" || return
	done
	# Waits depend on what else the machine does, so they count only if they are named.
	[[ " ${*:4}" =~ \ (-e|--event) ]] || events=(--where 'event != "off-cpu" && event != "cpu-unsampled"')
	rows=$(pd-diff --top 10 --fail-above "$3" "${events[@]}" "${@:4}" -- "$1" "$2") ||
		_pd_fail "expected $2 to be at most $3% worse than $1" "$rows"
}

_pd_check_commands() {
	local folder=$1 run=0 round side sides runs=() rows status recording=(-e cpu-clock)
	local -A commands=([before]=${2-} [after]=${3-})
	[[ ${2-} && ${3-} ]] || _pd_fail "two commands are needed" || return
	_pd_is_number "${4-}" percentage || return
	[[ ! " ${*:5}" =~ wall|off-cpu ]] || recording=(--off-cpu)
	# Growth that is large enough, but may be chance, earns more runs.
	for round in 1 2 3; do
		for (( ; run < round * ${PD_RUNS:-10}; run++)); do
			# Each side goes first as often, so that a drift of the machine hits both alike.
			((run % 2)) && sides=(after before) || sides=(before after)
			for side in "${sides[@]}"; do
				_pd_with_store pd-record -q -g "${recording[@]}" -o "$folder/$side$run" -- \
					bash -c "${commands[$side]}" >/dev/null </dev/null ||
					_pd_fail "failed with status $?: ${commands[$side]}" || return
				runs+=("--$side" "$folder/$side$run")
			done
		done
		status=0
		rows=$(_pd_with_store pd-diff --top 10 --min-samples 100 --fail-above "$4" "${runs[@]}" "${@:5}" 2>&1) ||
			status=$?
		[[ $status != 4 && $rows == *' grew by '* ]] || break
	done
	((!status)) || _pd_fail "expected '$3' to be at most $4% slower than '$2'" "$rows"
}
