# .ci/lint-tests refuses each check that cannot fail, and lets the sound ones through.
# shellcheck disable=SC2016 # the dollars are for the suites that are linted
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
	cp "$ROOT/t/common.bash" .
}

# lints: standard input is the body of a test. Just its lines that end in `# WORDS` are refused,
# each with those words.
lints() {
	printf '%s\n' 'load common' '@test "it" {' "$(cat)" 'last' '}' >it.bats
	awk -F ' # ' 'NF > 1 { print FILENAME ":" NR ": " $2 }' it.bats >wanted
	mapfile -t wanted <wanted
	run -$((${#wanted[@]} > 0)) "$ROOT/.ci/lint-tests" it.bats
	same "$(cut -d ' ' -f 1 <<<"$output")" "$(cut -d ' ' -f 1 wanted)"
	for at in "${!wanted[@]}"; do
		has "${lines[at]}" "${wanted[at]#* }"
	done
}

@test "a negation is refused in every spelling, but not as a condition" {
	lints <<-'EOF'
		! grep -q a b # ! COMMAND
		grep -q a b || ! echo lacks # ! COMMAND
		grep -q a b||!	cat errors # ! COMMAND
		grep -q a b ||
		! cat errors # ! COMMAND
		grep -q a b \
		|| ! echo lacks || return # ! COMMAND
		for x in a b; do ! one | two; done # ! COMMAND
		case a in a) ! [[ -e x ]] ;; esac # ! COMMAND
		if one; then two; else { ! three; }; fi # ! COMMAND
		helper() { ! one; } # ! COMMAND
		x=$(! one) # ! COMMAND
		run ! one
		! one || fail why
		[ ! -e x ]
		if ! one || ! two; then three; fi
		echo 'one || ! two'
	EOF
}

@test "&& is refused where nothing takes its status" {
	lints <<-'EOF'
		[[ -e x ]] && grep -q a x # before `&&`
		same a b && # before `&&`
		has a b
		{ one && two; } >file # before `&&`
		same "$(one && two)" "" # before `&&`
		looping() { for x in a b; do one && two; done; } # before `&&`
		helper() { one && two; }
		{ one && two; } | three
		one && two || fail why
		grep -q a x && fail why
		x=$(cd there && pwd)
	EOF
}

@test "an assertion cannot be excused" {
	lints <<-'EOF'
		grep -q a b || echo lacks # excuses
		one | cmp - b || { echo differs; cat errors; } # excuses
		same a b || true # excuses
		((1 > 2)) || : # excuses
		wait $! || true
		cmp a b || { cat errors; fail why; }
	EOF
}

@test "a helper with several assertions is refused where errexit is off" {
	lints <<-'EOF'
		two() { same a b; has a b; }
		outer() { prepare; two; }
		looping() { for x in a b; do cmp "$x" c; done; }
		one() { prepare; same a b; }
		guarded() { same a b || return; has a b; }
		if two; then :; fi # errexit is off
		outer || fail why # errexit is off
		while looping; do :; done # errexit is off
		run -0 --separate-stderr two # errexit is off
		eventually outer # errexit is off
		{ [[ -e x ]]; more; } || fail why # errexit is off
		teardown() { same a b; more; } # errexit is off
		two
		prepare || two
		run -0 one
		eventually guarded
	EOF
}

@test "the status of run must be checked" {
	lints <<-'EOF'
		run one # this status
		has "$output" a
		run --separate-stderr one -1 # this status
		run one
		same "$status" 0
		run one
		((status == 1))
		run --separate-stderr -3 one
		run -"$wanted" one
	EOF
}

@test "a loop over a list that may be empty, and a retried command, are refused" {
	lints <<-'EOF'
		for x in $(one); do two; done # nothing to do
		for x in a `one`; do two; done # nothing to do
		while read -r x; do two; done < <(one) # nothing to do
		while read -r x; do two; done <<<"$(one)" # nothing to do
		eventually pd-record -o f true # must not retry
		eventually sh -c './pd-record -o f true' # must not retry
		for x in "$(one)" *.data; do two; done
		eventually test -e .pd-drafts
	EOF
}

@test "helper files are linted, and one that cannot be parsed fails" {
	printf '%s\n' 'helper() {' 'one || ! echo no' '}' >helper.bash
	run -1 "$ROOT/.ci/lint-tests" common.bash helper.bash
	same "${output%% *} ${#lines[@]}" 'helper.bash:2: 1'
	echo 'if then (' >broken.bash
	run -1 "$ROOT/.ci/lint-tests" broken.bash
	has "$output" broken.bash:1:
}
