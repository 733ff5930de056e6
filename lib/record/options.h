/*
 * options: all the settings of a recording. Strings are borrowed. Zero is the default for every
 * member except the clock.
 */
#pragma once

#include "model/labels.h"
#include "record/event_specs.h"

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

struct pd_recorder_options {
	struct pd_event_specs events; /* the recorder completes the attrs and names */
	struct pd_sampling sampling;
	bool only_user, only_kernel;
	bool sample_address, sample_weight, sample_cpu, sample_cgroup;
	pd_label_list labels;
	bool keeps_arguments;
	bool off_cpu, switch_events; /* with the first, the last event is PD_WAIT_START */
	clockid_t clock;             /* the default perf clock cannot be read, so gives no dates */

	/* The command is the target only if there is no other. */
	char **command; /* NULL: none */
	struct pd_numbers pids, tids, cpus;
	struct pd_numbers user_pids; /* like `pids`, but any may be gone or forbidden */
	bool all_cpus, no_inherit;
	char *cgroups;            /* owned, and separated by commas */
	uint64_t delay, duration; /* in nanoseconds */

	const char *output; /* NULL: standard output, unless that is a terminal */
	struct pd_rotation rotation;
	int compression_level;
	uint64_t ring_size, max_size;
	const char *buildid_dir;
	bool no_copies;
	char **command_line; /* to be noted in the recording */
};

static inline bool pd_is_wait_start(const struct pd_recorder_options *options, size_t event)
{
	return options->off_cpu && event == options->events.all.count - 1;
}

static inline bool pd_attaches(const struct pd_recorder_options *options)
{
	return options->pids.count || options->tids.count || options->user_pids.count;
}

static inline bool pd_records_cpus(const struct pd_recorder_options *options)
{
	return !pd_attaches(options) &&
	       (options->all_cpus || options->cpus.count || options->cgroups);
}

static inline bool pd_records_command(const struct pd_recorder_options *options)
{
	return !pd_attaches(options) && !pd_records_cpus(options);
}

/* These read the values of options. Invalid text is a usage error. */

/* Adds to `ids` from a comma-separated list. */
bool pd_parse_task_ids(struct pd_text text, struct pd_numbers *ids, struct pd_diag *diag);
/* Adds the user's running processes, except this one. `user` is a name or a number. */
bool pd_add_processes_of_user(const char *user, struct pd_numbers *pids, struct pd_diag *diag);
/* A clock's number or name, as in "mono" or "CLOCK_BOOTTIME". */
bool pd_parse_clock(struct pd_text text, clockid_t *clock, struct pd_diag *diag);
/* Pages, or bytes if there is a unit. Rounded up to a power of two. */
bool pd_parse_ring_size(struct pd_text text, uint64_t *size, struct pd_diag *diag);
/* Milliseconds, as in perf, unless there is a unit. Gives nanoseconds. */
bool pd_parse_delay(struct pd_text text, uint64_t *delay, struct pd_diag *diag);
/* A comma-separated list of "signal", a time and a size. */
bool pd_parse_rotation(struct pd_text text, struct pd_rotation *rotation, struct pd_diag *diag);
void pd_add_cgroups(struct pd_recorder_options *options, const char *names);

/* Rejects options that contradict each other. */
bool pd_check_recorder_options(const struct pd_recorder_options *options, struct pd_diag *diag);
void pd_recorder_options_release(struct pd_recorder_options *options);
