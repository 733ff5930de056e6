#include "stream/select.h"

#include "base/clock.h"
#include "base/date.h"
#include "model/field.h"
#include "model/origin_fields.h"
#include "model/tally.h"
#include "stream/expression/expression.h"
#include "stream/times.h"

#include <inttypes.h>

static const struct {
	const char *option, *field;
	enum pd_choice_kind kind;
} criteria[PD_CRITERIA] = {
	[PD_BY_COMM] = { "--comms", "comm", PD_CHOOSE_COMMS },
	[PD_BY_DSO] = { "--dsos", "path", PD_CHOOSE_FILES },
	[PD_BY_SYMBOL] = { "--symbols", "symbol", PD_CHOOSE_NAMES },
	[PD_BY_STACK] = { "--through", "stack", PD_CHOOSE_NAMES },
	[PD_BY_EVENT] = { "--events", "event", PD_CHOOSE_EVENTS },
	[PD_BY_PID] = { "--pids", "pid", PD_CHOOSE_NUMBERS },
	[PD_BY_TID] = { "--tids", "tid", PD_CHOOSE_NUMBERS },
	[PD_BY_CPU] = { "--cpus", "cpu", PD_CHOOSE_NUMBERS },
	[PD_BY_MODE] = { "--modes", "mode", PD_CHOOSE_MODES },
	[PD_BY_TIME] = { "--time", "time", PD_CHOOSE_NUMBERS },
	[PD_BY_BEING_RESOLVED] = { "--hide-unresolved", "symbol", PD_CHOOSE_NAMES },
};

struct test {
	enum pd_criterion criterion;
	struct pd_field field;
	struct pd_choice *choice;
	uint64_t lacking; /* samples without the field */
	uint32_t sweeps;
};

struct selector {
	struct pd_stage stage;
	PD_VEC(struct test) tests;
	PD_VEC(struct pd_expression *) expressions;
	const struct test *lone_test; /* if nothing else decides, and it has a choice; or NULL */
	struct pd_times spans;
	struct {
		const char *option; /* NULL if there is no limit */
		uint64_t since, until;
		uint64_t first, last;
		bool matched, has_refused; /* the second: this recording */
	} dates;
	size_t unread_files, files;
	bool invert;
	uint64_t samples;
	bool saw_call_chain, saw_total;
	struct {
		uint64_t first, last;
		bool matched;
	} times;
	PD_VEC(struct pd_tally) dropped; /* by event */
	PD_VEC(pd_name) dropped_events;
	size_t totals_given;
	struct pd_record totals;
	const struct pd_input *input;
	struct pd_record *held; /* a record or the end, which waits for the totals so far */
	struct pd_diag *diag;
};

static bool parse_limit(struct selector *selector, const char *option, const char *text,
			uint64_t now, uint64_t *date)
{
	if (!text)
		return true;
	const char *fault = pd_parse_date(pd_text_of(text), now, date);

	selector->dates.option = option;
	selector->stage.needs |= PD_NEED_EXTRAS;
	return !fault || pd_fail_usage(selector->diag, "%s: '%s' %s", option, text, fault);
}

static bool parse_dates(struct selector *selector, const struct pd_select_options *options)
{
	uint64_t now = pd_clock_now(CLOCK_REALTIME);

	selector->dates.until = selector->dates.first = PD_NO_TIME;
	return parse_limit(selector, "--until", options->until, now, &selector->dates.until) &&
	       parse_limit(selector, "--since", options->since, now, &selector->dates.since) &&
	       (selector->dates.since <= selector->dates.until ||
		pd_fail_usage(selector->diag, "--until '%s' comes before --since '%s'",
			      options->until, options->since));
}

static bool overlaps_dates(struct selector *selector, uint64_t first, uint64_t last)
{
	selector->dates.first = PD_MIN(selector->dates.first, first);
	selector->dates.last = PD_MAX(selector->dates.last, last);
	if (last < selector->dates.since || first >= selector->dates.until)
		return false;
	return selector->dates.matched = true;
}

static bool is_in_dates(struct selector *selector, const struct pd_record *record)
{
	uint64_t date;

	if (pd_date_of(record, &date))
		return overlaps_dates(selector, date, date);
	if (!selector->dates.has_refused)
		pd_say(selector->diag, PD_LOSS,
		       "%s: %s: its samples have no time of day, and were %s; record with pd-record or perf record -k mono, or use pd-filter --time",
		       record->input->name, selector->dates.option,
		       selector->invert ? "kept" : "left out");
	selector->dates.has_refused = true;
	return false;
}

