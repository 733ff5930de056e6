#include "debuginfo/symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

enum {
	MAX_DEMANGLED = 64 << 10,
	MAX_MANGLED = 8 << 10, /* the C++ demangler takes stack in proportion to a name */
};

struct sink {
	struct pd_buf *buf;
	size_t limit;
	jmp_buf too_long;
};

/* Back-references let a short name double in length at every step, so there must be a way out. */
static void put_piece(const char *bytes, size_t length, void *context)
{
	struct sink *sink = context;

	if (sink->buf->length + length > sink->limit)
		longjmp(sink->too_long, 1);
	pd_put(sink->buf, bytes, length);
}

static bool put_decoded(struct pd_buf *buf, const char *name, int options,
			int (*demangler)(const char *, int, demangle_callbackref, void *))
{
	const size_t start = buf->length;
	struct sink sink = { .buf = buf, .limit = start + MAX_DEMANGLED };

	if (!setjmp(sink.too_long)) {
		if (demangler(name, options, put_piece, &sink))
			return true;
	}
	buf->length = start;
	return false;
}

/* camlList__map_12 is List.map_12, and $2b is the byte 0x2b. */
static bool put_ocaml(struct pd_buf *buf, const char *name)
{
	if (strncmp(name, "caml", 4) != 0 || name[4] < 'A' || name[4] > 'Z')
		return false;
	for (name += 4; *name; name++) {
		if (name[0] == '_' && name[1] == '_') {
			pd_put_char(buf, '.');
			name++;
		} else if (name[0] == '$' && pd_hex_digit(name[1]) < 16 &&
			   pd_hex_digit(name[2]) < 16) {
			pd_put_char(buf, pd_hex_digit(name[1]) << 4 | pd_hex_digit(name[2]));
			name += 2;
		} else {
			pd_put_char(buf, *name);
		}
	}
	return true;
}

void pd_put_demangled(struct pd_buf *buf, const char *linkage_name)
{
	/* libiberty's own limit is 1 KB, which real templates pass. */
	int cxx_options = strnlen(linkage_name, MAX_MANGLED) < MAX_MANGLED ? DMGL_NO_RECURSE_LIMIT
									   : DMGL_NO_OPTS;

	/* Rust first: its legacy names are valid C++ too. */
	if (!put_decoded(buf, linkage_name, DMGL_NO_OPTS, rust_demangle_callback) &&
	    !put_decoded(buf, linkage_name, cxx_options, cplus_demangle_v3_callback) &&
	    !put_ocaml(buf, linkage_name))
		pd_put_string(buf, linkage_name);
}
