# For suites that compare the short cuts with the plain way, on any number of threads.

enter_sandbox_for_threads() {
	enter_sandbox
	export TSAN_OPTIONS=exitcode=99
	unset PD_JOBS
}

# outcome NAME COMMAND...: keeps its output, its messages and its status.
outcome() {
	local status=0
	"${@:2}" >"$1.out" 2>"$1.err" || status=$?
	echo "status $status" >>"$1.err"
}

# alike STATUS COMMAND...: with any number of threads, it ends as it does when `--where` has every
# sample go through the stages one by one.
alike() {
	outcome plain "${@:2}" --jobs 1 --where 'count > 0'
	same "$(tail -n 1 plain.err)" "status $1"
	[[ -s plain.out ]] || fail "no output from ${*:2}"
	for jobs in 1 2 7; do
		outcome "$jobs" "${@:2}" --jobs "$jobs"
		cmp plain.out "$jobs.out"
		diff 1.err "$jobs.err"
	done
	# Stretches are read further ahead, so damage is met sooner.
	same "$(sort 1.err)" "$(sort plain.err)"
}
