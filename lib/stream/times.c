#include "stream/times.h"

#define WHOLE UINT64_C(100000000) /* 100%, with six decimals */

struct end {
	enum {
		ABSOLUTE,
		FROM_FIRST,
		SHARE
	} kind;
	uint64_t amount;
	uint64_t time; /* in this recording */
};

struct pd_time_span {
	struct end from, to;
};

static bool parse_share(struct pd_text text, struct end *end)
{
	end->kind = SHARE;
	return pd_text_ends(text, PD_TEXT("%")) &&
	       pd_parse_scaled((struct pd_text){ text.bytes, text.length - 1 }, 6, &end->amount) &&
	       end->amount <= WHOLE;
}

static bool parse_end(struct pd_text text, struct end *end)
{
	text = pd_without_blanks(text);
	if (pd_text_ends(text, PD_TEXT("%")))
		return parse_share(text, end);
	if (!pd_take_prefix(&text, PD_TEXT("+")))
		return !text.length || pd_parse_scaled(text, 9, &end->amount);
	end->kind = FROM_FIRST;
	return pd_parse_scaled(text, 9, &end->amount) || pd_parse_duration(text, &end->amount);
}

/* perf's spellings: 10%-20%, and 10%/2 for the second tenth. */
static bool parse_slice(struct pd_text text, struct pd_time_span *span)
{
	struct pd_text head;
	uint64_t ordinal = 1;

	if (memchr(text.bytes, '-', text.length))
		return pd_text_split(&text, '-', &head) && parse_share(head, &span->from) &&
		       parse_share(text, &span->to);
	if (!pd_text_split(&text, '/', &head) || !parse_share(head, &span->to) ||
	    (text.bytes && !pd_parse_decimal(text, &ordinal)) || !ordinal || ordinal > WHOLE)
		return false;
	span->from = (struct end){ SHARE, .amount = span->to.amount * (ordinal - 1) };
	span->to.amount *= ordinal;
	return span->to.amount <= WHOLE;
}

bool pd_times_add(struct pd_times *times, const char *argument, struct pd_diag *diag)
{
	struct pd_text rest = pd_text_of(argument), item;
	bool has_slices =
		strchr(argument, '%') && (strpbrk(argument, "/-") || !strchr(argument, ','));

	do {
		struct pd_time_span span = { .to.amount = PD_NO_TIME };

		if (!pd_text_split(&rest, ',', &item) ||
		    (has_slices ? !parse_slice(pd_without_blanks(item), &span)
				: !rest.bytes || !parse_end(item, &span.from) ||
					  !parse_end(rest, &span.to)))
			return pd_fail_usage(
				diag,
				"--time: '%s' is not FROM,TO in seconds (either may be empty), nor like +1s,+2s or 10%%,20%%",
				argument);
		if (span.from.kind == span.to.kind && span.from.amount > span.to.amount)
			return pd_fail_usage(diag, "--time: '%s' ends before it starts", argument);
		times->has_shares |= span.from.kind == SHARE || span.to.kind == SHARE;
		PD_PUSH(times->spans, span);
	} while (has_slices && rest.bytes);
	return true;
}

bool pd_times_survey(struct pd_times *times, const struct pd_input_options *inputs,
		     struct pd_diag *diag)
{
	struct stat status;

	if (!times->has_shares)
		return true;
	for (const char *const *path = inputs->paths; path < inputs->paths + inputs->path_count;
	     path++)
		if (!strcmp(*path, "-") ||
		    (!stat(*path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
			return pd_fail_usage(
				diag,
				"--time: percentages need the last sample first, so name a file, not a pipe; or use +1s,+2s");
	struct pd_input_options options = *inputs;
	struct pd_diag silent = { 0 }; /* the second reading says it all */

	options.flush_on_stall = NULL;
	options.source = NULL;
	PD_AUTO(pd_names) names = pd_names_new();
	PD_AUTO(pd_stage) stage = pd_inputs_new(&options, 0, names, &silent);

	for (const struct pd_record *record; (record = stage->next(stage));) {
		if (record->kind == PD_START)
			PD_PUSH(times->recordings, (struct pd_time_range){ 0 });
		if (record->kind == PD_SAMPLE)
			pd_time_range_add(&times->recordings.items[times->recordings.count - 1],
					  record->time);
	}
	return true;
}

void pd_times_start(struct pd_times *times)
{
	times->starts++;
	times->is_settled = false;
}

static void settle(struct end *end, struct pd_time_range range)
{
	uint64_t length = pd_time_range_length(range), after = end->amount;

	if (end->kind == SHARE)
		after = length / WHOLE * end->amount + length % WHOLE * end->amount / WHOLE;
	if (__builtin_add_overflow(end->kind == ABSOLUTE ? 0 : range.first, after, &end->time))
		end->time = PD_NO_TIME;
}

bool pd_times_have(struct pd_times *times, uint64_t time)
{
	if (PD_UNLIKELY(!times->is_settled)) {
		struct pd_time_range range = times->starts - 1 < times->recordings.count
						     ? times->recordings.items[times->starts - 1]
						     : (struct pd_time_range){ time, time, true };

		PD_EACH (span, times->spans) {
			settle(&span->from, range);
			settle(&span->to, range);
			/* So that one slice and the next share no sample. */
			span->to.time -=
				span->to.kind == SHARE && span->to.amount < WHOLE && span->to.time;
		}
		times->is_settled = true;
	}
	PD_EACH (span, times->spans)
		if (time >= span->from.time && time <= span->to.time)
			return true;
	return false;
}

void pd_times_release(struct pd_times *times)
{
	free(times->spans.items);
	free(times->recordings.items);
}