static bool rules_out(void *context, const struct pd_digest *digest)
{
	struct selector *selector = context;
	bool has_samples = false;

	PD_EACH (event, digest->events)
		has_samples |= event->tally.samples != 0;
	bool is_out =
		selector->dates.option &&
		!(has_samples && overlaps_dates(selector, digest->first_date, digest->last_date));

	PD_EACH (expression, selector->expressions)
		is_out |= pd_expression_rules_out(*expression, digest->fields);
	return is_out;
}

void pd_selector_prepare(struct pd_stage *stage, struct pd_stage *first,
			 const struct pd_input_options *inputs, bool may_skip)
{
	struct selector *selector = (struct selector *)stage;

	if (selector->diag->failed || !pd_times_survey(&selector->spans, inputs, selector->diag))
		return;
	selector->files = inputs->path_count;
	if (may_skip && inputs->path_count > 1 && !inputs->merges && !inputs->labels.count &&
	    !selector->invert && !selector->spans.has_shares &&
	    (selector->dates.option || selector->expressions.count))
		pd_inputs_ask_first(first, rules_out, selector, &selector->unread_files);
}

static bool goes_through(struct selector *selector, struct test *test, struct pd_frames frames)
{
	bool found = false;

	selector->saw_call_chain = true;
	for (size_t i = 0; i < frames.count; i++)
		found |= pd_choice_has_name(test->choice, frames.items[i].symbol);
	return found;
}

static bool is_in_time(struct selector *selector, uint64_t time)
{
	selector->times.first = PD_MIN(selector->times.first, time);
	selector->times.last = PD_MAX(selector->times.last, time);
	if (pd_times_have(&selector->spans, time))
		return selector->times.matched = true;
	return false;
}

/* A field would make the name last. Verdicts hold until a sweep lets its number be reused. */
static bool has_passing_name(struct test *test, pd_name name)
{
	struct pd_choice *choice = test->choice;

	if (pd_names_were_swept(choice->names, &test->sweeps))
		choice->name_verdicts.count = 0;
	return pd_choice_has_name(choice, name);
}

/* PD_NONE if the test is of something else. */
static inline pd_name comm_or_path(const struct test *test, const struct pd_sample *sample)
{
	return test->criterion == PD_BY_COMM  ? sample->comm
	       : test->criterion == PD_BY_DSO ? sample->path
					      : PD_NONE;
}

static bool passes(struct selector *selector, struct test *test, const struct pd_record *record)
{
	pd_name name = comm_or_path(test, &record->sample);

	if (name)
		return has_passing_name(test, name);
	struct pd_value value = pd_field_value(&test->field, record);

	if (value.holding == PD_HOLDS_NAME)
		return test->choice ? pd_choice_has_name(test->choice, value.number)
				    : value.number != PD_UNKNOWN;
	if (value.holding == PD_HOLDS_SIGNED)
		return pd_choice_has_number(test->choice, (int32_t)value.number);
	if (value.holding == PD_HOLDS_UNSIGNED)
		return is_in_time(selector, value.number);
	if (value.holding == PD_HOLDS_FRAMES)
		return goes_through(selector, test, pd_value_frames(value));
	selector->saw_total |= record->sample.is_total;
	if (test->criterion == PD_BY_STACK && record->sample.symbol)
		return pd_choice_has_name(test->choice, record->sample.symbol);
	test->lacking += record->sample.count;
	return false;
}

/* Every test sees every sample, so that an item is warned of only if the input lacks it. */
static __attribute__((noinline)) bool passes_all(struct selector *selector,
						 const struct pd_record *record)
{
	bool all = !selector->dates.option || is_in_dates(selector, record);

	PD_EACH (test, selector->tests)
		all &= passes(selector, test, record);
	PD_EACH (expression, selector->expressions)
		all &= pd_expression_holds(*expression, record);
	return all;
}

