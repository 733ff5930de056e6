pd-waiting(7)

# NAME

pd-waiting - off-CPU and wall-clock time

# DESCRIPTION

CPU samples show nothing of a thread that waits. *pd-record --off-cpu* also notes
each time that a thread leaves a CPU and comes back, and every command then sees
those waits as samples:

```
pd-record --off-cpu -o perf.data -- ./server
pd-hist -e wall -s comm,state perf.data
pd-flame -e wall perf.data > wall.svg
```

# EVENTS

The periods of all three are nanoseconds.

*off-cpu*
	One sample for each time that a thread was off the CPU. Its time is the end
	of the wait, and its stack is where the thread left. The field *state* is
	*blocked* if the thread slept, or *preempted* if it could have run on. A
	blocked wait includes the time from waking up to getting a CPU.

*cpu-unsampled*
	Time on a CPU that no cpu-clock sample stands for: in the kernel, if only
	user space was sampled, or in a thread too short to be sampled. It is left
	out while it is under 1% of the thread's time.

*wall*
	cpu-clock (or task-clock) and the two above as one event, with *state*
	*running* for time on a CPU. For each thread it adds up to the time that the
	thread was observed. It exists only where *-e* names it; *pd-filter -e wall*
	gives it to the commands that have no *-e*.

A clock's sample stands for a whole period, which a short thread may not have run
for. Where that would put a thread's time out by more than 1.5%, the sample gets
the field *excess*, and *wall* leaves out that many nanoseconds. Totals keep no
such field, so make them with *-e wall*.

With *-a* and *-C*, the clock also samples idle CPUs, as the running pid 0. Leave
them out with *--where 'pid != 0'*.

A wait that is still open when the recording ends counts up to the end, so a hang
shows, even in a file that is still growing or whose recorder was killed. With
*--switch-output*, a wait is cut at the end of each slice and goes on, with its
stack, in the next. With *-C*, the waits are those that began on those CPUs. With
*-G*, a thread that is moved out of the cgroup seems to wait from then on.

# TIME WITH NO STACK

A stack is never guessed. Time that has none gets the path [no stack] and the
symbol [blocked], [preempted] or [running]. That is so for:

- all the waits that an ordinary user records, unless
  kernel.perf_event_paranoid is 1 or less. Their times and states are still exact
- a wait that began before pd-record attached
- a new thread's wait for its first turn on a CPU
- a wait whose sample was lost

When records were lost, several waits may have been taken for one. A warning
gives the time that is in doubt.

# OTHER RECORDINGS

Naming *off-cpu* or *wall* with *-e* works them out from any recording that has
switch records, such as those of *pd-record --switch-events* and of simpleperf's
*--trace-offcpu*. Stacks come from the samples of context-switches or
sched:sched_switch:

```
perf record --switch-events -g -e cpu-clock -e cs/period=1/ -- ./server
pd-hist -e wall -s state,symbol perf.data
```

Give *-e* to the first command that filters, or the waits of what it left out
come back with no stack; the status is then 3. It is 3 too if there are no switch
records. A report that names neither event is as it would be without them.

Of a recording by *perf record --off-cpu*, *off-cpu* is perf's event offcpu-time,
which has only blocked waits, and no times for the short ones.

A recording of some CPUs only, by *perf record -C*, does not show that a thread ran
elsewhere, and that time counts as waiting.

# IN THE FILE

pd-record writes switch records, and a sample of the event off-cpu-start as each
thread leaves. perf shows those as they are. pd pairs them as it reads, so lines
and *-b* hold the finished *off-cpu* samples.

# SEE ALSO

*pd*(7), *pd-record*(1), *pd-span*(1), and the guide doc/guides/waiting.md
