#include "stream/resolve/postponer.h"

#include "format/perfdata/stretch.h"
#include "stream/inputs.h"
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
	STRETCH_SIZE = 32 << 10,
	RECENT_THREADS = 8,
	FEWEST_WORTH_IT = 1 << 15, /* samples of an input that are not in long rows */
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

/* What the samples of one thread and event have in common. */
struct recent_thread {
	const struct pd_thread *thread; /* NULL: the slot is free */
	pd_name event;
	uint32_t group;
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
	uint64_t in_short_rows; /* samples of this input */
	size_t most_in_a_row;   /* 0 if this input's samples are not to be kept */
	uint32_t sweeps;
	struct pd_key_sums sums;
	struct pd_keyset part_keys;
	PD_VEC(struct part) parts;
	PD_VEC(uint32_t) last_parts; /* by a file's index; a guess */
	struct pd_map group_numbers; /* plus one */
	PD_VEC(struct group) groups;
	PD_VEC(uint32_t) groups_with_sums;
	struct pd_stretch *stretch;
	struct pd_stretch_decoder decoder;
	size_t next_piece; /* of the stretch; it loses the samples that have been dealt with */
	struct recent_thread threads[RECENT_THREADS];
	struct recent_mapping recent[1 << RECENT_BITS];
};

struct pd_postponer *pd_postponer_new(struct pd_lookup *lookup, struct pd_sink *sink)
{
	struct pd_postponer *postponer = PD_NEW(pd_postponer);

	postponer->lookup = lookup;
	postponer->sink = sink;
	postponer->stretch = PD_NEW(pd_stretch);
	postponer->stretch->must_be_in_order = true;
	return postponer;
}

void pd_postponer_free(struct pd_postponer *postponer)
{
	pd_key_sums_release(&postponer->sums);
	pd_keyset_release(&postponer->part_keys);
	free(postponer->parts.items);
	free(postponer->last_parts.items);
	pd_map_release(&postponer->group_numbers);
	free(postponer->groups.items);
	free(postponer->groups_with_sums.items);
	pd_stretch_free(postponer->stretch);
	pd_stretch_decoder_release(&postponer->decoder);
	free(postponer);
}

static void forget_threads(struct pd_postponer *postponer)
{
	memset(postponer->threads, 0, sizeof(postponer->threads));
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
		postponer->sink->put_sum(postponer->sink, &record);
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
	forget_threads(postponer);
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
	uint32_t *last = PD_SLOT(postponer->last_parts, mapping->file->index);

	if (*last < postponer->parts.count &&
	    !memcmp(postponer->part_keys.keys.items[*last].bytes, key, sizeof(key)))
		return *last;
	*last = pd_keyset_add(&postponer->part_keys, key, sizeof(key));
	if (*last == postponer->parts.count)
		PD_PUSH(postponer->parts,
			(struct part){ *mapping, *mapping->file,
				       !(size >> OFFSET_BITS) &&
					       pd_locator_expect_names(&postponer->lookup->locator,
								       mapping, time) });
	return *last;
}

/* False if nothing is mapped there, or there is no room. */
static __attribute__((noinline)) bool find_mapping(struct pd_postponer *postponer,
						   const struct pd_space *space,
						   const struct pd_record *record,
						   struct recent_mapping *recent)
{
	const struct pd_mapping *mapping = pd_space_find(space, record->sample.ip);

	if (!mapping || postponer->parts.count == 1 << PART_BITS)
		return false;
	uint32_t part = part_of(postponer, mapping, record->time);

	*recent = (struct recent_mapping){ mapping->start, mapping->end - mapping->start,
					   space->version, part,
					   postponer->parts.items[part].is_usable };
	return true;
}

/* False if there is no room. */
static __attribute__((noinline)) bool find_thread(struct pd_postponer *postponer,
						  const struct pd_record *record,
						  struct recent_thread *recent)
{
	struct pd_lookup *lookup = postponer->lookup;
	const struct pd_thread *thread =
		pd_machine_thread(lookup->machine, record->pid, record->tid);
	uint64_t key = (uint64_t)record->sample.event << 32 | thread->comm;
	uint32_t number = pd_map_get(&postponer->group_numbers, key);

	if (!number) {
		if (postponer->groups.count == 1 << GROUP_BITS)
			return false;
		PD_PUSH(postponer->groups,
			(struct group){ record->sample.event, .comm = thread->comm });
		pd_map_set(&postponer->group_numbers, key, number = postponer->groups.count);
	}
	*recent = (struct recent_thread){ thread, record->sample.event, number - 1 };
	return true;
}

PD_INLINE bool keep(struct pd_postponer *postponer, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	struct recent_thread *known =
		&postponer->threads[(2 * (uint32_t)record->tid + sample->event) % RECENT_THREADS];
	bool is_user = sample->mode == PD_MODE_USER;
	/* Chosen by the pid and not by the space, which takes several loads to reach. */
	uint64_t reach = sample->ip / RECENT_REACH + (((uint64_t)record->pid * is_user) << 32);
	struct recent_mapping *recent =
		&postponer->recent[reach * PD_SCATTER >> (64 - RECENT_BITS)];

	if (PD_UNLIKELY(!sample->has_ip || sample->period > UINT32_MAX || record->tid == PD_NO_ID))
		return false;
	if (PD_UNLIKELY(!pd_is_thread_of(known->thread, record) || known->event != sample->event) &&
	    !find_thread(postponer, record, known))
		return false;
	/* An index, as no CPU can predict the mode. */
	const struct pd_space *spaces[] = { postponer->lookup->shared_spaces[sample->mode],
					    &known->thread->process->space };
	const struct pd_space *space = spaces[is_user];

	if (PD_UNLIKELY(sample->ip - recent->start >= recent->size ||
			recent->version != space->version) &&
	    !find_mapping(postponer, space, record, recent))
		return false;
	if (PD_UNLIKELY(!recent->is_usable))
		return false;
	uint64_t place = (uint64_t)recent->part << OFFSET_BITS | (sample->ip - recent->start);

	pd_key_sums_add(&postponer->sums, place << GROUP_BITS | known->group, sample->period,
			postponer->lookup->options->crew);
	return true;
}

