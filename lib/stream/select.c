#include "stream/select.h"

#include "model/tally.h"

#include <inttypes.h>

static const struct {
	char option[20], field[8], remedy[32];
	enum pd_choice_kind kind;
} criteria[PD_CRITERIA] = {
	[PD_BY_COMM] = { "--comms", "comm", "", PD_CHOOSE_NAMES },
	[PD_BY_DSO] = { "--dsos", "path", "", PD_CHOOSE_FILES },
	[PD_BY_SYMBOL] = { "--symbols", "symbol", "", PD_CHOOSE_NAMES },
	[PD_BY_STACK] = { "--through", "stack", "", PD_CHOOSE_NAMES },
	[PD_BY_EVENT] = { "--events", "event", "", PD_CHOOSE_EVENTS },
	[PD_BY_PID] = { "--pids", "pid", "", PD_CHOOSE_NUMBERS },
	[PD_BY_TID] = { "--tids", "tid", "", PD_CHOOSE_NUMBERS },
	[PD_BY_CPU] = { "--cpus", "cpu", "; record with --sample-cpu", PD_CHOOSE_NUMBERS },
	[PD_BY_MODE] = { "--modes", "mode", "", PD_CHOOSE_MODES },
	[PD_BY_TIME] = { "--time", "time", "", PD_CHOOSE_NUMBERS },
	[PD_BY_BEING_RESOLVED] = { "--hide-unresolved", "symbol", "", PD_CHOOSE_NAMES },
};

struct test {
	enum pd_criterion criterion;
	struct pd_choice *choice;
	uint64_t lacking; /* samples without the field */
};

struct span {
	uint64_t from, to;
};

struct pd_filter {
	PD_VEC(struct test) tests;
	PD_VEC(struct span) spans;
	bool invert;
	uint64_t samples;
	bool saw_call_chain;
	struct {
		uint64_t first, last;
		bool matched;
	} times;
	PD_VEC(struct pd_tally) dropped; /* by event */
	PD_VEC(pd_name) dropped_events;
	struct pd_diag *diag;
};

static bool add_span(struct pd_filter *filter, const char *argument)
{
	struct pd_text from, to = pd_text_of(argument);
	struct span span = { 0, PD_NO_TIME };

	pd_text_split(&to, ',', &from);
	if (!to.bytes || (from.length && !pd_parse_scaled(from, 9, &span.from)) ||
	    (to.length && !pd_parse_scaled(to, 9, &span.to)))
		return pd_fail_usage(filter->diag,
				     "--time: '%s' is not FROM,TO in seconds (either may be empty)",
				     argument);
	if (span.from > span.to)
		return pd_fail_usage(filter->diag, "--time: '%s' ends before it starts", argument);
	PD_PUSH(filter->spans, span);
	return true;
}

bool pd_filter_new(struct pd_filter **made, const struct pd_filter_options *options,
		   struct pd_names *names, struct pd_diag *diag)
{
	PD_AUTO(pd_filter) filter = PD_NEW(pd_filter);

	filter->diag = diag;
	filter->invert = options->invert;
	filter->times.first = PD_NO_TIME;
	PD_EACH (argument, options->arguments[PD_BY_TIME].list)
		if (!add_span(filter, *argument))
			return false;
	for (enum pd_criterion by = 0; by < PD_BY_TIME; by++) {
		struct test test = { .criterion = by };

		if (!pd_choice_new(&test.choice, criteria[by].kind, criteria[by].option,
				   &options->arguments[by], options->by_regex, names, diag))
			return false;
		if (test.choice)
			PD_PUSH(filter->tests, test);
	}
	if (filter->spans.count)
		PD_PUSH(filter->tests, (struct test){ .criterion = PD_BY_TIME });
	if (options->hide_unresolved)
		PD_PUSH(filter->tests, (struct test){ .criterion = PD_BY_BEING_RESOLVED });
	*made = PD_MOVE(filter);
	return true;
}

void pd_filter_free(struct pd_filter *filter)
{
	PD_EACH (test, filter->tests)
		pd_choice_cleanup(&test->choice);
	free(filter->tests.items);
	free(filter->spans.items);
	free(filter->dropped.items);
	free(filter->dropped_events.items);
	free(filter);
}

/* All or nothing, since a later command's symbol options could not apply to half a sample. */
unsigned pd_filter_needs(const struct pd_filter *filter)
{
	PD_EACH (test, filter->tests)
		if (test->criterion == PD_BY_SYMBOL || test->criterion == PD_BY_STACK ||
		    test->criterion == PD_BY_BEING_RESOLVED)
			return PD_NEED_SYMBOL | PD_NEED_NAMED_FRAMES;
	return 0;
}

static bool lacks(struct test *test, const struct pd_record *record)
{
	test->lacking += record->sample.count;
	return false;
}

static bool has_name(struct test *test, const struct pd_record *record, pd_name name)
{
	return name == PD_NONE ? lacks(test, record) : pd_choice_has_name(test->choice, name);
}

static bool has_id(struct test *test, const struct pd_record *record, int32_t id)
{
	return id == PD_NO_ID ? lacks(test, record) : pd_choice_has_number(test->choice, id);
}

