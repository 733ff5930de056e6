#include "record/sample_hits.h"

#include "format/perfdata/parts.h"
#include "store/jit.h"

enum {
	MOST_SEGMENTS = 8
};

struct hitter {
	struct pd_held_files *files;
	const struct pd_space *space;
	int tid;
	uint64_t start, length; /* of the mapping last hit, where the next frame mostly is too */
	bool has_hit_jit;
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
	if (mapping->held->is_listed)
		return;
	if (!pd_is_jit_id(&mapping->held->fields.build_id))
		pd_held_files_hit(hitter->files, hitter->tid, mapping);
	else
		hitter->has_hit_jit = true;
}

static void hit_chain(struct hitter *hitter, const char *chain)
{
	const char *at = chain + PD_WORD, *end = at + PD_LOAD(uint64_t, chain) * PD_WORD;

	while (at < end && PD_LOAD(uint64_t, at) != PERF_CONTEXT_USER)
		at += PD_WORD;
	for (at += PD_WORD; at < end; at += PD_WORD)
		hit(hitter, PD_LOAD(uint64_t, at));
}

static bool are_of_one_file(const struct pd_mmap_fields *a, const struct pd_mmap_fields *b)
{
	return (a->build_id.length && pd_build_id_equal(&a->build_id, &b->build_id)) ||
	       pd_text_equal(a->path, b->path);
}

/* A file is held by the mapping of its code, which lies a few from that of its data. */
static void hit_code_beside(struct hitter *hitter, const struct pd_mapping *data, bool goes_up)
{
	const struct pd_mapping *at = data;

	for (int step = 0;
	     step < MOST_SEGMENTS && at && are_of_one_file(&at->held->fields, &data->held->fields);
	     step++) {
		if (!(at->held->fields.misc & PERF_RECORD_MISC_MMAP_DATA)) {
			hit(hitter, at->start);
			return;
		}
		at = pd_space_find(hitter->space, goes_up ? at->end : at->start - 1);
	}
}

static void hit_data(struct hitter *hitter, uint64_t address)
{
	const struct pd_mapping *data = pd_space_find(hitter->space, address);

	if (data && !pd_is_on_disk(&data->held->fields)) /* it may be the .bss of the file below */
		data = pd_space_find(hitter->space, data->start - 1);
	if (!data || !pd_is_on_disk(&data->held->fields))
		return;
	hit_code_beside(hitter, data, false);
	hit_code_beside(hitter, data, true);
}

static void hit_parts(struct hitter *hitter, const struct pd_event *layout, struct pd_text sample)
{
	struct pd_parts parts;

	pd_parts_find(&parts, layout, sample, false);
	if (layout->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		hit_chain(hitter, pd_part(&parts, PD_PART_CHAIN).bytes);
	for (size_t at = 0; at < parts.branch_entries.length;
	     at += sizeof(struct perf_branch_entry)) {
		struct perf_branch_entry branch =
			PD_LOAD(struct perf_branch_entry, parts.branch_entries.bytes + at);

		hit(hitter, branch.from);
		hit(hitter, branch.to);
	}
	if (layout->attr.sample_type & PERF_SAMPLE_ADDR) /* it follows the time */
		hit_data(hitter, PD_LOAD(uint64_t, sample.bytes + layout->time_at + PD_WORD));
}

bool pd_note_hits(struct pd_held_files *files, const struct pd_space *space,
		  const struct pd_event *layout, struct pd_text sample)
{
	struct hitter hitter = { files, space,
				 .tid = PD_LOAD(int32_t,
						sample.bytes + layout->tid_at + sizeof(int32_t)) };

	if (pd_hits_every_file(layout)) {
		for (const struct pd_mapping *at = NULL; (at = pd_space_next(space, at));)
			hit(&hitter, at->start);
		return hitter.has_hit_jit;
	}
	hit(&hitter, PD_LOAD(uint64_t, sample.bytes + layout->ip_at));
	if (layout->attr.sample_type &
	    (PERF_SAMPLE_READ | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_ADDR))
		hit_parts(&hitter, layout, sample);
	else if (layout->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		hit_chain(&hitter, sample.bytes + layout->fixed_size);
	return hitter.has_hit_jit;
}
