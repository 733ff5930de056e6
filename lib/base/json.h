/*
 * json: recorded text as a JSON string that is always valid.
 */
#pragma once

#include "base/buf.h"

/* With its quotes. A byte that is not UTF-8 becomes the four characters \xHH, as in lines. */
void pd_put_json_string(struct pd_buf *buf, struct pd_text text);
/* The value of an escaped field: null for "-", else a string of the text that it stands for. */
void pd_put_json_field(struct pd_buf *buf, struct pd_text field);
