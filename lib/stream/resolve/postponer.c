#include "stream/resolve/postponer.h"

#include "stream/resolve/key_sums.h"

#define ABSURD_PERIOD (UINT64_C(1) << 48)

/* A sample's key holds the number of its part, its offset in that, and the number of its group. */
enum {
	PART_BITS = 12,
	OFFSET_BITS = 33,
	GROUP_BITS = 11,
	MOST_IN_A_ROW = 1 << 11, /* samples, after which lanes are likely to do better */
	MOST_KEYS = 1 << 17,
	MOST_KEPT = 1 << 30, /* samples, so that their periods fit */
	RECENT_BITS = 10,
	RECENT_REACH = 1 << 18, /* bytes of an address space that share a slot */
};

/* A part of a file, wherever it was mapped. These are copies, as the machine may free its own. */
struct part {
	struct pd_mapping mapping;
	struct pd_file file;
	bool is_usable; /* if not, its samples are not kept */
};

struct recent_mapping {
	uint64_t start, size;
	uint32_t version;
	uint16_t part;
	bool is_usable;
};

/* The samples of one event and comm. */
struct group {
	pd_name event, comm;
	struct pd_tally sum; /* in the function that is being summed */
};

struct pd_postponer {
	struct pd_lookup *lookup;
	struct pd_sink *sink;
	const struct pd_input *input;
	size_t in_a_row, kept;
	size_t most_in_a_row; /* 0 if this input's samples are not to be kept */
	uint32_t sweeps;
	struct pd_key_sums sums;
	struct pd_keyset part_keys;
	PD_VEC(struct part) parts;
	struct pd_map group_numbers; /* plus one */
	PD_VEC(struct group) groups;
	PD_VEC(uint32_t) groups_with_sums;
	struct recent_mapping recent[1 << RECENT_BITS];
};

struct pd_postponer *pd_postponer_new(struct pd_lookup *lookup, struct pd_sink *sink)
{
	struct pd_postponer *postponer = PD_NEW(pd_postponer);

	postponer->lookup = lookup;
	postponer->sink = sink;
	return postponer;
}

void pd_postponer_free(struct pd_postponer *postponer)
{
	pd_key_sums_release(&postponer->sums);
	pd_keyset_release(&postponer->part_keys);
	free(postponer->parts.items);
	pd_map_release(&postponer->group_numbers);
	free(postponer->groups.items);
	free(postponer->groups_with_sums.items);
	free(postponer);
}

static void give_sums(struct pd_postponer *postponer, struct pd_address_name name)
{
	struct pd_record record = pd_record_of(PD_SAMPLE);

	record.input = postponer->input;
	PD_EACH (number, postponer->groups_with_sums) {
		struct group *group = &postponer->groups.items[*number];

		record.sample = (struct pd_sample){ group->event,
						    group->comm,
						    name.path,
						    name.symbol,
						    .period = group->sum.period,
						    .count = group->sum.samples };
		pd_unresolved_next_sample(postponer->lookup->unresolved, group->sum.samples);
		if (name.doubted)
			pd_lookup_note_doubt(postponer->lookup, name);
		postponer->sink->put(postponer->sink, &record);
		group->sum = (struct pd_tally){ 0 };
	}
	postponer->groups_with_sums.count = 0;
}

/* Gives the sink those that lie in the same function as the first. Returns the next. */
static const struct pd_keyed_tally *give_function(struct pd_postponer *postponer,
						  const struct pd_keyed_tally *sum,
						  const struct pd_keyed_tally *end)
{
	uint64_t place = sum->key >> GROUP_BITS, number = place >> OFFSET_BITS;
	struct part *part = &postponer->parts.items[number];
	uint32_t ahead;

	part->mapping.file = &part->file;
	struct pd_address_name name =
		pd_name_in_mapping(&postponer->lookup->locator, &part->mapping,
				   part->mapping.start + (place - (number << OFFSET_BITS)), &ahead);
	uint64_t last = PD_MIN(place + ahead, ((number + 1) << OFFSET_BITS) - 1);

	for (; sum < end && sum->key >> GROUP_BITS <= last; sum++) {
		uint32_t group = sum->key % (1 << GROUP_BITS);

		if (!postponer->groups.items[group].sum.samples)
			PD_PUSH(postponer->groups_with_sums, group);
		pd_tally_add(&postponer->groups.items[group].sum, sum->tally);
	}
	give_sums(postponer, name);
	return sum;
}

static void give_all(struct pd_postponer *postponer)
{
	if (!postponer->parts.count)
		return;
	struct pd_keyed_tallies sums = pd_key_sums_take(&postponer->sums);

	for (const struct pd_keyed_tally *sum = sums.items; sum < sums.items + sums.count;)
		sum = give_function(postponer, sum, sums.items + sums.count);
	memset(postponer->recent, 0, sizeof(postponer->recent));
	pd_keyset_release(&postponer->part_keys);
	pd_map_release(&postponer->group_numbers);
	postponer->parts.count = postponer->groups.count = postponer->kept = 0;
}