static bool goes_through(struct pd_filter *filter, struct test *test,
			 const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;
	bool found = false;

	if (!sample->frames_are_named)
		return has_name(test, record, sample->symbol);
	filter->saw_call_chain = true;
	for (size_t i = 0; i < sample->depth; i++)
		found |= pd_choice_has_name(test->choice, sample->frames[i].symbol);
	return found;
}

static bool is_in_time(struct pd_filter *filter, uint64_t time)
{
	filter->times.first = PD_MIN(filter->times.first, time);
	filter->times.last = PD_MAX(filter->times.last, time);
	PD_EACH (span, filter->spans)
		if (time >= span->from && time <= span->to)
			return filter->times.matched = true;
	return false;
}

static bool passes(struct pd_filter *filter, struct test *test, const struct pd_record *record)
{
	const struct pd_sample *sample = &record->sample;

	switch (test->criterion) {
	case PD_BY_COMM:
		return has_name(test, record, sample->comm);
	case PD_BY_DSO:
		return has_name(test, record, sample->path);
	case PD_BY_SYMBOL:
		return has_name(test, record, sample->symbol);
	case PD_BY_STACK:
		return goes_through(filter, test, record);
	case PD_BY_EVENT:
		return has_name(test, record, sample->event);
	case PD_BY_PID:
		return has_id(test, record, record->pid);
	case PD_BY_TID:
		return has_id(test, record, record->tid);
	case PD_BY_CPU:
		return has_id(test, record, record->cpu);
	case PD_BY_MODE:
		return has_id(test, record, sample->mode ? (int32_t)sample->mode : PD_NO_ID);
	case PD_BY_TIME:
		return record->time == PD_NO_TIME ? lacks(test, record)
						  : is_in_time(filter, record->time);
	default:
		return sample->symbol == PD_NONE ? lacks(test, record)
						 : sample->symbol != PD_UNKNOWN;
	}
}

/* Every test sees every sample, so that an item is warned of only if the input lacks it. */
static bool keeps(struct pd_filter *filter, const struct pd_record *record)
{
	bool passes_all = true;

	filter->samples += record->sample.count;
	PD_EACH (test, filter->tests)
		passes_all &= passes(filter, test, record);
	return passes_all != filter->invert;
}

static bool put_dropped(struct pd_filter *filter, struct pd_writer *writer)
{
	PD_EACH (event, filter->dropped_events) {
		struct pd_tally *tally = &filter->dropped.items[*event];
		struct pd_record record = pd_record_of(PD_DROPPED);

		record.absent = (struct pd_absent){ *event, tally->samples, tally->period };
		*tally = (struct pd_tally){ 0 };
		if (!pd_writer_put(writer, &record))
			return false;
	}
	filter->dropped_events.count = 0;
	return true;
}

static bool drop(struct pd_filter *filter, const struct pd_sample *sample, struct pd_writer *writer)
{
	struct pd_tally *tally = PD_SLOT(filter->dropped, sample->event);

	if (PD_UNLIKELY(!pd_tally_fits(*tally, pd_tally_of(sample))) &&
	    !put_dropped(filter, writer))
		return false;
	if (PD_UNLIKELY(!tally->samples))
		PD_PUSH(filter->dropped_events, sample->event);
	pd_tally_add(tally, pd_tally_of(sample));
	return true;
}

static void warn_of_times(const struct pd_filter *filter)
{
	PD_LOCAL(pd_buf) span = { 0 };

	if (filter->times.matched || filter->times.first == PD_NO_TIME)
		return;
	pd_put_seconds(&span, filter->times.first);
	pd_put_string(&span, " to ");
	pd_put_seconds(&span, filter->times.last);
	pd_say(filter->diag, PD_WARNING, "--time: no sample matches; their times run from %s",
	       pd_buf_string(&span));
}

static void say_findings(const struct pd_filter *filter, const struct test *test)
{
	const char *option = criteria[test->criterion].option;

	if (test->lacking) {
		pd_say(filter->diag, PD_LOSS,
		       "%s: %" PRIu64 " of %" PRIu64 " samples have no %s, and were %s%s", option,
		       test->lacking, filter->samples, criteria[test->criterion].field,
		       filter->invert ? "kept" : "left out", criteria[test->criterion].remedy);
		if (test->lacking == filter->samples)
			return;
	}
	if (test->criterion == PD_BY_STACK && filter->samples && !filter->saw_call_chain)
		pd_say(filter->diag, PD_WARNING,
		       "%s: no sample has a call chain, so only its own symbol was tested; record with -g",
		       option);
	if (test->choice)
		pd_choice_say_unmatched(test->choice, PD_WARNING);
}

bool pd_filter_run(struct pd_filter *filter, struct pd_reader *reader, struct pd_writer *writer)
{
	for (const struct pd_record *record; (record = pd_reader_next(reader));) {
		bool is_mark = record->kind == PD_START || record->kind == PD_END;

		if (record->kind == PD_SAMPLE && !keeps(filter, record)) {
			if (!drop(filter, &record->sample, writer))
				return false;
		} else if ((is_mark && !put_dropped(filter, writer)) ||
			   !pd_writer_put(writer, record)) {
			return false;
		}
	}
	if (filter->diag->failed || !put_dropped(filter, writer))
		return false;
	PD_EACH (test, filter->tests)
		say_findings(filter, test);
	warn_of_times(filter);
	return true;
}
