#include "model/labels.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "model/extras.h"
#include "model/field.h"

enum {
	MAX_LABEL = 1024,
	MAX_LABELS = 64,
};

bool pd_is_label_key(struct pd_text key)
{
	return pd_is_field_name(key) && pd_clean_length(key) == key.length &&
	       !pd_text_starts(key, PD_TRACEPOINT_PREFIX) && !pd_text_is(key, "sym") &&
	       (!pd_builtin_field_named(key)->name || pd_text_is(key, "host"));
}

bool pd_add_label(pd_label_list *labels, const char *label, struct pd_diag *diag)
{
	struct pd_text key = pd_label_key(label);

	if (!pd_is_field_name(key) || !label[key.length] || !label[key.length + 1])
		return pd_fail_usage(diag, "--label: '%s' is not KEY=VALUE, as in service=api",
				     label);
	if (!pd_is_label_key(key))
		return pd_fail_usage(
			diag, "--label: '%.*s' is reserved or is not a valid name; choose another",
			PD_TEXT_ARGS(key));
	if (strlen(label) > MAX_LABEL)
		return pd_fail_usage(diag, "--label: '%.*s' is over the limit of %d bytes",
				     PD_TEXT_ARGS(key), MAX_LABEL);
	PD_EACH (earlier, *labels) {
		if (!strncmp(*earlier, label, key.length + 1)) {
			*earlier = label;
			return true;
		}
	}
	if (labels->count == MAX_LABELS)
		return pd_fail_usage(diag, "--label: more than the limit of %d", MAX_LABELS);
	PD_PUSH(*labels, label);
	return true;
}

void pd_set_label(struct pd_buf *fields, struct pd_text key, struct pd_text value)
{
	struct pd_extra old;

	if (pd_find_extra(pd_buf_text(fields), key, &old) && old.name.length == key.length) {
		size_t from = old.name.bytes - 1 - fields->bytes;
		size_t to = old.value.bytes + old.value.length - fields->bytes;

		memmove(fields->bytes + from, fields->bytes + to, fields->length - to);
		fields->length -= to - from;
	}
	pd_putf(fields, "\t%.*s=", PD_TEXT_ARGS(key));
	pd_put_escaped(fields, value, PD_ESCAPE_FIELD);
}
