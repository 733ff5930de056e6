pd-collect(1)

# NAME

pd-collect - profile a host from cron or a timer, using limited disk space

# SYNOPSIS

*pd-collect* [_OPTION_...] [*--* _PD-RECORD-ARGUMENT_...]

# DESCRIPTION

*pd-collect* makes one system-wide recording, saves it in a spool directory, and
deletes old recordings. Run it regularly to build up a history of what a host was
doing. This line in /etc/cron.d records for one minute in every fifteen:

```
*/15 * * * * root /usr/local/bin/pd-collect --label service=api
```

You can read the recordings with any pd command:

```
pd-hist --since -2h /var/lib/pd/spool/*.data
```

Each run leaves one file named _HOST_-_TIME_.data, where _TIME_ is in UTC. The file
gets that name only when it is complete, and never changes afterwards. It is
compressed and already contains its function names, so it gives the same reports on
any machine. pd-collect also saves the sampled binaries in a build-id directory,
called the cache.

pd-collect runs *pd-record*(1) with *-a -g -F 99*, and adds *--all-cgroups* if the
kernel supports it. Any arguments after *--* replace all four of these options. Do not
pass *-o* or *--switch-output*.

A successful run prints nothing, so cron sends no mail. Only their owner can access the
files that pd-collect creates.

pd-collect is a shell script, and needs no environment variables. It runs the pd
commands from the directory that it is installed in. If they are not there, it looks for
them in *$PATH*.

# OPTIONS

A _TIME_ is a number followed by ms, s, m, h or d, such as 1.5d. A _SIZE_ is a number of
bytes, or a number followed by K, M, G or T. Neither can be 0.

*--duration* _TIME_
	Record for this long. The default is 60s. Here, a number without a unit means
	seconds.

*--label* _KEY_=_VALUE_
	Give every sample a field named _KEY_, as in *pd-record*(1). You can repeat the
	option.

*--spool* _DIR_
	Save recordings in _DIR_. The default is /var/lib/pd/spool.

*--spool-size* _SIZE_, *--spool-age* _TIME_
	Limit the total size of the recordings, and how long they are kept. The defaults are
	1G and 14d. pd-collect deletes the oldest recordings first. It does not touch files
	that are not named like its own.

*--cache* _DIR_
	Use _DIR_ as the build-id directory. The default is /var/lib/pd/cache. It must not be
	the same directory as the spool.

*--cache-size* _SIZE_, *--cache-age* _TIME_
	Limit the size of the cache, and how long an unused file is kept in it. The defaults
	are 2G and 30d. pd-collect deletes the least recently used files first.

*-h*, *--help*
	Print a summary of the options.

*-V*, *--version*
	Print the version of the pd commands that pd-collect runs.

# DISK SPACE

pd-collect applies the size and age limits before and after each recording. During a run
it can exceed them, so leave extra room for two things:

- One uncompressed recording, which stays in _SPOOL_/.work until its symbols are resolved.
- The binaries that this recording adds to the cache.

# WHEN THINGS GO WRONG

*A sampled binary is gone or cannot be read*
	pd-collect notes this in _HOST_-_TIME_.log, next to the recording, and still exits with
	status 0.

*The previous run is still going*
	pd-collect records nothing and exits with status 75. Each run holds a *flock*(2) lock on
	the spool directory. The lock is released when the run ends, even if a recorded command
	has left child processes running.

*A run is killed*
	The next run finishes the interrupted recording and adds it to the spool. Commands that
	read it report it as truncated.

*The disk is full, or recording fails*
	pd-collect prints the reason and exits with status 1. The next run tries once more to
	finish whatever was recorded, and deletes it if that fails too.

# EXIT STATUS

[[ 0
:< A recording was collected.
|  1
:  Something failed.
|  2
:  Usage error.
|  75
:  Another run is using the spool.

# EXAMPLES

A ready-made cron file and systemd units are installed in
_PREFIX_/share/doc/pd/contrib/collect, or by the Debian package in
/usr/share/doc/pd-tools/contrib/collect.

Record only two services, whose code has no frame pointers:

```
pd-collect --duration 30s -- -F 49 --call-graph dwarf --all-cgroups \\
	-G system.slice/nginx.service,system.slice/postgresql.service
```

# SEE ALSO

*pd*(7), *pd-record*(1), *pd-archive*(1), and doc/collection.md in the sources
