/*
 * demangle: turns linkage names into readable ones, without parameter lists.
 */
#pragma once

#include "base/buf.h"

/* Appends a C++, Rust or OCaml name demangled, and any other name unchanged. */
void pd_put_demangled(struct pd_buf *buf, const char *linkage_name);
