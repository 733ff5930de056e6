#!/usr/bin/env bats
# The time of day, hosts, labels and cgroups, and questions of many recordings.
# shellcheck disable=SC2094 # a file is named after its host
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
	export TZ=UTC
}

# day HOST OFFSET SECONDS...: a stream with a sample at each of those times.
day() {
	{
		echo "#info|hostname|$1"
		if [[ $2 != - ]]; then echo "#info|wall_clock_offset|$2"; fi
		echo 'mmap|0|-|1|1|1000|1000|0|u|abcd|/app'
		printf 'sample|%s|-|1|1|cpu-clock|10|u|1010|app|/app|work|-|-|-\n' "${@:3}"
	} | stream
}

# 2026-12-25T14:00:00Z
TWO=1798207200

# Three minutes of web01 and web02, in fleet/. Each file has $each samples.
make_fleet() {
	needs_recording
	pd-record -qNz -e cpu-clock --label host=web00 --label service=api -o seed -- \
		awk 'BEGIN { while (i < 1e6) i++ }'
	each=$(pd-cat -F time seed | wc -l)
	mkdir fleet
	python3 -c 'from fleet_copies import *
for host in "web01", "web02":
    for minute in range(3):
        with open(f"fleet/{host}-{minute}.data", "wb") as out:
            out.write(copy_of(open("seed", "rb").read(), host, START + 60 * minute))'
}

@test "date is the time plus the offset, and is counted in steps over several hosts" {
	day a $TWO 0.25 299 300 >a
	day b $((TWO - 1000)) 1001 1600 >b
	same "$(pd-cat -F date a | sed -n 1p)" 2026-12-25T14:00:00.250000000Z
	same "$(day a -37 $((TWO + 37)) | pd-cat -F date)" 2026-12-25T14:00:00.000000000Z
	pd-hist -s date --time-quantum 5m --order key --format tsv b a >direct
	same "$(sed 1d direct | cut -f3,5-)" $'3\t2026-12-25T14:00:00Z\n1\t2026-12-25T14:05:00Z\n1\t2026-12-25T14:10:00Z'
	pd-hist -s date --format lines b a >totals
	same "$(pd-hist -s date --time-quantum 5m --order key --format tsv totals)" "$(<direct)"
	same "$(pd-cat --since '2026-12-25 14:06' -F date totals)" 2026-12-25T14:10:00Z
}

@test "--since takes the usual spellings, and --until leaves its own moment out" {
	day a $TWO 59 60 120 >a
	for date in '2026-12-25 15:01' 2026-12-25T15:01:00 2026-12-25T14:01Z '2026/12/25 14:01:00.000 UTC' \
		2026-12-25T09:01-05:00 '2026-12-25 19:31 +0530' 20261225T140100Z @$((TWO + 60)) \
		'Fri, 25 Dec 2026 15:01:00 +0100' 'Fri Dec 25 14:01:00 UTC 2026'; do
		same "$(TZ=CET-1 pd-cat --since "$date" --until 2026-12-25T14:02Z -F time a)" 60
	done
	day a $(($(date +%s) - 300000)) 1 299000 299990 >recent
	same "$(pd-cat --since -10m -F time recent)" 299990
	same "$(pd-cat --since yesterday --until '10m ago' -F time recent)" 299000
	run -0 pd-filter --since 2027-01-01 a
	has "$output" 'their dates run from 2026-12-25T14:00:59Z to 2026-12-25T14:02:00Z'
}

@test "an ambiguous or impossible date is refused, and so is a recording with no time of day" {
	day a $TWO 1 >a
	for date in 01/02/2026 '2026-12-25 14:00 CST' '2026-10-25 02:30' '2026-03-29 02:30' 2026-02-30 \
		'2026-12-25 25:00' -10 1400 '' 1969-01-01; do
		run -2 env TZ=CET-1CEST,M3.5.0,M10.5.0/3 pd-filter --since "$date" a
		has "$output" "--since: '$date' "
	done
	day b - 1 2 >clockless
	run -3 --separate-stderr pd-cat --since 2026-01-01 -F host clockless a
	same "$output" a
	has "$stderr" 'clockless: --since: its samples have no time of day'
}

@test "--time counts from each recording's first sample, and takes percentages" {
	day a - {100..110} >a
	day b - 500 501 520 >b
	kept() { pd-filter --time "$@" | pd-cat -F time | cut -d. -f1 | xargs; }
	same "$(kept +1s,+2000ms a b)" '101 102 501'
	same "$(kept 90%,100% a b)" '109 110 520'
	same "$(kept 20%/2 a)" '102 103'
	same "$(kept 0%-10%,50%-60% a)" '100 105'
	run -2 pd-filter --time 10%,20% - <a
	run -2 pd-filter --time 20%,110% a
}

