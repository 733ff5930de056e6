#include "stream/select.h"

#include "model/field.h"
#include "model/tally.h"
#include "stream/expression/expression.h"

#include <inttypes.h>

static const struct {
	const char *option, *field;
	enum pd_choice_kind kind;
} criteria[PD_CRITERIA] = {
	[PD_BY_COMM] = { "--comms", "comm", PD_CHOOSE_NAMES },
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
};

struct span {
	uint64_t from, to;
};

struct pd_selection {
	struct pd_stage stage;
	struct pd_stage *earlier;
	PD_VEC(struct test) tests;
	PD_VEC(struct pd_expression *) expressions;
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
	size_t totals_given;
	struct pd_record totals;
	const struct pd_input *input;
	bool holds; /* `held`, a record or the end, waits for the totals so far */
	struct pd_record *held;
	struct pd_diag *diag;
};

static bool add_span(struct pd_selection *selection, const char *argument)
{
	struct pd_text from, to = pd_text_of(argument);
	struct span span = { 0, PD_NO_TIME };

	pd_text_split(&to, ',', &from);
	if (!to.bytes || (from.length && !pd_parse_scaled(from, 9, &span.from)) ||
	    (to.length && !pd_parse_scaled(to, 9, &span.to)))
		return pd_fail_usage(selection->diag,
				     "--time: '%s' is not FROM,TO in seconds (either may be empty)",
				     argument);
	if (span.from > span.to)
		return pd_fail_usage(selection->diag, "--time: '%s' ends before it starts",
				     argument);
	PD_PUSH(selection->spans, span);
	return true;
}

bool pd_selection_new(struct pd_selection **made, const struct pd_select_options *options,
		      struct pd_names *names, struct pd_diag *diag)
{
	PD_AUTO(pd_selection) selection = PD_NEW(pd_selection);

	selection->diag = diag;
	selection->invert = options->invert;
	selection->times.first = PD_NO_TIME;
	PD_EACH (argument, options->arguments[PD_BY_TIME].list)
		if (!add_span(selection, *argument))
			return false;
	for (enum pd_criterion by = 0; by < PD_CRITERIA; by++) {
		struct test test = { by, .field = pd_field_named(pd_text_of(criteria[by].field),
								 names) };

		if (by < PD_BY_TIME &&
		    !pd_choice_new(&test.choice, criteria[by].kind, criteria[by].option,
				   &options->arguments[by], options->by_regex, names, diag))
			return false;
		if (by == PD_BY_BEING_RESOLVED ? options->hide_unresolved
					       : options->arguments[by].list.count)
			PD_PUSH(selection->tests, test);
	}
	PD_EACH (text, options->expressions.list)
		if (!pd_expression_new(
			    PD_SLOT(selection->expressions, selection->expressions.count), *text,
			    names, diag))
			return false;
	if (selection->tests.count || selection->expressions.count || selection->invert)
		*made = PD_MOVE(selection);
	return true;
}

static void release(struct pd_stage *stage)
{
	struct pd_selection *selection = (struct pd_selection *)stage;

	PD_EACH (test, selection->tests) {
		pd_choice_cleanup(&test->choice);
		pd_field_release(&test->field);
	}
	PD_EACH (expression, selection->expressions)
		pd_expression_cleanup(expression);
	free(selection->expressions.items);
	free(selection->tests.items);
	free(selection->spans.items);
	free(selection->dropped.items);
	free(selection->dropped_events.items);
}

void pd_selection_free(struct pd_selection *selection)
{
	release(&selection->stage);
	free(selection);
}

unsigned pd_selection_needs(const struct pd_selection *selection)
{
	unsigned needs = 0;

	PD_EACH (test, selection->tests)
		needs |= pd_field_needs(&test->field);
	PD_EACH (expression, selection->expressions)
		needs |= pd_expression_needs(*expression);
	return needs;
}

static bool goes_through(struct pd_selection *selection, struct test *test, struct pd_frames frames)
{
	bool found = false;

	selection->saw_call_chain = true;
	for (size_t i = 0; i < frames.count; i++)
		found |= pd_choice_has_name(test->choice, frames.items[i].symbol);
	return found;
}

static bool is_in_time(struct pd_selection *selection, uint64_t time)
{
	selection->times.first = PD_MIN(selection->times.first, time);
	selection->times.last = PD_MAX(selection->times.last, time);
	PD_EACH (span, selection->spans)
		if (time >= span->from && time <= span->to)
			return selection->times.matched = true;
	return false;
}

