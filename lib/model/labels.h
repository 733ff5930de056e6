/*
 * labels: name=value fields that apply to every sample of a recording.
 */
#pragma once

#include "base/buf.h"
#include "base/diag.h"

#define PD_INFO_LABEL PD_TEXT("label.") /* the prefix of a label's #info key */

enum {
	PD_MAX_LABELS_SIZE = 512 << 10 /* of all together, escaped */
};

/* Each is KEY=VALUE, not escaped, and borrowed. */
typedef PD_VEC(const char *) pd_label_list;

/*
 * Adds the value of a --label option, replacing any with the same key. Invalid text is a usage
 * error.
 */
bool pd_add_label(pd_label_list *labels, const char *label, struct pd_diag *diag);
/* Whether this is a valid key for a label. */
bool pd_is_label_key(struct pd_text key);
/* Sets a field in `fields`, replacing any of that name. Each field has a tab before it. */
void pd_set_label(struct pd_buf *fields, struct pd_text key, struct pd_text value);

static inline struct pd_text pd_label_key(const char *label)
{
	return (struct pd_text){ label, strcspn(label, "=") };
}

static inline struct pd_text pd_label_value(const char *label)
{
	return pd_text_of(label + pd_label_key(label).length + 1);
}
