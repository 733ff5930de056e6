#include "model/sample.h"

#include "base/cursor.h"

#include <linux/perf_event.h>

static const struct {
	char text[3];
	uint64_t context;
} modes[] = {
	[PD_MODE_NONE] = { "-", PERF_CONTEXT_GUEST },
	[PD_MODE_KERNEL] = { "k", PERF_CONTEXT_KERNEL },
	[PD_MODE_USER] = { "u", PERF_CONTEXT_USER },
	[PD_MODE_HYPERVISOR] = { "h", PERF_CONTEXT_HV },
	[PD_MODE_GUEST_KERNEL] = { "gk", PERF_CONTEXT_GUEST_KERNEL },
	[PD_MODE_GUEST_USER] = { "gu", PERF_CONTEXT_GUEST_USER },
};

struct pd_text pd_mode_text(enum pd_mode mode)
{
	return (struct pd_text){ modes[mode].text, modes[mode].text[1] ? 2 : 1 };
}

bool pd_mode_parse(struct pd_text text, enum pd_mode *mode)
{
	for (*mode = 0; *mode < PD_COUNT(modes); ++*mode)
		if (pd_text_equal(text, pd_mode_text(*mode)))
			return true;
	return false;
}

enum pd_mode pd_mode_of_context(uint64_t mark)
{
	for (enum pd_mode mode = 0; mode < PD_COUNT(modes); mode++)
		if (modes[mode].context == mark)
			return mode;
	return PD_MODE_NONE;
}

uint64_t pd_context_of_mode(enum pd_mode mode)
{
	return modes[mode].context;
}

void pd_put_registers(struct pd_buf *out, uint64_t abi, uint64_t mask, struct pd_text values)
{
	pd_put_decimal(out, abi);
	pd_put_char(out, ':');
	pd_put_hex(out, mask);
	for (size_t at = 0; at < values.length; at += sizeof(uint64_t)) {
		pd_put_char(out, at ? ',' : ':');
		pd_put_hex(out, PD_LOAD(uint64_t, values.bytes + at));
	}
}

static bool value_of(struct pd_text field, struct pd_text name, struct pd_text *value)
{
	if (field.length <= name.length || field.bytes[name.length] != '=' ||
	    !pd_text_starts(field, name))
		return false;
	*value = pd_text_after(field, name.length + 1);
	return true;
}

bool pd_find_extra(struct pd_text extras, struct pd_text name, struct pd_text *value)
{
	struct pd_text field;
	bool found = false;

	while (pd_text_split(&extras, '\t', &field)) {
		if (value_of(field, name, value))
			return true;
		if (!found && pd_text_starts(field, PD_TEXT("f.")))
			found = value_of(pd_text_after(field, 2), name, value);
	}
	return found;
}
