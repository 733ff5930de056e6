# contrib/collect, end to end. It records this suite's own process, never the whole host.
# bats file_tags=live

load common
load archive

setup_file() {
	enter_sandbox
	export SPIN FILES=$PWD COLLECT=$ROOT/contrib/collect
	SPIN=$(id_of 55)
	workload spin -Wl,--build-id="0x$SPIN"
}

setup() {
	enter_sandbox
	needs_recording
	cp "$FILES/spin" .
}

teardown() {
	[ -z "${collector-}" ] || kill -KILL -- "-$collector" 2>/dev/null || true
}

# As cron would run it: no HOME, no terminal, and a process group of its own.
collect() {
	exec env -i PATH="$PD_BUILD/bin" ASAN_OPTIONS="$ASAN_OPTIONS" "$(command -v setsid)" "$BASH" \
		"$COLLECT/pd-collect" --spool "${place:-.}/spool" --cache "${place:-.}/cache" "$@" </dev/null
}

collect_briefly() {
	(collect "$@" -- -e cpu-clock:u -g -- ./spin 0.1)
}

raw_recording_has_samples() {
	[[ $(pd-cat -q -F comm spool/.work/*.data 2>/dev/null) == *spin* ]]
}

start_long_run() {
	collect -- -e cpu-clock:u -g -- ./spin 60 3>&- &
	collector=$!
	disown
	eventually raw_recording_has_samples
}

# old_recording NAME SIZE WHEN
old_recording() {
	mkdir -p spool
	truncate -s "$2" "spool/$1-20200101T000000.000Z.data"
	touch -d "$3" "spool/$1-20200101T000000.000Z.data"
}

@test "a run prints nothing, and leaves a dated private recording that needs no binaries" {
	run -0 collect_briefly
	same "$output" ""
	recording=$(find spool -type f)
	[[ $recording =~ ^spool/$HOSTNAME-20[0-9]{6}T[0-9]{6}\.[0-9]{3}Z\.data$ ]]
	same "$(stat -c %a "$recording" spool cache)" $'600\n700\n700'
	cmp "$(entry "$SPIN" cache)/elf" spin
	rm -r spin cache
	has "$(pd-hist --format folded "$recording")" ";main;work;hot "
	perf report --stdio -i "$recording" >/dev/null
}

@test "the spool is compressed, and older recordings in it are read and trimmed with the new" {
	mkdir spool
	old=spool/old-20200101T000000.000Z.data
	pd-record -q -e cpu-clock:u -g -- ./spin 0.1 | pd-resolve -q -b -o $old
	collect_briefly
	pd-cat -b -o plain spool/"$HOSTNAME"-*.data
	(($(stat -c %s spool/"$HOSTNAME"-*.data) * 2 < $(stat -c %s plain)))
	same "$(pd-cat -F comm spool/*.data | wc -l)" $(($(pd-cat -F comm $old | wc -l) + $(pd-cat -F comm plain | wc -l)))
	touch -d '15 days ago' $old
	collect_briefly
	[ ! -e $old ]
}

@test "labels are fields of the spool's samples" {
	collect_briefly --label service=api --label='note=two words'
	same "$(pd-cat -F service,note spool/*.data | sort -u)" $'api\ttwo words'
	run -2 collect --label service
	has "$output" "pd-collect: --label"
}

# Puts the collector and the commands in ./opt/bin, where no PATH leads.
install_elsewhere() {
	mkdir -p opt/bin
	ln -s "$PD_BUILD"/bin/pd-* opt/bin
	cp "$COLLECT/pd-collect" opt/bin
}

@test "with no environment, and through a link, it finds the commands beside itself" {
	install_elsewhere
	ln -s opt/bin/pd-collect link
	run -0 env -i ./link --spool spool --cache cache -- -e cpu-clock:u -- ./spin 0.1
	same "$output" ""
	has "$(pd-hist -s symbol spool/*.data)" hot
	same "$(env -i ./link --version)" "pd-collect $(pd-cat --version | cut -d ' ' -f 2)"
}

@test "by default, samples tell their cgroup" {
	install_elsewhere
	./spin 20 3>&- &
	rm opt/bin/pd-record
	# The defaults, with one process in place of the host.
	# shellcheck disable=SC2016
	printf '#!%s\nexec %q "${@/#-a/-p%s}"\n' "$BASH" "$PD_BUILD/bin/pd-record" $! >opt/bin/pd-record
	chmod +x opt/bin/pd-record
	run env -i opt/bin/pd-collect --spool spool --cache cache --duration 0.5
	kill $!
	same "$status" 0
	same "$(pd-cat -F cgroup_path spool/*.data | sort -u)" \
		"$(grep -m 1 -E ':perf_event:|^0::' /proc/self/cgroup | cut -d : -f 3-)"
}

@test "sizes and times are written as for the commands" {
	old_recording a 1K '37 hours ago'
	old_recording b 1M '35 hours ago'
	old_recording c 1M '34 hours ago'
	collect_briefly --spool-age 1.5d --spool-size 3000000 --duration 9500ms --cache-size 0.5g --cache-age 2.5h
	same "$(cd spool && echo ?-*)" "b-20200101T000000.000Z.data c-20200101T000000.000Z.data"
	collect_briefly --spool-size 1.5m
	same "$(cd spool && echo ?-*)" c-20200101T000000.000Z.data
	for option in --spool-size=0 --spool-size=1GB --spool-age=14 --spool-age=0d --cache-age=1w; do
		run -2 collect "$option"
	done
}

@test "--duration ends the recording of a process that goes on" {
	./spin 20 3>&- &
	run collect --duration 1s -- -e cpu-clock:u -p $!
	kill $!
	same "$status $output" "0 "
	has "$(pd-hist -s symbol spool/*.data)" hot
}

@test "the spool is kept under its size and age, oldest out first, and other files are left" {
	old_recording a 1K '20 days ago'
	old_recording b 2M '3 days ago'
	old_recording c 2M '2 days ago'
	touch -d '1 year ago' spool/mine.data
	collect_briefly
	same "$(cd spool && echo ?-* mine*)" "b-20200101T000000.000Z.data c-20200101T000000.000Z.data mine.data"
	collect_briefly --spool-size 3M
	same "$(cd spool && echo ?-* mine*)" "c-20200101T000000.000Z.data mine.data"
	same "$(find spool -name "$HOSTNAME-*" | wc -l)" 2
}

@test "the cache is kept under its size and age" {
	library old.so "$(id_of aa)"
	pd-archive --store --buildid-dir cache <<<"$(id_of aa) $PWD/old.so"
	touch -h -d '40 days ago' "$(entry "$(id_of aa)" cache)"
	collect_briefly
	[ ! -e "$(entry "$(id_of aa)" cache)" ]
	[ -e "$(entry "$SPIN" cache)" ]
	collect_briefly --cache-size 1K
	same "$(stored cache)" ""
}

@test "a second run does not overlap the first" {
	start_long_run
	run -75 collect_briefly
	has "$output" "another run is still in progress; nothing was recorded"
}

@test "after a kill, the spool holds no half-written file, and the next run saves the samples" {
	start_long_run
	kill -KILL -- "-$collector"
	flock spool true
	same "$(ls spool)" ""
	killed=$(ls spool/.work)
	run -0 collect_briefly
	same "$output" ""
	same "$(ls -A spool/.work)" ""
	same "$(find spool -name '*.data' | wc -l)" 2
	rm -r spin cache
	run -3 pd-hist -s symbol "spool/$killed"
	has "$output" hot
	has "$(<"spool/${killed%.data}.log")" "$killed"
}

collect_on_full_disk() {
	local place=disk
	mkdir -p disk/{spool,cache}
	cat /dev/zero >disk/filler 2>/dev/null || true
	collect_briefly 2>said || echo "full: status $?, spool '$(ls disk/spool)'"
	rm disk/filler
	collect_briefly
	pd-hist -s symbol disk/spool/*.data >report
	ls -A disk/spool/.work
}

@test "a full disk is a failure that is said, and the next run with room succeeds" {
	needs_root
	needs_small_disk
	export -f collect collect_briefly
	export PD_BUILD
	run -0 on_small_disk 32m collect_on_full_disk
	same "$output" "full: status 1, spool ''"
	has "$(<said)" "No space left on device"
	has "$(<report)" hot
}

@test "a recorder that fails, and bad options, are said" {
	run -1 collect -- -e no-such-event -- true
	has "$output" no-such-event
	same "$(find spool -type f)" ""
	run -1 collect -- -e cpu-clock:u -o elsewhere.data -- true
	has "$output" "left nothing in the spool"
	for option in --spool-size=lots --duration=0s --unknown --cache; do
		run -2 collect "$option"
	done
}

@test "a child that outlives the recorded command does not hold the lock" {
	mkfifo gate
	(collect -- -e cpu-clock:u -- sh -c 'read -r _ <gate &') >/dev/null 2>&1 3>&-
	run flock --nonblock spool true
	echo >gate
	same "$status" 0
}

@test "a cache that is the spool is bad usage, and does not wait on the run's own lock" {
	ln -s spool alias
	for cache in spool alias; do
		run -2 timeout 20 "$COLLECT/pd-collect" --spool spool --cache $cache -- -- true
		has "$output" "must be different directories"
	done
}

@test "the manual has an entry for every option" {
	"$COLLECT/pd-collect" --help | grep -oP '^ +(-., )?\K--[a-z-]+' >options
	(($(wc -l <options) >= 10))
	while read -r option; do
		has "$(grep '^\*-' "$ROOT/doc/man/pd-collect.1.scd")" "*$option*"
	done <options
}

@test "the crontab line and the systemd units give a command that the collector takes" {
	read -r _ _ _ _ _ user command < <(grep -v '^#' "$COLLECT/pd-collect.cron")
	same "$user $command" "root $(sed -n 's/^ExecStart=//p' "$COLLECT/pd-collect.service")"
	read -ra words <<<"$command"
	collect_briefly "${words[@]:1}"
	command -v systemd-analyze || skip "systemd is not installed"
	cp "$COLLECT"/pd-collect.{service,timer} .
	sed -i "s|/usr/local/bin|$COLLECT|" pd-collect.service
	run -0 systemd-analyze verify ./pd-collect.service ./pd-collect.timer
	lacks "$output" pd-collect
}

# has_digest FILE: feature 255, by which a filter can leave it unread.
has_digest() {
	(($(od -An -tu1 -j 103 -N 1 "$1") >= 128))
}

@test "a recording in the spool can be ruled out unread, and a changed copy cannot" {
	collect_briefly --label service=api
	has_digest spool/*.data
	pd-cat --label service=web -b -o relabelled spool/*.data
	run -1 has_digest relabelled
	same "$(pd-filter --where 'service == "web"' relabelled | pd-cat -F service | sort -u)" web
	pd-filter --invert --symbols hot -b -o filtered spool/*.data
	run -1 has_digest filtered
}
