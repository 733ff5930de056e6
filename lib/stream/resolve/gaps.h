/*
 * gaps: counts the samples that were left incomplete, by cause and by file, and says so at the end.
 *
 * All zeros is empty. It borrows the images of its files until it has reported.
 */
#pragma once

#include "debuginfo/symbols/symbols.h"

/* Samples, each counted once however many of its frames are affected. */
struct pd_gap {
	uint64_t samples;
	uint64_t last_serial;
};

struct pd_file_gaps {
	pd_name path;
	const struct pd_image *image;
	struct pd_gap unnamed, unchecked, without_line;
	bool lacks_debug_info;
};

struct pd_gaps {
	uint64_t serial, count; /* of the sample in hand */
	uint64_t samples;
	struct pd_gap unmapped, unmapped_caller;
	struct pd_gap without_mmap_line;
	struct pd_gap copied, cut_by_copy, lost_track, foreign, too_deep;

	struct pd_keyset file_keys;
	PD_VEC(struct pd_file_gaps *) files;
};

void pd_gaps_release(struct pd_gaps *gaps);

/* Files that share a path and a fault share their tallies, also across inputs. */
struct pd_file_gaps *pd_gaps_of_file(struct pd_gaps *gaps, pd_name path,
				     const struct pd_image *image);

static inline void pd_gaps_next_sample(struct pd_gaps *gaps, uint64_t count)
{
	gaps->serial++;
	gaps->count = count;
	gaps->samples += count;
}

static inline void pd_gaps_note(const struct pd_gaps *gaps, struct pd_gap *tally)
{
	if (tally->last_serial != gaps->serial)
		tally->samples += gaps->count;
	tally->last_serial = gaps->serial;
}

/* With `strict`, a file that was not checked and found right makes the result partial. */
void pd_gaps_report(struct pd_gaps *gaps, bool strict, const struct pd_names *names,
		    struct pd_diag *diag);
