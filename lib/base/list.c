#include "base/list.h"

struct bracket {
	char closer;
	size_t commas_before;
};

bool pd_is_operator_sign(struct pd_text text, size_t at)
{
	struct pd_text before = { text.bytes, at };

	if (text.bytes[at] == '>' && pd_text_ends(before, PD_TEXT("-")))
		return true;
	if (at && text.bytes[at - 1] == text.bytes[at])
		before.length--;
	return pd_text_ends(before, PD_TEXT("operator"));
}

/* Commas are taken back when a bracket closes, so one that never closes hides none. */
struct pd_list pd_list_split(struct pd_text text)
{
	PD_VEC(struct bracket) open = { 0 };
	PD_VEC(size_t) ends = { 0 };
	struct pd_list list = { 0 };
	size_t start = 0;

	for (size_t at = 0; at < text.length; at++) {
		char byte = text.bytes[at];

		if ((byte == '<' || byte == '>') && pd_is_operator_sign(text, at))
			continue;
		if (byte == ',')
			PD_PUSH(ends, at);
		else if (byte == '<' || byte == '(')
			PD_PUSH(open, (struct bracket){ byte == '<' ? '>' : ')', ends.count });
		else if (open.count && byte == open.items[open.count - 1].closer)
			ends.count = open.items[--open.count].commas_before;
	}
	PD_PUSH(ends, text.length);
	PD_EACH (end, ends) {
		PD_PUSH(list.parts, (struct pd_text){ text.bytes + start, *end - start });
		start = *end + 1;
	}
	free(open.items);
	free(ends.items);
	return list;
}

void pd_list_release(struct pd_list *list)
{
	free(list->parts.items);
}
