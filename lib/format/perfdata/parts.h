/*
 * parts: finds the variable parts of a sample record, after its fixed fields. They borrow from it.
 */
#pragma once

#include "format/perfdata/events.h"

/* In the order in which the kernel writes them. */
enum pd_part {
	PD_PART_READ,
	PD_PART_CHAIN,
	PD_PART_RAW,
	PD_PART_BRANCHES,
	PD_PART_USER_REGISTERS,
	PD_PART_USER_STACK,
	PD_PART_WEIGHT,
	PD_PART_DATA_SOURCE,
	PD_PART_TRANSACTION,
	PD_PART_INTERRUPT_REGISTERS,
	PD_PART_PHYSICAL_ADDRESS,
	PD_PART_CGROUP,
	PD_PART_DATA_PAGE_SIZE,
	PD_PART_CODE_PAGE_SIZE,
	PD_PART_AUX,
	PD_PART_COUNT,
};

/* Most events have none of these. */
#define PD_PARTS_AFTER_RAW (-(uint64_t)PERF_SAMPLE_BRANCH_STACK & ~(uint64_t)PERF_SAMPLE_IDENTIFIER)

struct pd_parts {
	const char *bounds[PD_PART_COUNT + 1];
	struct pd_text branch_entries;
};

/* The record must reach its event's `fixed_size`. False if a part overruns it. */
bool pd_parts_find(struct pd_parts *parts, const struct pd_event *event, struct pd_text record,
		   bool swap);

/* With its leading count, if it has one. Empty if the event lacks it. */
static inline struct pd_text pd_part(const struct pd_parts *parts, enum pd_part part)
{
	return (struct pd_text){ parts->bounds[part],
				 parts->bounds[part + 1] - parts->bounds[part] };
}

/* What follows the part's leading count, of `width` bytes. */
static inline struct pd_text pd_part_body(const struct pd_parts *parts, enum pd_part part,
					  size_t width)
{
	struct pd_text whole = pd_part(parts, part);

	return pd_text_after(whole, whole.length ? width : 0);
}

/* The counters in a read block that has ids. */
struct pd_read_block {
	size_t count;
	size_t first_value_at, first_id_at; /* in the block */
	size_t stride;
};

struct pd_read_block pd_read_block_of(const struct pd_event *event, struct pd_text block);

static inline bool pd_event_reads_counters(const struct pd_event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_READ &&
	       event->attr.read_format & PERF_FORMAT_ID;
}

/* The key under which a counter's last value is kept: an inherited one counts for each thread. */
static inline uint64_t pd_counter_key(const struct pd_event *event, uint64_t id, int32_t tid)
{
	return event->attr.inherit ? id ^ (uint64_t)(uint32_t)tid << 40 : id;
}
