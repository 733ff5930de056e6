#include "stream/spans/spans.h"

#include "base/cursor.h"
#include "model/machine/machine.h"
#include "stream/outbox.h"
#include "stream/resolve/resolver.h"
#include "stream/spans/beginnings.h"
#include "stream/spans/call_names.h"
#include "stream/spans/joined_fields.h"
#include "stream/spans/pairing_key.h"
#include "stream/spans/roles.h"
#include "stream/spans/whole_calls.h"

#include <inttypes.h>

enum {
	MOST_MEBIBYTES = 32 /* of beginnings */
};

enum miss {
	NO_END,
	NO_BEGINNING,
	ACROSS_LOSS,
	NO_ROOM,
	UNFIT,
	IN_DOUBT,
	MISSES,
};

struct event {
	bool is_known, begins, ends;
	struct pd_call_role role;
	pd_name details;
	struct pd_text addresses; /* among those details */
};

/* Gives a resolver the one record that it is handed. */
struct hand {
	struct pd_stage stage;
	struct pd_record *record;
};

struct spans {
	struct pd_stage stage;
	struct pd_choice *from, *to;
	struct pd_pairing_key by;
	PD_VEC(struct event) events; /* by name */
	struct pd_beginnings open;
	struct pd_call_names calls;
	/* For beginnings whose maps may be gone by their end, when a later command sees them. */
	struct pd_stage *resolver;
	struct pd_symbol_options symbols;
	struct hand *hand;
	struct pd_outbox outbox;
	struct pd_record *waiting; /* behind the outbox */
	struct pd_joined_fields fields;
	struct pd_kept_sample held;         /* the span, while its end becomes a beginning */
	struct pd_whole_calls *whole_calls; /* or NULL */
	pd_name name;
	bool is_declared, saw_any;
	uint64_t misses[MISSES];
	struct pd_names *names;
	struct pd_diag *diag;
};

static struct pd_record *hand_over(struct pd_stage *stage)
{
	return ((struct hand *)stage)->record;
}

static void resolve(struct spans *spans, struct pd_record *record)
{
	spans->hand->record = record;
	spans->resolver->next(spans->resolver);
}

static __attribute__((noinline)) const struct event *learn_event(struct spans *spans, pd_name name,
								 pd_name details)
{
	struct event *event = PD_SLOT(spans->events, name);

	if (!event->is_known) {
		struct pd_call_role role = pd_call_role_of(spans->names, name);

		*event = (struct event){
			.is_known = true,
			.begins = spans->from ? pd_choice_has_name(spans->from, name)
					      : role.kind && !role.is_return,
			.ends = spans->to ? pd_choice_has_name(spans->to, name)
					  : role.kind && role.is_return,
			.role = role,
		};
		spans->saw_any |= event->begins || event->ends;
	}
	event->details = details;
	event->addresses = pd_event_detail(pd_name_text(spans->names, details), PD_EVENT_ADDRESSES);
	return event;
}

static inline const struct event *event_of(struct spans *spans, const struct pd_record *record)
{
	pd_name name = record->sample.event, details = pd_details_of_event(record);
	const struct event *event = name < spans->events.count ? &spans->events.items[name] : NULL;

	return PD_LIKELY(event && event->is_known && event->details == details)
		       ? event
		       : learn_event(spans, name, details);
}

/* A thread is in one system call at a time, so the kind stands for the name. Never 0. */
static uint64_t key_in_thread(int32_t tid, enum pd_call_kind kind, pd_name probe)
{
	return (uint64_t)(uint32_t)tid << 32 | (kind + probe);
}

static uint64_t stack_key(int32_t tid)
{
	return key_in_thread(tid, PD_PROBED_CALL, PD_NONE);
}

static struct pd_beginning *open_system_call(struct spans *spans, int32_t tid,
					     enum pd_call_kind kind)
{
	return pd_newest_beginning(&spans->open, PD_OF_KEY, key_in_thread(tid, kind, PD_NONE));
}

