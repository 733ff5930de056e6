/*
 * place: what follows a heading in the text of perf script, on its line or in a frame.
 *
 *     PAYLOAD ADDR IP SYMBOL+0xOFFSET (PATH+0xOFFSET)
 */
#pragma once

#include "base/buf.h"

struct pd_script_place {
	uint64_t ip;
	struct pd_text symbol, path; /* without their offsets; empty if they are left out */
	bool has_offset, is_inlined;
};

struct pd_script_tail {
	struct pd_text payload, place;
	uint64_t addr;
	bool has_addr;
};

/* False unless the text starts with an address. With `expects_path`, "f (x)" is f in x. */
bool pd_parse_script_place(struct pd_text text, bool expects_path, struct pd_script_place *place);
/* Divides the rest of a heading's line. */
struct pd_script_tail pd_split_script_tail(struct pd_text rest);
/* Appends trace=, and f.NAME= for each pair, as a sample's extras. Each has a tab before it. */
void pd_put_script_payload(struct pd_buf *extras, struct pd_text event, struct pd_text payload);
