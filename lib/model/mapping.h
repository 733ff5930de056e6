/*
 * mapping: a file as one recording describes it, and an address range where it was mapped.
 *
 * machine/machine.h creates and owns these, and debuginfo/ reads them.
 */
#pragma once

#include "model/record.h"

#include <sys/types.h>

enum pd_file_kind {
	PD_FILE_USER,    /* an absolute path */
	PD_FILE_VDSO,    /* [vdso], [vdso32] or [vdsox32] */
	PD_FILE_JIT,     /* executable memory with no file */
	PD_FILE_KERNEL,  /* its path is always PD_KERNEL */
	PD_FILE_MODULE,  /* a path or [name] */
	PD_FILE_KSYMBOL, /* one function, such as a BPF program; the path is its name */
	PD_FILE_OTHER,   /* [heap], [stack], a guest's kernel: has no symbols */
};

struct pd_file {
	uint32_t index; /* dense, from 0, within one input; reused after a sweep */
	enum pd_file_kind kind;
	pd_name path;
	struct pd_build_id build_id; /* may be filled in late, but is never changed */
	struct pd_inode inode;
	int32_t first_pid;       /* who mapped it first */
	uint64_t first_mapped;   /* and when; 0 or PD_NO_TIME if before the recording */
	pd_name anchor;          /* the kernel: a symbol, such as _text, or PD_NONE */
	uint64_t anchor_address; /* where that symbol was during the recording */
};

struct pd_mapping {
	uint64_t start, end;
	uint64_t offset; /* of `start` in the file */
	union {
		const struct pd_file *file;
		struct pd_held_file *held; /* instead, in the recorder's spaces */
	};
};

/* Where and when the recording was made, as far as it says. */
struct pd_origin {
	pd_name hostname, os_release, arch;
	const struct pd_file *kernel; /* or NULL */
	bool is_by_pd_record;
	bool has_wall_clock;
	uint64_t wall_clock_offset; /* add it to a time for nanoseconds since 1970 */
	/* Of the input itself. Only a regular file has an owner, a date and a size. */
	bool is_regular_file;
	uid_t owner;
	struct timespec written;
	uint64_t size;
	bool is_binary;       /* perf.data, so `written` may be its end time */
	const char *kallsyms; /* the copy in a --kcore directory, or NULL */
};
