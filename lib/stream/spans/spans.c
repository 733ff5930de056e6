#include "stream/spans/spans.h"

#include "stream/outbox.h"
#include "stream/resolve/resolver.h"
#include "stream/spans/joined_fields.h"
#include "stream/spans/pairing.h"
#include "stream/spans/pairing_key.h"
#include "stream/spans/whole_calls.h"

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
	struct pd_pairing pairing;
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

static void begin(struct spans *spans, struct pd_record *record, struct pd_call_role role,
		  uint64_t key)
{
	struct pd_call call = pd_call_begun_by(&spans->pairing, record, role);

	if (PD_UNLIKELY(spans->from || pd_call_is_exec(&spans->pairing.calls, call.name)))
		resolve(spans, record);
	pd_pairing_begin(&spans->pairing, record, key, call);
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
	struct pd_beginning *beginning = pd_beginning_of(&spans->pairing, end, event->role, key);

	if (!beginning || end->time < beginning->kept.record.time) {
		spans->pairing.misses[PD_NO_BEGINNING] += !event->begins;
		return NULL;
	}
	pd_beginnings_remove(&spans->pairing.open, beginning);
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
		       : pd_key_in_thread(record->tid, role.kind, role.probe);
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
	spans->pairing.misses[PD_UNFIT] += key ? 0 : record->sample.count;
	return span;
}

static inline struct pd_record *take_whole_call(struct spans *spans,
						const struct pd_whole_call *call)
{
	if (spans->pairing.open.oldest_of_all)
		pd_give_up(
			&spans->pairing,
			pd_open_system_call(&spans->pairing, call->entry->tid, PD_RAW_SYSTEM_CALL),
			PD_NO_END);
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
	pd_call_names_unsettle(&spans->pairing.calls);
	resolve(spans, record);
	if (spans->whole_calls && (record->kind == PD_START || record->kind == PD_EVENT))
		pd_whole_calls_forget_events(spans->whole_calls);
	if (record->kind == PD_START) {
		pd_give_up_all(&spans->pairing, PD_NO_END);
		pd_map_release(&spans->pairing.calls.widths);
		spans->is_declared = false;
	} else if (record->kind == PD_LOST && may_hide_ends(spans, record)) {
		pd_give_up_all(&spans->pairing, PD_ACROSS_LOSS);
	} else if (record->kind == PD_EXEC || record->kind == PD_EXIT || record->kind == PD_FORK) {
		pd_pairing_leave_program(&spans->pairing, record);
	} else if (record->kind == PD_MMAP) {
		pd_call_names_forget(&spans->pairing.calls, record->tid);
	}
}

static __attribute__((noinline)) void say_findings(struct spans *spans)
{
	pd_give_up_all(&spans->pairing, PD_NO_END);
	resolve(spans, NULL);
	pd_pairing_say_findings(&spans->pairing, spans->diag);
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
	pd_pairing_release(&spans->pairing);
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
		.pairing.calls = pd_call_names_for(options->arch, names),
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
	spans->pairing.is_by_fields = spans->from;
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
		spans->whole_calls = pd_whole_calls_new(inputs, &spans->pairing.calls);
}
