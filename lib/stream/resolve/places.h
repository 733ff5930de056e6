/*
 * places: what is known of each offset that was hit in each file, whichever process mapped it.
 *
 * A file is opened when it is first hit, and its DWARF when that is first asked for. A place is
 * borrowed until the next look-up.
 */
#pragma once

#include "base/map.h"
#include "debuginfo/dwarf/debug_info.h"
#include "debuginfo/unwind/cfi.h"
#include "model/machine/machine.h"
#include "stream/resolve/gaps.h"

struct pd_place {
	struct pd_naming name;
	bool is_fleeting; /* the name holds only for the time that was asked for */
	bool has_elf_address, has_rule, has_innermost_call;
	struct pd_file_gaps *gaps;

	/* Each of these is worked out when it is first asked for. */
	struct pd_binary *binary;
	uint64_t elf_address;
	uint32_t rule, rule_ahead;
	uint32_t innermost_call;
	pd_name srcline;
};

struct pd_places {
	PD_VEC(struct pd_place) all;
	PD_VEC(const struct pd_rule *) rules; /* by number; 0 is none */
	struct pd_map rule_numbers;

	struct pd_symbols *symbols;
	bool skips_symbols; /* all are PD_UNKNOWN, and no symbol table is read */
	struct pd_names *names;
	struct pd_gaps *gaps;
	const struct pd_origin *origin;
	PD_VEC(struct pd_opened_file) files; /* by their index in the machine */
	struct pd_map binaries;              /* by image */
};

/* Also frees the symbols. */
void pd_places_release(struct pd_places *places);
/* Forgets the places, but keeps files open. */
void pd_places_clear(struct pd_places *places);
/* Forgets the files of the input before, too. */
void pd_places_start(struct pd_places *places, const struct pd_origin *origin);

/* Only files in user space are the same wherever they are mapped. */
static inline uint64_t pd_place_key(const struct pd_mapping *mapping, uint64_t address)
{
	enum pd_file_kind kind = mapping->file->kind;

	if (kind == PD_FILE_USER || kind == PD_FILE_VDSO)
		return address - mapping->start + mapping->offset;
	return address;
}

/* An index into `all`. */
uint32_t pd_places_find(struct pd_places *places, const struct pd_process *process,
			const struct pd_mapping *mapping, uint64_t address, uint64_t time);

/* An index into `rules`. It also sets how many bytes ahead the rule holds. */
uint32_t pd_place_rule(struct pd_places *places, struct pd_place *place,
		       const struct pd_arch *arch);
/* FILE:LINE or PD_UNKNOWN. */
pd_name pd_place_srcline(struct pd_places *places, struct pd_place *place);

/* Steps outwards through the functions that were inlined at a place. */
struct pd_inlined {
	struct pd_debug_info *info;
	uint32_t call;
};

struct pd_inlined pd_place_inlined(struct pd_place *place);
/* PD_NONE after the last. */
pd_name pd_inlined_next(struct pd_places *places, struct pd_inlined *inlined);
