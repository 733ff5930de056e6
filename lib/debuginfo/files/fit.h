/*
 * fit: whether a file that has the recorded build-id is the one that ran, or a twin of it (see
 * store/fingerprint.h).
 */
#pragma once

#include "debuginfo/files/this_host.h"

/* What is known of the file that ran, beyond its build-id. Zeroed if nothing is. */
struct pd_sighting {
	uint32_t fingerprint; /* the short form */
	/* Either all three are set, or none is. */
	const struct pd_mapping *mapping;
	const struct pd_origin *origin;
	struct pd_this_host *host;
};

/* The short fingerprint that was recorded for the file, or 0. */
static inline uint32_t pd_recorded_fingerprint(const struct pd_file *file)
{
	return file->inode.number ? 0 : file->inode.generation;
}

enum pd_fit {
	PD_MISFIT,
	PD_MAY_FIT,
	PD_FITS,
};

/* Judges by the recorded fingerprint, or else by the offset and length of the mapping. */
enum pd_fit pd_fit_of(const struct pd_sighting *sighting, const struct pd_elf_file *binary);

/* Whether an address means the same in both files, even if their code is at different offsets. */
bool pd_addresses_agree(const struct pd_elf_file *a, const struct pd_elf_file *b);

enum pd_whereabouts {
	PD_ELSEWHERE,
	PD_AT_ITS_PATH,
	PD_STORED_FOR_ITS_PATH,
};

struct pd_candidate {
	struct pd_elf_file *binary;
	enum pd_whereabouts whereabouts;
};

struct pd_candidates {
	PD_VEC(struct pd_candidate) all;
};

/* Frees the files that were not taken out. */
void pd_candidates_release(struct pd_candidates *candidates);

struct pd_choice_of_twin {
	const struct pd_elf_file *best; /* NULL if none fits */
	enum pd_likeness likeness;      /* PD_DIFFERENT: a twin of it is just as likely */
};

struct pd_choice_of_twin pd_choose_twin(const struct pd_sighting *sighting,
					const struct pd_candidates *candidates);
