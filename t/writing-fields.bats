# -b holds everything that lines hold.
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

@test "fields, details, registers and samples with no address come back as they were" {
	stream >in.pd <<-'EOF'
		#event|off-cpu|unit=ns|default=1
		#event|sched:sched_switch|type=2|config=5|period=1|texts=f.comm|addresses=f.at
		sample|1.000000000|0|7|7|off-cpu|9|u|10|app|/a|f|-|-|-|state=blocked
		sample|2.000000000|0|7|7|sched:sched_switch|1|k|20|app|/a|f|-|-|-|f.comm=12|f.at=10|mine=é\tb
		sample|3.000000000|0|7|7|off-cpu|9|-|-|app|[none]|[no stack]|-|-|-|state=blocked
		sample|4.000000000|0|7|7|off-cpu|9|u|10|app|/a|f|-|-|-
		sample|5.000000000|0|7|7|sched:sched_switch|1|k|20|app|/a|f|-|-|-|f.comm=123|f.at=|mine=è
		sample|6.000000000|0|7|7|off-cpu|9|u|10|app|/a|-|-|-|-|regs=2:3:5,6|ustack=0102030405060708090a
		sample|7.000000000|0|7|7|off-cpu|9|u|10|app|/a|-|-|-|-|regs=2:3:5,6|ustack=01+
		sample|8.000000000|0|7|7|off-cpu|9|u|10|app|/a|-|-|-|-|regs=1:4:7
	EOF
	pd-cat -q -b -o file.data in.pd
	pd-cat -q -b in.pd | cat >pipe.data
	pd-cat -b -o copy.data file.data
	for file in file.data pipe.data copy.data; do
		same "$(pd-cat $file | grep '^sample\|^#event' | sort -u)" \
			"$(grep '^sample\|^#event' in.pd | sort)"
		for perf in perf ${NEWEST_PERF:+"$NEWEST_PERF"}; do
			same "$("$perf" script -i $file -F period | awk '{ print $1 }' | xargs)" "9 1 9 9 1 9 9 9"
		done
	done
	same "$(pd-filter --time 3,4.5 -b file.data | pd-cat -F state | xargs)" "blocked -"
}

@test "a field longer than a record is kept, and one that never changes is written once" {
	printf 'sample\t1\t0\t7\t7\te\t1\tu\t10\ta\t-\t-\t-\t-\t-\tlong=%0100000d\n' {1,1,1,1} >in.pd
	pd-cat -b -o out.data in.pd
	same "$(pd-cat out.data | grep ^sample | cut -f16)" "$(cut -f16 in.pd)"
	(($(stat -c %s out.data) < 110000))
}

@test "fields that belong to another sample are not believed" {
	echo 'sample|1|0|7|7|e|1|u|1122334455667788|a|-|-|-|-|-|mine=1' | tabs | pd-cat -b -o out.data
	python3 - <<-'EOF'
		data = open("out.data", "rb").read()
		at = data.index(b"mine=1") - 3
		open("out.data", "wb").write(data[:at] + bytes([data[at] ^ 1]) + data[at + 1:])
	EOF
	run -3 pd-cat out.data
	has "$output" "does not match the fields that pd stored with it"
	lacks "$output" mine=
}

# bats test_tags=live
@test "pd and perf unwind copied stacks that went through lines" {
	needs_recording
	workload spin
	perf_record -e cpu-clock -c 2000000 --call-graph dwarf -o dwarf.data -- ./spin 0.3
	pd-cat dwarf.data | pd-cat -b -o back.data
	same "$(pd-cat back.data | grep ^sample)" "$(pd-cat dwarf.data | grep ^sample)"
	for perf in perf ${NEWEST_PERF:+"$NEWEST_PERF"}; do
		same "$("$perf" script --no-inline -i back.data -F ip,sym)" \
			"$("$perf" script --no-inline -i dwarf.data -F ip,sym)"
	done
	has "$(perf script --no-inline -i back.data -F ip,sym)" " main"
}

@test "a copied stack without registers stays in a line that is edited, and -b says that it is lost" {
	stream >in <<<'sample|-|-|-|-|cycles|5|-|-|-|-|-|-|-|-|ustack=0102'
	same "$(pd-cat --label a=b in | grep -o 'ustack=[0-9]*')" ustack=0102
	run -0 pd-cat -b -o out.data in
	has "$output" '1 samples that have no regs lose their ustack'
}
