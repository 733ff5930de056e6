#include "format/perfdata/extras.h"

#include "format/perfdata/tracepoint.h"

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

/* FROM/TO/PREDICTION/CYCLES, newest first. */
static void put_branches(struct pd_buf *out, struct pd_text entries)
{
	for (size_t at = 0; at < entries.length; at += sizeof(struct perf_branch_entry)) {
		struct perf_branch_entry entry =
			PD_LOAD(struct perf_branch_entry, entries.bytes + at);

		if (at)
			pd_put_char(out, ',');
		else
			put_label(out, "branches");
		pd_put_hex(out, entry.from);
		pd_put_char(out, '/');
		pd_put_hex(out, entry.to);
		pd_put_string(out, entry.mispred ? "/M/" : entry.predicted ? "/P/" : "/-/");
		pd_put_decimal(out, entry.cycles);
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

void pd_put_extras(struct pd_buf *out, const struct pd_event *event, struct pd_text record,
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
	put_payload(out, event, pd_part_body(parts, PD_PART_RAW, sizeof(uint32_t)));
}
