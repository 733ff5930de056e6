/*
 * places: what the files say of an address of a sample, for a field or a sink to ask when it has
 * use for it. So it holds for any frame, also after the stack has been edited.
 *
 * With PD_NEED_PLACES each sample has one. Ask only about the sample last read. Answers are
 * borrowed until the next question. In a lane, ask only for the version,
 * and only if frames are needed too.
 */
#pragma once

#include "model/mapping.h"

struct pd_place {
	const struct pd_mapping *mapping;
	bool has_elf_address;
	uint64_t elf_address; /* of the frame's own address, as is the offset */
	pd_name function;     /* or PD_UNKNOWN */
	uint64_t offset;
};

/* One of the functions that are running at an address. */
struct pd_source_frame {
	pd_name symbol;
	pd_name srcline;     /* or PD_UNKNOWN; for all but the innermost, of the inlined call */
	uint32_t first_line; /* of the function; 0 if it is not known or was not asked for */
};

/* Outermost first. */
struct pd_source_frames {
	const struct pd_source_frame *items;
	size_t count;
};

enum pd_source_wish {
	PD_WITH_FIRST_LINES = 1 << 0,
	PD_WARN_IF_NO_SOURCE = 1 << 1,
};

/* What lies at an address of data. Either name may be PD_UNKNOWN. */
struct pd_datum {
	pd_name path, variable;
	uint64_t offset;
};

struct pd_places {
	/* False if the input does not say that the frame's file is mapped there. */
	bool (*find)(struct pd_places *places, const struct pd_frame *frame, bool is_caller,
		     struct pd_place *place);
	/*
	 * The source frames at the place just found. Given a frame and those inlined into it, it
	 * returns one for each. Given no frames or only one, it returns all that there are.
	 * `wishes` is a set of enum pd_source_wish.
	 */
	struct pd_source_frames (*sources)(struct pd_places *places, struct pd_frames frames,
					   unsigned wishes);
	/*
	 * Gives the place just found a number. With that, `return_to` makes it the place just found
	 * again, at any later time, or else the one `distance` bytes on in the same function. No
	 * warning may then be wished for.
	 */
	uint32_t (*keep)(struct pd_places *places);
	void (*return_to)(struct pd_places *places, uint32_t number, int distance);
	/*
	 * That of the address space that `find` would search. Within an input, spaces with the same
	 * version agree on every address that both map.
	 */
	uint32_t (*version)(struct pd_places *places, const struct pd_frame *frame);
	/*
	 * These two use the frame's address and mode. A missing or unchecked name counts in the
	 * warnings.
	 */
	pd_name (*function)(struct pd_places *places, const struct pd_frame *frame);
	struct pd_datum (*datum)(struct pd_places *places, const struct pd_frame *frame);
};
