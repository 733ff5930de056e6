/* What a comparison must know of a run besides its rows: its length, and its builds. */
#include "profile/diff/diff.h"

enum {
	IS_NAME = 1,
	IS_ADDRESS
};

static void note_build(struct pd_diff_run *run, pd_name path, const struct pd_build_id *id)
{
	struct pd_names *names = run->profile->keys->names;
	struct pd_build_id_hex hex = pd_build_id_hex(id);

	if (!id->length || pd_build_id_is_gone(id))
		return;
	pd_name build = pd_intern(names, pd_text_of(hex.text));
	pd_name known = pd_map_get(&run->builds, path);

	pd_map_set(&run->builds, path, known && known != build ? PD_UNKNOWN : build);
}

static inline void note_function(struct pd_diff_run *run, pd_name path, pd_name symbol)
{
	uint8_t *kind = PD_SLOT(run->is_address, symbol);

	if (PD_UNLIKELY(!*kind)) {
		struct pd_text text = pd_name_text(run->profile->keys->names, symbol);

		*kind = pd_text_starts(text, PD_TEXT("0x")) && pd_parse_hex(text, &(uint64_t){ 0 })
				? IS_ADDRESS
				: IS_NAME;
	}
	if (*kind == IS_ADDRESS)
		pd_map_set(&run->addresses, (uint64_t)path << 32 | symbol, true);
}

static void note_sample(struct pd_diff_run *run, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;

	note_function(run, sample->path, sample->symbol);
	for (size_t i = 0; i < sample->stack.depth; i++)
		note_function(run, sample->stack.frames[i].path, sample->stack.frames[i].symbol);
	pd_time_range_add(&run->times, record->time);
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct pd_diff_run *run = (struct pd_diff_run *)sink;

	if (record->kind == PD_SAMPLE)
		note_sample(run, record);
	else if (record->kind == PD_MMAP)
		note_build(run, record->mmap.path, &record->mmap.build_id);
	else if (record->kind == PD_BUILD_ID)
		note_build(run, record->file.path, &record->file.build_id);
	return run->profile->sink.put(&run->profile->sink, record);
}

static bool finish(struct pd_sink *sink)
{
	struct pd_sink *counting = &((struct pd_diff_run *)sink)->profile->sink;

	return counting->finish(counting);
}

void pd_diff_run_start(struct pd_diff_run *run)
{
	run->sink =
		(struct pd_sink){ .needs = run->profile->sink.needs, .put = put, .finish = finish };
}

/* For each build, how many runs in a row have it, from the first on. */
static struct pd_map count_builds(const struct pd_diff *diff)
{
	struct pd_map counts = { 0 };

	PD_EACH (run, diff->runs) {
		size_t earlier = run - diff->runs.items;

		for (size_t i = 0; i < run->builds.capacity; i++) {
			pd_name build = run->builds.slots[i].value;

			if (build && build != PD_UNKNOWN && pd_map_get(&counts, build) == earlier)
				pd_map_set(&counts, build, earlier + 1);
		}
	}
	return counts;
}

struct pd_map pd_diff_unnamed(const struct pd_diff *diff)
{
	PD_LOCAL(pd_map) counts = count_builds(diff);
	struct pd_map symbols = { 0 };

	PD_EACH (run, diff->runs)
		for (size_t i = 0; i < run->addresses.capacity; i++) {
			struct pd_map_slot slot = run->addresses.slots[i];

			if (slot.value &&
			    pd_map_get(&counts, pd_map_get(&run->builds, slot.key >> 32)) !=
				    diff->runs.count)
				pd_map_set(&symbols, (pd_name)slot.key, true);
		}
	return symbols;
}
