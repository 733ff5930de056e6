/*
 * transcriber: copies records from the ring buffers into slices, and tracks the state that they
 * describe.
 *
 * It borrows the counters, which must be open, and the destination.
 */
#pragma once

#include "record/probe_hits.h"
#include "record/readings.h"
#include "record/sleepers.h"
#include "record/slice.h"
#include "record/unsampled.h"

struct pd_transcriber {
	struct pd_counters *counters;
	struct pd_copy_queue *copies; /* or NULL */
	struct pd_live_tasks tasks;
	struct pd_kernel kernel;
	struct pd_slice slice;
	struct pd_sleepers sleepers;
	const struct pd_event *first; /* its task, time and id offsets hold for all events */
	uint64_t latest_time;
	bool is_muted; /* samples are dropped; threads and maps are still followed */
	struct pd_unsampled unsampled;
	bool has_probes;
	struct pd_probe_hits probe_hits;
	struct pd_readings readings;

	uint64_t sample_count, throttle_count;
	uint64_t lost[PD_RING_KINDS];          /* because a ring buffer was full */
	uint64_t missed_periods;               /* of clocks with a fixed period */
	uint64_t exec_count, missed_arguments; /* with --argv */
	uint64_t dropped_by_pmu, lost_while_muted;
};

/* Scans the processes that are already running, and starts the first slice. */
bool pd_transcriber_begin(struct pd_transcriber *transcriber, struct pd_counters *counters,
			  struct pd_destination *destination, int command_pid);
/* Call it once the counters have started. */
bool pd_transcriber_start(struct pd_transcriber *transcriber);
/* Call it at the end of the delay. */
void pd_transcriber_unmute(struct pd_transcriber *transcriber);
/* Starts a new slice, after a pass. */
bool pd_transcriber_rotate(struct pd_transcriber *transcriber);
/* One pass over the ring buffers, rotating whenever a slice is full. */
bool pd_transcriber_drain(struct pd_transcriber *transcriber);
/* Periodic clean-up. Call it a few times a second. */
void pd_transcriber_tidy(struct pd_transcriber *transcriber);
/* Call it once sampling has stopped. */
bool pd_transcriber_end(struct pd_transcriber *transcriber);
/* Waits for the files that are being copied. */
void pd_transcriber_release(struct pd_transcriber *transcriber);

/* Warns wherever the kernel granted less than was asked for. */
void pd_say_what_was_granted(const struct pd_recorder_options *options, struct pd_diag *diag);
/* Prints the final summary: samples, size, and every loss with its remedy. */
void pd_say_totals(const struct pd_transcriber *transcriber, struct pd_diag *diag);
