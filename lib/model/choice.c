#include "model/choice.h"

#include "base/escape.h"
#include "base/list.h"
#include "base/source.h"
#include "model/event.h"
#include "model/path.h"
#include "model/record.h"
#include "model/sample.h"

#include <fnmatch.h>
#include <inttypes.h>

#define FILE_PREFIX "file://"
#define EMPTY_LIST "%s: the list is empty, so no sample matches"

enum {
	MOST_ITEMS_NAMED = 10, /* in one warning */
	LONGEST_QUOTED = 200,
};

struct pd_number_range {
	int64_t first, last;
	uint32_t item;
};

static uint32_t add_text(struct pd_choice *choice, struct pd_text text)
{
	uint32_t item = pd_keyset_add(&choice->items, text.bytes, text.length);

	PD_SLOT(choice->item_matched, item);
	return item;
}

/* `place` is "--option" or "FILE:LINE". */
static bool refuse(struct pd_choice *choice, const char *place, struct pd_text item,
		   const char *why)
{
	item.length = PD_MIN(item.length, (size_t)LONGEST_QUOTED);
	return pd_fail_usage(choice->diag, "%s: '%.*s' %s", place, PD_TEXT_ARGS(item), why);
}

static bool add_pattern(struct pd_choice *choice, struct pd_text text, const char *place)
{
	uint32_t item = add_text(choice, text);
	char cause[128];

	if (item < choice->patterns.count)
		return true;
	PD_AUTO_FREE regex_t *pattern = pd_alloc(1, sizeof(*pattern));
	int error =
		regcomp(pattern, choice->items.keys.items[item].bytes, REG_EXTENDED | REG_NOSUB);

	if (!error) {
		PD_PUSH(choice->patterns, PD_MOVE(pattern));
		return true;
	}
	regerror(error, pattern, cause, sizeof(cause));
	PD_AUTO_FREE char *why = pd_format("is not a regular expression: %s", cause);

	return refuse(choice, place, text, why);
}

static bool parse_range(struct pd_text text, struct pd_number_range *range)
{
	struct pd_text from = text;
	uint64_t first, last;

	/* The kernel gives -1 to a task that has all but gone. */
	if (pd_text_is(text, "-1")) {
		range->first = range->last = -1;
		return true;
	}
	pd_text_split(&text, '-', &from);
	if (!pd_parse_decimal(from, &first) || !pd_parse_decimal(text.bytes ? text : from, &last) ||
	    first > last || last > INT32_MAX)
		return false;
	range->first = (int64_t)first;
	range->last = (int64_t)last;
	return true;
}

/* A single number is kept as its usual spelling, so that a long list costs one look-up. */
static bool add_numbers(struct pd_choice *choice, struct pd_text text, const char *place)
{
	PD_LOCAL(pd_buf) spelling = { 0 };
	struct pd_number_range range;

	if (!parse_range(text, &range))
		return refuse(choice, place, text, "is not a number or a range such as 0-3");
	pd_put_signed(&spelling, range.first);
	range.item = add_text(choice, range.first == range.last ? pd_buf_text(&spelling) : text);
	if (range.first != range.last)
		PD_PUSH(choice->ranges, range);
	return true;
}

static uint32_t add_unescaped(struct pd_keyset *set, struct pd_text escaped)
{
	PD_LOCAL(pd_buf) text = { 0 };

	pd_put_unescaped(&text, escaped);
	return pd_keyset_add(set, text.bytes, text.length);
}

/* `text` is `typed`, or that without the blanks around it. */
static bool add_item(struct pd_choice *choice, struct pd_text text, struct pd_text typed,
		     const char *place)
{
	enum pd_mode mode;

	if (!text.length)
		return true;
	if (choice->by_regex)
		return add_pattern(choice, pd_text_ends(text, PD_TEXT("\\")) ? typed : text, place);
	if (choice->kind == PD_CHOOSE_NUMBERS)
		return add_numbers(choice, text, place);
	if (choice->kind == PD_CHOOSE_MODES && (!pd_mode_parse(text, &mode) || !mode))
		return refuse(choice, place, text, "is not one of u, k, h, gu and gk");
	uint32_t item = add_unescaped(&choice->items, text);

	PD_SLOT(choice->item_matched, item);
	if (typed.length > text.length) {
		uint32_t padded = add_unescaped(&choice->padded, typed);

		*PD_SLOT(choice->item_of_padded, padded) = item;
	}
	if (choice->kind == PD_CHOOSE_EVENTS &&
	    strpbrk(choice->items.keys.items[item].bytes, "*?["))
		PD_PUSH(choice->globs, item);
	return true;
}

