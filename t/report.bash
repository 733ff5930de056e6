# What the suites of pd-filter, pd-hist and pd-diff share.

# sample [NAME=VALUE]...: a resolved sample line, with `|` for tabs. `more` is fields 16 and up.
# Given only a stack, its leaf is the symbol and all its frames are in one file.
sample() {
	local time=1.000000000 cpu=0 pid=10 tid=10 event=cpu-clock period=100 mode=u ip=1000
	local comm=app path=/bin/app symbol='' stack=- paths='' ips='' more=''
	(($# == 0)) || local "$@"
	local separators=${stack//[^;]/}

	if [[ $stack == - ]]; then
		: "${symbol:=main}" "${paths:=-}" "${ips:=-}"
	else
		: "${symbol:=${stack##*;}}" "${paths:=$path$separators}"
		: "${ips:=$mode:${separators//;/2000;}$ip}"
	fi
	printf '%s|' sample "$time" "$cpu" "$pid" "$tid" "$event" "$period" "$mode" "$ip" "$comm" \
		"$path" "$symbol" "$stack" "$paths"
	printf '%s\n' "$ips${more:+|$more}"
}

# is TEXT: fails unless TEXT, with `|` for tabs, is standard input.
is() {
	same "${1//$'\t'/|}" "$(cat)"
}

# on_terminal COLUMNS COMMAND...: what the command writes to a terminal of that width.
on_terminal() {
	env -u COLUMNS TERM=xterm python3 -c '
import os, pty, subprocess, sys, termios, tty
ours, theirs = pty.openpty()
tty.setraw(theirs)
termios.tcsetwinsize(theirs, (24, int(sys.argv[1])))
child = subprocess.Popen(sys.argv[2:], stdout=theirs)
os.close(theirs)
try:
    while block := os.read(ours, 4096):
        sys.stdout.buffer.write(block)
except OSError:
    pass
sys.exit(child.wait())' "$@"
}
