pd-collect(1)

# NAME

pd-collect - record a host from cron or a timer, into a spool of bounded size

# SYNOPSIS

*pd-collect* [_OPTION_...] [*--* _PD-RECORD-ARGUMENT_...]

# DESCRIPTION

Records for a while, and leaves one file _HOST_-_TIME_.data in the spool; the
time is UTC. The file is compressed and carries its names, so it gives the same
reports on any machine. Once it has that name it is whole and never changes. The
binaries that were hit are kept in a build-id directory, the cache.

*pd-record*(1) is given *-a -g -F 99*, and *--all-cgroups* if the kernel allows
it. Arguments after *--* take the place of all four.
Do not give it *-o* or *--switch-output*.

pd-collect is a shell script. It runs the pd commands in its own directory, or
if there are none, those on *PATH*. It needs no environment.

# OPTIONS

A _TIME_ is a number with ms, s, m, h or d, such as 1.5d. A _SIZE_ is bytes, or
a number with K, M, G or T. Neither may be 0.

*--duration* _TIME_
	How long to record: 60s. A bare number is seconds.

*--label* _KEY_=_VALUE_
	Make _KEY_ a field of every sample, as in *pd-record*(1). It may be repeated.

*--spool* _DIR_
	Where recordings go: /var/lib/pd/spool.

*--spool-size* _SIZE_, *--spool-age* _TIME_
	The most that they may take, and how long they are kept: 1G and 14d. The
	oldest go first. Files with other names are left alone.

*--cache* _DIR_
	The build-id directory: /var/lib/pd/cache. It must not be the spool.

*--cache-size* _SIZE_, *--cache-age* _TIME_
	The most that it may take, and how long an unused file is kept: 2G and 30d.
	The least recently used go first.

*-h*, *--help*
	Print the options.

*-V*, *--version*
	Print the version of the commands that it runs.

The limits are applied before and after each run. Leave room above them for one
raw recording, which lies uncompressed in _SPOOL_/.work until it is resolved, and
for the binaries that it hits. All files are for their owner alone.

# WHEN THINGS GO WRONG

A run that goes well prints nothing, so cron sends no mail.

*A binary is gone or cannot be read*
	That is said in _HOST_-_TIME_.log, beside the recording. The status is 0.

*The last run is still at work*
	Nothing is recorded. The lock is a *flock*(2) on the spool's directory. It
	ends with the run, even if children of a recorded command live on.

*The run is killed*
	The next one finishes the raw recording, which then reads as cut.

*The disk is full, or recording fails*
	It says why. The next run tries once more to finish what was recorded.

# EXIT STATUS

0 if a recording was collected, 1 after a failure, 2 for bad usage, and 75 if
another run holds the spool.

# EXAMPLES

A line for /etc/cron.d. It and the systemd units are installed in
_PREFIX_/share/doc/pd/contrib/collect.

```
*/15 * * * * root /usr/local/bin/pd-collect --label service=api
```

Two services alone, whose code has no frame pointers:

```
pd-collect --duration 30s -- -F 49 --call-graph dwarf --all-cgroups \\
	-G system.slice/nginx.service,system.slice/postgresql.service
```

# SEE ALSO

*pd*(7), *pd-record*(1), *pd-archive*(1), and doc/collection.md in the sources
