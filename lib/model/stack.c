#include "model/stack.h"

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

void pd_put_copied_stack(struct pd_buf *out, const struct pd_user_state *user)
{
	pd_put_hex_bytes(out, user->stack);
	pd_put_repeated(out, '+', user->stack_is_full);
}

static inline char *write_mode(char *out, enum pd_mode mode)
{
	memcpy(out, modes[mode].text, 2);
	return out + pd_mode_text(mode).length;
}

static void put_symbols(struct pd_buf *buf, const struct pd_names *names, struct pd_frames frames)
{
	for (size_t i = 0; i < frames.count; i++) {
		struct pd_text item = pd_name_item(names, frames.items[i].symbol);
		char *out = pd_write_with_slack(pd_buf_room(buf, item.length + PD_SLACK), item);

		*out = ';';
		pd_buf_reach(buf, out + 1);
	}
}

static void put_paths(struct pd_buf *out, const struct pd_names *names, struct pd_frames frames)
{
	for (size_t i = 0; i < frames.count; i++) {
		if (!i || frames.items[i].path != frames.items[i - 1].path)
			pd_put_with_slack(out, pd_name_item(names, frames.items[i].path));
		pd_put_char(out, ';');
	}
}

static void put_srclines(struct pd_buf *out, const struct pd_names *names, struct pd_frames frames)
{
	for (size_t i = 0; i < frames.count; i++) {
		pd_put_with_slack(out, pd_name_item(names, frames.items[i].srcline));
		pd_put_char(out, ';');
	}
}

static void put_places(struct pd_buf *buf, struct pd_frames frames, bool with_ips)
{
	char *out = pd_buf_room(buf, frames.count * PD_LONGEST_NUMBER);

	for (size_t i = 0; i < frames.count; i++) {
		const struct pd_frame *frame = &frames.items[i];

		if (!with_ips) {
			out = write_mode(out, frame->mode);
		} else if (!i || !frame->inlined) {
			if (!i || frame->mode != frame[-1].mode) {
				out = write_mode(out, frame->mode);
				*out++ = ':';
			}
			out = pd_write_hex(out, frame->ip);
		}
		*out++ = ';';
	}
	pd_buf_reach(buf, out);
}

void pd_put_stack_list(struct pd_buf *out, const struct pd_names *names, struct pd_frames frames,
		       enum pd_stack_list list)
{
	if (list == PD_STACK_SYMBOLS)
		put_symbols(out, names, frames);
	else if (list == PD_STACK_PATHS)
		put_paths(out, names, frames);
	else if (list == PD_STACK_SRCLINES)
		put_srclines(out, names, frames);
	else
		put_places(out, frames, list == PD_STACK_IPS);
	out->length--;
}
