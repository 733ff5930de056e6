/*
 * prune: bounds a build-id directory by size and by age, least recently used entries first.
 *
 * It removes only what perf and pd put there. It is safe to kill, and to run beside any writer.
 */
#pragma once

#include "store/store.h"

/* The time of every file in pd's archives. On a link, it means that tar made the link. */
#define PD_ARCHIVED_TIME 1

struct pd_prune_options {
	uint64_t max_bytes;       /* of disk, taken by the entries; UINT64_MAX: no limit */
	uint64_t max_nanoseconds; /* since the last use; UINT64_MAX: no limit */
	bool dry_run;
	/* Called for each entry that is removed, oldest first. */
	void (*on_removal)(void *context, const struct pd_build_id *id, struct pd_text path);
	void *context;
};

bool pd_store_prune(const char *root, const struct pd_prune_options *options, struct pd_diag *diag);
