# What pd-record says of work that it could not sample, and that its advice fits who asks.
# bats file_tags=live

load record

setup_file() {
	build_workloads
	workload brief
}

setup() {
	enter_with_workloads
	cp "$BATS_FILE_TMPDIR/brief" "$PD_BUILD/bin/pd-record" .
	chmod 777 .
}

as_nobody() {
	HOME=. setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

needs_paranoid_kernel() {
	needs_root
	(($(</proc/sys/kernel/perf_event_paranoid) == 2)) || skip "needs perf_event_paranoid 2"
}

@test "missed timer periods are not blamed on the rings" {
	run -0 pd-record -N -e cpu-clock:u -F 50000 -m 16M -o f ./spin 0.1
	lacks "$output" lost
	run -0 --separate-stderr pd-hist -s comm f
	lacks "$stderr" lost
	run -0 pd-record -N -e cpu-clock:u -c 10000 -m 16M -o f ./spin 0.1
	lacks "$output" rings
	run -0 bash -c 'pd-hist -s comm f && pd-cat f | pd-hist -s comm'
	lacks "$output" rings
}

@test "a clock's ring that is full at the end is blamed, also with -F" {
	# shellcheck disable=SC2016
	run -0 pd-record -N -e cpu-clock:u -m 2 -o f -- \
		sh -c 'kill -STOP $PPID; ./spin 0.3; kill -CONT $PPID'
	has "$output" "larger rings"
	run -0 pd-hist -s comm f
	has "$output" "larger rings"
}

@test "a child that the kernel stops following is named" {
	needs_root
	cp spin other
	chown 65534 other
	chmod u+s other
	cp "$(type -P id)" id
	chown 65534 id
	chmod u+s id
	[[ $(./id -u) == 65534 ]] || skip "set-user-ID does nothing here"
	run -0 pd-record -N -o f -- sh -c './spin 0.01; ./other 0.01; ./other 0.01; true'
	has "$output" "other and 1 more: the kernel does not allow following"
	has "$output" set-user-ID
	lacks "$output" "as root"
	run -0 pd-record -N -i -o f -- sh -c './other 0.01; true'
	lacks "$output" "not sampled"
	run -0 pd-record -N -o f -- sh -c './spin 0.01; ./missing; (true); exec ./spin 0.01'
	lacks "$output" "not sampled"
}

@test "threads that are too short to be sampled are said, and others are not" {
	run -0 pd-record -N -e cpu-clock -F 100 -o f ./brief 200 1000
	has "$output" "too short-lived to be sampled fairly: 200 were started"
	run -0 pd-record -N -e cpu-clock -F 1000 -o f ./brief 20 10000
	lacks "$output" "too short"
	run -0 pd-record -N -e cpu-clock -F 100 -o f ./brief 3 1000
	lacks "$output" "too short"
}

@test "an event that happens only in the kernel is said to be useless without it" {
	needs_paranoid_kernel
	for event in cs cpu-migrations; do
		run -0 as_nobody ./pd-record -N -e $event -o $event sleep 0.01
		has "$output" "$event:u will have no samples: it happens only in the kernel, which you are not allowed"
	done
	run -0 pd-record -N -e cs:u -o f true
	has "$output" "which :u and --all-user leave out"
	run -0 pd-record -N -e cs,faults:u -o f true
	lacks "$output" "no samples"
}

@test "root is told what it lacks, and not to be root" {
	needs_paranoid_kernel
	run -125 setpriv --bounding-set -perfmon,-sys_admin pd-record -N -a -o f true
	has "$output" CAP_PERFMON
	lacks "$output" "as root"
	run -0 setpriv --bounding-set -syslog pd-record -N -o f true
	has "$output" "the kernel hides its addresses"
	lacks "$output" "as root"
	run -125 as_nobody ./pd-record -N -a -o g true
	has "$output" "run as root"
	unshare -r true || skip "needs user namespaces"
	run -125 unshare -r pd-record -N -a -o f true
	has "$output" "outside this user namespace"
}

@test "a folder that may not be made is not called missing" {
	needs_root
	mkdir -m 755 closed
	run -0 as_nobody ./pd-record --buildid-dir closed/a/b -o f ./spin 0.05
	has "$output" "closed/a/b: cannot use it as the build-id directory: Permission denied"
}

@test "a script whose interpreter is missing is not called missing itself" {
	echo '#!/no/such/shell' >script
	chmod +x script
	run -127 pd-record -N -o f ./script
	has "$output" "its interpreter or loader is missing"
}
