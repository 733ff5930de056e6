#include "format/perfdata/parts.h"

enum {
	WORD = sizeof(uint64_t),
	TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	PLAIN_FIELDS = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
		       PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
		       PERF_SAMPLE_PERIOD,
};

/* The offset of a field that the event has, moving `at` past it; else 0. */
static uint16_t place(uint64_t sample_type, uint64_t field, uint16_t *at)
{
	if (!(sample_type & field))
		return 0;
	*at += sizeof(uint64_t);
	return *at - sizeof(uint64_t);
}

static void lay_out_trailer(struct pd_event *event)
{
	uint64_t type = event->attr.sample_id_all ? event->attr.sample_type : 0;
	uint16_t back = sizeof(uint64_t);
	uint16_t identifier_at = place(type, PERF_SAMPLE_IDENTIFIER, &back);

	event->trailer_cpu_at = place(type, PERF_SAMPLE_CPU, &back);
	place(type, PERF_SAMPLE_STREAM_ID, &back);
	event->trailer_id_at = place(type, PERF_SAMPLE_ID, &back);
	event->trailer_time_at = place(type, PERF_SAMPLE_TIME, &back);
	place(type, PERF_SAMPLE_TID, &back);
	event->trailer_size = back - sizeof(uint64_t);
	if (identifier_at)
		event->trailer_id_at = identifier_at;
}

void pd_event_lay_out(struct pd_event *event)
{
	uint64_t type = event->attr.sample_type;
	uint16_t at = sizeof(struct perf_event_header);
	uint16_t identifier_at = place(type, PERF_SAMPLE_IDENTIFIER, &at);

	event->ip_at = place(type, PERF_SAMPLE_IP, &at);
	event->tid_at = place(type, PERF_SAMPLE_TID, &at);
	event->time_at = place(type, PERF_SAMPLE_TIME, &at);
	place(type, PERF_SAMPLE_ADDR, &at);
	event->id_at = place(type, PERF_SAMPLE_ID, &at);
	place(type, PERF_SAMPLE_STREAM_ID, &at);
	event->cpu_at = place(type, PERF_SAMPLE_CPU, &at);
	event->period_at = place(type, PERF_SAMPLE_PERIOD, &at);
	event->fixed_size = at;
	event->has_tail = type & ~(uint64_t)PLAIN_FIELDS;
	if (identifier_at)
		event->id_at = identifier_at;
	lay_out_trailer(event);
}

static size_t words(uint64_t bits)
{
	return WORD * __builtin_popcountll(bits);
}

static size_t counter_size(uint64_t format)
{
	return WORD + words(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
}

struct pd_read_block pd_read_block_of(const struct pd_event *event, struct pd_text block)
{
	uint64_t format = event->attr.read_format;
	size_t head = WORD + words(format & TIMES), stride = counter_size(format);

	if (format & PERF_FORMAT_GROUP)
		return (struct pd_read_block){ (block.length - head) / stride, head, head + WORD,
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
		pd_take(cursor, WORD);
	struct pd_text entries = pd_take_array(cursor, count, sizeof(struct perf_branch_entry));

	if (branch_type & PD_BRANCH_COUNTERS)
		pd_take_array(cursor, count, WORD);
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
		pd_take(cursor, WORD);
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
		pd_take_array(&cursor, pd_take_u64(&cursor), WORD);
	if (HAS(PERF_SAMPLE_RAW))
		pd_take(&cursor, pd_take_u32(&cursor));
	if (HAS(PERF_SAMPLE_BRANCH_STACK))
		parts->branch_entries = skip_branches(&cursor, attr->branch_sample_type);
	if (HAS(PERF_SAMPLE_REGS_USER))
		skip_registers(&cursor, attr->sample_regs_user);
	if (HAS(PERF_SAMPLE_STACK_USER))
		skip_user_stack(&cursor);
	if (HAS(PERF_SAMPLE_WEIGHT_TYPE))
		pd_take(&cursor, WORD);
	if (HAS(PERF_SAMPLE_DATA_SRC))
		pd_take(&cursor, WORD);
	if (HAS(PERF_SAMPLE_TRANSACTION))
		pd_take(&cursor, WORD);
	if (HAS(PERF_SAMPLE_REGS_INTR))
		skip_registers(&cursor, attr->sample_regs_intr);
	if (HAS(PERF_SAMPLE_PHYS_ADDR))
		pd_take(&cursor, WORD);
	if (HAS(PERF_SAMPLE_CGROUP))
		pd_take(&cursor, WORD);
	if (HAS(PERF_SAMPLE_DATA_PAGE_SIZE))
		pd_take(&cursor, WORD);
	if (HAS(PERF_SAMPLE_CODE_PAGE_SIZE))
		pd_take(&cursor, WORD);
	if (HAS(PERF_SAMPLE_AUX))
		pd_take(&cursor, pd_take_u64(&cursor));
#undef HAS
	*bound = cursor.at;
	return !cursor.overrun;
}
