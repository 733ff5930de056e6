/*
 * target: finds which of a stream's files --dso selects, and checks that they are all one build.
 *
 * It opens only the recorded files that match. The caller owns it.
 */
#pragma once

#include "debuginfo/locator.h"
#include "debuginfo/symbols/image.h"

/* A path and a build-id, as recorded. */
struct pd_seen_file {
	pd_name path;
	struct pd_build_id build_id;
	bool is_named;
	uint64_t samples, last_sample;
};

/* A file that --dso selects, and the image found for it. */
struct pd_named_file {
	struct pd_seen_file file;
	struct pd_image *image; /* the resolver's; NULL for samples that give only a path */
	bool has_addresses;
};

struct pd_target {
	const char *dso;
	char *real_path;             /* set if `dso` is the path of a local file */
	struct pd_build_id build_id; /* of that file */

	struct pd_keyset file_keys, candidate_keys;
	PD_VEC(struct pd_seen_file) files;
	PD_VEC(struct pd_named_file) candidates;
	uint64_t serial, count;           /* of the current sample */
	const struct pd_mapping *mapping; /* where its last address was */
	const struct pd_space *space;
	uint32_t file;

	struct pd_names *names;
	struct pd_diag *diag;
};

void pd_target_init(struct pd_target *target, const char *dso, struct pd_names *names,
		    struct pd_diag *diag);
void pd_target_release(struct pd_target *target);

void pd_target_next_sample(struct pd_target *target, uint64_t count);
/* False unless the address is in a selected file, and that file was found. */
bool pd_target_find(struct pd_target *target, struct pd_locator *locator,
		    const struct pd_scope *scope, uint64_t address, uint64_t *elf_address);
/* For a sample that gives only its path. */
void pd_target_note_unplaced(struct pd_target *target, pd_name path);

/*
 * Call it at the end. Returns the one build that was hit. Fails with NULL if there is not just one.
 */
const struct pd_named_file *pd_target_settle(struct pd_target *target, bool is_strict);
