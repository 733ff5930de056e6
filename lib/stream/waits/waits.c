#include "stream/waits/waits.h"

#include "stream/waits/threads.h"

/* What a sample of an event says about waiting. */
enum role {
	NOT_JUDGED,
	SHOWS_RUNNING,
	IS_THE_CLOCK,
	GIVES_STACK,      /* it is taken as its thread leaves a CPU */
	ONLY_GIVES_STACK, /* the same, and recorded for nothing else */
	IS_PERFS_WAIT,    /* of perf record --off-cpu */
	IS_WORKED_OUT,    /* by an earlier command */
};

enum source {
	NOT_WANTED,
	SWITCHES,
	PERFS_WAITS,
	EARLIER_COMMAND,
};

struct waits {
	struct pd_stage stage;
	unsigned asked_for; /* of every recording: PD_NEED_WAITS, PD_NEED_ANY_WAITS or neither */
	struct pd_outbox outbox;
	struct pd_followed_threads threads;
	struct pd_buf extras;
	bool has_ended;
	const char *input_name;
	struct pd_names *names;
	struct pd_diag *diag;

	PD_VEC(uint8_t) roles; /* by event, in this recording */
	struct recording {
		enum source source;
		bool is_ours, is_declared, has_clock, has_stacks, was_filtered;
		uint64_t end;
	} recording;
};

bool pd_asks_for_waits(const struct pd_record *record)
{
	return record->kind == PD_INFO && pd_text_is(record->info.key, PD_INFO_WAITS_FROM);
}

static enum role judge(struct waits *waits, struct pd_text name, struct pd_text details)
{
	struct pd_text stem = pd_event_stem(name);

	if (pd_text_is(name, PD_OFF_CPU) || pd_text_is(name, PD_WALL))
		return IS_WORKED_OUT;
	if (pd_text_is(stem, PD_WAIT_START))
		return ONLY_GIVES_STACK;
	if (pd_event_is_perfs_off_cpu(name))
		return IS_PERFS_WAIT;
	if (pd_text_is_among(stem, PD_TEXT("cs,context-switches,sched:sched_switch")) ||
	    pd_text_is(pd_event_detail(details, PD_EVENT_TRACEPOINT), "sched:sched_switch"))
		return GIVES_STACK;
	if (!pd_event_is_clock(name) || waits->recording.has_clock)
		return SHOWS_RUNNING;
	waits->recording.has_clock = true;
	return IS_THE_CLOCK;
}

static enum role role_of(struct waits *waits, pd_name event, struct pd_text details)
{
	uint8_t *role = PD_SLOT(waits->roles, event);

	if (PD_LIKELY(*role))
		return *role;
	*role = judge(waits, pd_name_text(waits->names, event), details);
	if (*role == IS_WORKED_OUT)
		waits->recording.source = EARLIER_COMMAND;
	else if (*role == IS_PERFS_WAIT && waits->recording.source == SWITCHES)
		waits->recording.source = PERFS_WAITS;
	return *role;
}

/* Ahead of the input's own events, so that -b knows in time that it cannot just copy them. */
static void declare(struct waits *waits)
{
	if (waits->recording.is_declared || waits->recording.source == EARLIER_COMMAND)
		return;
	waits->recording.is_declared = true;
	pd_outbox_declare(&waits->outbox, waits->threads.off_cpu);
	pd_outbox_declare(&waits->outbox, waits->threads.unsampled);
}

static void say_findings(const struct waits *waits)
{
	const struct recording *recording = &waits->recording;
	const struct pd_followed_threads *threads = &waits->threads;

	if (!threads->has_switches && !(waits->asked_for & PD_NEED_WAITS))
		return;
	if (!threads->has_switches)
		pd_say(waits->diag, PD_LOSS,
		       "%s: no waits can be computed, as there are no context-switch records; "
		       "record with pd-record --off-cpu, or perf record --switch-events -g -e "
		       "cpu-clock -e cs/period=1/",
		       waits->input_name);
	else if (recording->was_filtered)
		pd_say(waits->diag, PD_LOSS,
		       "%s: the waits were computed after a filter, so they include the time "
		       "that it removed, without stacks; give -e off-cpu or -e wall to the "
		       "first command",
		       waits->input_name);
	else if (threads->waited && !recording->has_stacks && !recording->is_ours)
		pd_say(waits->diag, PD_WARNING,
		       "%s: the waits have no stacks; to get them, record the event "
		       "cs/period=1/ too, as root",
		       waits->input_name);
	if (threads->in_doubt)
		pd_say(waits->diag, PD_WARNING,
		       "%s: %.3f s of the threads' time is uncertain: records were lost during "
		       "it, so several waits may appear as one, or a wait may have no stack",
		       waits->input_name, (double)threads->in_doubt / 1e9);
}

static void end_recording(struct waits *waits)
{
	struct pd_followed_threads *threads = &waits->threads;

	pd_follow_to_end(threads, waits->recording.end);
	if (waits->recording.source == SWITCHES && !waits->diag->failed)
		say_findings(waits);
	waits->recording = (struct recording){ 0 };
	waits->roles.count = threads->cpus.count = 0;
	threads->from = threads->waited = threads->in_doubt = threads->clock_period = 0;
	threads->has_comms = threads->has_switches = false;
}