static void count_kept(struct pd_postponer *postponer, size_t samples)
{
	postponer->kept += samples;
	if (PD_UNLIKELY(postponer->kept >= MOST_KEPT || postponer->sums.least_keys >= MOST_KEYS ||
			postponer->groups.count == 1 << GROUP_BITS ||
			postponer->parts.count == 1 << PART_BITS))
		give_all(postponer);
}

bool pd_postponer_is_behind(const struct pd_postponer *postponer)
{
	return postponer->next_piece < postponer->stretch->pieces.count;
}

/* Takes samples off the stretch for as long as they can be kept. */
static struct pd_tally keep_stretch(struct pd_postponer *postponer)
{
	struct pd_tally kept = { 0 };

	PD_EACH (piece, postponer->stretch->pieces) {
		struct pd_text rest = pd_raw_samples_bytes(*piece), sample;

		for (; rest.length; rest = pd_text_after(rest, sample.length)) {
			sample = pd_first_sample(rest);
			struct pd_record *record = pd_stretch_decode(&postponer->decoder, sample);

			if (PD_UNLIKELY(!record || !keep(postponer, record))) {
				postponer->next_piece = piece - postponer->stretch->pieces.items;
				*piece = pd_sample_of_piece(*piece, rest);
				return kept;
			}
			pd_tally_add(&kept, (struct pd_tally){ 1, record->sample.period });
		}
	}
	postponer->next_piece = postponer->stretch->pieces.count;
	return kept;
}

/* A faster way to keep the samples that follow, up to a record of another kind. */
static void keep_following(struct pd_postponer *postponer, struct pd_stage *inputs)
{
	struct pd_stage *reader = inputs->earlier ? NULL : pd_inputs_bare_reader(inputs);

	if (!reader || pd_postponer_is_behind(postponer))
		return;
	pd_stretch_gather(reader, postponer->stretch, STRETCH_SIZE);
	if (postponer->stretch->size)
		pd_stretch_decoder_start(&postponer->decoder, reader, postponer->input);
	struct pd_tally kept = keep_stretch(postponer);

	pd_inputs_count(inputs, kept);
	postponer->in_a_row += kept.samples;
	count_kept(postponer, kept.samples);
}

/* What is left of the stretch comes first, so its reader is still the one in use. */
static struct pd_record *read_on(struct pd_postponer *postponer, struct pd_stage *earlier)
{
	if (PD_UNLIKELY(pd_postponer_is_behind(postponer))) {
		struct pd_raw_samples *piece =
			&postponer->stretch->pieces.items[postponer->next_piece];
		struct pd_text rest = pd_raw_samples_bytes(*piece), sample = pd_first_sample(rest);

		pd_stretch_give_back(pd_inputs_bare_reader(earlier),
				     pd_sample_of_piece(*piece, sample));
		*piece = pd_sample_of_piece(*piece, pd_text_after(rest, sample.length));
		postponer->next_piece += !piece->size;
	}
	return earlier->next(earlier);
}

/* A pipe may go on for long, and its binaries be overwritten meanwhile. */
static void start_input(struct pd_postponer *postponer, const struct pd_input *input)
{
	/* The symbols that the last input needed have been loaded, and this one is likely alike. */
	bool may_pay = !postponer->input || postponer->in_short_rows >= FEWEST_WORTH_IT;

	postponer->input = input;
	postponer->in_short_rows = 0;
	postponer->most_in_a_row =
		may_pay && pd_is_long_input(pd_machine_origin(input->machine)) ? MOST_IN_A_ROW : 0;
}

static void note_record(struct pd_postponer *postponer, const struct pd_record *record)
{
	postponer->in_short_rows += PD_MIN(postponer->in_a_row, (size_t)MOST_IN_A_ROW);
	postponer->in_a_row = 0;
	if (record->kind != PD_MMAP)
		forget_threads(postponer);
	if (record->kind != PD_START && record->kind != PD_END &&
	    postponer->sweeps == postponer->lookup->names->sweeps)
		return;
	give_all(postponer);
	postponer->sweeps = postponer->lookup->names->sweeps;
	if (record->kind == PD_START)
		start_input(postponer, record->input);
}

struct pd_record *pd_postponer_next(struct pd_postponer *postponer, struct pd_stage *earlier)
{
	struct pd_record *record;

	while ((record = read_on(postponer, earlier)) && record->kind == PD_SAMPLE) {
		if (postponer->in_a_row++ < postponer->most_in_a_row && pd_is_as_recorded(record) &&
		    record->sample.count == 1 && keep(postponer, record)) {
			count_kept(postponer, 1);
			keep_following(postponer, earlier);
			continue;
		}
		count_kept(postponer, 0); /* it may have filled a table all the same */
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
