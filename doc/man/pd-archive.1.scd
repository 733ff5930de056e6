pd-archive(1)

# NAME

pd-archive - pack the files that a recording needs, and keep the build-id
directory

# SYNOPSIS

*pd-archive* [*--symbols-only*] [*--with-data*] [*-o* _ARCHIVE_] [_LIST_|_RECORDING_...]

*pd-archive -x* [*-o* _RECORDING_] [_ARCHIVE_...]

*pd-archive -t* [_ARCHIVE_...]

*pd-archive --store* [*--symbols-only*] [_LIST_|_RECORDING_...]

*pd-archive --prune* [*--max-size* _SIZE_] [*--max-age* _TIME_] [*--dry-run*]

# DESCRIPTION

Writes a .tar.gz of the files in a list from *pd-buildids*(1), or of the files
that a recording's samples and stacks touched. It has the layout of *perf
archive*, so after *tar xf* into ~/.debug, or *pd-archive -x*, both perf and pd
name the samples on a machine that lacks the binaries.

Each build is sought in the build-id directory, at its recorded path, wherever
the symbol options of *pd*(7) say and, with *--debuginfod*, on the servers in
*DEBUGINFOD_URLS*. A file goes in only if it has the listed build-id. With it go
its separate debug file and that file's dwz supplement. The vdso, the kernel's
symbol table and modules go in like any other file. So do the perf maps and
jitdumps that *pd-record*(1) kept. Other recorders keep none, which is warned
of; *pd-resolve -b* then keeps the names of JIT code.

Every build that is not found is named, and the rest is packed. So is a file that
was touched but has no build-id in the recording. If it held only callers, for
which *perf record* keeps no id, that is a mere warning, unless *--strict*.

The same files always give the same bytes. A file written with *-o* has mode
0600, and appears only when it is whole.

A list has one _BUILDID PATH_ on a line. The path may be left out if the build
can be found by its id. Blank lines and lines that start with # are skipped, and
so are blanks at the end of a line: a space that ends a path is written \\x20.

Input of no bytes is a failure, since that is what a failed *pd-buildids* leaves
in a pipe. A list cannot show that its recording was cut: use the shell's
*pipefail*, or give *pd-archive* the recording itself.

# OPTIONS

*--symbols-only*
	Keep only what naming and unwinding need: headers, symbol tables, unwind
	tables, the PLT and a stripped Go program's table of functions.
	Source lines, inlined calls and instructions need the full files:
	*pd-annotate*(1) can then list only the addresses that were sampled.
	What is dropped leaves zeros, which *-x* and *--store* keep as holes.

*--with-data*
	Add the recording itself, which must not be a directory. Several are joined
	into one, as by *pd-cat -b*. Then, or from a pipe, a copy is kept in *TMPDIR*
	meanwhile.

*--allow-empty*
	Take input of no bytes as a list of nothing, which is what
	*pd-buildids --missing* prints when all is there. Only *pipefail* then
	shows a failure earlier in the pipeline.

*-x*, *--extract*
	Check archives and add their files to the build-id directory. With *-o*,
	write the recording that the archive holds. It reads tar archives that
	are plain or in gzip, bzip2, xz or zstd, those of *perf archive* and *perf
	archive --all* included.

*-t*, *--list*
	Check archives as *-x* does, and print their builds as a list. *-v* adds
	each file and its size.

*--store*
	Copy the files straight into the build-id directory. They are never
	hard-linked, so a later rebuild cannot change them.

*--prune*
	Remove entries from the build-id directory, least recently used first,
	until it is within the limits. Packing, storing, extracting and naming
	samples with pd count as use; reading with perf does not. Files that
	neither perf nor pd put there are left alone. With *-o*, write the list
	of what went.

*--max-size* _SIZE_
	The disk space that the entries may take, such as 500M or 2G.

*--max-age* _TIME_
	How long an unused entry is kept, such as 12h or 30d. The unit (s, m, h
	or d) must be given.

*--dry-run*
	Print the list of what would go, and remove nothing.

# THE BUILD-ID DIRECTORY

```
PATH/ID/elf, debug, vdso, kallsyms, perf-map or jitdump
.build-id/xx/rest -> ../../PATH/ID
.pd-twins/ID/HASH -> ../../PATH/ID
```

Files that share a build-id but not their code, as after patchelf or BOLT, are
twins. The first has the link in _.build-id_. Any other lies under its own path,
as elf.2, elf.3 and so on if that is taken. An archive of a recording from
*pd-record*(1) holds the twins that ran; any other holds all that are here.

A file with no build-id is kept under the content id that *pd-record* gave it,
with that id added as a note.

Any number of *--store*, *-x*, *--prune* and readers may run at once, and any may
be killed at any moment. Files are written under _.pd-drafts_, checked, and
renamed into place. The next writer or prune clears what a killed one left.
Pruning needs no free space.

A file that is already there is replaced only if it no longer matches its id, or
by a richer one: one that has all that it has of code, symbols, unwind tables
and DWARF, and more.

# UNTRUSTED ARCHIVES

No name from an archive is opened and no archived link is made: each
destination is rebuilt from a checked id and path. These members are refused by
name, and the rest is taken:

- names that are absolute or hold ..
- devices, pipes, and links other than those of the layout
- files that are not ELF, have another build-id or are cut short

Nothing is added until the archive's last checksum has passed. An archive that
is only cut short gives the whole files before the cut. None of an archive is
used if it is corrupt or passes a limit:

[[ ELF file
:[ 16 GiB
|  kernel symbol table
:  256 MiB
|  recording
:  1 TiB
|  expansion
:  10000 times the archive's size, after the first 256 MiB

A build-id is a label and not a signature, and a kernel symbol table carries
none. These checks stop accidents and escapes, but whoever makes an archive
chooses the names that its builds will show.

# EXIT STATUS

1 if an input is empty, unreadable, foreign or corrupt, or a write failed; no
*-o* file is left. 3 if a file was not found or has no recorded build-id, a member was
refused, or an input was cut; the rest was done.

# SHARED OPTIONS

*pd*(7) explains *-i*/*--input*, *--merge*, *-o*/*--output*, *-q*/*--quiet*,
*-v*/*--verbose*, *-h*/*--help*, *-V*/*--version*; the symbol options
*--buildid-dir*, *--symfs*, *--kallsyms*, *-k*/*--vmlinux*, *--debuginfod*,
*--inline*, *--no-demangle*, *--max-stack*, *--strict*; and the exit statuses.

# EXAMPLES

Take a recording to another machine:

```
pd-archive --symbols-only --with-data perf.data -o all.tar.gz
pd-archive -x all.tar.gz -o perf.data       # there
```

Ship each binary once, however many recordings name it. The receiver lists what
it lacks, and the sender packs just that:

```
set -o pipefail
pd-buildids -H --missing spool/*.data |
	ssh web1 pd-archive --allow-empty | pd-archive -x
```

Fill the directory from a debuginfod server, for use offline:

```
DEBUGINFOD_URLS=http://symbols.example:8002 \\
	pd-archive --store --debuginfod perf.data
```

Keep ~/.debug in bounds, from a crontab:

```
@daily pd-archive --prune --max-size 2G --max-age 30d
```

# SEE ALSO

*pd*(7), *pd-buildids*(1), *perf-archive*(1), and doc/collection.md in the sources
