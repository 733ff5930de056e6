#include "format/perfdata/sample_decoder.h"

#include "format/perfdata/tracepoint.h"
#include "model/branches.h"

static void put_label(struct pd_buf *out, const char *name)
{
	pd_put_char(out, '\t');
	pd_put_string(out, name);
	pd_put_char(out, '=');
}

static void put_word(struct pd_buf *out, const char *name, struct pd_text word,
		     void (*put)(struct pd_buf *, uint64_t))
{
	if (!word.length)
		return;
	put_label(out, name);
	put(out, PD_LOAD(uint64_t, word.bytes));
}

static void put_weights(struct pd_buf *out, const struct pd_event *event, struct pd_text word)
{
	if (!(event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT)) {
		put_word(out, "weight", word, pd_put_decimal);
		return;
	}
	uint64_t weights = PD_LOAD(uint64_t, word.bytes);

	put_label(out, "weight");
	pd_put_decimal(out, (uint32_t)weights);
	put_label(out, "weight2");
	pd_put_decimal(out, (uint16_t)(weights >> 32));
	put_label(out, "weight3");
	pd_put_decimal(out, weights >> 48);
}

static void put_branches(struct pd_buf *out, struct pd_text entries)
{
	for (size_t at = 0; at < entries.length; at += sizeof(struct perf_branch_entry)) {
		struct perf_branch_entry entry =
			PD_LOAD(struct perf_branch_entry, entries.bytes + at);

		if (at)
			pd_put_char(out, ',');
		else
			put_label(out, PD_BRANCHES);
		pd_put_branch(out, &(struct pd_branch){ entry.from, entry.to, entry.cycles,
							entry.mispred     ? 'M'
							: entry.predicted ? 'P'
									  : '-',
							entry.in_tx, entry.abort });
	}
}

static void put_payload(struct pd_buf *out, const struct pd_event *event, struct pd_text payload)
{
	if (event->tracepoint) {
		pd_put_tracepoint(out, event->tracepoint, payload);
	} else if (payload.length) {
		put_label(out, "raw");
		pd_put_hex_bytes(out, payload);
	}
}

/* The fields that lines show as name=value ahead of the payload, each with a tab before it. */
static void put_parts(struct pd_buf *out, const struct pd_event *event, struct pd_text record,
		      const struct pd_parts *parts)
{
	uint64_t ahead_of_address =
		PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	struct pd_text registers = pd_part(parts, PD_PART_INTERRUPT_REGISTERS);

	if (event->attr.sample_type & PERF_SAMPLE_ADDR) {
		size_t words = 1 + __builtin_popcountll(event->attr.sample_type & ahead_of_address);

		put_word(out, "addr", pd_text_after(record, words * sizeof(uint64_t)), pd_put_hex);
	}
	put_weights(out, event, pd_part(parts, PD_PART_WEIGHT));
	put_word(out, "data_src", pd_part(parts, PD_PART_DATA_SOURCE), pd_put_hex);
	put_word(out, "transaction", pd_part(parts, PD_PART_TRANSACTION), pd_put_hex);
	put_word(out, "phys_addr", pd_part(parts, PD_PART_PHYSICAL_ADDRESS), pd_put_hex);
	put_word(out, "cgroup", pd_part(parts, PD_PART_CGROUP), pd_put_decimal);
	put_word(out, "data_page_size", pd_part(parts, PD_PART_DATA_PAGE_SIZE), pd_put_decimal);
	put_word(out, "code_page_size", pd_part(parts, PD_PART_CODE_PAGE_SIZE), pd_put_decimal);
	if (registers.length > sizeof(uint64_t)) {
		put_label(out, "iregs");
		pd_put_registers(out, PD_LOAD(uint64_t, registers.bytes),
				 event->attr.sample_regs_intr,
				 pd_text_after(registers, sizeof(uint64_t)));
	}
	put_branches(out, parts->branch_entries);
}

static bool decode_user_state(const struct pd_parts *parts, const struct pd_event *event,
			      struct pd_user_state *user)
{
	struct pd_text registers = pd_part(parts, PD_PART_USER_REGISTERS);
	struct pd_text stack = pd_part_body(parts, PD_PART_USER_STACK, PD_WORD);

	if (registers.length <= PD_WORD)
		return true;
	user->abi = PD_LOAD(uint64_t, registers.bytes);
	user->register_mask = event->attr.sample_regs_user;
	user->registers = pd_text_after(registers, PD_WORD);
	if (!stack.length)
		return true;
	uint64_t valid = PD_LOAD(uint64_t, stack.bytes + stack.length - PD_WORD);