/* `beginning` may be NULL. */
static void give_up(struct spans *spans, struct pd_beginning *beginning, enum miss why)
{
	if (!beginning)
		return;
	spans->misses[why] += !beginning->is_timed;
	spans->misses[IN_DOUBT] += beginning->was_passed_over && why == NO_END;
	pd_beginnings_remove(&spans->open, beginning);
}

static void give_up_all(struct spans *spans, enum miss why)
{
	while (spans->open.oldest_of_all)
		give_up(spans, spans->open.oldest_of_all, why);
}

/* A system call outlives the program that made it, if it is execve. */
static void leave_program(struct spans *spans, const struct pd_record *record)
{
	struct pd_beginning *call;

	pd_call_names_forget(&spans->calls, record->tid);
	if (spans->from)
		return;
	while ((call = pd_newest_beginning(&spans->open, PD_OF_THREAD, stack_key(record->tid))))
		give_up(spans, call, NO_END);
	if (record->kind == PD_EXEC)
		return;
	give_up(spans, open_system_call(spans, record->tid, PD_RAW_SYSTEM_CALL), NO_END);
	give_up(spans, open_system_call(spans, record->tid, PD_NAMED_SYSTEM_CALL), NO_END);
}

static enum pd_call_abi abi_of(const struct spans *spans, const struct pd_record *record)
{
	return pd_call_abi_of(pd_name_text(
		spans->names,
		spans->calls.given_arch ?: pd_machine_origin(record->input->machine)->arch));
}

/* 0 if it was not recorded. */
static __attribute__((noinline)) uint64_t stack_pointer_of(const struct spans *spans,
							   const struct pd_record *record)
{
	/* In perf's numbering. */
	static const uint8_t numbers[] = { [PD_CALLS_X86_64] = 7,
					   [PD_CALLS_I386] = 7,
					   [PD_CALLS_AARCH64] = 31,
					   [PD_CALLS_ARM] = 13 };
	const struct pd_user_state *user = &record->sample.stack.user;

	if (!user->abi || record->sample.mode == PD_MODE_KERNEL)
		return 0;
	enum pd_call_abi abi = abi_of(spans, record);
	uint64_t bit = abi == PD_CALLS_UNKNOWN ? 0 : UINT64_C(1) << numbers[abi];
	size_t at = sizeof(uint64_t) * __builtin_popcountll(user->register_mask & (bit - 1));

	return user->register_mask & bit ? PD_LOAD(uint64_t, user->registers.bytes + at) : 0;
}

static void begin(struct spans *spans, struct pd_record *record, struct pd_call_role role,
		  uint64_t key)
{
	bool nests = role.kind == PD_PROBED_CALL && !role.is_return;
	bool is_raw = role.kind == PD_RAW_SYSTEM_CALL && !role.is_return;
	uint64_t number = is_raw ? pd_call_number(&record->sample) : 0;
	uint64_t stack_pointer = nests && !spans->from ? stack_pointer_of(spans, record) : 0;
	pd_name call = is_raw                         ? pd_call_name(&spans->calls, record, number)
		       : role.kind && !role.is_return ? role.call
						      : record->sample.event;

	if (!nests && spans->open.oldest_of_all)
		give_up(spans, pd_newest_beginning(&spans->open, PD_OF_KEY, key), NO_END);
	while (spans->open.bytes > (size_t)MOST_MEBIBYTES << 20)
		give_up(spans, spans->open.oldest_of_all, NO_ROOM);
	if (PD_UNLIKELY(spans->from || pd_call_is_exec(&spans->calls, call)))
		resolve(spans, record);
	if (PD_UNLIKELY(pd_call_is_exec(&spans->calls,
					call))) /* perf script does not show the exec itself */
		pd_call_names_forget(&spans->calls, record->tid);
	struct pd_beginning *added =
		pd_beginnings_add(&spans->open, record, key,
				  nests && !spans->from ? stack_key(record->tid) : 0, spans->names);

	added->call = call;
	added->number = number;
	added->stack_pointer = stack_pointer;
}

