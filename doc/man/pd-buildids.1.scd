pd-buildids(1)

# NAME

pd-buildids - list the binaries in a recording, with their build-ids

# SYNOPSIS

*pd-buildids* [*--with-hits*[=_WHAT_]] [*--missing*] [_FILE_...]

# DESCRIPTION

*pd-buildids* lists the binaries that a recording refers to. Each line has a
build-id, which identifies one exact build of a file, and the file's path:

```
$ pd-buildids perf.data
c9013e93ac0a0784627616f2fff10a502ef4ff04 /home/me/server
f87f3a7b85ecfce76226e7540bdc6dff59f799d7 /usr/lib/x86_64-linux-gnu/libc.so.6
34dadca40afd420a31bb69f690351985154d4c66 [kernel.kallsyms]
```

You can pipe the list into *pd-archive*(1) to pack those files.

The list is sorted by path, and paths are escaped as in *pd-lines*(5). It includes
only files whose build-id is in the recording. If two builds ran from the same
path, each gets a line. The perf map and jitdump that *pd-record*(1) saved for a
process share one line, with the path /tmp/perf-_PID_.map.

A _FILE_ can be perf.data or lines. It can also be a list printed by pd-buildids or
by *perf buildid-list*. A list has no samples, so *--with-hits* keeps all of it.

# OPTIONS

*-H*, *--with-hits*[=_WHAT_]
	List only the files that were hit, which means that a sample fell in them.

	If _WHAT_ is *stack*, the default, every frame of a sample's call stack counts.
	Stacks recorded with *--call-graph dwarf* are unwound for this. Both ends of each
	recorded branch count too, and so does a sample's data address. If _WHAT_ is *ip*,
	only the sample's own address counts, as in *perf buildid-list --with-hits*.

	If a file was hit but the recording has no build-id for it, pd-buildids leaves it
	out and warns. With *--strict*, it also exits with status 3. After many processes
	have ended, the warning counts their files instead of naming each one. There is no
	warning for a file that only data addresses fell in.

*--missing*
	List only the files that cannot be found on this machine. pd-buildids looks in the
	build-id directory, at the recorded path, and in the places given by the symbol
	options. A file counts as missing if the copy here is a different build or is
	truncated. With *-v*, pd-buildids prints the reason for each file.

	Debug files are not required. A stripped binary that is present does not count as
	missing.

	A stack recorded with *--call-graph dwarf* cannot be unwound through a missing
	file. With *-H*, the list may therefore lack the files of that file's callers, and
	pd-buildids warns about this. Run it again after you have fetched the listed files,
	or leave out *-H*.

# SHARED OPTIONS

*pd*(7) describes the options that this command shares with the others.

Input and output: *-i*/*--input*, *--merge*, *-o*/*--output*.

Symbols: *--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*,
*--debuginfod*, *--inline*, *--no-demangle*, *--max-stack*, *--strict*.

General: *-j*/*--jobs*, *-q*/*--quiet*, *-v*/*--verbose*, *-h*/*--help*,
*-V*/*--version*.

# EXIT STATUS

0 on success, even if the list is empty. Note that *pd-archive* accepts an empty list
only with *--allow-empty*.

3 if the input was truncated or malformed. pd-buildids still lists the files in the part
that it could read.

1 on failure, and 2 for a usage error. See *pd*(7) for details.

# EXAMPLES

Pack the files that a report needs:

```
pd-buildids --with-hits perf.data | pd-archive >symbols.tar.gz
```

Fetch only the files that this machine lacks from the recorded host, web1:

```
set -o pipefail
pd-buildids -H --missing perf.data |
	ssh web1 pd-archive --allow-empty | pd-archive -x
```

Find out which builds of a program ran, across recordings from many hosts:

```
pd-buildids spool/*.data | grep '/server$'
```

# SEE ALSO

*pd*(7), *pd-archive*(1)
