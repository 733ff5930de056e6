/*
 * options: all that a recording is asked to be. Strings are borrowed. Zeros are the defaults.
 */
#pragma once

#include "record/events.h"

#include <time.h>

#define PD_MOST_FREQUENT UINT64_MAX /* as a frequency: what the kernel allows */

struct pd_rotation {
	uint64_t nanoseconds, bytes;
	bool on_signal;
	uint64_t max_files;
};

static inline bool pd_rotates(const struct pd_rotation *rotation)
{
	return rotation->nanoseconds || rotation->bytes || rotation->on_signal;
}

struct pd_record_options {
	struct pd_event_list events; /* the recorder completes the attrs and names */
	struct pd_sampling sampling;
	bool only_user, only_kernel;
	bool sample_address, sample_weight, sample_cpu;
	bool has_clock;
	clockid_t clock;

	/* The command is the target only if there is no other. */
	char **command; /* NULL: none */
	struct pd_numbers pids, tids, cpus;
	struct pd_numbers user_pids; /* as `pids`, but any may have ended or be out of bounds */
	bool all_cpus, no_inherit;
	char *cgroups;            /* owned: one for all events, or a comma-separated one for each */
	uint64_t delay, duration; /* in nanoseconds */

	const char *output; /* NULL: standard output, unless that is a terminal */
	struct pd_rotation rotation;
	int compression_level;
	uint64_t ring_size, max_size;
	const char *buildid_dir;
	bool no_copies;
	char **command_line; /* to be noted in the recording */
};

static inline bool pd_attaches(const struct pd_record_options *options)
{
	return options->pids.count || options->tids.count || options->user_pids.count;
}

static inline bool pd_records_cpus(const struct pd_record_options *options)
{
	return !pd_attaches(options) &&
	       (options->all_cpus || options->cpus.count || options->cgroups);
}

static inline bool pd_records_command(const struct pd_record_options *options)
{
	return !pd_attaches(options) && !pd_records_cpus(options);
}
