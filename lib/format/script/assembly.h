/*
 * assembly: builds one sample from the lines of perf script's text.
 */
#pragma once

#include "format/script/heading.h"
#include "format/script/place.h"

/* What a sample's text has, beyond the columns of its heading. */
enum pd_script_part {
	PD_HAS_PLACE = 1 << 8, /* on the heading's line */
	PD_HAS_PATH = 1 << 9,  /* in the last place or frame */
	PD_HAS_FRAMES = 1 << 10,
	PD_HAS_SRCLINE = 1 << 11,
	PD_HAS_PAYLOAD = 1 << 12,
	PD_HEADING_COLUMNS = PD_HAS_PLACE - 1,
};

struct pd_assembly {
	struct pd_record record;
	unsigned parts;
	PD_VEC(struct pd_frame) frames; /* leaf first, until it is finished */
	struct pd_buf extras;
	bool is_escaped;
	bool opens_path; /* the last path has no closing parenthesis */

	/* These are kept from one sample to the next. */
	struct pd_names *names;
	bool lacks_paths, has_offsets;
	pd_name last_path;
	enum pd_mode last_path_mode;
};

void pd_assembly_start(struct pd_assembly *assembly, const struct pd_heading *heading);
/* False unless the text starts with an address. */
bool pd_assembly_add_frame(struct pd_assembly *assembly, struct pd_text text);
void pd_assembly_add_srcline(struct pd_assembly *assembly, struct pd_text text);
void pd_assembly_finish(struct pd_assembly *assembly);
void pd_assembly_release(struct pd_assembly *assembly);