/* The usual selection is one list of comms or files, and most names have been judged before. */
static inline bool keeps(struct selector *selector, const struct pd_record *record)
{
	const struct test *test = selector->lone_test;
	pd_name name = test ? comm_or_path(test, &record->sample) : PD_NONE;
	enum pd_verdict verdict = name && test->sweeps == test->choice->names->sweeps
					  ? pd_choice_recall_verdict(test->choice, name)
					  : PD_NOT_JUDGED;

	selector->samples += record->sample.count;
	return (verdict ? verdict == PD_CHOSEN : passes_all(selector, record)) != selector->invert;
}

/* False if its event's total has no room for it. */
static __attribute__((noinline)) bool drop(struct selector *selector,
					   const struct pd_sample *sample)
{
	struct pd_tally *tally = PD_SLOT(selector->dropped, sample->event);

	if (PD_UNLIKELY(!pd_tally_fits(*tally, pd_tally_of(sample))))
		return false;
	if (PD_UNLIKELY(!tally->samples))
		PD_PUSH(selector->dropped_events, sample->event);
	pd_tally_add(tally, pd_tally_of(sample));
	return true;
}

/* NULL once all have been given. */
static struct pd_record *next_totals(struct selector *selector)
{
	if (selector->totals_given == selector->dropped_events.count) {
		selector->totals_given = selector->dropped_events.count = 0;
		return NULL;
	}
	pd_name event = selector->dropped_events.items[selector->totals_given++];
	struct pd_tally *tally = &selector->dropped.items[event];

	selector->totals = pd_record_of(PD_DROPPED);
	selector->totals.input = selector->input;
	selector->totals.absent = (struct pd_absent){ event, tally->samples, tally->period };
	*tally = (struct pd_tally){ 0 };
	return &selector->totals;
}

static void warn_of_times(const struct selector *selector)
{
	PD_LOCAL(pd_buf) span = { 0 };

	if (selector->times.matched || selector->times.first == PD_NO_TIME)
		return;
	pd_put_seconds(&span, selector->times.first);
	pd_put_string(&span, " to ");
	pd_put_seconds(&span, selector->times.last);
	pd_say(selector->diag, PD_WARNING, "--time: no sample matches; their times run from %s",
	       pd_buf_string(&span));
}

static void warn_of_dates(const struct selector *selector)
{
	PD_LOCAL(pd_buf) span = { 0 };

	if (selector->dates.matched || selector->dates.first == PD_NO_TIME)
		return;
	pd_put_date(&span, selector->dates.first, false);
	pd_put_string(&span, " to ");
	pd_put_date(&span, selector->dates.last, false);
	pd_say(selector->diag, PD_WARNING, "%s: no sample matches; their dates run from %s",
	       selector->dates.option, pd_buf_string(&span));
}

static void say_findings(const struct selector *selector, const struct test *test)
{
	const char *option = criteria[test->criterion].option,
		   *remedy = test->field.builtin->remedy;

	if (test->lacking) {
		pd_say(selector->diag, PD_LOSS,
		       "%s: %" PRIu64 " of %" PRIu64 " samples have no %s, and were %s%s%s", option,
		       test->lacking, selector->samples, criteria[test->criterion].field,
		       selector->invert ? "kept" : "left out", remedy ? "; " : "",
		       remedy ? remedy : "");
		if (test->lacking == selector->samples)
			return;
	}
	if (test->criterion == PD_BY_STACK && selector->samples && !selector->saw_call_chain)
		pd_say(selector->diag, PD_WARNING,
		       "%s: no sample has a call chain, so only its own symbol was tested; %s",
		       option, pd_way_to_call_chains(selector->saw_total));
	if (test->choice)
		pd_choice_say_unmatched(test->choice, PD_WARNING);
}

struct partial_view {
	const struct selector *selector;
	void (*say)(void *context, enum pd_level level, const char *message);
	void *context;
};

static void say_of_files_read(void *context, enum pd_level level, const char *message)
{
	const struct partial_view *view = context;
	PD_AUTO_FREE char *whole = pd_format(
		"%s (in the %zu of %zu files that were not ruled out)", message,
		view->selector->files - view->selector->unread_files, view->selector->files);

	view->say(view->context, level, whole);
}

static struct pd_record *end(const struct selector *selector)
{
	struct pd_diag *diag = selector->diag;
	struct partial_view view = { selector, diag->say, diag->context };

