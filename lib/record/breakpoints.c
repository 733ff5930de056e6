#include "record/breakpoints.h"

#include "record/terms.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>

#define PREFIX PD_TEXT("mem:")

#if defined(__x86_64__) || defined(__i386__)
#define INSTRUCTION_LENGTH sizeof(long) /* the only one that the kernel takes */
#else
#define INSTRUCTION_LENGTH HW_BREAKPOINT_LEN_4
#endif

static size_t end_of_word(struct pd_text text, size_t at)
{
	while (at < text.length && isalnum((unsigned char)text.bytes[at]))
		at++;
	return at;
}

static bool is_followed_by(struct pd_text text, size_t at, char mark, const char *letters)
{
	return at + 1 < text.length && text.bytes[at] == mark && text.bytes[at + 1] &&
	       strchr(letters, text.bytes[at + 1]);
}

size_t pd_breakpoint_length(struct pd_text text)
{
	if (!pd_text_starts(text, PREFIX))
		return 0;
	size_t end = end_of_word(text, PREFIX.length);

	if (is_followed_by(text, end, '/', "0123456789"))
		end = end_of_word(text, end + 1);
	return is_followed_by(text, end, ':', "rwx") ? end_of_word(text, end + 1) : end;
}

/* 0 if the letters make none. */
static uint32_t access_of(struct pd_text letters)
{
	if (pd_text_is(letters, "r"))
		return HW_BREAKPOINT_R;
	if (pd_text_is(letters, "w"))
		return HW_BREAKPOINT_W;
	if (pd_text_is(letters, "x"))
		return HW_BREAKPOINT_X;
	return pd_text_is(letters, "rw") || pd_text_is(letters, "wr") ? HW_BREAKPOINT_RW : 0;
}

bool pd_parse_breakpoint(struct pd_text text, struct perf_event_attr *attr, struct pd_diag *diag)
{
	struct pd_text access = pd_text_after(text, PREFIX.length), bytes = { 0 }, place = { 0 };

	pd_text_split(&access, ':', &bytes);
	pd_text_split(&bytes, '/', &place);
	attr->type = PERF_TYPE_BREAKPOINT;
	attr->bp_type = access.bytes ? access_of(access) : HW_BREAKPOINT_RW;
	uint64_t address;
	uint64_t length =
		attr->bp_type == HW_BREAKPOINT_X ? INSTRUCTION_LENGTH : HW_BREAKPOINT_LEN_4;

	if (!attr->bp_type || !pd_parse_term_number(place, &address) ||
	    (bytes.bytes && (!pd_parse_term_number(bytes, &length) || !length)))
		return pd_fail_usage(
			diag,
			"%.*s: a breakpoint is written mem:ADDRESS[/BYTES][:r|w|rw|x], "
			"as in mem:0x404028/8:w",
			PD_TEXT_ARGS(text));
	attr->bp_addr = address;
	attr->bp_len = length;
	return true;
}
