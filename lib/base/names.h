/*
 * names: every comm, path, symbol and event name as a small integer.
 *
 * Equal texts have equal numbers, and the numbers are dense, so a stage compares names with ==
 * and remembers facts about them in a vector. One table serves one pipeline on one thread. Texts
 * are borrowed from it, end in a NUL, have slack and last as long as it does.
 */
#pragma once

#include "base/keyset.h"

typedef uint32_t pd_name;

enum {
	PD_NONE,    /* the empty text; written "-" */
	PD_UNKNOWN, /* [unknown] */
	PD_KERNEL,  /* [kernel.kallsyms] */
};

struct pd_spelling {
	struct pd_text field, item;
};

struct pd_names {
	struct pd_keyset texts;
	PD_VEC(struct pd_spelling) spellings;
};

struct pd_names *pd_names_new(void);
void pd_names_free(struct pd_names *names);
PD_DEFINE_AUTO(pd_names)

pd_name pd_intern(struct pd_names *names, struct pd_text text);
/* From the text of a field or stack item: "-" is PD_NONE, and escapes are undone. */
pd_name pd_intern_escaped(struct pd_names *names, struct pd_text escaped);

static inline pd_name pd_or_unknown(pd_name name)
{
	return name ? name : PD_UNKNOWN;
}

/* As recorded. */
static inline struct pd_text pd_name_text(const struct pd_names *names, pd_name name)
{
	return names->texts.keys.items[name];
}

/* Escaped for a field, a table or a message. */
static inline struct pd_text pd_name_field(const struct pd_names *names, pd_name name)
{
	return names->spellings.items[name].field;
}

/* Escaped for an item of a stack. */
static inline struct pd_text pd_name_item(const struct pd_names *names, pd_name name)
{
	return names->spellings.items[name].item;
}
