pd-waiting(7)

# NAME

pd-waiting - off-CPU and wall-clock time

# DESCRIPTION

An ordinary profile samples threads only while they run. It cannot show the time
that they spend waiting for a lock, the disk or the network.
*pd-record --off-cpu* also records each time that a thread leaves a CPU and
comes back. Every command then sees these waits as samples.

This shows how each program's time divides into running and waiting, and draws
both in one flame graph:

```
pd-record --off-cpu -o perf.data -- ./server
pd-hist -e wall -s comm,state perf.data
pd-flame -e wall perf.data > wall.svg
```

doc/guides/waiting.md works through an example.

# EVENTS

pd derives three events from such a recording. Their periods are in nanoseconds.

*off-cpu*
	One sample for each wait. The period is the length of the wait, the time is
	its end, and the call stack shows where the thread left the CPU. The field
	*state* is *blocked* if the thread went to sleep, or *preempted* if it could
	have kept running. A blocked wait includes the delay between waking up and
	getting a CPU.

*cpu-unsampled*
	Time on a CPU that no cpu-clock sample accounts for. Examples are time in
	the kernel when only user space was sampled, and threads that ended before
	they could be sampled. It is left out as long as it is less than 1% of the
	thread's time.

*wall*
	Wall-clock time. It combines cpu-clock (or task-clock), *off-cpu* and
	*cpu-unsampled* into one event. Time on a CPU has the *state* *running*. For
	each thread, the periods add up to the time for which the thread was
	observed.

	This event exists only if you name it with *-e*. For a command that has no
	such option, pipe the recording through *pd-filter -e wall* first.

# WHAT IS COUNTED

A wait that is still in progress when the recording ends is counted up to the
end. So a hang is visible, even in a file that is still being written or whose
recorder was killed.

Some options of *pd-record*(1) affect the result:

- With *-a* or *-C*, the clock also samples idle CPUs, which appear as pid 0 in
  the state running. Use *--where 'pid != 0'* to leave them out.
- With *-C*, you get the waits that began on the chosen CPUs.
- With *-G*, a thread that is moved out of the cgroup appears to wait from then
  on.
- With *--switch-output*, a wait is split at the end of each slice. It continues
  in the next slice, with the same call stack.

A clock sample represents a whole sampling period, but a short-lived thread may
have run for less than that. If this would make a thread's time wrong by more
than 1.5%, pd adds the field *excess* to the sample, and *wall* subtracts that
many nanoseconds. Totals do not keep this field, so give *-e wall* when you make
them.

When records were lost, pd may mistake several waits for one long one. A warning
says how much time is uncertain.

# TIME WITH NO CALL STACK

pd never guesses a call stack. Time that has none gets the path [no stack] and
the symbol [blocked], [preempted] or [running]. These waits have no call stack:

- all the waits that an unprivileged user records, unless
  kernel.perf_event_paranoid is 1 or less. Their times and states are still
  exact
- a wait that began before pd-record attached to the process
- a new thread's wait for its first turn on a CPU
- a wait whose sample was lost

# OTHER RECORDINGS

You can use *-e off-cpu* or *-e wall* on any recording that has context-switch
records, such as one made with *--switch-events* by perf or pd-record, or with
simpleperf's *--trace-offcpu*. The call stacks come from the samples of the
context-switches or sched:sched_switch event:

```
perf record --switch-events -g -e cpu-clock -e cs/period=1/ -- ./server
pd-hist -e wall -s state,symbol perf.data
```

If the recording has no context-switch records, the exit status is 3. If you
name neither event, pd does not calculate waits, and the report is unchanged.

In a pipeline, give *-e* to the first command that filters samples. Otherwise a
later command still finds the waits whose samples the filter removed, counts
them without call stacks, and exits with status 3.

In a recording by *perf record --off-cpu*, *off-cpu* refers to perf's own event
offcpu-time. That event has only blocked waits, and its short waits have no
timestamps.

*perf record -C* records only some CPUs, so the recording does not show when a
thread ran on another one. pd counts that time as waiting.

# WHAT THE FILE CONTAINS

pd-record writes context-switch records, and a sample of the event off-cpu-start
each time that a thread leaves a CPU. perf shows these as they are. pd pairs
them up while it reads the file, so its output (lines or *-b*) contains the
finished *off-cpu* samples.

# SEE ALSO

*pd*(7), *pd-record*(1), *pd-span*(1), and the guide doc/guides/waiting.md
