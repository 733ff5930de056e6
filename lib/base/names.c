#include "base/names.h"

#include "base/escape.h"

enum {
	SPARED = 2048, /* so that most recordings have no passing name at all */
	LIFE_IN_SWEEPS = 3,
};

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
	free(names->sweeps_left.items);
	PD_EACH (text, names->own_texts)
		free(*text);
	free(names->own_texts.items);
	free(names->unused.items);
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
		struct pd_text item = spell(names, text, PD_ESCAPE_ITEM);

		/* An item escapes all that a field does. */
		PD_PUSH(names->spellings,
			(struct pd_spelling){ item.bytes == text.bytes
						      ? text
						      : spell(names, text, PD_ESCAPE_FIELD),
					      item });
	}
	return pd_name_keep(names, name);
}

pd_name pd_intern_passing(struct pd_names *names, struct pd_text text)
{
	if (!names->may_pass)
		return pd_intern(names, text);
	pd_name name = pd_keyset_find(&names->texts, text.bytes, text.length);

	if (name != PD_NO_KEY) {
		pd_name_renew(names, name);
		return name;
	}
	if (names->spared < SPARED || pd_needs_escapes(text, PD_ESCAPE_ITEM)) {
		names->spared++;
		return pd_intern(names, text);
	}
	name = names->unused.count ? names->unused.items[--names->unused.count]
				   : names->spellings.count;
	text.bytes = *PD_SLOT(names->own_texts, name) =
		memcpy(pd_alloc(text.length + 1 + PD_SLACK, 1), text.bytes, text.length);
	pd_keyset_lend(&names->texts, text, name);
	*PD_SLOT(names->spellings, name) = (struct pd_spelling){ text, text };
	*PD_SLOT(names->sweeps_left, name) = LIFE_IN_SWEEPS;
	return name;
}

void pd_name_renew(struct pd_names *names, pd_name name)
{
	if (pd_name_is_passing(names, name))
		names->sweeps_left.items[name] = LIFE_IN_SWEEPS;
}

void pd_names_sweep(struct pd_names *names)
{
	names->sweeps++;
	for (pd_name name = 0; names->may_pass && name < names->sweeps_left.count; name++) {
		if (!names->sweeps_left.items[name] || --names->sweeps_left.items[name])
			continue;
		pd_keyset_remove(&names->texts, name);
		free(PD_MOVE(names->own_texts.items[name]));
		PD_PUSH(names->unused, name);
	}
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
