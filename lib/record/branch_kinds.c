#include "record/branch_kinds.h"

#include <strings.h>

/* In the order of their bits in branch_sample_type. */
static const struct {
	char name[12];
	bool selects; /* branches by their kind, which the kernel wants said */
} kinds[] = {
	{ "u", false },         { "k", false },         { "hv", false },
	{ "any", true },        { "any_call", true },   { "any_ret", true },
	{ "ind_call", true },   { "abort_tx", true },   { "in_tx", true },
	{ "no_tx", true },      { "cond", true },       { "stack", true },
	{ "ind_jmp", true },    { "call", true },       { "no_flags", false },
	{ "no_cycles", false }, { "save_type", false }, { "hw_index", false },
	{ "priv", false },      { "counter", false },
};

static bool fail_unknown(struct pd_text name, struct pd_diag *diag)
{
	PD_LOCAL(pd_buf) known = { 0 };

	for (size_t i = 0; i < PD_COUNT(kinds); i++)
		pd_putf(&known, "%s%s", i ? ", " : "", kinds[i].name);
	return pd_fail_usage(diag, "'%.*s' is not a kind of branch; the kinds are %s",
			     PD_TEXT_ARGS(name), pd_buf_string(&known));
}

static size_t bit_named(struct pd_text name)
{
	size_t bit = 0;

	while (bit < PD_COUNT(kinds) &&
	       (name.length != strlen(kinds[bit].name) ||
		strncasecmp(name.bytes, kinds[bit].name, name.length) != 0))
		bit++;
	return bit;
}

bool pd_parse_branch_kinds(struct pd_text text, struct pd_sampling *sampling, struct pd_diag *diag)
{
	sampling->says_branches = true;
	if (pd_text_is(text, "no")) {
		sampling->branches = 0;
		return true;
	}
	for (struct pd_text name; pd_text_split(&text, ',', &name);) {
		size_t bit = bit_named(name);

		if (bit == PD_COUNT(kinds))
			return fail_unknown(name, diag);
		sampling->branches |= UINT64_C(1) << bit;
	}
	return true;
}

uint64_t pd_branch_sample_type(uint64_t asked)
{
	for (size_t bit = 0; bit < PD_COUNT(kinds); bit++)
		if (asked >> bit & 1 && kinds[bit].selects)
			return asked;
	return asked ? asked | PERF_SAMPLE_BRANCH_ANY : 0;
}
