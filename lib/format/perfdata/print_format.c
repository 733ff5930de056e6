#include "format/perfdata/print_format.h"

#include "base/list.h"

#include <ctype.h>

enum {
	MOST_READ = 16 << 10 /* this is done for each array, and a format may have a thousand */
};

/* What follows the first `lead` and `name` in the text; no bytes if they are not there. */
static struct pd_text after(struct pd_text text, const char *lead, const char *name)
{
	PD_AUTO_FREE char *sought = pd_format("%s%s", lead, name);
	size_t length = strlen(sought);

	for (const char *found; (found = memmem(text.bytes, text.length, sought, length));) {
		text = pd_text_after(text, found + length - text.bytes);
		if (!text.length || (!isalnum((uint8_t)text.bytes[0]) && text.bytes[0] != '_'))
			return text;
	}
	return (struct pd_text){ 0 };
}

/* Whether the field is, all alone, the argument of a %p, as a UUID or a network address is. */
static bool is_printed_by_pointer(struct pd_text print, const char *name)
{
	PD_VEC(char) letters = { 0 }; /* one for each argument */
	bool is_in_conversion = false, found = false;
	size_t at = 1;

	print = pd_skip_blanks(print);
	for (; at < print.length && print.bytes[at] != '"'; at += 1 + (print.bytes[at] == '\\')) {
		char byte = print.bytes[at];

		if (byte == '%') {
			is_in_conversion = !is_in_conversion;
		} else if (is_in_conversion && !strchr("0123456789.-+# hlLzZtj", byte)) {
			PD_PUSH(letters, byte);
			is_in_conversion = byte == '*';
		}
	}
	PD_LOCAL(pd_list) arguments = pd_list_split(pd_text_after(print, PD_MIN(at, print.length)));

	for (size_t i = 0; i < letters.count && i + 1 < arguments.parts.count; i++) {
		struct pd_text argument = pd_without_blanks(arguments.parts.items[i + 1]);

		found |= letters.items[i] == 'p' && pd_take_prefix(&argument, PD_TEXT("REC->")) &&
			 pd_text_is(argument, name);
	}
	free(letters.items);
	return found;
}

struct pd_array_use pd_use_of_array(struct pd_text print, const char *name)
{
	static const char data_printers[][28] = {
		"__get_dynamic_array(", "__get_rel_dynamic_array(", "__print_dynamic_array(",
		"__print_hex(REC->",    "__print_hex_str(REC->",    "__print_array(REC->"
	};
	struct pd_array_use use = { PD_NOT_PRINTED, 0 };
	struct pd_text rest, size;

	print.length = PD_MIN(print.length, (size_t)MOST_READ);
	pd_text_split(&(struct pd_text){ print.bytes, print.length }, '\n', &print);
	rest = after(print, "__print_dynamic_array(", name);
	if (pd_take_prefix(&rest, PD_TEXT(",")) && pd_text_split(&rest, ')', &size) &&
	    !pd_parse_decimal(pd_without_blanks(size), &use.item_size))
		use.item_size = 0;
	if (after(print, "REC->", name).bytes)
		use.printing = PD_PRINTED_AS_TEXT;
	if (is_printed_by_pointer(print, name))
		use.printing = PD_PRINTED_AS_DATA;
	for (size_t i = 0; i < PD_COUNT(data_printers); i++)
		if (after(print, data_printers[i], name).bytes)
			use.printing = PD_PRINTED_AS_DATA;
	if (!use.printing && after(print, "_str(", name).bytes)
		use.printing = PD_PRINTED_AS_TEXT;
	return use;
}
