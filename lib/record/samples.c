#include "record/samples.h"

enum {
	WORD = sizeof(uint64_t)
};

static const char *past_fixed_fields(struct pd_text sample, uint64_t fields)
{
	size_t words = 4; /* the header, and a pd_sample_start */

	words += !!(fields & PERF_SAMPLE_IDENTIFIER) + !!(fields & PERF_SAMPLE_ADDR);
	words += !!(fields & PERF_SAMPLE_CPU) + !!(fields & PERF_SAMPLE_PERIOD);
	return sample.bytes + words * WORD;
}

struct hitter {
	struct pd_held_files *files;
	const struct pd_space *space;
	int tid;
	uint64_t start, length; /* of the mapping last hit, where the next frame mostly is too */
};

static inline void hit(struct hitter *hitter, uint64_t address)
{
	if (address - hitter->start < hitter->length)
		return;
	const struct pd_mapping *mapping = pd_space_find(hitter->space, address);

	if (!mapping)
		return;
	hitter->start = mapping->start;
	hitter->length = mapping->end - mapping->start;
	if (!mapping->held->is_listed)
		pd_held_files_hit(hitter->files, hitter->tid, mapping);
}

static void hit_chain(struct hitter *hitter, const char *chain)
{
	const char *at = chain + WORD, *end = at + PD_LOAD(uint64_t, chain) * WORD;

	while (at < end && PD_LOAD(uint64_t, at) != PERF_CONTEXT_USER)
		at += WORD;
	for (at += WORD; at < end; at += WORD)
		hit(hitter, PD_LOAD(uint64_t, at));
}

void pd_note_hits(struct pd_live_tasks *tasks, struct pd_text sample,
		  const struct perf_event_attr *attr)
{
	struct pd_sample_start start = pd_sample_start_of(sample, attr->sample_type);
	struct pd_live_process *process = pd_live_tasks_process(tasks, start.pid);

	if (!process || process->is_all_listed)
		return;
	struct hitter hitter = { &tasks->files, &process->space, start.tid, 0, 0 };

	/* A copied stack is unwound only when it is read, and may lead through any file. */
	if (attr->sample_type & PERF_SAMPLE_STACK_USER) {
		for (const struct pd_mapping *at = NULL; (at = pd_space_next(hitter.space, at));)
			hit(&hitter, at->start);
		process->is_all_listed = true;
		return;
	}
	hit(&hitter, start.ip);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN)
		hit_chain(&hitter, past_fixed_fields(sample, attr->sample_type));
}

static const char *stack_field_of(struct pd_text sample, const struct perf_event_attr *attr)
{
	const char *at = past_fixed_fields(sample, attr->sample_type);

	at += (1 + PD_LOAD(uint64_t, at)) * WORD; /* the kernel's part of the call chain */
	if (attr->sample_type & PERF_SAMPLE_RAW)
		at += sizeof(uint32_t) + PD_LOAD(uint32_t, at);
	if (PD_LOAD(uint64_t, at) != PERF_SAMPLE_REGS_ABI_NONE)
		at += __builtin_popcountll(attr->sample_regs_user) * WORD;
	return at + WORD;
}

void pd_put_trimmed_sample(struct pd_buf *records, struct pd_text sample,
			   const struct perf_event_attr *attr)
{
	const char *field = stack_field_of(sample, attr), *stack = field + WORD;
	uint64_t size = PD_LOAD(uint64_t, field);
	uint64_t used = size ? PD_LOAD(uint64_t, stack + size) : 0;
	const char *rest = size ? stack + size + WORD : stack;
	size_t start = records->length;

	pd_put(records, sample.bytes, field - sample.bytes);
	pd_put_u64(records, used + (-used & 7));
	if (used) {
		pd_put(records, stack, used);
		pd_put_repeated(records, 0, -used & 7);
		pd_put_u64(records, used);
	}
	pd_put(records, rest, sample.bytes + sample.length - rest);
	pd_end_record(records, start);
}