/* The call that returns. Those made inside it were left by longjmp or an exception. */
static __attribute__((noinline)) struct pd_beginning *
unwind(struct spans *spans, const struct pd_record *end, uint64_t key)
{
	struct pd_beginning *call = pd_newest_beginning(&spans->open, PD_OF_KEY, key);
	uint64_t after = stack_pointer_of(spans, end);
	/* On x86, a return pops its address. */
	uint64_t lowest = after && abi_of(spans, end) <= PD_CALLS_I386 ? after - 8 : after;

	while (call && call->stack_pointer && call->stack_pointer < lowest) {
		give_up(spans, call, NO_END);
		call = pd_newest_beginning(&spans->open, PD_OF_KEY, key);
	}
	if (!call || (after && call->stack_pointer > after))
		return NULL;
	while (call->newer[PD_OF_THREAD])
		give_up(spans, call->newer[PD_OF_THREAD], NO_END);
	if (!after && call->older[PD_OF_KEY])
		call->older[PD_OF_KEY]->was_passed_over = true;
	return call;
}

/* The number changes when execve starts a program of another width, and sigreturn loses it. */
static bool ends_system_call(const struct spans *spans, const struct pd_beginning *call,
			     const struct pd_record *end, struct pd_call_role role)
{
	if (role.kind == PD_NAMED_SYSTEM_CALL)
		return call->call == role.call || (pd_call_is_exec(&spans->calls, call->call) &&
						   pd_call_is_exec(&spans->calls, role.call));
	uint64_t number = pd_call_number(&end->sample);

	return number == call->number || pd_call_is_exec(&spans->calls, call->call) ||
	       (number == PD_NO_CALL_NUMBER &&
		pd_text_ends(pd_name_text(spans->names, call->call), PD_TEXT("sigreturn")));
}

static struct pd_beginning *beginning_of(struct spans *spans, const struct pd_record *end,
					 struct pd_call_role role, uint64_t key)
{
	if (!spans->from && role.kind == PD_PROBED_CALL)
		return unwind(spans, end, key);
	struct pd_beginning *call = pd_newest_beginning(&spans->open, PD_OF_KEY, key);

	if (spans->from || !call)
		return call;
	if (!ends_system_call(spans, call, end, role)) {
		give_up(spans, call, NO_END);
		return NULL;
	}
	if (spans->open.oldest_of_all == spans->open.newest_of_all)
		return call;
	struct pd_beginning *twin = open_system_call(
		spans, end->tid,
		role.kind == PD_RAW_SYSTEM_CALL ? PD_NAMED_SYSTEM_CALL : PD_RAW_SYSTEM_CALL);

	if (twin && !call->is_timed &&
	    (role.kind == PD_NAMED_SYSTEM_CALL || twin->call == call->call))
		twin->is_timed = true;
	return call;
}

static inline void make_span(const struct spans *spans, struct pd_record *beginning,
			     uint64_t end_time, struct pd_text fields)
{
	beginning->sample.extras = fields;
	beginning->sample.event = spans->name;
	beginning->sample.period = end_time - beginning->time;
	beginning->sample.is_total = false;
	beginning->time = end_time;
}

/* NULL if there is no span to give. */
static struct pd_record *finish(struct spans *spans, const struct pd_record *end,
				const struct event *event, uint64_t key)
{
	struct pd_beginning *beginning = beginning_of(spans, end, event->role, key);

	if (!beginning || end->time < beginning->kept.record.time) {
		spans->misses[NO_BEGINNING] += !event->begins;
		return NULL;
	}
	pd_beginnings_remove(&spans->open, beginning);
	if (beginning->is_timed)
		return NULL;
	struct pd_record *span = &beginning->kept.record;
	struct pd_span_side first = { span->sample.extras,
				      spans->events.items[span->sample.event].addresses };
	struct pd_span_side last = { end->sample.extras, event->addresses };

	make_span(spans, span, end->time,
		  pd_join_fields(&spans->fields, pd_name_field(spans->names, beginning->call),
				 &first, &last, event->role.kind));
	/* A stack pointer with nothing to unwind has done its job. */
	if (beginning->stack_pointer &&
	    span->sample.stack.user.registers.length == sizeof(uint64_t) &&
	    !span->sample.stack.user.stack.length)
		span->sample.stack.user = (struct pd_user_state){ 0 };
	return span;
}

