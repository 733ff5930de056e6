/*
 * demangle: linkage names as people read them, without parameter lists.
 */
#pragma once

#include "base/buf.h"

/* Appends a C++, Rust or OCaml name decoded, and any other as it is. */
void pd_put_demangled(struct pd_buf *buf, const char *linkage_name);
