/*
 * escape: escapes recorded text, so that in every output it is one field of valid UTF-8 on one
 * line.
 */
#pragma once

#include "base/buf.h"

/* Each style escapes what the one before does, and more. */
enum pd_escape {
	PD_ESCAPE_MESSAGE, /* control bytes, and stray bytes (invalid UTF-8) */
	PD_ESCAPE_FIELD,   /* backslash, and a text that is just "-" */
	PD_ESCAPE_ITEM,    /* ';', inside a stack */
};

bool pd_needs_escapes(struct pd_text text, enum pd_escape style);
void pd_put_escaped(struct pd_buf *buf, struct pd_text text, enum pd_escape style);
/* Escapes only the stray bytes of a text that is otherwise already escaped. */
void pd_put_with_strays_escaped(struct pd_buf *buf, struct pd_text escaped);
/* A backslash that starts no known escape stands for itself. */
void pd_put_unescaped(struct pd_buf *buf, struct pd_text text);
/* As UTF-8 that XML and protocol buffers accept: control bytes and stray bytes are escaped. */
void pd_put_readable(struct pd_buf *out, struct pd_text text);
