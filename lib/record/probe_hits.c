#include "record/probe_hits.h"

#include "record/probes.h"

enum {
	X86_SP = 7, /* among the sampled registers */
	TRAMPOLINE_ALIGNMENT = 4096,
};

struct call {
	uint64_t slot, return_address;
};

/* Outermost first. */
struct calls {
	struct call *items;
	size_t count, capacity;
};

static void free_calls(struct calls *calls)
{
	if (calls)
		free(calls->items);
	free(calls);
}

void pd_probe_hits_release(struct pd_probe_hits *hits)
{
	for (size_t i = 0; i < hits->calls.capacity; i++)
		free_calls((void *)(uintptr_t)hits->calls.slots[i].value);
	pd_map_release(&hits->calls);
	pd_map_release(&hits->heirs);
	pd_buf_release(&hits->mended);
}

void pd_probe_hits_note_life(struct pd_probe_hits *hits, int tid, bool is_alive)
{
	pd_map_set(&hits->heirs, tid, is_alive);
	free_calls(pd_map_pointer(&hits->calls, tid));
	pd_map_set(&hits->calls, tid, 0);
}

static bool is_target(const struct pd_probe_hits *hits, const struct pd_counters *counters, int tid)
{
	return pd_map_get(&hits->heirs, tid) ||
	       (pd_attaches(counters->options) && pd_map_get(&counters->rank_of_thread, tid));
}

/*
 * The kernel swaps a return address for that of its trampoline, at the start of a page, just after
 * the entry's sample. So that sample still has the real one on top.
 */
static struct pd_text mend_returns(struct pd_probe_hits *hits, const struct pd_event_spec *event,
				   int tid, struct pd_text sample)
{
	bool is_entry = pd_is_probe(event) && event->probe.kind == PD_PROBE_ENTRY;
	struct calls *calls = pd_map_pointer(&hits->calls, tid);
	struct pd_parts parts;

	if (!PD_CALLS_PUSH_RETURN || (!calls && !is_entry))
		return sample;
	pd_parts_find(&parts, &event->layout, sample, false);
	struct pd_cursor registers = pd_cursor_over(pd_part(&parts, PD_PART_USER_REGISTERS), false);
	struct pd_text stack = pd_part_body(&parts, PD_PART_USER_STACK, PD_WORD);
	size_t width = pd_take_u64(&registers) == PERF_SAMPLE_REGS_ABI_32 ? 4 : 8;

	pd_take_array(&registers, X86_SP, PD_WORD);
	uint64_t sp = pd_take_u64(&registers);
	uint64_t used = stack.length ? PD_LOAD(uint64_t, stack.bytes + stack.length - PD_WORD) : 0;

	if (registers.overrun || used < width)
		return sample;
	if (!calls)
		pd_map_set(&hits->calls, tid, (uintptr_t)(calls = PD_NEW(calls)));
	while (calls->count && calls->items[calls->count - 1].slot < sp)
		calls->count--;
	hits->mended.length = 0;
	pd_put_text(&hits->mended, sample);
	char *copy = hits->mended.bytes + (stack.bytes - sample.bytes);

	for (size_t i = calls->count; i-- && calls->items[i].slot - sp <= used - width;) {
		char *slot = copy + (calls->items[i].slot - sp);

		if (PD_LOAD(uint32_t, slot) % TRAMPOLINE_ALIGNMENT == 0)
			memcpy(slot, &calls->items[i].return_address, width);
	}
	if (is_entry) {
		calls->count -= calls->count && calls->items[calls->count - 1].slot == sp;
		PD_PUSH(*calls, (struct call){ sp, width == 4 ? PD_LOAD(uint32_t, copy)
							      : PD_LOAD(uint64_t, copy) });
	}
	return pd_buf_text(&hits->mended);
}

static struct pd_text take_registers(struct pd_cursor *rest, const struct pd_event_spec *event)
{
	struct pd_cursor ahead = *rest;

	if (!(event->attr.sample_type & PERF_SAMPLE_REGS_USER))
		return PD_TEXT("");
	size_t count = pd_take_u64(&ahead) ? __builtin_popcountll(event->attr.sample_regs_user) : 0;

	return pd_take_array(rest, 1 + count, PD_WORD);
}

/* Moves the top word of the stack into the chain, unless a newer kernel has put it there. */
static struct pd_text add_caller(struct pd_buf *out, const struct pd_event_spec *event,
				 struct pd_text sample)
{
	struct pd_cursor rest = pd_cursor_over(sample, false);
	struct pd_text head = pd_take(&rest, event->layout.fixed_size);
	struct pd_cursor chain =
		pd_cursor_over(pd_take_array(&rest, pd_take_u64(&rest), PD_WORD), false);
	struct pd_text registers = take_registers(&rest, event);
	struct pd_cursor top = pd_cursor_over(pd_take(&rest, pd_take_u64(&rest)), false);
	bool is_copied = top.left && pd_take_u64(&rest);
	uint64_t caller = event->probe.word_size == 8 ? pd_take_u64(&top) : pd_take_u32(&top);
	struct pd_text own =
		pd_take(&chain, PD_MIN(chain.left, 2 * (size_t)PD_WORD)); /* a mark, the ip */
	bool adds = is_copied && own.length && caller % TRAMPOLINE_ALIGNMENT &&
		    !(chain.left && PD_LOAD(uint64_t, chain.at) == caller);

	out->length = 0;
	pd_put_text(out, head);
	pd_put_u64(out, (own.length + chain.left) / PD_WORD + adds);
	pd_put_text(out, own);
	pd_put(out, &caller, adds ? sizeof(caller) : 0);
	pd_put(out, chain.at, chain.left);
	pd_put_text(out, registers);
	pd_put(out, rest.at, rest.left);
	pd_end_record(out, 0);
	return pd_buf_text(out);
}

bool pd_probe_hits_take(struct pd_probe_hits *hits, const struct pd_counters *counters,
			uint32_t event_index, int tid, struct pd_text *sample)
{
	const struct pd_event_spec *event = &counters->options->events.all.items[event_index];

	if (pd_probe_is_widened(event, counters->options) && !is_target(hits, counters, tid))
		return false;
	if (event->attr.sample_type & PERF_SAMPLE_STACK_USER)
		*sample = mend_returns(hits, event, tid, *sample);
	else if (pd_probe_peeks_at_caller(event))
		*sample = add_caller(&hits->mended, event, *sample);
	return true;
}
