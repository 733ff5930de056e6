#include "stream/spans/whole_calls.h"

#include "format/perfdata/stretch.h"
#include "format/perfdata/tracepoint.h"
#include "stream/inputs.h"
#include "stream/spans/joined_fields.h"

enum {
	STRETCH_SIZE = 64 << 10, /* it is gone through twice, so it should stay in the cache */
	THREAD_SLOTS = 1024,
	RECENT_CALLS = 256,
	ENTRY_SIZE = 7 * PD_WORD, /* the call's number and six arguments */
	EXIT_SIZE = 2 * PD_WORD,  /* its number and its result */
};

struct side {
	const struct pd_event *event;
	size_t fields_at; /* in a payload */
};

/* Programs repeat their calls, so the text of an entry's fields can often be used again. */
struct recent_call {
	char entry[ENTRY_SIZE];
	pd_name name;
	struct pd_buf fields; /* up to the result, for which it has room */
};

/* A sample of the stretch. */
struct step {
	const char *bytes;
	uint16_t size;
	bool is_postponed;  /* until its exit */
	uint32_t piece;     /* of the stretch */
	struct step *entry; /* of an exit, if it was found */
};

struct pd_whole_calls {
	struct pd_stage *inputs, *reader;
	struct pd_call_names *calls;
	bool knows_events;
	struct side entry, exit; /* the first has no event if the short cut does not apply */
	struct pd_stretch *stretch;
	PD_VEC(struct step) steps;
	struct step *next, *end;
	uint64_t skipped; /* samples that `inputs` has not seen; each has the period 1 */
	struct open_entry {
		int32_t tid;
		uint64_t stretch;
		struct step *step;
	} open[THREAD_SLOTS];
	uint64_t stretches;
	struct pd_record record; /* of the last entry */
	bool has_names; /* `record` has a comm and a path, which hold throughout a stretch */
	char place[2 * PD_WORD]; /* its ip, pid and tid, as recorded */
	struct pd_whole_call call;
	struct recent_call recent[RECENT_CALLS];
};

struct pd_whole_calls *pd_whole_calls_new(struct pd_stage *inputs, struct pd_call_names *calls)
{
	struct pd_whole_calls *whole = PD_NEW(pd_whole_calls);

	whole->inputs = inputs;
	whole->calls = calls;
	whole->record = pd_record_of(PD_SAMPLE);
	whole->record.is_edited = true;
	whole->call.entry = &whole->record;
	whole->stretch = PD_NEW(pd_stretch);
	whole->stretch->must_be_in_order = true;
	return whole;
}

void pd_whole_calls_free(struct pd_whole_calls *whole)
{
	for (size_t i = 0; i < RECENT_CALLS; i++)
		pd_buf_release(&whole->recent[i].fields);
	pd_stretch_free(whole->stretch);
	free(whole->steps.items);
	free(whole);
}

void pd_whole_calls_forget_events(struct pd_whole_calls *whole)
{
	whole->knows_events = false;
}

/* It has no event unless the samples hold the usual fields, and nothing else that lines show. */
static struct side side_of(const struct pd_event *event, const char *second_field, size_t size)
{
	const struct pd_trace_field *fields =
		event->tracepoint ? pd_tracepoint_plain_fields(event->tracepoint, 2) : NULL;

	if (!fields || !event->has_usual_head || !event->period_at || !event->has_payload_last ||
	    !pd_text_is(fields[0].name, "id") || !pd_text_is(fields[1].name, second_field) ||
	    fields[0].size != PD_WORD || fields[0].item_size != PD_WORD ||
	    fields[1].offset != fields[0].offset + PD_WORD || fields[1].size != size - PD_WORD ||
	    fields[1].item_size != PD_WORD || fields[1].is_signed != (size == EXIT_SIZE))
		return (struct side){ 0 };
	return (struct side){ event, fields[0].offset };
}

/*
 * A call that several events record has to be seen by the stage, which counts it once. Samples
 * whose callers come later are held back by the reader, and so are not in their places in a
 * stretch.
 */
