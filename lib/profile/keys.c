#include "profile/keys.h"

#include "base/list.h"

#include <inttypes.h>

#define DEFAULT_TIME_QUANTUM (PD_NANOSECONDS / 10)

enum {
	NEED_STACK = PD_NEED_SYMBOL | PD_NEED_NAMED_FRAMES
};

static const struct {
	char name[8], title[16];
	unsigned needs;
} kinds[] = {
	[PD_KEY_COMM] = { "comm", "Command", 0 },
	[PD_KEY_DSO] = { "dso", "Shared Object", 0 },
	[PD_KEY_PATH] = { "path", "Path", 0 },
	[PD_KEY_SYMBOL] = { "symbol", "Symbol", PD_NEED_SYMBOL },
	[PD_KEY_MODE] = { "mode", "Mode", 0 },
	[PD_KEY_IP] = { "ip", "Address", 0 },
	[PD_KEY_SRCLINE] = { "srcline", "Source:Line", PD_NEED_SRCLINE },
	[PD_KEY_SRCFILE] = { "srcfile", "Source File", PD_NEED_SRCLINE },
	[PD_KEY_PID] = { "pid", "Pid", 0 },
	[PD_KEY_TID] = { "tid", "Tid", 0 },
	[PD_KEY_CPU] = { "cpu", "CPU", 0 },
	[PD_KEY_TIME] = { "time", "Time", 0 },
	[PD_KEY_STACK] = { "stack", "Stack", NEED_STACK },
	[PD_KEY_PARENT] = { "parent", "Parent", NEED_STACK },
	[PD_KEY_FIELD] = { "", "", PD_NEED_EXTRAS },
};

static bool is_field_name(struct pd_text name)
{
	for (size_t i = 0; i < name.length; i++)
		if ((unsigned char)name.bytes[i] <= ' ' || strchr("=\\\x7f", name.bytes[i]))
			return false;
	return name.length;
}

/* Two columns of one name would hide each other in JSON and SQL. */
static bool is_a_figure(struct pd_text name)
{
	return pd_text_is(name, "overhead") || pd_text_is(name, "samples") ||
	       pd_text_is(name, "period") || pd_text_is(name, "noise");
}

static bool add_key(struct pd_keys *keys, struct pd_text name, bool is_implied)
{
	struct pd_key key = { .is_implied = is_implied };

	if (pd_text_is(name, "event")) /* every row has one */
		return true;
	if (pd_text_is(name, "sym"))
		name = PD_TEXT("symbol");
	if (!is_field_name(name))
		return pd_fail_usage(keys->diag, "--sort: '%.*s' is not a key or a field's name",
				     PD_TEXT_ARGS(name));
	if (is_a_figure(name))
		return pd_fail_usage(keys->diag,
				     "--sort: '%.*s' is not a key; a tracepoint's field is f.%.*s",
				     PD_TEXT_ARGS(name), PD_TEXT_ARGS(name));
	while (key.kind < PD_KEY_FIELD && !pd_text_is(name, kinds[key.kind].name))
		key.kind++;
	key.name = pd_intern(keys->names, name);
	PD_EACH (earlier, keys->list)
		if (earlier->name == key.name)
			return true;
	if (keys->list.count == PD_MAX_KEYS)
		return pd_fail_usage(keys->diag, "--sort: more keys than the limit of %d",
				     PD_MAX_KEYS);
	if (key.kind == PD_KEY_STACK)
		keys->stack_at = keys->list.count;
	keys->kinds |= 1U << key.kind;
	PD_PUSH(keys->list, key);
	return true;
}

static bool add_list(struct pd_keys *keys, const char *text, bool is_implied)
{
	PD_LOCAL(pd_list) list = pd_list_split(pd_text_of(text));

	PD_EACH (name, list.parts)
		if (!add_key(keys, *name, is_implied))
			return false;
	return true;
}

static bool add_keys(struct pd_keys *keys, const struct pd_key_options *options)
{
	PD_EACH (list, options->sort.list)
		if (!add_list(keys, *list, false))
			return false;
	if (!options->sort.list.count && !add_list(keys, options->implied, true))
		return false;
	if (keys->kinds & 1 << PD_KEY_PARENT && !keys->parents)
		return pd_fail_usage(keys->diag, "--sort: the key parent needs -p REGEX");
	return (!keys->parents || add_list(keys, "parent", false)) &&
	       (!options->time_quantum || add_list(keys, "time", false)) &&
	       (!options->with_stack || add_list(keys, "stack", false));
}

bool pd_keys_new(struct pd_keys **made, const struct pd_key_options *options,
		 struct pd_names *names, struct pd_diag *diag)
{
	PD_AUTO(pd_keys) keys = PD_NEW(pd_keys);

	keys->stack_at = SIZE_MAX;
	keys->time_quantum = options->time_quantum ? options->time_quantum : DEFAULT_TIME_QUANTUM;
	keys->names = names;
	keys->diag = diag;
	if (!pd_choice_new(&keys->parents, PD_CHOOSE_NAMES, "--parent", &options->parents, true,
			   names, diag) ||
	    !add_keys(keys, options))
		return false;
	*made = PD_MOVE(keys);
	return true;
}

void pd_keys_free(struct pd_keys *keys)
{
	PD_EACH (key, keys->list)
		pd_map_release(&key->values);
	pd_choice_cleanup(&keys->parents);
	free(keys->list.items);
	free(keys);
}

unsigned pd_keys_needs(const struct pd_keys *keys)
{
	unsigned needs = 0;

	PD_EACH (key, keys->list)
		needs |= kinds[key->kind].needs;
	return needs;
}

struct pd_text pd_key_title(const struct pd_keys *keys, const struct pd_key *key)
{
	return key->kind == PD_KEY_FIELD ? pd_name_text(keys->names, key->name)
					 : pd_text_of(kinds[key->kind].title);
}

void pd_key_say_lacking(const struct pd_keys *keys, const struct pd_key *key, uint64_t lacking,
			uint64_t samples)
{
	const char *name = pd_name_text(keys->names, key->name).bytes;
	PD_LOCAL(pd_buf) known = { 0 };

	if (key->kind != PD_KEY_FIELD) {
		pd_say(keys->diag, key->is_implied ? PD_WARNING : PD_LOSS,
		       "%" PRIu64 " of %" PRIu64 " samples have no %s, and are counted under '-'%s",
		       lacking, samples, name,
		       key->kind == PD_KEY_CPU ? "; record with --sample-cpu" : "");
		return;
	}
	/* It is usual for a field to belong to only some of the events. */
	if (lacking < samples)
		return;
	for (enum pd_key_kind kind = 0; kind < PD_KEY_FIELD; kind++)
		pd_putf(&known, "%s, ", kinds[kind].name);
	pd_say(keys->diag, PD_LOSS,
	       "--sort: unknown key '%s': no sample has such a field; the keys are %sand the "
	       "name=value fields that pd-cat shows",
	       name, pd_buf_string(&known));
}

void pd_put_stack(struct pd_buf *out, const struct pd_names *names, struct pd_run stack)
{
	for (size_t i = 0; i < stack.count; i++) {
		if (i)
			pd_put_char(out, ';');
		pd_put_text(out, pd_name_item(names, stack.names[i]));
	}
}