static bool add_file(struct pd_choice *choice, struct pd_text path_text)
{
	PD_AUTO_FREE char *path = pd_format("%.*s", PD_TEXT_ARGS(path_text));
	PD_AUTO(pd_source) source = NULL;
	struct pd_text line;
	bool is_empty = true;

	if (!pd_source_open(&source, path, choice->diag))
		return false;
	while (pd_source_line(source, &line)) {
		struct pd_text text = pd_without_blanks(line);
		size_t known = choice->items.keys.count;

		if (!text.length)
			continue;
		PD_AUTO_FREE char *place = pd_format("%s:%" PRIu64, path, source->line_number);

		if (source->line_has_nul)
			return pd_fail(choice->diag, "%s: " PD_ZEROED_LINE, place);
		if (memchr(line.bytes, '\r', line.length))
			return pd_fail(choice->diag, "%s: " PD_CR_ALONE, place);
		if (!add_item(choice, text, line, place))
			return false;
		if (choice->items.keys.count > known)
			pd_source_line_was_useful(source);
		is_empty = false;
	}
	if (is_empty)
		choice->empty_file = path_text;
	return !choice->diag->failed;
}

static bool add_item_or_file(struct pd_choice *choice, struct pd_text typed, bool is_exact)
{
	struct pd_text text = is_exact ? typed : pd_without_blanks(typed);

	if (pd_take_prefix(&text, PD_TEXT(FILE_PREFIX)))
		return add_file(choice, text);
	return add_item(choice, text, typed, choice->option);
}

static bool add_argument(struct pd_choice *choice, struct pd_text argument)
{
	/* Most likely an unset shell variable. */
	if (!argument.length)
		return pd_fail_usage(choice->diag, "%s: the argument is empty", choice->option);
	if (choice->by_regex)
		return add_item_or_file(choice, argument, true);

	PD_LOCAL(pd_list) list = pd_list_split(argument);
	/* The spaces of a lone comm were quoted on purpose. */
	bool is_exact = choice->kind == PD_CHOOSE_COMMS && list.parts.count == 1;

	PD_EACH (item, list.parts)
		if (!add_item_or_file(choice, *item, is_exact))
			return false;
	return true;
}

bool pd_choice_new(struct pd_choice **made, enum pd_choice_kind kind, const char *option,
		   const struct pd_arguments *arguments, bool by_regex, struct pd_names *names,
		   struct pd_diag *diag)
{
	if (!arguments->list.count)
		return true;
	PD_AUTO(pd_choice) choice = PD_NEW(pd_choice);

	choice->kind = kind;
	choice->option = option;
	choice->by_regex = by_regex && kind != PD_CHOOSE_NUMBERS && kind != PD_CHOOSE_MODES;
	choice->names = names;
	choice->diag = diag;
	PD_EACH (argument, arguments->list)
		if (!add_argument(choice, pd_text_of(*argument)))
			return false;
	/* Said at once, as it holds whatever the input has. */
	if (!choice->item_matched.count)
		pd_say(diag, PD_WARNING, EMPTY_LIST, option);
	else if (choice->empty_file.bytes)
		pd_say(diag, PD_WARNING, "%s: the list in %.*s is empty", option,
		       PD_TEXT_ARGS(choice->empty_file));
	*made = PD_MOVE(choice);
	return true;
}

static bool lists(const struct pd_choice *choice, const char *item)
{
	return pd_keyset_find(&choice->items, item, strlen(item)) != PD_NO_KEY;
}

unsigned pd_choice_needs(const struct pd_choice *choice)
{
	if (!choice || choice->kind != PD_CHOOSE_EVENTS)
		return 0;
	if (lists(choice, PD_WALL))
		return PD_NEED_WAITS | PD_NEED_WALL | PD_NEED_EXTRAS |
		       (choice->item_matched.count > 1 ? PD_NEED_PARTS_OF_WALL : 0);
	return lists(choice, PD_OFF_CPU) ? PD_NEED_WAITS : 0;
}

void pd_choice_free(struct pd_choice *choice)
{
	PD_EACH (pattern, choice->patterns) {
		regfree(*pattern);
		free(*pattern);
	}
	pd_keyset_release(&choice->items);
	pd_keyset_release(&choice->padded);
	free(choice->item_of_padded.items);
	pd_map_release(&choice->number_verdicts);
	free(choice->item_matched.items);
	free(choice->patterns.items);
	free(choice->ranges.items);
	free(choice->globs.items);
	free(choice->name_verdicts.items);
	free(choice);
}