	warn_of_dates(selector);
	if (selector->unread_files && diag->say) {
		pd_say(diag, PD_DETAIL,
		       "%zu of %zu files were ruled out by their headers, and not read",
		       selector->unread_files, selector->files);
		diag->say = say_of_files_read;
		diag->context = &view;
	}
	PD_EACH (test, selector->tests)
		say_findings(selector, test);
	PD_EACH (expression, selector->expressions)
		pd_expression_finish(*expression);
	warn_of_times(selector);
	diag->say = view.say;
	diag->context = view.context;
	return NULL;
}

/* Whether the record, or the end if it is NULL, must wait for the totals. */
static __attribute__((noinline)) bool holds_other(struct selector *selector,
						  const struct pd_record *record)
{
	if (!record)
		return !selector->diag->failed;
	selector->input = record->input;
	if (record->kind == PD_START) {
		pd_times_start(&selector->spans);
		selector->dates.has_refused = false;
	}
	return record->kind == PD_START || record->kind == PD_END;
}

static struct pd_record *next(struct pd_stage *stage);

/* Gives the totals so far, and then deals with the record that waited for them. */
static __attribute__((noinline)) struct pd_record *next_of_totals(struct pd_stage *stage)
{
	struct selector *selector = (struct selector *)stage;
	struct pd_record *totals = next_totals(selector), *held = selector->held;

	stage->next = totals ? next_of_totals : next;
	if (totals)
		return totals;
	if (!held || held->kind != PD_SAMPLE)
		return held ?: end(selector);
	drop(selector, &held->sample);
	return next(stage);
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct selector *selector = (struct selector *)stage;
	struct pd_record *record;

	for (;;) {
		record = stage->earlier->next(stage->earlier);
		if (PD_UNLIKELY(!record || record->kind != PD_SAMPLE)) {
			if (holds_other(selector, record))
				break;
			return record;
		}
		selector->input = record->input;
		if (keeps(selector, record))
			return record;
		if (!drop(selector, &record->sample))
			break;
	}
	selector->held = record;
	return next_of_totals(stage);
}

static void release(struct pd_stage *stage)
{
	struct selector *selector = (struct selector *)stage;

	PD_EACH (test, selector->tests) {
		pd_choice_cleanup(&test->choice);
		pd_field_release(&test->field);
	}
	PD_EACH (expression, selector->expressions)
		pd_expression_cleanup(expression);
	free(selector->expressions.items);
	free(selector->tests.items);
	pd_times_release(&selector->spans);
	free(selector->dropped.items);
	free(selector->dropped_events.items);
}

struct pd_stage *pd_selector_new(const struct pd_select_options *options, struct pd_names *names,
				 struct pd_diag *diag)
{
	struct selector *selector = PD_NEW(selector);
	PD_AUTO(pd_stage) stage = &selector->stage;

	*selector = (struct selector){ .stage = { .next = next, .release = release },
				       .invert = options->invert,
				       .times.first = PD_NO_TIME,
				       .diag = diag };
	if (!parse_dates(selector, options))
		return NULL;
	PD_EACH (argument, options->arguments[PD_BY_TIME].list)
		if (!pd_times_add(&selector->spans, *argument, diag))
			return NULL;
	for (enum pd_criterion by = 0; by < PD_CRITERIA; by++) {
		if (by == PD_BY_BEING_RESOLVED ? !options->hide_unresolved
					       : !options->arguments[by].list.count)
			continue;
		struct test test = { by, .field = pd_field_named(pd_text_of(criteria[by].field),
								 names) };

		if (by < PD_BY_TIME &&
		    !pd_choice_new(&test.choice, criteria[by].kind, criteria[by].option,
				   &options->arguments[by], options->by_regex, names, diag))
			return NULL;
		PD_PUSH(selector->tests, test);
		stage->needs |= pd_field_needs(&test.field) | pd_choice_needs(test.choice);
	}
	PD_EACH (text, options->expressions.list) {
		struct pd_expression *expression;

		if (!pd_expression_new(&expression, *text, names, diag))
			return NULL;
		PD_PUSH(selector->expressions, expression);
		stage->needs |= pd_expression_needs(expression);
	}
	if (selector->tests.count == 1 && selector->tests.items->choice &&
	    !selector->expressions.count && !selector->dates.option)
		selector->lone_test = selector->tests.items;
	return selector->tests.count || selector->expressions.count || selector->invert ||
			       selector->dates.option
		       ? PD_MOVE(stage)
		       : NULL;
}