/* Returns whether it was one of pd-record's notes, which are used up here. */
static bool take_note(struct waits *waits, const struct pd_record *record)
{
	struct pd_text value = record->info.value, item;
	uint64_t number = 0;

	if (pd_asks_for_waits(record)) {
		waits->recording.source = SWITCHES;
		waits->recording.is_ours = waits->threads.has_switches = true;
		pd_parse_scaled(value, 9, &waits->threads.from);
	} else if (pd_text_is(record->info.key, PD_INFO_WAITS_UNTIL)) {
		pd_parse_scaled(value, 9, &number);
		waits->recording.end = PD_MAX(waits->recording.end, number);
	} else if (pd_text_is(record->info.key, PD_INFO_WAITS_CPUS)) {
		while (pd_text_split(&value, ',', &item))
			if (pd_parse_decimal(item, &number) && number <= UINT16_MAX)
				*PD_SLOT(waits->threads.cpus, number) = true;
	} else {
		return false;
	}
	return true;
}

/* The period stays, since over many threads it is fair. */
static void note_excess(struct waits *waits, struct pd_record *record, uint64_t excess)
{
	if (!excess)
		return;
	*record = pd_record_to_edit(record);
	waits->extras.length = 0;
	pd_put_text(&waits->extras, PD_TEXT(PD_EXCESS "="));
	pd_put_decimal(&waits->extras, excess);
	pd_prepend_field(&record->sample, &waits->extras);
}

/* These three return whether the record is passed on. */

static bool take_sample(struct waits *waits, struct pd_record *record)
{
	enum role role = role_of(waits, record->sample.event, PD_TEXT(""));

	if (role == IS_PERFS_WAIT && waits->recording.source == PERFS_WAITS) {
		declare(waits);
		struct pd_record *wait = pd_outbox_add(&waits->outbox, pd_record_to_edit(record));

		wait->sample.event = waits->threads.off_cpu;
		pd_set_state(&wait->sample, PD_BLOCKED, &waits->extras);
	}
	if (waits->recording.source != SWITCHES || record->sample.is_total)
		return true;
	if (role == GIVES_STACK || role == ONLY_GIVES_STACK) {
		waits->recording.has_stacks = true;
		pd_follow_leaving(&waits->threads, record);
	} else {
		note_excess(waits, record,
			    pd_follow_sample(&waits->threads, record, role == IS_THE_CLOCK));
	}
	return role != ONLY_GIVES_STACK;
}

static bool take_other(struct waits *waits, struct pd_record *record)
{
	struct recording *recording = &waits->recording;

	if (record->kind == PD_EVENT) {
		enum role role = role_of(waits, record->event.name, record->event.details);

		declare(waits);
		return role != ONLY_GIVES_STACK;
	}
	if (recording->source != SWITCHES)
		return true;
	if (record->kind == PD_LOST &&
	    role_of(waits, record->absent.event, PD_TEXT("")) == ONLY_GIVES_STACK) {
		*record = pd_record_to_edit(record);
		record->absent.event = waits->threads.off_cpu;
	}
	if (record->kind == PD_SWITCH)
		declare(waits);
	waits->threads.has_switches |= record->kind == PD_SWITCH;
	recording->was_filtered |= record->kind == PD_DROPPED;
	waits->threads.has_comms |= record->kind == PD_COMM;
	pd_follow_task(&waits->threads, record);
	return true;
}

static bool take(struct waits *waits, struct pd_record *record)
{
	struct recording *recording = &waits->recording;

	if (record->kind == PD_START && record->start.was_moved)
		return true;
	if (record->kind == PD_START || record->kind == PD_END) {
		end_recording(waits);
		recording->source =
			waits->asked_for && record->kind == PD_START ? SWITCHES : NOT_WANTED;
		return true;
	}
	if (record->kind == PD_INFO)
		return !take_note(waits, record);
	if (recording->source == NOT_WANTED || recording->source == EARLIER_COMMAND)
		return true;
	if (record->time != PD_NO_TIME)
		recording->end = PD_MAX(recording->end, record->time);
	return record->kind == PD_SAMPLE ? take_sample(waits, record) : take_other(waits, record);
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct waits *waits = (struct waits *)stage;
	struct pd_record *record;

	while (!(record = pd_outbox_next(&waits->outbox)) && !waits->has_ended) {
		record = stage->earlier->next(stage->earlier);
		waits->has_ended = !record;
		if (!record)
			end_recording(waits);
		else if (!take(waits, record))
			continue;
		else if (!waits->outbox.records.count)
			return record;
		else
			pd_outbox_add(&waits->outbox, *record);
	}
	return record;
}

static void release(struct pd_stage *stage)
{
	struct waits *waits = (struct waits *)stage;

	pd_followed_threads_release(&waits->threads);
	pd_buf_release(&waits->extras);
	free(waits->outbox.records.items);
	free(waits->roles.items);
}

struct pd_stage *pd_waits_new(struct pd_stage *reader, const struct pd_record *first,
			      unsigned needs, const char *input_name, struct pd_names *names,
			      struct pd_diag *diag)
{
	struct waits *waits = PD_NEW(waits);

	*waits = (struct waits){ .stage = { .next = next, .release = release, .earlier = reader },
				 .asked_for = needs & (PD_NEED_WAITS | PD_NEED_ANY_WAITS),
				 .input_name = input_name,
				 .names = names,
				 .diag = diag };
	pd_followed_threads_init(&waits->threads, &waits->outbox, names);
	if (first)
		take_note(waits, first);
	return &waits->stage;
}
