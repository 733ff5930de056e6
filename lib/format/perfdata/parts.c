#include "format/perfdata/parts.h"

enum {
	TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
};

static size_t words(uint64_t bits)
{
	return PD_WORD * __builtin_popcountll(bits);
}

static size_t counter_size(uint64_t format)
{
	return PD_WORD + words(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
}

struct pd_read_block pd_read_block_of(const struct pd_event *event, struct pd_text block)
{
	uint64_t format = event->attr.read_format;
	size_t head = PD_WORD + words(format & TIMES), stride = counter_size(format);

	if (format & PERF_FORMAT_GROUP)
		return (struct pd_read_block){ (block.length - head) / stride, head, head + PD_WORD,
					       stride };
	return (struct pd_read_block){ 1, 0, head, stride };
}

static void skip_counters(struct pd_cursor *cursor, uint64_t format)
{
	uint64_t count = format & PERF_FORMAT_GROUP ? pd_take_u64(cursor) : 1;

	pd_take(cursor, words(format & TIMES));
	pd_take_array(cursor, count, counter_size(format));
}

static struct pd_text skip_branches(struct pd_cursor *cursor, uint64_t branch_type)
{
	uint64_t count = pd_take_u64(cursor);

	/* With no branch stack at all, the kernel leaves the index out. */
	if (branch_type & PERF_SAMPLE_BRANCH_HW_INDEX && (count || cursor->left))
		pd_take(cursor, PD_WORD);
	struct pd_text entries = pd_take_array(cursor, count, sizeof(struct perf_branch_entry));

	if (branch_type & PD_BRANCH_COUNTERS)
		pd_take_array(cursor, count, PD_WORD);
	return entries;
}

static void skip_registers(struct pd_cursor *cursor, uint64_t mask)
{
	if (pd_take_u64(cursor))
		pd_take(cursor, words(mask));
}

static void skip_user_stack(struct pd_cursor *cursor)
{
	if (pd_take(cursor, pd_take_u64(cursor)).length)
		pd_take(cursor, PD_WORD);
}

bool pd_parts_find(struct pd_parts *parts, const struct pd_event *event, struct pd_text record,
		   bool swap)
{
	const struct perf_event_attr *attr = &event->attr;
	struct pd_cursor cursor = pd_cursor_over(pd_text_after(record, event->fixed_size), swap);
	const char **bound = parts->bounds;

/* Notes where the next part starts, and says whether there is one. */
#define HAS(field) (*bound++ = cursor.at, attr->sample_type & (field))
	parts->branch_entries = PD_TEXT("");
	if (HAS(PERF_SAMPLE_READ))
		skip_counters(&cursor, attr->read_format);
	if (HAS(PERF_SAMPLE_CALLCHAIN))
		pd_take_array(&cursor, pd_take_u64(&cursor), PD_WORD);
	if (HAS(PERF_SAMPLE_RAW))
		pd_take(&cursor, pd_take_u32(&cursor));
	if (!(attr->sample_type & PD_PARTS_AFTER_RAW)) {
#pragma GCC unroll 16
		for (enum pd_part part = PD_PART_BRANCHES; part <= PD_PART_COUNT; part++)
			parts->bounds[part] = cursor.at;
		return !cursor.overrun;
	}
	if (HAS(PERF_SAMPLE_BRANCH_STACK))
		parts->branch_entries = skip_branches(&cursor, attr->branch_sample_type);
	if (HAS(PERF_SAMPLE_REGS_USER))
		skip_registers(&cursor, attr->sample_regs_user);
	if (HAS(PERF_SAMPLE_STACK_USER))
		skip_user_stack(&cursor);
	if (HAS(PERF_SAMPLE_WEIGHT_TYPE))
		pd_take(&cursor, PD_WORD);
	if (HAS(PERF_SAMPLE_DATA_SRC))
		pd_take(&cursor, PD_WORD);
	if (HAS(PERF_SAMPLE_TRANSACTION))
		pd_take(&cursor, PD_WORD);
	if (HAS(PERF_SAMPLE_REGS_INTR))
		skip_registers(&cursor, attr->sample_regs_intr);
	if (HAS(PERF_SAMPLE_PHYS_ADDR))
		pd_take(&cursor, PD_WORD);
	if (HAS(PERF_SAMPLE_CGROUP))
		pd_take(&cursor, PD_WORD);
	if (HAS(PERF_SAMPLE_DATA_PAGE_SIZE))
		pd_take(&cursor, PD_WORD);
	if (HAS(PERF_SAMPLE_CODE_PAGE_SIZE))
		pd_take(&cursor, PD_WORD);
	if (HAS(PERF_SAMPLE_AUX))
		pd_take(&cursor, pd_take_u64(&cursor));
#undef HAS
	*bound = cursor.at;
	return !cursor.overrun;
}
