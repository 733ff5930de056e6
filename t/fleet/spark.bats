# contrib/fleet/pd_spark.py on a real local Spark. Run it with `make test-fleet`.
# bats file_tags=live

load ../common
load ../fleet

setup() {
	enter_sandbox
	fill_spool
}

spark_job() {
	PATH=$PD_SPARK/bin:$PATH JAVA_HOME=$PD_SPARK/lib/jvm SPARK_LOCAL_IP=127.0.0.1 \
		SPARK_LOCAL_HOSTNAME=localhost SPARK_LOCAL_DIRS=$PWD \
		JAVA_TOOL_OPTIONS="-XX:-UsePerfData -Djava.io.tmpdir=$PWD -Duser.home=$PWD" \
		spark-submit --master 'local[3]' --conf spark.ui.enabled=false \
		--conf spark.log.level=ERROR "$BATS_TEST_DIRNAME/../../contrib/fleet/pd_spark.py" "$@"
}

@test "the job's totals equal one pd-hist over all the files" {
	if can_record; then
		gcc -O1 -fno-omit-frame-pointer -o spin "$BATS_TEST_DIRNAME/../workloads/spin.c"
		perf_record -e cpu-clock -g -o spool/live.data ./spin
	fi
	stream >spool/unnamed.data <<-EOF
		mmap|1|0|7|7|1000|1000|0|u|-|/gone/app
		sample|2|0|7|7|cpu-clock|1|u|1100|app|/gone/app|-|-|-|-
	EOF
	run -0 spark_job --sort comm,stack -o totals "file://$PWD/spool/*.data"
	has "$(grep '^pd_spark: .*/unnamed.data: ' <<<"$output")" /gone/app
	same "$(report comm,stack totals)" "$(report comm,stack spool/*.data)"
}

@test "damaged files are named, and all that can be read is counted" {
	sed -i '200,$d' spool/host3.data
	echo "not a recording" >spool/foreign.data
	touch spool/empty.data
	run -3 spark_job -o totals "file://$PWD/spool/*.data"
	same "$(grep -o '^pd_spark: [^ ]*' <<<"$output")" \
		"$(printf "pd_spark: file:$PWD/spool/%s.data:\n" empty foreign host3)"
	run -3 --separate-stderr report comm,dso,symbol spool/host*.data
	expected=$output
	run -3 --separate-stderr report comm,dso,symbol totals
	same "$output" "$expected"
}

@test "host, date, input, buildid, labels, cgroup_path and awk's fields are keys" {
	needs_recording
	workload spin
	mkdir fleet
	record() {
		pd-record -q -e cpu-clock:u --all-cgroups "$@" -- ./spin 0.3
	}
	record --label host=web1 --label 'version=1.0 rc' | pd-resolve -b -z -o 'fleet/web 1.data'
	record --label version=2 | pd-resolve |
		awk '/^sample/ { $0 = $0 "\tside=" (NR % 2 ? "odd" : "even") } 1' | pd-cat -b -o fleet/web2.data
	record | pd-resolve >fleet/unlabelled.data
	keys=host,date,buildid,version,cgroup_path,side,input
	run -0 spark_job --sort $keys --time-quantum 200ms -o totals "file://$PWD/fleet/*.data"
	lacks "$output" pd_spark:
	report $keys --time-quantum 200ms totals | sed 's/\tfile:/\t/' >merged
	same "$(<merged)" "$(report $keys --time-quantum 200ms "$PWD"/fleet/*.data)"
	id=$(readelf -n spin | awk '/Build ID/ { print $3 }')
	grep -P "\tweb1\t20\d\d-\S+Z\t$id\t1.0 rc\t/\S*\t-\t.*/web 1.data$" merged
	grep -P "\t$HOSTNAME\t20\d\d-\S+Z\t$id\t2\t/\S*\todd\t.*/web2.data$" merged
}

@test "a key that no recording has is said once" {
	run -3 spark_job --sort comm,verison -o totals "file://$PWD/spool/*.data"
	same "$(grep -c "^pd_spark: " <<<"$output")" 1
	has "$output" "no sample has the field 'verison'"
}