static void learn_events(struct pd_whole_calls *whole, const struct pd_events *events)
{
	size_t of_calls = 0;
	bool defers = false;

	whole->knows_events = true;
	whole->entry = whole->exit = (struct side){ 0 };
	for (size_t i = 0; i < RECENT_CALLS; i++)
		whole->recent[i].name = PD_NONE;
	PD_EACH (event, events->list) {
		struct pd_call_role role = pd_call_role_of(whole->calls->names, (*event)->name);

		defers |= pd_attr_defers_chains(&(*event)->attr);
		of_calls += role.kind == PD_RAW_SYSTEM_CALL || role.kind == PD_NAMED_SYSTEM_CALL;
		if (role.kind == PD_RAW_SYSTEM_CALL && role.is_return)
			whole->exit = side_of(*event, "ret", EXIT_SIZE);
		else if (role.kind == PD_RAW_SYSTEM_CALL)
			whole->entry = side_of(*event, "args", ENTRY_SIZE);
	}
	if (of_calls != 2 || defers || !whole->exit.event)
		whole->entry.event = NULL;
}

static inline struct pd_text bytes_of(const struct step *step)
{
	return (struct pd_text){ step->bytes, step->size };
}

/* Threads that share a slot merely go the usual way. */
static void list_steps(struct pd_whole_calls *whole, struct pd_events events)
{
	const struct pd_event *entry = whole->entry.event, *exit = whole->exit.event;
	uint64_t stretch = ++whole->stretches;

	PD_RESERVE(whole->steps, whole->stretch->size / sizeof(struct perf_event_header));
	struct step *step = whole->next = whole->steps.items;

	for (uint32_t piece = 0; piece < whole->stretch->pieces.count; piece++) {
		struct pd_text rest = pd_raw_samples_bytes(whole->stretch->pieces.items[piece]),
			       bytes;

		for (; rest.length; rest = pd_text_after(rest, bytes.length), step++) {
			bytes = pd_first_sample(rest);
			const struct pd_event *event = pd_event_of_sample(&events, bytes, false);

			*step = (struct step){ bytes.bytes, bytes.length, .piece = piece };
			if ((event != entry && event != exit) || bytes.length < event->fixed_size)
				continue;
			int32_t tid = PD_LOAD(int32_t, bytes.bytes + event->tid_at + sizeof(tid));
			struct open_entry *open = &whole->open[(uint32_t)tid % THREAD_SLOTS];

			if (event == entry) {
				*open = (struct open_entry){ tid, stretch, step };
			} else if (open->stretch == stretch && open->tid == tid && open->step) {
				step->entry = PD_MOVE(open->step);
				step->entry->is_postponed = true;
			}
		}
	}
	whole->end = step;
}

static __attribute__((noinline)) bool look_ahead(struct pd_whole_calls *whole)
{
	if (whole->skipped)
		pd_inputs_count(whole->inputs, (struct pd_tally){ whole->skipped, whole->skipped });
	whole->skipped = 0;
	whole->has_names = false;
	if ((whole->knows_events && !whole->entry.event) ||
	    !(whole->reader = pd_inputs_bare_reader(whole->inputs)) ||
	    !pd_stretch_may_gather(whole->reader))
		return false;
	if (!whole->knows_events)
		learn_events(whole, pd_stretch_events(whole->reader));
	if (!whole->entry.event)
		return false;
	pd_stretch_gather(whole->reader, whole->stretch, STRETCH_SIZE);
	list_steps(whole, *pd_stretch_events(whole->reader));
	return whole->next < whole->end;
}

/* NULL unless the sample is sound, stands for one hit and has `size` bytes of fields. */
PD_INLINE const char *fields_of(struct side side, struct pd_text sample, size_t size,
				struct pd_text *chain)
{
	struct pd_text payload;

	if (!pd_find_last_payload(side.event, sample, chain, &payload) ||
	    payload.length < side.fields_at + size || pd_chain_is_deferred(*chain) ||
	    PD_LOAD(uint64_t, sample.bytes + side.event->period_at) != 1)
		return NULL;
	return payload.bytes + side.fields_at;
}

static __attribute__((noinline)) void spell_entry(const struct pd_whole_calls *whole,
						  struct recent_call *recent, pd_name name,
						  const char *entry)
{
	struct pd_buf *out = &recent->fields;
	size_t at = whole->entry.fields_at;

	out->length = 0;
	pd_put_text(out, PD_CALL_LABEL);
	pd_put_with_slack(out, pd_name_field(whole->calls->names, name));
	pd_put_tracepoint(out, whole->entry.event->tracepoint,
			  (struct pd_text){ entry - at, at + ENTRY_SIZE });
	pd_put_text(out, PD_TEXT("\tf.ret="));
	pd_buf_room(out, PD_LONGEST_NUMBER + PD_SLACK);
	memcpy(recent->entry, entry, ENTRY_SIZE);
	recent->name = name;
}