PD_INLINE uint64_t key_of(struct spans *spans, const struct pd_record *record,
			  struct pd_call_role role, bool is_end)
{
	if (record->time == PD_NO_TIME || record->sample.count != 1)
		return 0;
	if (spans->from)
		return pd_pairing_key_of(&spans->by, record, is_end);
	/* A larger period means that others were skipped, which may be this one's partner. */
	return record->tid == PD_NO_ID || record->sample.period > 1
		       ? 0
		       : key_in_thread(record->tid, role.kind, role.probe);
}

static struct pd_record *take_sample(struct spans *spans, struct pd_record *record)
{
	const struct event *event = event_of(spans, record);
	struct pd_record *span = NULL;
	uint64_t key = 0;

	if (!event->begins && !event->ends)
		return record;
	if (event->ends && (key = key_of(spans, record, event->role, true)))
		span = finish(spans, record, event, key);
	if (event->begins && (key = key_of(spans, record, event->role, false))) {
		if (span) {
			pd_keep_sample(&spans->held, span, spans->names);
			span = &spans->held.record;
		}
		begin(spans, record, event->role, key);
	}
	spans->misses[UNFIT] += key ? 0 : record->sample.count;
	return span;
}

static inline struct pd_record *take_whole_call(struct spans *spans,
						const struct pd_whole_call *call)
{
	if (spans->open.oldest_of_all)
		give_up(spans, open_system_call(spans, call->entry->tid, PD_RAW_SYSTEM_CALL),
			NO_END);
	make_span(spans, call->entry, call->end_time, call->fields);
	return call->entry;
}

/* A count for one event, under no thread, is about that event alone. */
static bool may_hide_ends(struct spans *spans, const struct pd_record *lost)
{
	const struct event *event = PD_SLOT(spans->events, lost->absent.event);

	return lost->tid >= 0 || !event->is_known || event->begins || event->ends;
}

static __attribute__((noinline)) void take_other(struct spans *spans, struct pd_record *record)
{
	pd_call_names_unsettle(&spans->calls);
	resolve(spans, record);
	if (spans->whole_calls && (record->kind == PD_START || record->kind == PD_EVENT))
		pd_whole_calls_forget_events(spans->whole_calls);
	if (record->kind == PD_START) {
		give_up_all(spans, NO_END);
		pd_map_release(&spans->calls.widths);
		spans->is_declared = false;
	} else if (record->kind == PD_LOST && may_hide_ends(spans, record)) {
		give_up_all(spans, ACROSS_LOSS);
	} else if (record->kind == PD_EXEC || record->kind == PD_EXIT || record->kind == PD_FORK) {
		leave_program(spans, record);
	} else if (record->kind == PD_MMAP) {
		pd_call_names_forget(&spans->calls, record->tid);
	}
}

