/*
 * pointees: the kernel's printf conversions that print what a pointer points to, such as %pI4.
 */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"

/* `kind` is the letters after %p. False if it is not known, or the bytes are too few. */
bool pd_put_pointee(struct pd_buf *out, struct pd_text kind, struct pd_cursor bytes);
/* Two digits for each byte. `separator` may be 0. */
void pd_put_hex_pairs(struct pd_buf *out, struct pd_text bytes, char separator);
