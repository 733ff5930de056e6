#include "profile/keys.h"

#include "base/list.h"

#define LOG2 PD_TEXT("log2(")
#define DEFAULT_TIME_QUANTUM (PD_NANOSECONDS / 10)

/* Two columns of one name would hide each other in JSON and SQL. */
static bool is_a_figure(struct pd_text name)
{
	return pd_text_is(name, "overhead") || pd_text_is(name, "samples") ||
	       pd_text_is(name, "noise");
}

const struct pd_key *pd_key_named(const struct pd_keys *keys, const char *name)
{
	PD_EACH (key, keys->list)
		if (pd_field_is(&key->field, name))
			return key;
	return NULL;
}

static enum pd_key_kind kind_of(struct pd_text name)
{
	static const char *const names[] = { [PD_KEY_TIME] = "time",
					     [PD_KEY_DATE] = "date",
					     [PD_KEY_STACK] = "stack",
					     [PD_KEY_PARENT] = "parent",
					     [PD_KEY_COUNT] = "count" };
	enum pd_key_kind kind = PD_COUNT(names) - 1;

	if (pd_text_starts(name, LOG2) && pd_text_ends(name, PD_TEXT(")")))
		return PD_KEY_LOG2;
	while (kind && !pd_text_is(name, names[kind]))
		kind--;
	return kind;
}

static bool bind_measured(struct pd_keys *keys, struct pd_key *key, struct pd_text whole)
{
	struct pd_text name = pd_text_after(whole, LOG2.length);

	name.length -= strlen(")");
	key->measured = pd_field_named(pd_text_is(name, "period") ? PD_TEXT("sample_period") : name,
				       keys->names);
	enum pd_type type = key->measured.builtin->type;

	if (name.length &&
	    (key->measured.looks_in_input || (type != PD_TYPE_TEXT && type != PD_TYPE_LIST)))
		return true;
	return pd_fail_usage(keys->diag, "--sort: '%.*s' needs a field that is a number",
			     PD_TEXT_ARGS(whole));
}

static bool add_key(struct pd_keys *keys, struct pd_text name, bool is_implied)
{
	if (pd_text_is(name, "period")) /* that name is taken by the column of sums */
		name = PD_TEXT("sample_period");
	struct pd_key key = { kind_of(name), pd_field_named(name, keys->names),
			      .is_implied = is_implied };

	if (pd_text_is(name, "event")) /* every row has one */
		return true;

	if (!pd_is_field_name(name))
		return pd_fail_usage(keys->diag, "--sort: '%.*s' is not a key or a field's name",
				     PD_TEXT_ARGS(name));
	if (is_a_figure(name))
		return pd_fail_usage(keys->diag,
				     "--sort: '%.*s' is not a key; a tracepoint's field is f.%.*s",
				     PD_TEXT_ARGS(name), PD_TEXT_ARGS(name));
	if (pd_key_named(keys, pd_name_text(keys->names, key.field.name).bytes))
		return true;
	if (keys->list.count == PD_MAX_KEYS)
		return pd_fail_usage(keys->diag, "--sort: more keys than the limit of %d",
				     PD_MAX_KEYS);
	if (key.kind == PD_KEY_LOG2 && !bind_measured(keys, &key, name))
		return false;
	if (key.kind == PD_KEY_STACK)
		keys->stack_at = keys->list.count;
	keys->traits |= key.field.builtin->traits;
	PD_PUSH(keys->list, key);
	return true;
}

static bool add_list(struct pd_keys *keys, const char *text, bool is_implied)
{
	PD_LOCAL(pd_list) list = pd_list_split(pd_text_of(text));

	PD_EACH (name, list.parts)
		if (!add_key(keys, pd_without_blanks(*name), is_implied))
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
	if (pd_key_named(keys, "parent") && !keys->parents)
		return pd_fail_usage(keys->diag, "--sort: the key parent needs -p REGEX");
	return (!keys->parents || add_list(keys, "parent", false)) &&
	       (!options->time_quantum || pd_key_named(keys, "date") ||
		add_list(keys, "time", false)) &&
	       (!options->with_stack || add_list(keys, "stack", false));
}

bool pd_keys_new(struct pd_keys **made, const struct pd_key_options *options,
		 struct pd_names *names, struct pd_diag *diag)
{
	PD_AUTO(pd_keys) keys = PD_NEW(pd_keys);

	keys->stack_at = SIZE_MAX;
	keys->time_quantum = options->time_quantum ? options->time_quantum : DEFAULT_TIME_QUANTUM;
	keys->date_quantum = options->time_quantum ? options->time_quantum : PD_NANOSECONDS;
	keys->numbering = options->numbering;
	keys->names = names;
	keys->diag = diag;
	if (!pd_choice_new(&keys->parents, PD_CHOOSE_NAMES, "--parent", &options->parents, true,
			   names, diag) ||
	    !add_keys(keys, options))
		return false;
	if (options->with_frame_files && keys->stack_at != SIZE_MAX)
		keys->frame_files =
			(struct pd_key *)(pd_key_named(keys, "path") ?: pd_key_named(keys, "dso"));
	*made = PD_MOVE(keys);
	return true;
}

void pd_keys_free(struct pd_keys *keys)
{
	PD_EACH (key, keys->list) {
		pd_map_release(&key->values);
		pd_field_release(&key->field);
		pd_field_release(&key->measured);
	}
	pd_buf_release(&keys->spelling);
	pd_choice_cleanup(&keys->parents);
	free(keys->list.items);
	free(keys);
}

bool pd_keys_can_freeze(const struct pd_keys *keys)
{
	PD_EACH (key, keys->list)
		if (key->kind != PD_KEY_STACK &&
		    (key->kind > PD_KEY_TIME || !(key->field.builtin->traits & PD_IN_LANES)))
			return false;
	return !keys->frame_files && (!keys->numbering.write || keys->numbering.recall);
}

void pd_keys_freeze(struct pd_keys *copy, const struct pd_keys *keys)
{
	__auto_type list = copy->list;

	*copy = *keys;
	copy->is_frozen = true;
	copy->list = list;
	copy->list.count = 0;
	PD_EACH (key, keys->list) {
		PD_PUSH(copy->list, *key);
		copy->list.items[copy->list.count - 1].field.memory.is_frozen = true;
	}
}

unsigned pd_keys_needs(const struct pd_keys *keys)
{
	unsigned needs = 0;

	PD_EACH (key, keys->list)
		needs |= key->kind == PD_KEY_PARENT ? PD_NEED_NAMES : pd_field_needs(&key->field);
	PD_EACH (key, keys->list)
		needs |= key->kind == PD_KEY_LOG2 ? pd_field_needs(&key->measured) : 0;
	return needs;
}

struct pd_text pd_key_title(const struct pd_keys *keys, const struct pd_key *key)
{
	const char *title = key->field.builtin->title;

	return title ? pd_text_of(title) : pd_name_text(keys->names, key->field.name);
}

void pd_put_stack(struct pd_buf *out, const struct pd_names *names, struct pd_run stack)
{
	for (size_t i = 0; i < stack.count; i++) {
		if (i)
			pd_put_char(out, ';');
		pd_put_text(out, pd_name_item(names, stack.names[i]));
	}
}