static __attribute__((noinline)) void say_findings(struct spans *spans)
{
	static const struct {
		enum pd_level level;
		char text[168];
	} findings[MISSES] = {
		[NO_END] = { PD_WARNING, "beginnings with no end" },
		[NO_BEGINNING] = { PD_WARNING, "ends with no beginning" },
		[ACROSS_LOSS] = { PD_WARNING,
				  "beginnings left out, as their ends may be among the lost samples" },
		[NO_ROOM] = { PD_LOSS,
			      "beginnings left out, as too many were waiting for their ends" },
		[UNFIT] = { PD_LOSS,
			    "samples left out, as each stands for several samples, or has no "
			    "time or no field to pair by" },
		[IN_DOUBT] = { PD_WARNING,
			       "calls with no return, during which their function was called again, so that its spans may be wrongly paired (record the stack pointer to be sure)" },
	};

	give_up_all(spans, NO_END);
	resolve(spans, NULL);
	for (size_t i = 0; i < MISSES; i++)
		if (spans->misses[i])
			pd_say(spans->diag, findings[i].level, "%s: %" PRIu64, findings[i].text,
			       spans->misses[i]);
	pd_call_names_say(&spans->calls, spans->diag);
	if (spans->from) {
		pd_choice_say_unmatched(spans->from, PD_LOSS);
		pd_choice_say_unmatched(spans->to, PD_LOSS);
		pd_pairing_key_say_absent(&spans->by, spans->diag);
	} else if (!spans->saw_any) {
		pd_say(spans->diag, PD_WARNING,
		       "no sample is of a system call or a probe; record -e 'raw_syscalls:*', or "
		       "give --from and --to");
	}
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct spans *spans = (struct spans *)stage;
	struct pd_record *record;

	for (;;) {
		const struct pd_whole_call *call =
			spans->whole_calls && !spans->waiting
				? pd_whole_calls_next(spans->whole_calls, stage->earlier)
				: NULL;

		if (call)
			return take_whole_call(spans, call);
		if (!(record = PD_MOVE(spans->waiting) ?: stage->earlier->next(stage->earlier)))
			break;
		if (PD_UNLIKELY(!spans->is_declared) &&
		    (record->kind == PD_EVENT || record->kind == PD_SAMPLE)) {
			spans->is_declared = true;
			spans->waiting = record;
			spans->outbox.records.count = 0;
			record = pd_outbox_declare(&spans->outbox, spans->name);
			record->input = spans->waiting->input;
			return record;
		}
		if (record->kind != PD_SAMPLE) {
			take_other(spans, record);
			return record;
		}
		if ((record = take_sample(spans, record)))
			return record;
	}
	if (!spans->diag->failed)
		say_findings(spans);
	return NULL;
}

static void release(struct pd_stage *stage)
{
	struct spans *spans = (struct spans *)stage;

	pd_choice_cleanup(&spans->from);
	pd_choice_cleanup(&spans->to);
	pd_stage_cleanup(&spans->resolver);
	pd_whole_calls_cleanup(&spans->whole_calls);
	pd_pairing_key_release(&spans->by);
	pd_beginnings_release(&spans->open);
	pd_call_names_release(&spans->calls);
	pd_kept_sample_release(&spans->held);
	pd_joined_fields_release(&spans->fields);
	free(spans->events.items);
	free(spans->outbox.records.items);
}

struct pd_stage *pd_spans_new(const struct pd_span_options *options,
			      const struct pd_symbol_options *symbols, struct pd_names *names,
			      struct pd_diag *diag)
{
	if (!options->is_wanted)
		return NULL;
	struct spans *spans = PD_NEW(spans);
	PD_AUTO(pd_stage) stage = &spans->stage;

	*spans = (struct spans){
		.stage = { .next = next, .release = release },
		.calls = pd_call_names_for(options->arch, names),
		.symbols = *symbols,
		.name = pd_intern(names, PD_TEXT(PD_SPAN)),
		.names = names,
		.diag = diag,
	};
	spans->symbols.crew =
		NULL; /* it seldom looks anything up, so reading ahead would not pay */
	spans->resolver = pd_resolver_new(&spans->symbols, PD_NEED_NAMES, names, diag);
	if (!spans->resolver ||
	    !pd_choice_new(&spans->from, PD_CHOOSE_EVENTS, "--from", &options->from, false, names,
			   diag) ||
	    !pd_choice_new(&spans->to, PD_CHOOSE_EVENTS, "--to", &options->to, false, names,
			   diag) ||
	    !pd_pairing_key_init(&spans->by, &options->by, names, diag))
		return NULL;
	if (options->arch && pd_call_abi_of(pd_text_of(options->arch)) == PD_CALLS_UNKNOWN) {
		pd_fail_usage(diag, "--arch: '%s' is not x86_64, i386, aarch64 or arm",
			      options->arch);
		return NULL;
	}
	spans->hand = PD_NEW(hand);
	spans->hand->stage.next = hand_over;
	spans->resolver->earlier = &spans->hand->stage;
	stage->needs = PD_NEED_EXTRAS | PD_NEED_FRAMES | spans->by.needs;
	return PD_MOVE(stage);
}

void pd_spans_look_ahead(struct pd_stage *stage, struct pd_stage *inputs)
{
	struct spans *spans = (struct spans *)stage;

	if (!spans->from)
		spans->whole_calls = pd_whole_calls_new(inputs, &spans->calls);
}