static inline bool is_repeated(const struct recent_call *recent, pd_name name, const char *entry)
{
	uint64_t differences = recent->name ^ name;

#pragma GCC unroll 7
	for (size_t at = 0; at < ENTRY_SIZE; at += PD_WORD)
		differences |=
			PD_LOAD(uint64_t, recent->entry + at) ^ PD_LOAD(uint64_t, entry + at);
	return !differences;
}

/* False if the two need the stage's attention. */
static inline bool join(struct pd_whole_calls *whole, struct pd_text first, struct pd_text last,
			struct pd_text *chain)
{
	const struct pd_event *event = whole->entry.event;
	struct pd_text unused_chain;
	const char *entry = fields_of(whole->entry, first, ENTRY_SIZE, chain);
	const char *exit = fields_of(whole->exit, last, EXIT_SIZE, &unused_chain);

	if (PD_UNLIKELY(!entry || !exit))
		return false;
	uint64_t number = PD_LOAD(uint64_t, entry);
	uint64_t end_time = PD_LOAD(uint64_t, last.bytes + whole->exit.event->time_at);
	int32_t tid = PD_LOAD(int32_t, first.bytes + event->tid_at + sizeof(tid));
	pd_name name = pd_settled_call_name(whole->calls, tid, number);

	if (PD_UNLIKELY(!name || pd_call_is_exec(whole->calls, name) || tid == PD_NO_ID ||
			number != PD_LOAD(uint64_t, exit) || end_time == PD_NO_TIME ||
			end_time < PD_LOAD(uint64_t, first.bytes + event->time_at)))
		return false;
	/* The first argument is usually a descriptor. */
	uint64_t place = number + 61 * (PD_LOAD(uint64_t, entry + PD_WORD) + (uint32_t)tid);
	struct recent_call *recent = &whole->recent[place % RECENT_CALLS];

	if (!is_repeated(recent, name, entry))
		spell_entry(whole, recent, name, entry);
	char *start = recent->fields.bytes;
	char *end =
		pd_write_signed(start + recent->fields.length, PD_LOAD(int64_t, exit + PD_WORD));

	whole->call.end_time = end_time;
	whole->call.fields = (struct pd_text){ start, end - start };
	return true;
}

/* An entry at the same place in the same thread as the last needs no look-up. */
static inline void take_entry(struct pd_whole_calls *whole, struct pd_text entry,
			      struct pd_text chain, struct pd_stage *earlier)
{
	struct pd_record *record = &whole->record;
	const struct pd_event *event = whole->entry.event;

	if (whole->has_names && !chain.length &&
	    !memcmp(entry.bytes + event->ip_at, whole->place, sizeof(whole->place)) &&
	    pd_mode_of_misc(pd_header_of(entry).misc) == record->sample.mode) {
		record->time = PD_LOAD(uint64_t, entry.bytes + event->time_at);
		record->cpu = pd_cpu_of_sample(event, entry);
		whole->skipped += 2;
		return;
	}
	pd_decode_head(event, entry, record);
	record->sample.stack.chain = chain;
	pd_stretch_give_decoded(whole->reader, record);
	earlier->next(earlier);
	memcpy(whole->place, entry.bytes + event->ip_at, sizeof(whole->place));
	whole->has_names = !chain.length;
	whole->skipped++;
}

const struct pd_whole_call *pd_whole_calls_next(struct pd_whole_calls *whole,
						struct pd_stage *earlier)
{
	if (whole->next == whole->end && !look_ahead(whole))
		return NULL;
	struct step *step = whole->next;
	struct pd_text chain;

	while (step->is_postponed)
		step++;
	whole->next = step + 1;
	/* The next stretch probably lies here, and gathering it would only wait for memory. */
#pragma GCC unroll 4
	for (size_t line = 0; line < 4; line++)
		__builtin_prefetch(step->bytes + 2 * STRETCH_SIZE + 64 * line, 0, 2);
	if (PD_LIKELY(step->entry && join(whole, bytes_of(step->entry), bytes_of(step), &chain))) {
		take_entry(whole, bytes_of(step->entry), chain, earlier);
		return &whole->call;
	}
	if (step->entry) {
		whole->next = step;
		step = PD_MOVE(step->entry);
	}
	pd_stretch_give_back(
		whole->reader,
		pd_sample_of_piece(whole->stretch->pieces.items[step->piece], bytes_of(step)));
	return NULL;
}