static uint32_t part_of(struct pd_postponer *postponer, const struct pd_mapping *mapping,
			uint64_t time)
{
	const uint64_t size = mapping->end - mapping->start,
		       key[] = { mapping->file->index, pd_key_in_file(mapping, mapping->start),
				 size };

	if (postponer->parts.count == 1 << PART_BITS)
		give_all(postponer);
	uint32_t number = pd_keyset_add(&postponer->part_keys, key, sizeof(key));

	if (number == postponer->parts.count)
		PD_PUSH(postponer->parts,
			(struct part){ *mapping, *mapping->file,
				       !(size >> OFFSET_BITS) &&
					       pd_locator_expect_names(&postponer->lookup->locator,
								       mapping, time) });
	return number;
}

/* False if nothing is mapped there. */
static __attribute__((noinline)) bool find_mapping(struct pd_postponer *postponer,
						   const struct pd_space *space,
						   const struct pd_record *record,
						   struct recent_mapping *recent)
{
	const struct pd_mapping *mapping = pd_space_find(space, record->sample.ip);

	if (!mapping)
		return false;
	uint32_t part = part_of(postponer, mapping, record->time);

	*recent = (struct recent_mapping){ mapping->start, mapping->end - mapping->start,
					   space->version, part,
					   postponer->parts.items[part].is_usable };
	return true;
}

static inline uint32_t group_of(struct pd_postponer *postponer, pd_name event, pd_name comm)
{
	uint64_t key = (uint64_t)event << 32 | comm;
	uint32_t number = pd_map_get(&postponer->group_numbers, key);

	if (PD_UNLIKELY(!number)) {
		PD_PUSH(postponer->groups, (struct group){ event, .comm = comm });
		pd_map_set(&postponer->group_numbers, key, number = postponer->groups.count);
	}
	return number - 1;
}

static inline bool keep(struct pd_postponer *postponer, struct pd_record *record)
{
	struct pd_lookup *lookup = postponer->lookup;
	const struct pd_sample *sample = &record->sample;

	if (PD_UNLIKELY(!pd_is_as_recorded(record) || !sample->has_ip || sample->count != 1 ||
			sample->period > UINT32_MAX))
		return false;
	lookup->record = record;
	lookup->thread = NULL;
	const struct pd_thread *thread = pd_lookup_thread(lookup);
	const struct pd_space *space =
		lookup->shared_spaces[sample->mode] ?: &thread->process->space;
	uint64_t reach = sample->ip / RECENT_REACH + ((uint64_t)space->version << 32);
	struct recent_mapping *recent =
		&postponer->recent[reach * PD_SCATTER >> (64 - RECENT_BITS)];

	if (PD_UNLIKELY(sample->ip - recent->start >= recent->size ||
			recent->version != space->version) &&
	    !find_mapping(postponer, space, record, recent))
		return false;
	if (PD_UNLIKELY(!recent->is_usable))
		return false;
	uint64_t place = (uint64_t)recent->part << OFFSET_BITS | (sample->ip - recent->start);

	pd_key_sums_add(&postponer->sums,
			place << GROUP_BITS | group_of(postponer, sample->event, thread->comm),
			sample->period, lookup->options->crew);
	if (PD_UNLIKELY(++postponer->kept == MOST_KEPT || postponer->sums.least_keys >= MOST_KEYS ||
			postponer->groups.count == 1 << GROUP_BITS))
		give_all(postponer);
	return true;
}

static void note_record(struct pd_postponer *postponer, const struct pd_record *record)
{
	postponer->in_a_row = 0;
	if (record->kind != PD_START && record->kind != PD_END &&
	    postponer->sweeps == postponer->lookup->names->sweeps)
		return;
	give_all(postponer);
	postponer->sweeps = postponer->lookup->names->sweeps;
	postponer->input = record->input;
	/* A pipe may go on for long, and its binaries be overwritten meanwhile. */
	postponer->most_in_a_row =
		pd_is_long_input(pd_machine_origin(record->input->machine)) ? MOST_IN_A_ROW : 0;
}

struct pd_record *pd_postponer_next(struct pd_postponer *postponer, struct pd_stage *earlier)
{
	struct pd_record *record;

	while ((record = earlier->next(earlier)) && record->kind == PD_SAMPLE) {
		if (postponer->in_a_row++ < postponer->most_in_a_row && keep(postponer, record))
			continue;
		/* Otherwise it could take the room that earlier samples need in their event's
		 * total. */
		if (PD_UNLIKELY(record->sample.period >= ABSURD_PERIOD))
			give_all(postponer);
		return record;
	}
	if (record)
		note_record(postponer, record);
	else
		give_all(postponer);
	return record;
}
