#include "format/lines/plain_extras.h"

#include "format/lines/strides.h"
#include "model/extras.h"

/* By a field's first four bytes: whether it may be among those that have members. */
static inline bool may_have_member(uint32_t start)
{
	return start == PD_LOAD(uint32_t, "count") || start == PD_LOAD(uint32_t, "regs") ||
	       start == PD_LOAD(uint32_t, "ustack") || start == PD_LOAD(uint32_t, "srcline") ||
	       start == PD_LOAD(uint32_t, PD_STACK_MEMBER_FIELD);
}

PD_INLINE size_t measure(struct pd_text text, pd_bits_of_byte *bits_of)
{
	uint64_t starts_next = 1, seeks_on = 0;

	for (size_t at = 0;; at += PD_STRIDE) {
		const char *bytes = text.bytes + at;
		uint64_t ends = bits_of(bytes, '\n'), tabs = bits_of(bytes, '\t'), first_stops;

		if (PD_UNLIKELY(text.length - at < PD_STRIDE))
			ends |= UINT64_C(1) << (text.length - at);
		uint64_t in_line = ends ^ (ends - 1), starts = (tabs << 1 | starts_next) & in_line;

		/* From each start, a carry runs up to the first sign, tab or end. */
		seeks_on = __builtin_add_overflow(~(tabs | ends | bits_of(bytes, '=')),
						  starts | seeks_on, &first_stops);
		if (first_stops & (tabs | ends) & in_line)
			return 0;
		for (starts &= ~bits_of(bytes, 'f'); starts; starts &= starts - 1)
			if (may_have_member(PD_LOAD(uint32_t, bytes + __builtin_ctzll(starts))))
				return 0;
		if (ends)
			return at + __builtin_ctzll(ends);
		starts_next = tabs >> (PD_STRIDE - 1);
	}
}

size_t pd_plain_extras_length_portably(struct pd_text text)
{
	return measure(text, pd_bits_by_blocks);
}

#ifdef __x86_64__
PD_AVX2 static size_t measure_with_avx2(struct pd_text text)
{
	return measure(text, pd_bits_with_avx2);
}
#endif

size_t pd_plain_extras_length(struct pd_text text)
{
#ifdef __x86_64__
	if (pd_has_avx2())
		return measure_with_avx2(text);
#endif
	return pd_plain_extras_length_portably(text);
}

bool pd_are_extras(struct pd_text fields)
{
	if (!fields.length || pd_plain_extras_length(fields))
		return true;
	for (struct pd_text field, name; pd_text_split(&fields, '\t', &field);) {
		pd_text_split(&field, '=', &name);
		if (field.bytes ? pd_text_is_among(name, PD_TEXT(PD_MEMBER_FIELDS)) : name.length)
			return false;
	}
	return true;
}