@test "host, input, buildid, labels and awk's fields are the same by every route" {
	day a $TWO 1 | pd-cat --label 'tier=x y' --label v=0 --label v=1 >a
	day b $TWO 2 | awk '$1 == "sample" { $0 = $0 "\ttier=z\tv=7" } 1' | pd-cat --label v=2 >b
	local keys=host,input,buildid,tier,v expected=$'a\ta\tabcd\tx y\t1\nb\tb\tabcd\tz\t2'
	same "$(pd-cat -F $keys a b)" "$expected"
	same "$(pd-cat a b | pd-cat -F $keys)" "$expected"
	same "$(pd-cat -b a b | pd-cat -F $keys)" "$expected"
	same "$(pd-hist -s $keys --format lines a b | pd-cat -F $keys)" "$expected"
	same "$(pd-cat -q --format pprof a b | pd-cat -F $keys | sort)" "$expected"
	for label in novalue a= =b comm=x f.x=1 'a b=c'; do
		run -2 pd-cat --label "$label" a
	done
}

@test "an unreadable input is named, the others are counted, and the status is 1" {
	day a $TWO 1 >a
	: >empty
	run -1 --separate-stderr pd-cat -F host empty a missing a
	same "$output" $'a\na'
	has "$stderr" 'empty: the input is empty'
	has "$stderr" 'missing: '
	run -1 pd-hist -o report a empty a
	[[ ! -e report ]]
	pd-cat a empty a >lines || true
	run -3 pd-hist lines
}

# bats test_tags=live
@test "pd-record stores the time of day with any clock, as perf reads it" {
	needs_recording
	for clock in '' -kraw -kreal -kboot -ktai; do
		local before=$EPOCHREALTIME
		pd-record -qN -e cpu-clock $clock -o a.data -- awk 'BEGIN { while (i < 3e5) i++ }'
		same "$(pd-cat --since "@$before" --until "@$EPOCHREALTIME" -F date a.data | cut -c-26)" \
			"$(perf script -F tod -i a.data | awk '{ print $1 "T" $2 }')"
		pd-cat --info a.data | grep -E $'^started\t20[0-9-]{8}T[0-9:.]{18}Z$'
	done
}

# bats test_tags=live
@test "cgroup_path and labels come from the recording, and survive lines and -b" {
	needs_root
	local own
	own=$(sed -n 's/^[0-9]*:perf_event://p' /proc/self/cgroup)
	[[ $own ]] || own=$(sed -n 's/^0:://p' /proc/self/cgroup)
	pd-record -qN -e cpu-clock --all-cgroups --label k=v -o a.data -- awk 'BEGIN { while (i < 3e5) i++ }'
	perf_record -N -e cpu-clock --all-cgroups -o b.data -- awk 'BEGIN { while (i < 3e5) i++ }'
	same "$(pd-cat -F cgroup_path b.data | sort -u)" "$own"
	for route in cat pd-cat 'pd-cat -b' 'pd-filter --prune -bz'; do
		same "$($route <a.data | pd-cat -F cgroup_path,k | sort -u)" "$own"$'\tv'
	done
	same "$(pd-cat -b a.data | pd-cat | grep ^sample)" "$(pd-cat a.data | grep ^sample)"
}

# bats test_tags=live
@test "files that cannot matter are not read, and the report is the same" {
	make_fleet
	cat fleet/*.data >all
	check() {
		run -0 --separate-stderr pd-hist -v -s host,date --percentage absolute "${@:2}" fleet/*.data
		has "$stderr" "$1 of 6 files were ruled out"
		same "$output" "$(pd-hist -q -s host,date --percentage absolute "${@:2}" all)"
	}
	check 5 --since '2026-12-25 14:01' --until '2026-12-25 14:02' --where 'host == "web02"'
	check 3 --where '!(host ~ /1$/ || service != "api") && period > 0'
	check 6 --where 'service == "db"'
	same "$(pd-cat --where 'host == "web02" || period > 0' -F host fleet/*.data | wc -l)" $((6 * each))
	pd-filter --where 'host == "web02"' -b -o some fleet/*.data
	same "$(pd-cat some | awk '$1 == "#dropped" { n += $3 } END { print n }')" $((3 * each))
	run -0 pd-filter --where 'host == "web02"' --comms nobody -o none fleet/*.data
	has "$output" 'in the 3 of 6 files that were not ruled out'
}

# bats test_tags=live
@test "a cut file in a fleet is named, and one that was relabelled is read" {
	make_fleet
	truncate -s -9 fleet/web01-0.data
	pd-cat -b --label host=web02 -o fleet/web01-1.data fleet/web01-1.data
	run -3 --separate-stderr pd-cat --where 'host == "web02"' -F host fleet/*.data
	has "$stderr" fleet/web01-0.data
	same "${#lines[@]}" $((4 * each))
}