static bool passes(struct pd_selection *selection, struct test *test,
		   const struct pd_record *record)
{
	struct pd_value value = pd_field_value(&test->field, record);

	if (value.holding == PD_HOLDS_NAME)
		return test->choice ? pd_choice_has_name(test->choice, value.number)
				    : value.number != PD_UNKNOWN;
	if (value.holding == PD_HOLDS_SIGNED)
		return pd_choice_has_number(test->choice, (int32_t)value.number);
	if (value.holding == PD_HOLDS_UNSIGNED)
		return is_in_time(selection, value.number);
	if (value.holding == PD_HOLDS_FRAMES)
		return goes_through(selection, test, pd_value_frames(value));
	if (test->criterion == PD_BY_STACK && record->sample.symbol)
		return pd_choice_has_name(test->choice, record->sample.symbol);
	test->lacking += record->sample.count;
	return false;
}

/* Every test sees every sample, so that an item is warned of only if the input lacks it. */
static bool keeps(struct pd_selection *selection, const struct pd_record *record)
{
	bool passes_all = true;

	selection->samples += record->sample.count;
	PD_EACH (test, selection->tests)
		passes_all &= passes(selection, test, record);
	PD_EACH (expression, selection->expressions)
		passes_all &= pd_expression_holds(*expression, record);
	return passes_all != selection->invert;
}

/* False if its event's total has no room for it. */
static bool drop(struct pd_selection *selection, const struct pd_sample *sample)
{
	struct pd_tally *tally = PD_SLOT(selection->dropped, sample->event);

	if (PD_UNLIKELY(!pd_tally_fits(*tally, pd_tally_of(sample))))
		return false;
	if (PD_UNLIKELY(!tally->samples))
		PD_PUSH(selection->dropped_events, sample->event);
	pd_tally_add(tally, pd_tally_of(sample));
	return true;
}

/* NULL once all have been given. */
static struct pd_record *next_totals(struct pd_selection *selection)
{
	if (selection->totals_given == selection->dropped_events.count) {
		selection->totals_given = selection->dropped_events.count = 0;
		return NULL;
	}
	pd_name event = selection->dropped_events.items[selection->totals_given++];
	struct pd_tally *tally = &selection->dropped.items[event];

	selection->totals = pd_record_of(PD_DROPPED);
	selection->totals.input = selection->input;
	selection->totals.absent = (struct pd_absent){ event, tally->samples, tally->period };
	*tally = (struct pd_tally){ 0 };
	return &selection->totals;
}

static void warn_of_times(const struct pd_selection *selection)
{
	PD_LOCAL(pd_buf) span = { 0 };

	if (selection->times.matched || selection->times.first == PD_NO_TIME)
		return;
	pd_put_seconds(&span, selection->times.first);
	pd_put_string(&span, " to ");
	pd_put_seconds(&span, selection->times.last);
	pd_say(selection->diag, PD_WARNING, "--time: no sample matches; their times run from %s",
	       pd_buf_string(&span));
}

static void say_findings(const struct pd_selection *selection, const struct test *test)
{
	const char *option = criteria[test->criterion].option,
		   *remedy = test->field.builtin->remedy;

	if (test->lacking) {
		pd_say(selection->diag, PD_LOSS,
		       "%s: %" PRIu64 " of %" PRIu64 " samples have no %s, and were %s%s%s", option,
		       test->lacking, selection->samples, criteria[test->criterion].field,
		       selection->invert ? "kept" : "left out", remedy ? "; " : "",
		       remedy ? remedy : "");
		if (test->lacking == selection->samples)
			return;
	}
	if (test->criterion == PD_BY_STACK && selection->samples && !selection->saw_call_chain)
		pd_say(selection->diag, PD_WARNING,
		       "%s: no sample has a call chain, so only its own symbol was tested; record with -g",
		       option);
	if (test->choice)
		pd_choice_say_unmatched(test->choice, PD_WARNING);
}

static struct pd_record *end(const struct pd_selection *selection)
{
	PD_EACH (test, selection->tests)
		say_findings(selection, test);
	PD_EACH (expression, selection->expressions)
		pd_expression_finish(*expression);
	warn_of_times(selection);
	return NULL;
}

static struct pd_record *next(struct pd_stage *stage)
{
	struct pd_selection *selection = (struct pd_selection *)stage;
	struct pd_record *record;

	for (;;) {
		if (PD_UNLIKELY(selection->holds)) {
			if ((record = next_totals(selection)))
				return record;
			selection->holds = false;
			record = selection->held;
			if (!record || record->kind != PD_SAMPLE)
				return record ? record : end(selection);
			drop(selection, &record->sample);
		}
		record = selection->held = selection->earlier->next(selection->earlier);
		if (!record && selection->diag->failed)
			return NULL;
		selection->input = record ? record->input : selection->input;
		if (!record || record->kind == PD_START || record->kind == PD_END)
			selection->holds = true;
		else if (record->kind != PD_SAMPLE || keeps(selection, record))
			return record;
		else
			selection->holds = !drop(selection, &record->sample);
	}
}

struct pd_stage *pd_select(struct pd_stage *earlier, struct pd_selection *selection)
{
	selection->stage = (struct pd_stage){ next, release };
	selection->earlier = earlier;
	return &selection->stage;
}
