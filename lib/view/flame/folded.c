#include "view/flame/folded.h"

#include "model/sample.h"

#include <inttypes.h>

enum {
	MOST_NAMED_FAULTS = 5,
	MOST_FAULTS_PER_STACK = 10, /* in any long file, some line ends in a number by chance */
};

#define LARGEST_VALUE 0x1p64

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t';
}

static struct pd_text trimmed(struct pd_text text)
{
	while (text.length && is_blank(text.bytes[text.length - 1]))
		text.length--;
	return text;
}

static bool parse_value(struct pd_text text, double *value)
{
	char digits[64] = "", *end;
	uint64_t whole;

	if (pd_parse_decimal(text, &whole)) {
		*value = (double)whole;
		return true;
	}
	if (!text.length || text.length >= sizeof(digits))
		return false;
	memcpy(digits, text.bytes, text.length);
	if (strspn(digits, "0123456789.eE+-") != text.length || digits[0] == '-')
		return false;
	*value = strtod(digits, &end);
	return !*end && *value <= LARGEST_VALUE;
}

/* Takes a number, and the blanks before it, off the end. */
static bool take_value(struct pd_text *line, double *value)
{
	size_t start = line->length;

	while (start && !is_blank(line->bytes[start - 1]))
		start--;
	if (!start || !parse_value(pd_text_after(*line, start), value))
		return false;
	*line = trimmed((struct pd_text){ line->bytes, start });
	return true;
}

/* The stackcollapse scripts mark a frame's kind with a suffix. */
static pd_flame_frame frame_of(struct pd_names *names, struct pd_text item)
{
	static const char marks[PD_FLAME_KINDS][5] = {
		[PD_FLAME_INLINED] = "_[i]", [PD_FLAME_JIT] = "_[j]", [PD_FLAME_KERNEL] = "_[k]"
	};
	enum pd_flame_kind kind = PD_FLAME_NATIVE;

	for (int marked = PD_FLAME_INLINED; marked <= PD_FLAME_KERNEL; marked++)
		if (item.length > 4 && !memcmp(item.bytes + item.length - 4, marks[marked], 4))
			kind = marked;
	item.length -= kind == PD_FLAME_NATIVE ? 0 : 4;
	pd_name name = item.length ? pd_intern_escaped(names, item) : PD_NONE;

	if (name == PD_NONE || name == PD_UNKNOWN)
		return pd_flame_frame_of(PD_UNKNOWN, kind ? kind : PD_FLAME_UNKNOWN);
	return pd_flame_frame_of(name, kind);
}

/* Keeps the frames that `stack` shares with the last one, and returns the rest of its text. */
static struct pd_text keep_shared_frames(struct pd_folded *folded, struct pd_text stack)
{
	size_t most = PD_MIN(stack.length, folded->last_stack.length), shared = 0, skipped = 0;

	for (size_t i = 0; i < most && stack.bytes[i] == folded->last_stack.bytes[i]; i++) {
		shared += stack.bytes[i] == ';';
		skipped = stack.bytes[i] == ';' ? i + 1 : skipped;
	}
	folded->frames.count = shared;
	folded->last_stack.length = skipped;
	return pd_text_after(stack, skipped);
}

static bool add_stack(struct pd_folded *folded, struct pd_flame_stacks *stacks, struct pd_text text,
		      struct pd_flame_weight weight)
{
	struct pd_text rest = keep_shared_frames(folded, text), item;

	pd_put_text(&folded->last_stack, rest);
	while (pd_text_split(&rest, ';', &item)) {
		if (folded->frames.count == PD_MAX_DEPTH) {
			folded->last_stack.length = 0;
			return false;
		}
		PD_PUSH(folded->frames, frame_of(folded->names, item));
	}
	pd_flame_add(stacks, folded->frames.items, folded->frames.count, weight);
	return true;
}

