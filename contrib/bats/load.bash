# Assertions about profiles, for bats suites. README.md, beside this file, describes them.
# A PROFILE is anything that pd reads. Input that is cut or has no samples fails every assertion.

# pd_profile PROFILE [PD-RECORD OPTION...] [--] COMMAND...
pd_profile() {
	local recording status=0
	rm -f -- "$1" # an earlier profile must not pass for this one
	recording=$(mktemp -- "$1.XXXXXX") || return
	pd-record -g -o "$recording" "${@:2}" || status=$?
	# Named at once, so that the profile outlives a rebuild of the program.
	[[ ! -s $recording ]] || pd-resolve -o "$1" "$recording" || ((status)) || status=1
	rm -f -- "$recording"
	return "$status"
}

# pd_assert_share_above PROFILE SYMBOL PERCENT [PD-HIST OPTION...]
pd_assert_share_above() {
	_pd_check_share above "$@"
}

# pd_assert_share_below PROFILE SYMBOL PERCENT [PD-HIST OPTION...]
pd_assert_share_below() {
	_pd_check_share below "$@"
}

# pd_assert_in_stack PROFILE SYMBOL [PD-RESOLVE OPTION...]
pd_assert_in_stack() {
	_pd_check_stacks 1 "$@"
}

# pd_refute_in_stack PROFILE SYMBOL [PD-RESOLVE OPTION...]
pd_refute_in_stack() {
	_pd_check_stacks 0 "$@"
}

# pd_assert_no_regression BASELINE PROFILE PERCENT [PD-DIFF OPTION...]
pd_assert_no_regression() {
	local profile rows
	_pd_is_percent "${3-}" || return
	for profile in "$1" "$2"; do
		rows=$(pd-hist -q --format tsv -s symbol --top 1 -i "$profile") || return
		[[ $rows == *$'\n'* ]] || _pd_fail "$profile has no samples" || return
	done
	rows=$(pd-diff --top 10 --fail-above "$3" "${@:4}" -- "$1" "$2") ||
		_pd_fail "expected $2 to be at most $3% worse than $1" "$rows"
}

_pd_fail() {
	printf '%s\n' "$@" >&2
	return 1
}

_pd_is_percent() {
	[[ $1 =~ ^[0-9]+(\.[0-9]+)?$ ]] || _pd_fail "'$1' is not a percentage, such as 12.5"
}

# Names reach awk through the environment, since -v would undo their escapes.
_pd_check_share() {
	local rows
	[[ ${3-} ]] || _pd_fail "a profile and a symbol are needed" || return
	_pd_is_percent "${4-}" || return
	# A row that is left out or split would pass any upper bound.
	[[ ! " ${*:5}" =~ \ (-s|-p|--sort|--parent|--time-quantum|--format|--top|--percent-limit) ]] ||
		_pd_fail "${BASH_REMATCH[1]} cannot go with a share assertion" || return
	rows=$(pd-hist --format tsv -s symbol -i "$2" "${@:5}") || return
	# Without stacks, a caller's share would be its own alone, and pass any upper bound.
	if [[ ${rows%%$'\n'*} == *children_overhead* && $rows == *$'\n'* ]]; then
		pd-resolve -q -i "$2" | awk -F'\t' '$1 == "sample" && $13 != "-" { n++ } END { exit !n }' ||
			_pd_fail "$2 has no stacks for --children: record with -g" || return
	fi
	LC_ALL=C SIDE=$1 PROFILE=$2 SYMBOL=$3 BOUND=$4 awk -F'\t' '
		NR == 1 { column = $5 == "children_overhead" ? 5 : 2; next }
		NR == 2 { event = $1 }
		$1 != event { next }
		{ wanted = $NF "" == ENVIRON["SYMBOL"] }
		wanted { share = $column }
		wanted || NR <= 11 { rows = rows sprintf("%s %6.2f%%  %s\n", wanted ? ">" : " ", $column, $NF) }
		END {
			if (NR < 2) { print ENVIRON["PROFILE"] " has no samples"; exit 1 }
			excess = share - ENVIRON["BOUND"]
			if (ENVIRON["SIDE"] == "above" ? excess > 0 : excess < 0) exit
			printf "expected %s %s %s%% of %s in %s, but it has %.2f%%\n%s", ENVIRON["SYMBOL"],
			    ENVIRON["SIDE"], ENVIRON["BOUND"], event, ENVIRON["PROFILE"], share, rows
			exit 1
		}' <<<"$rows" >&2
}

_pd_check_stacks() (
	set -o pipefail
	[[ ${3-} ]] || _pd_fail "a profile and a symbol are needed" || return
	pd-resolve -i "$2" "${@:4}" | LC_ALL=C WANTED=$1 PROFILE=$2 SYMBOL=$3 awk -F'\t' '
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
		$1 == "sample" {
			has_stacks += $13 != "-"
			samples[$13 == "-" ? $12 : $13] += $16 ~ /^count=/ ? substr($16, 7) : 1
		}
		END {
			symbol = item = ENVIRON["SYMBOL"]
			profile = ENVIRON["PROFILE"]
			while ((at = index(item, ";"))) item = substr(item, 1, at - 1) "\\x3b" substr(item, at + 1)
			for (stack in samples)
				if (index(";" stack ";", ";" item ";")) found += matching[stack] = samples[stack]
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
		}' >&2
)
