/*
 * labels: name=value fields that hold for every sample of a recording.
 */
#pragma once

#include "base/buf.h"
#include "base/diag.h"

#define PD_INFO_LABEL PD_TEXT("label.") /* starts an #info key; the label's own follows */

enum {
	PD_MAX_LABELS_SIZE = 512 << 10 /* of all together, escaped */
};

/* Each is KEY=VALUE, not escaped, and borrowed. */
typedef PD_VEC(const char *) pd_label_list;

/* The value of --label. It replaces an earlier one of its key. A mistake is bad usage. */
bool pd_add_label(pd_label_list *labels, const char *label, struct pd_diag *diag);
/* Whether a stored label may be believed. */
bool pd_is_label_key(struct pd_text key);
/* In a run of fields that each have a tab before them, in place of any of that name. */
void pd_set_label(struct pd_buf *fields, struct pd_text key, struct pd_text value);

static inline struct pd_text pd_label_key(const char *label)
{
	return (struct pd_text){ label, strcspn(label, "=") };
}

static inline struct pd_text pd_label_value(const char *label)
{
	return pd_text_of(label + pd_label_key(label).length + 1);
}
