# t/run and common.bash: no failure is lost, and each test runs in the pass that its tag names.
# bats file_tags=slow
# shellcheck disable=SC2016 # the dollars are for the inner suite

setup() {
	load common
	enter_sandbox
}

# suite BODY...: makes it.bats with a test for each, named by its number. `TAG: ` may come first.
suite() {
	local body number=0
	echo "setup() { load '$ROOT/t/common'; enter_sandbox; }"
	for body; do
		if [[ $body =~ ^([a-z]+):\ (.*) ]]; then
			echo "# bats test_tags=${BASH_REMATCH[1]}"
			body=${BASH_REMATCH[2]}
		fi
		printf '@test "%d" {\n%s\ntrue\n}\n' $((++number)) "$body"
	done
} >it.bats

# The inner bats must not take this one's variables, descriptor or programs for its own.
run_suite() {
	env -i PATH="${PATH//$BATS_LIBEXEC:/}" HOME="$HOME" TMPDIR="$TMPDIR" "$ROOT/t/run" "$@" it.bats 3>&-
}

# Each test's name, with ! if it failed.
results() {
	sed -nE 's/^ok [0-9]+ //p; s/^not ok [0-9]+ /!/p' <<<"$output" | xargs
}

@test "each assertion stops a test" {
	suite 'false || fail why' 'same a b' 'same "" "
"' 'has a b' 'has a ""' 'lacks ab b' 'same a a; has ab b; lacks a b; eventually true'
	run -1 run_suite
	same "$(results)" '!1 !2 !3 !4 !5 !6 7'
	same "${lines[-1]}" '1 passed, 6 failed'
}

@test "a failure in a subshell fails the test, unless it was expected" {
	suite 'same "$(false)" "$(true)"' 'cmp <(false | cat) /dev/null' 'local x=$(false)' \
		'f() { same a b; echo x; }; x=$(f)' \
		'same "$(false || true)" ""; run -1 false; same "$(yes | head -n 1)" y'
	run -1 run_suite
	same "$(results)" '!1 !2 !3 !4 5'
	has "$output" 'it.bats:3: status 1 in a subshell'
}

@test "so does one in setup_file, and a suite's own teardown still counts" {
	suite true
	cp it.bats plain
	echo "setup_file() { load '$ROOT/t/common'; enter_sandbox; : \"\$(false)\"; }" >>it.bats
	run -1 run_suite
	has "$output" 'status 1 in a subshell'
	cat plain - >it.bats <<<'teardown() { fail "from teardown"; }'
	run -1 run_suite
	has "$output" '# from teardown'
}

@test "live tests run last, --quick leaves out live and slow ones, and a missing tag fails" {
	suite 'live: must_be_live' 'slow: true' true needs_recording
	run -1 run_suite
	same "$(results)" '2 3 !4 1'
	has "$output" 'test_tags=live'
	run -1 run_suite --quick
	same "$(results)" '3 !4'
}
