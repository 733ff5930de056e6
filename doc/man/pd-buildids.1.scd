pd-buildids(1)

# NAME

pd-buildids - list the files of a recording by build-id

# SYNOPSIS

*pd-buildids* [*--with-hits*[=_WHAT_]] [*--missing*] [_FILE_...]

# DESCRIPTION

Prints _BUILDID PATH_ for each file that a recording names and has a build-id
for, sorted by path. Two builds at one path are two lines. Paths are escaped as
in *pd-lines*(5). *pd-archive*(1) reads the list. The perf map and jitdump
that *pd-record*(1) kept for a process are one line, /tmp/perf-_PID_.map.

A _FILE_ is a recording in either form, or such a list, from here or from *perf
buildid-list*. A list is taken whole, since it has no samples.

# OPTIONS

*-H*, *--with-hits*[=_WHAT_]
	Keep only the files that a sample touched. With *stack*, the default, a
	sample's callers count too, and copied stacks are unwound to find them.
	With *ip* only the sample's own address counts, as in *perf
	buildid-list --with-hits*.

	A touched file that the recording has no build-id for is left out with
	a warning. *--strict* makes that status 3.

*--missing*
	Keep only the files that cannot be found on this machine: in the
	build-id directory, at the recorded path or wherever the symbol options
	say. A file of another build, or one that is cut short, counts as
	missing. *-v* gives the reason for each.

	Copied stacks cannot be unwound through a missing file, so with *-H* the
	list may lack its callers, and a warning says so. Ask again once the files
	are here, or leave out *-H*.

	A debug file is not asked for: a stripped binary that is here is not
	missing.

# EXIT STATUS

0 also when the list is empty, which *pd-archive* takes only with
*--allow-empty*. 3 if the input was cut or malformed; what was
read is still listed.

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *--merge*, *-o*/*--output*, *-q*/*--quiet*,
*-v*/*--verbose*, *-h*/*--help*, *-V*/*--version*; the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack*, *--strict*; and the exit statuses.

# EXAMPLES

Pack what a report needs:

```
pd-buildids --with-hits perf.data | pd-archive >symbols.tar.gz
```

Fetch from the recorded host only what is not here yet:

```
set -o pipefail
pd-buildids -H --missing perf.data |
	ssh web1 pd-archive --allow-empty | pd-archive -x
```

Find which builds of a program a fleet ran:

```
pd-buildids spool/*.data | grep '/server$'
```

# SEE ALSO

*pd*(7), *pd-archive*(1)
