# Streams for the suites of pd-cat --format firefox.

# A process that lives for 20 ms, and a thread of it that waits for 3.
server_stream() {
	stream <<-'EOF'
		#event|cpu-clock
		#event|off-cpu|unit=ns
		#event|span|unit=ns
		fork|1.000|0|7|7|1|1
		sample|1.001|0|7|7|cpu-clock|1000000|u|10|server|/bin/server|parse|main;parse|/bin/server;|-
		fork|1.002|0|7|8|7|7
		sample|1.003|0|7|8|cpu-clock|1000000|u|10|worker|/bin/server|parse|work;parse|/bin/server;|-
		sample|1.004|0|7|8|page-faults|40|u|10|worker|/bin/server|parse|work;parse|/bin/server;|-
		sample|1.004|0|7|8|task-clock|500000|u|10|worker|/bin/server|parse|work;parse|/bin/server;|-
		sample|1.008|0|7|8|off-cpu|3000000|u|20|worker|/bin/server|read|work;read|/bin/server;|-|state=blocked
		sample|1.009|0|7|8|span|4500000|u|20|worker|/bin/server|read|work;read|/bin/server;|-|call=read|f.fd=3
		sample|1.010|0|7|8|sched:sched_waking|1|u|30|worker|/bin/server|wake|work;wake|/bin/server;|-|f.pid=7
		exit|1.012|0|7|8|7|7
		exit|1.020|0|7|7|1|1
	EOF
}

hostile_stream() {
	stream <<-'EOF'
		sample|1|0|7|7|cpu-clock|1000000|u|10|"}]\\|/a"b|__proto__|</script>;a\xffb\tc;__proto__|-|-
		sample|2|0|7|7|span|1000000|u|10|"}]\\|/a"b|f|-|-|-|call={marker.name}"|note=<b>"
	EOF
}
