#include "base/names.h"

#include "base/escape.h"

struct pd_names *pd_names_new(void)
{
	struct pd_names *names = PD_NEW(pd_names);

	pd_intern(names, PD_TEXT(""));
	pd_intern(names, PD_TEXT("[unknown]"));
	pd_intern(names, PD_TEXT("[kernel.kallsyms]"));
	return names;
}

void pd_names_free(struct pd_names *names)
{
	pd_keyset_release(&names->texts);
	free(names->spellings.items);
	free(names);
}

static struct pd_text spell(struct pd_names *names, struct pd_text text, enum pd_escape style)
{
	PD_LOCAL(pd_buf) escaped = { 0 };

	if (text.length && !pd_needs_escapes(text, style))
		return text;
	pd_put_repeated(&escaped, '-', !text.length);
	pd_put_escaped(&escaped, text, style);
	return (struct pd_text){ pd_arena_copy(&names->texts.copies, escaped.bytes, escaped.length),
				 escaped.length };
}

pd_name pd_intern(struct pd_names *names, struct pd_text text)
{
	pd_name name = pd_keyset_add(&names->texts, text.bytes, text.length);

	if (PD_UNLIKELY(name == names->spellings.count)) {
		text = pd_name_text(names, name);
		PD_PUSH(names->spellings,
			(struct pd_spelling){ spell(names, text, PD_ESCAPE_FIELD),
					      spell(names, text, PD_ESCAPE_ITEM) });
	}
	return name;
}

pd_name pd_intern_escaped(struct pd_names *names, struct pd_text escaped)
{
	if (!escaped.length || pd_text_is(escaped, "-"))
		return PD_NONE;
	if (PD_LIKELY(!memchr(escaped.bytes, '\\', escaped.length)))
		return pd_intern(names, escaped);

	PD_LOCAL(pd_buf) text = { 0 };

	pd_put_unescaped(&text, escaped);
	return pd_intern(names, pd_buf_text(&text));
}
