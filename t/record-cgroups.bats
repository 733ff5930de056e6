# pd-record -G: several cgroups, and a recording that tells of nothing outside them.
# bats file_tags=live

load record

setup_file() {
	build_workloads
}

setup() {
	enter_with_workloads
	needs_root
	needs_cgroup
	mkdir "$cgroup"/{a,a/below,ab,b}
	# in CGROUP COMMAND...
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho $$ >"%s/$1/cgroup.procs"; shift; exec "$@"\n' "$cgroup" >in
	chmod +x in
	export A=${cgroup##*/}/a B=${cgroup##*/}/b
}

teardown() {
	kill_background
	[[ ! -d ${cgroup:-} ]] || eventually find "$cgroup" -depth -type d -delete
}

is_named() {
	[[ $(</proc/"$1"/comm) == "$2" ]]
}

# sleeper CGROUP NAME
sleeper() {
	cp "$(command -v sleep)" "$2"
	background ./in "$1" "./$2" 600
	eventually is_named $! "$2"
}

# touches FILE: how many faults of ./faults it has, by perf and pd alike.
touches() {
	both_count "$1" touch "$2"
}

@test "no name, map, argument or build-id of an outsider is in any slice" {
	workload spin -Wl,--build-id=0x"$(printf '6f757473696465722121%.0s' 1 2)" # "outsider!!"
	mv spin outsider-new
	sleeper ab outsider-old
	sleeper a/below member-old
	cp faults member-new
	printf '%s\n' './outsider-new 0.2' './in a ./member-new 40' './outsider-new 0.2' >job
	pd-record -q --argv "${EVERY_FAULT[@]}" -G "$A" --switch-output=150ms -o f -- sh job
	slices=(f.*)
	((${#slices[@]} > 1))
	for slice in "${slices[@]}"; do
		lacks "$(strings "$slice")" outsider
		has "$(pd-cat "$slice")" "./member-old 600"
	done
	same "$(pd-cat -F comm,symbol f.* | grep -c '^member-new.touch$')" 40
	# The sleeper, and the one that joined.
	same "$(pd-cat f.* | awk -F '\t' '/^(comm|exec|fork|exit|mmap)/ && $4 > 0 { print $4 }' | sort -u | wc -l)" 2
}

@test "a running process that is moved in has its names, and one moved out is not in later slices" {
	cp spin joiner
	background ./joiner 60
	joiner=$!
	sleeper a leaver
	cat >job <<-EOF
		echo $joiner >$cgroup/a/cgroup.procs
		echo $! >$cgroup/b/cgroup.procs
		sleep 0.3
	EOF
	pd-record -q -e cpu-clock:u -G "$A" -o whole -- sh job
	(($(pd_count whole hot) > 0))
	same "$(pd_count whole hot)" "$(perf_count whole hot)"
	same "$(pd-cat -F comm whole | sort -u)" joiner
	echo $! >"$cgroup/a/cgroup.procs"
	pd-record -q -e cpu-clock:u -G "$A" --switch-output=signal -o f -- \
		sh -c ". ./job; kill -USR2 \$PPID; sleep 0.3"
	slices=(f.*)
	has "$(strings "${slices[0]}")" leaver
	lacks "$(strings "${slices[1]}")" leaver
	(($(pd_count "${slices[1]}" hot) > 0))
}

@test "what a process runs after it has left is not told" {
	cp spin outsider
	echo './in a ./in b ./outsider 0.3' >job
	pd-record -q -e cpu-clock:u -c 1000000000 -G "$A" -o f -- sh job
	lacks "$(strings f)" outsider
}

@test "the paths of other cgroups are left out" {
	mkdir "$cgroup/outsider-old"
	pd-record -q -N "${EVERY_FAULT[@]}" --all-cgroups -G "$A" -o f -- \
		sh -c "cd $cgroup; mkdir outsider\$\$ a/new; cd - >/dev/null; ./in a/new ./faults 5; ./in a/below ./faults 5"
	lacks "$(strings f)" /outsider
	same "$(perf report -i f --stdio -q -F cgroup | xargs -n 1 | sort | xargs)" "/$A/below /$A/new"
}

@test "one event serves several cgroups, and counts nested ones once" {
	echo './in a/below ./faults 100; ./in b ./faults 20; ./in ab ./faults 3' >job
	for list in "$A,$B" "$A/below,$B,$cgroup/a/,$B"; do
		pd-record -q -N "${EVERY_FAULT[@]}" -G "$list" -o f -- sh job
		touches f 120
		same "$(perf evlist -i f)" page-faults:u
	done
	run -2 pd-record -e cs -G "$A," -o f true
	has "$output" "a name in the list is empty"
	run -2 pd-record -e cs,faults -G "$A,$B,$A" -o f true
	has "$output" "more cgroups than events"
}

@test "several events have a cgroup each, and one that has none sees everyone" {
	echo './in a ./faults 100; ./in b ./faults 20; ./faults 3' >job
	counts() {
		pd-record -q -N -c 1 -e page-faults:u,minor-faults:u -G "$1" -o f -- sh job
		pd-filter -q --symbols touch f | pd-cat -F event | sort | uniq -c | xargs
	}
	same "$(counts "$A,$B")" "20 minor-faults:u 100 page-faults:u"
	same "$(counts "$A,")" "123 minor-faults:u 100 page-faults:u"
}

@test "--off-cpu takes several cgroups" {
	sleeper a first
	sleeper b second
	sleeper ab outsider
	pd-record -q -N --off-cpu -G "$A,$B" --duration 200ms -o f
	same "$(pd-hist --format tsv -s comm f | awk -F '\t' 'NR > 1 { print $NF }' | sort -u | xargs)" "first second"
	lacks "$(strings f)" outsider
}
