#include "debuginfo/files/fit.h"

enum {
	SMALLEST_PAGE = 4 << 10,
	LARGEST_PAGE = 64 << 10,
	/* Weights of evidence, above those of enum pd_whereabouts. */
	FITS_EXACTLY = 4,
	IS_THE_VERY_FILE = 8,
};

/*
 * A mapping may be part of a segment, after mprotect, or span several, as a loader's first does.
 * It may be of data too. But it never straddles just one end of a code segment.
 */
static enum pd_fit fit_of_segment(const GElf_Phdr *segment, const struct pd_mapping *mapping,
				  bool is_fixed)
{
	uint64_t from = mapping->offset, to = from + (mapping->end - mapping->start);
	bool is_moved = is_fixed && mapping->start - from != segment->p_vaddr - segment->p_offset;
	bool is_code = segment->p_flags & PF_X;
	enum pd_fit fit = PD_MISFIT;

	for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 4) {
		uint64_t start = segment->p_offset & -page;
		uint64_t end = (segment->p_offset + segment->p_filesz + page - 1) & -page;
		bool is_within = from >= start && to <= end, spans = from <= start && to >= end;

		if (page > SMALLEST_PAGE && (from | to | mapping->start) % page)
			break;
		if (is_within && spans && is_code && !is_moved)
			return PD_FITS;
		/* V8 maps a part of its own code once more, at any address. */
		if (is_moved ? is_code && is_within && !spans : is_within || (spans && is_code))
			fit = PD_MAY_FIT;
	}
	return fit;
}

enum pd_fit pd_fit_of(const struct pd_sighting *sighting, const struct pd_elf_file *binary)
{
	uint32_t own = pd_fingerprint_shorten(binary->fingerprint);
	const struct pd_mapping *mapping = sighting->mapping;
	enum pd_fit fit = PD_MISFIT;

	if (own && sighting->fingerprint) {
		if (own == sighting->fingerprint)
			return PD_FITS;
		return pd_short_fingerprints_clash(own, sighting->fingerprint) ? PD_MISFIT
									       : PD_MAY_FIT;
	}
	if (!binary->has_layout || !mapping || mapping->file->kind != PD_FILE_USER ||
	    binary->header.e_type == ET_REL)
		return PD_MAY_FIT;
	PD_EACH (segment, binary->segments)
		fit = PD_MAX(fit,
			     fit_of_segment(segment, mapping, binary->header.e_type == ET_EXEC));
	return fit;
}

bool pd_addresses_agree(const struct pd_elf_file *a, const struct pd_elf_file *b)
{
	return !pd_hashes_clash(a->fingerprint.text, b->fingerprint.text) &&
	       !pd_hashes_clash(a->fingerprint.functions, b->fingerprint.functions) &&
	       (!pd_hashes_clash(a->fingerprint.symbols, b->fingerprint.symbols) ||
		pd_symbols_agree(a->elf, b->elf));
}

void pd_candidates_release(struct pd_candidates *candidates)
{
	PD_EACH (candidate, candidates->all)
		pd_elf_file_cleanup(&candidate->binary);
	free(candidates->all.items);
}

static unsigned evidence_for(const struct pd_sighting *sighting,
			     const struct pd_candidate *candidate)
{
	const struct pd_elf_file *binary = candidate->binary;
	unsigned evidence = pd_fit_of(sighting, binary) == PD_FITS ? FITS_EXACTLY : 0;

	if (!sighting->mapping || sighting->fingerprint ||
	    !pd_this_host_is_origin(sighting->host, sighting->origin))
		return evidence + candidate->whereabouts;

	const struct pd_file *file = sighting->mapping->file;
	bool is_at_path = candidate->whereabouts == PD_AT_ITS_PATH;
	enum pd_likeness inode =
		pd_inode_likeness(&file->inode, &binary->status, binary->generation);
	/* perf's link into its cache moves ctime, but there the inode tells which file it is. */
	enum pd_timing written = pd_this_host_timing(sighting->host, sighting->origin,
						     inode == PD_SAME ? binary->status.st_mtim
								      : binary->status.st_ctim,
						     file->first_mapped);

	if (written == PD_BEFORE && (inode == PD_SAME || (is_at_path && inode == PD_UNPROVEN)))
		return evidence + IS_THE_VERY_FILE;
	return is_at_path && written == PD_AFTER ? evidence : evidence + candidate->whereabouts;
}

static bool may_have_run(const struct pd_sighting *sighting, const struct pd_elf_file *binary)
{
	return binary->fingerprint.layout && pd_fit_of(sighting, binary) != PD_MISFIT;
}

/* Its names, for the same offsets in a mapping, would be others. */
static bool is_rival(const struct pd_elf_file *a, const struct pd_elf_file *b)
{
	return pd_hashes_clash(a->fingerprint.layout, b->fingerprint.layout) ||
	       !pd_addresses_agree(a, b);
}

struct pd_choice_of_twin pd_choose_twin(const struct pd_sighting *sighting,
					const struct pd_candidates *candidates)
{
	struct pd_choice_of_twin choice = { .likeness = PD_SAME };
	unsigned most = 0;

	PD_EACH (candidate, candidates->all) {
		if (!may_have_run(sighting, candidate->binary))
			continue;
		unsigned evidence =
			candidates->all.count > 1 ? evidence_for(sighting, candidate) : 0;

		if (!choice.best || evidence > most) {
			choice.best = candidate->binary;
			most = evidence;
		}
	}
	if (!choice.best || !sighting->mapping)
		return choice;
	PD_EACH (other, candidates->all) {
		if (!may_have_run(sighting, other->binary) || !is_rival(choice.best, other->binary))
			continue;
		unsigned lead = most - evidence_for(sighting, other);

		if (lead <= 1)
			choice.likeness =
				PD_MAX(choice.likeness, lead ? PD_UNPROVEN : PD_DIFFERENT);
	}
	return choice;
}
