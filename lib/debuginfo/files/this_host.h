/*
 * this_host: compares this machine with the one that made a recording, to decide whether a local
 * file can be used when no build-id was recorded for it. The caller owns the struct.
 */
#pragma once

#include "debuginfo/files/elf_file.h"
#include "model/mapping.h"

#include <sys/utsname.h>
#include <time.h>

struct pd_this_host {
	const struct pd_names *names;
	struct utsname system;
	enum {
		PD_CLOCK_UNTRIED,
		PD_CLOCK_MEASURED,
		PD_CLOCK_FORBIDDEN,
	} clock;
	int64_t clock_offset; /* from perf's clock to the wall clock */
};

void pd_this_host_init(struct pd_this_host *host, const struct pd_names *names);

/* Whether the recording was made on this host. False if it does not say. */
bool pd_this_host_is_origin(const struct pd_this_host *host, const struct pd_origin *origin);
/* Whether the recorded kernel is running here: by its build-id, else by host name and release. */
bool pd_this_host_runs_kernel(const struct pd_this_host *host, const struct pd_origin *origin);

enum pd_timing {
	PD_BEFORE,
	PD_UNSURE,
	PD_AFTER,
};

/* Whether a file's time stamp is before or after a time in a recording that was made here. */
enum pd_timing pd_this_host_timing(struct pd_this_host *host, const struct pd_origin *origin,
				   struct timespec stamp, uint64_t time);

enum pd_likeness {
	PD_SAME,
	PD_UNPROVEN,
	PD_DIFFERENT,
};

/* Whether it is the inode that was mapped. */
enum pd_likeness pd_inode_likeness(const struct pd_inode *recorded, const struct stat *status,
				   uint32_t generation);
/* Whether it is the file that was mapped, with the contents that it had at `time`. */
enum pd_likeness pd_this_host_judge(struct pd_this_host *host, const struct pd_origin *origin,
				    const struct pd_file *file, uint64_t time,
				    const struct pd_elf_file *binary);
/*
 * perf lists the build-id of whichever file is at a path when the recording ends. This judges
 * whether the file that is there now, on this host, was already there when the path was mapped.
 */
enum pd_likeness pd_this_host_judge_listed_id(struct pd_this_host *host,
					      const struct pd_origin *origin,
					      const struct pd_file *file);