	if (valid > stack.length - PD_WORD)
		return false;
	user->stack = (struct pd_text){ stack.bytes, valid };
	/* The kernel also shortens the copy to fit a record. */
	user->stack_is_full =
		valid >= event->attr.sample_stack_user ||
		parts->bounds[PD_PART_COUNT] - parts->bounds[0] + event->fixed_size + PD_WORD >
			PD_MAX_RECORD_SIZE;
	return true;
}

/* The branches are the open calls. Each becomes an address just past the start of its call. */
static struct pd_text chain_of_branches(struct pd_buf *out, struct pd_text chain,
					struct pd_text branches)
{
	struct pd_cursor entries = pd_cursor_over(chain, false);
	uint64_t entry;

	out->length = 0;
	while (entries.left && (entry = pd_take_u64(&entries)) != (uint64_t)PERF_CONTEXT_USER)
		pd_put_u64(out, entry);
	pd_put_u64(out, PERF_CONTEXT_USER);
	pd_put_u64(out, entries.left ? pd_take_u64(&entries)
				     : PD_LOAD(struct perf_branch_entry, branches.bytes).to);
	for (size_t at = 0; at < branches.length; at += sizeof(struct perf_branch_entry))
		pd_put_u64(out, PD_LOAD(struct perf_branch_entry, branches.bytes + at).from + 1);
	return pd_buf_text(out);
}

/* A BPF program writes these for another task, whose true values are in the payload. */
static bool decode_off_cpu(struct pd_sample_decoder *decoder, const struct pd_event *event,
			   struct pd_record *record)
{
	struct pd_cursor cursor =
		pd_cursor_over(pd_part_body(&decoder->parts, PD_PART_RAW, sizeof(uint32_t)), false);
	struct pd_sample *sample = &record->sample;

	record->pid = (int32_t)pd_take_u32(&cursor);
	record->tid = (int32_t)pd_take_u32(&cursor);
	sample->period = pd_take_u64(&cursor);
	sample->stack.chain = pd_take_array(&cursor, pd_take_u64(&cursor), PD_WORD);
	sample->mode = PD_MODE_USER;
	sample->has_ip = sample->stack.chain.length > PD_WORD;
	sample->ip = sample->has_ip ? PD_LOAD(uint64_t, sample->stack.chain.bytes + PD_WORD) : 0;
	if (event->attr.sample_type & PERF_SAMPLE_CGROUP && cursor.left >= PD_WORD) {
		decoder->extras.length = 0;
		put_word(&decoder->extras, "cgroup", pd_take(&cursor, PD_WORD), pd_put_decimal);
		sample->extras = pd_text_after(pd_buf_text(&decoder->extras), 1);
	}
	return !cursor.overrun;
}

bool pd_decode_tail(struct pd_sample_decoder *decoder, const struct pd_event *event,
		    struct pd_text bytes, struct pd_record *record)
{
	const struct pd_parts *parts = &decoder->parts;
	struct pd_sample *sample = &record->sample;

	if (!pd_parts_find(&decoder->parts, event, bytes, false) ||
	    !decode_user_state(parts, event, &sample->stack.user))
		return false;
	sample->stack.chain = pd_part_body(parts, PD_PART_CHAIN, PD_WORD);
	if (PD_UNLIKELY(event->is_off_cpu)) {
		if (record->time >= PD_OFF_CPU_SUM_TIME)
			record->time = PD_NO_TIME;
		/* The first versions wrote only sums, as ordinary samples. */
		if (event->attr.sample_type & PERF_SAMPLE_RAW)
			return decode_off_cpu(decoder, event, record);
	}
	if (decoder->needs & PD_NEED_ANY_FRAMES && parts->branch_entries.length &&
	    event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
		sample->stack.chain = chain_of_branches(&decoder->chain, sample->stack.chain,
							parts->branch_entries);
	if (decoder->needs & PD_NEED_EXTRAS) {
		decoder->extras.length = 0;
		if (event->attr.sample_type & (PERF_SAMPLE_ADDR | PD_PARTS_AFTER_RAW))
			put_parts(&decoder->extras, event, bytes, parts);
		put_payload(&decoder->extras, event,
			    pd_part_body(parts, PD_PART_RAW, sizeof(uint32_t)));
		if (decoder->extras.length)
			sample->extras = pd_text_after(pd_buf_text(&decoder->extras), 1);
	}
	return true;
}

void pd_decode_payload(struct pd_sample_decoder *decoder, const struct pd_event *event,
		       struct pd_text payload, struct pd_sample *sample)
{
	decoder->extras.length = 0;
	put_payload(&decoder->extras, event, payload);
	if (decoder->extras.length)
		sample->extras = pd_text_after(pd_buf_text(&decoder->extras), 1);
}

void pd_sample_decoder_release(struct pd_sample_decoder *decoder)
{
	pd_buf_release(&decoder->extras);
	pd_buf_release(&decoder->chain);
}
