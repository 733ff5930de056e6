# pd-filter --prune leaves nothing of the processes that were not chosen.
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

@test "only what the kept samples need is left, in lines and in -b" {
	stream >in.pd <<-'EOF'
		#info|hostname|web1
		#info|cmdline|record -- secret
		#buildid|aa|/bin/api
		#buildid|bb|/bin/secret
		#buildid|cc|[kernel.kallsyms]
		#inode|8|1|5|0|/bin/secret
		mmap|0|-|-1|-1|ffff0000|1000|ffff0000|k|cc|[kernel.kallsyms]_text
		mmap|0|-|-1|-1|ffff2000|1000|0|k|-|/lib/secret.ko
		comm|0|-|5|5|secret-parent|argv=secret
		mmap|0|-|5|5|1000|1000|0|u|aa|/bin/api
		mmap|0|-|5|5|2000|1000|0|u|-|/lib/secret.so
		comm|0|-|666|666|secret
		mmap|0|-|666|666|1000|1000|0|u|bb|/bin/secret
		fork|1|0|7|7|5|5
		comm|2|0|7|7|api|argv=api -v
		fork|2|0|7|666000|7|7
		comm|2|0|7|666000|secret-thread
		fork|3|0|6660|6660|7|7
		switch|3|0|666|666|blocked
		switch|3|0|7|7|running
		lost|3|0|666|666|e|2
		sample|4|0|7|7|e|1|k|ffff0010|-|-|-|-|-|u:1010;k:ffff0010
		sample|5|0|666|666|e|1|u|1010|-|-|-|-|-|-
		#exec|6|0|7|7
		comm|6|0|7|7|secret-later
		mmap|6|0|7|7|1000|1000|0|u|bb|/bin/secret
		exit|7|0|666|666|1|1
	EOF
	pd-filter -q --comms api --prune in.pd >out.pd
	pd-filter -q --comms api --prune -b -o out.data in.pd in.pd
	lacks "$(tr -d '\0' <out.data)" secret
	for file in out.pd out.data; do
		run -0 pd-cat -q $file
		lacks "$output" secret
		lacks "$output" 666
		for kept in $'hostname\tweb1' $'#buildid\taa' $'#buildid\tcc' 'api -v' _text running $'e\t2'; do
			has "$output" "$kept"
		done
		# The maps alone still lead to the files, also the one that came from the parent.
		same "$(awk -F'\t' -v OFS='\t' '/^sample/ { $10 = $11 = $14 = "-" } 1' <<<"$output" |
			pd-cat -q | awk -F'\t' '/^sample/ { print $10, $14 }' | uniq)" 'api /bin/api;[kernel.kallsyms]'
	done
}

# bats test_tags=live
@test "a pruned recording gives the same stacks to pd and perf" {
	needs_recording
	workload spin
	for graph in fp dwarf; do
		perf_record -e cpu-clock -c 2000000 --call-graph $graph -o in.data -- \
			sh -c 'ls / >/dev/null; ./spin 0.2; true'
		pd-filter -q --comms spin --prune -b -z -o out.data in.data
		same "$(pd-hist -q --format folded out.data)" \
			"$(pd-filter -q --comms spin in.data | pd-hist -q --format folded)"
		same "$(perf script --no-inline -i out.data -F ip,sym | grep -c ' hot$')" \
			"$(perf script --no-inline -i in.data -F ip,sym | grep -c ' hot$')"
		lacks "$(pd-cat out.data | grep '^#buildid\|^mmap')" bin/ls
	done
}