/* Marks every item that matches, so that none is wrongly warned of. */
static bool match_text(struct pd_choice *choice, struct pd_text text)
{
	PD_LOCAL(pd_buf) string = { 0 };
	bool found = false;

	if (!choice->by_regex) {
		uint32_t item = pd_keyset_find(&choice->items, text.bytes, text.length);
		uint32_t padded = pd_keyset_find(&choice->padded, text.bytes, text.length);

		if (item != PD_NO_KEY)
			found = choice->item_matched.items[item] = true;
		if (padded != PD_NO_KEY)
			found = choice->item_matched.items[choice->item_of_padded.items[padded]] =
				true;
	}
	if (!choice->patterns.count && !choice->globs.count)
		return found;
	pd_put_text(&string, text);
	PD_EACH (item, choice->globs)
		if (!fnmatch(choice->items.keys.items[*item].bytes, pd_buf_string(&string),
			     FNM_NOESCAPE))
			found = choice->item_matched.items[*item] = true;
	for (size_t i = 0; i < choice->patterns.count; i++)
		if (!regexec(choice->patterns.items[i], pd_buf_string(&string), 0, NULL, 0))
			found = choice->item_matched.items[i] = true;
	return found;
}

static bool match_name(struct pd_choice *choice, pd_name name)
{
	struct pd_text text = pd_name_text(choice->names, name);
	bool found = match_text(choice, text);

	if (choice->kind == PD_CHOOSE_FILES) {
		pd_name dso = pd_passing_dso_of(choice->names, name);

		found |= match_text(choice, pd_name_text(choice->names, dso));
	} else if (choice->kind == PD_CHOOSE_EVENTS) {
		found |= match_text(choice, pd_event_without_modifiers(text));
		found |= match_text(choice, pd_event_stem(text));
		if (!choice->by_regex && pd_event_is_tracepoint(text))
			found |= match_text(choice, pd_event_without_subsystem(text));
	}
	return found;
}

enum pd_verdict pd_choice_judge_name(struct pd_choice *choice, pd_name name)
{
	enum pd_verdict verdict =
		name != PD_NONE && match_name(choice, name) ? PD_CHOSEN : PD_REFUSED;

	*PD_SLOT(choice->name_verdicts, name) = verdict;
	return verdict;
}

static bool match_number(struct pd_choice *choice, int32_t number)
{
	PD_LOCAL(pd_buf) spelling = { 0 };

	pd_put_signed(&spelling, number);
	bool found = match_text(choice, pd_buf_text(&spelling));

	PD_EACH (range, choice->ranges)
		if (number >= range->first && number <= range->last)
			found = choice->item_matched.items[range->item] = true;
	return found;
}

bool pd_choice_has_number(struct pd_choice *choice, int32_t number)
{
	uint64_t verdict = pd_map_get(&choice->number_verdicts, (uint32_t)number);

	if (PD_UNLIKELY(!verdict)) {
		verdict = match_number(choice, number) ? PD_CHOSEN : PD_REFUSED;
		pd_map_set(&choice->number_verdicts, (uint32_t)number, verdict);
	}
	return verdict == PD_CHOSEN;
}

/* Adds to a list for a message, which holds `*count` texts so far. */
static void put_listed(struct pd_buf *list, size_t *count, struct pd_text text)
{
	if (++*count > MOST_ITEMS_NAMED)
		return;
	pd_put_string(list, *count > 1 ? ", '" : "'");
	text.length = PD_MIN(text.length, (size_t)LONGEST_QUOTED);
	pd_put_escaped(list, text, PD_ESCAPE_FIELD);
	pd_put_char(list, '\'');
}

static void end_list(struct pd_buf *list, size_t count)
{
	if (count > MOST_ITEMS_NAMED)
		pd_putf(list, " and %zu more", count - MOST_ITEMS_NAMED);
}

static void put_events_judged(struct pd_buf *message, const struct pd_choice *choice)
{
	size_t count = 0;

	for (pd_name name = 0; name < choice->name_verdicts.count; name++) {
		if (!choice->name_verdicts.items[name])
			continue;
		if (!count)
			pd_put_string(message, "; the input has ");
		put_listed(message, &count, pd_name_text(choice->names, name));
	}
	end_list(message, count);
}

bool pd_choice_say_unmatched(const struct pd_choice *choice, enum pd_level level)
{
	PD_LOCAL(pd_buf) message = { 0 };
	size_t count = 0;

	if (!choice->item_matched.count && level == PD_LOSS)
		pd_say(choice->diag, level, EMPTY_LIST, choice->option);
	for (size_t i = 0; i < choice->item_matched.count; i++)
		if (!choice->item_matched.items[i])
			put_listed(&message, &count, choice->items.keys.items[i]);
	if (!count)
		return false;
	end_list(&message, count);
	if (choice->kind == PD_CHOOSE_EVENTS)
		put_events_judged(&message, choice);
	pd_say(choice->diag, level, "%s: no sample matches %s", choice->option,
	       pd_buf_string(&message));
	return true;
}