/* NULL, or what is wrong with the line. */
static const char *add_line(struct pd_folded *folded, struct pd_text line)
{
	static const char too_deep[] = "the stack has more than 65536 frames";
	struct pd_flame_weight weight = { 0 };

	_Static_assert(PD_MAX_DEPTH == 65536, "the message states the limit");
	if (!take_value(&line, &weight.value))
		return "expected a stack, a space and a number from 0 to 2^64, as in `main;parse 12`";
	if (memchr(line.bytes, '\r', line.length))
		return "a carriage return is inside the line; lines must end in LF or CRLF";
	if (folded->form != PD_FOLDED_DIFF && !add_stack(folded, &folded->plain, line, weight))
		return too_deep;
	if (folded->form == PD_FOLDED_PLAIN || !take_value(&line, &weight.other)) {
		if (folded->form == PD_FOLDED_DIFF)
			return "expected a stack and two numbers, as in `main;parse 12 15`";
		if (!folded->lines_of_one++)
			pd_flame_stacks_release(&folded->diff);
		return NULL;
	}
	if (!folded->lines_of_one && !add_stack(folded, &folded->diff, line, weight))
		return too_deep;
	folded->lines_of_two++;
	return NULL;
}

/* A command's name may start with '#', even with "# ", and then a function follows it. */
static bool is_ignored(struct pd_text line)
{
	double value;

	if (!line.length || line.bytes[0] != '#')
		return !line.length;
	if (pd_text_starts(line, PD_TEXT("# ")) && !memchr(line.bytes, ';', line.length))
		return true;
	return !take_value(&line, &value);
}

struct faults {
	uint64_t count;
	struct {
		uint64_t line;
		const char *what;
	} first[MOST_NAMED_FAULTS];
};

static void report(const struct faults *faults, const struct pd_source *source)
{
	for (size_t i = 0; i < PD_MIN(faults->count, MOST_NAMED_FAULTS); i++)
		pd_say(source->diag, PD_LOSS, "%s:%" PRIu64 ": %s", source->name,
		       faults->first[i].line, faults->first[i].what);
	if (faults->count > MOST_NAMED_FAULTS)
		pd_say(source->diag, PD_LOSS, "%s: %" PRIu64 " more lines are malformed",
		       source->name, faults->count - MOST_NAMED_FAULTS);
}

bool pd_folded_read(struct pd_folded *folded, struct pd_source *source)
{
	struct faults faults = { 0 };
	struct pd_text line;
	uint64_t stacks = 0;

	while (pd_source_line(source, &line)) {
		if (is_ignored(trimmed(line)))
			continue;
		const char *fault = add_line(folded, trimmed(line));

		stacks += !fault;
		if (fault && faults.count++ < MOST_NAMED_FAULTS) {
			faults.first[faults.count - 1].line = source->line_number;
			faults.first[faults.count - 1].what = fault;
		}
	}
	if (folded->diag->failed)
		return false;
	if (!source->line_number)
		return pd_fail(folded->diag, "%s: the input is empty", source->name);
	if (faults.count > MOST_FAULTS_PER_STACK * stacks)
		return pd_fail(folded->diag,
			       "%s:%" PRIu64 ": not perf.data, pd's lines or folded stacks: %s",
			       source->name, faults.first[0].line, faults.first[0].what);
	report(&faults, source);
	return true;
}

void pd_folded_finish(struct pd_folded *folded, struct pd_flame_stacks *stacks)
{
	bool is_diff = folded->lines_of_two && !folded->lines_of_one;
	struct pd_flame_stacks *chosen = is_diff ? &folded->diff : &folded->plain;

	if (!is_diff && folded->lines_of_two > folded->lines_of_one)
		pd_say(folded->diag, PD_WARNING,
		       "most lines end in two numbers but not all, so the first is read as part of a "
		       "name: choose with --diff or --no-diff");
	*stacks = *chosen;
	stacks->source = is_diff ? PD_FLAME_OF_DIFF : PD_FLAME_OF_FOLDED;
	*chosen = (struct pd_flame_stacks){ 0 };
}

void pd_folded_release(struct pd_folded *folded)
{
	pd_flame_stacks_release(&folded->plain);
	pd_flame_stacks_release(&folded->diff);
	pd_buf_release(&folded->last_stack);
	free(folded->frames.items);
}
