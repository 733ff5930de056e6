/*
 * tracepoint: the formats in a recording's tracing data, and payloads decoded by them.
 *
 * libtraceevent's parser has global state, so only one thread at a time may parse formats.
 */
#pragma once

#include "base/arena.h"
#include "format/trace/program.h"

/* One format, borrowed from the tracing data. */
struct pd_trace_format {
	struct pd_text system, name, text;
};

/* A zeroed struct is empty. */
struct pd_trace_formats {
	PD_VEC(struct pd_trace_format) list;
	struct pd_map by_id;   /* position plus one */
	struct pd_map strings; /* the kernel's constant strings, by address */
	struct pd_arena texts;
	bool is_big_endian;
	unsigned long_size;
};

/* Adds the formats in a block. False if it is damaged; those before the damage are kept. */
bool pd_trace_formats_add(struct pd_trace_formats *formats, struct pd_text tracing_data);
const struct pd_trace_format *pd_trace_formats_find(const struct pd_trace_formats *formats,
						    uint64_t id);
void pd_trace_formats_release(struct pd_trace_formats *formats);

/* NULL if the format's fields cannot be parsed. It borrows the text; the caller frees it. */
struct pd_tracepoint *pd_tracepoint_new(const struct pd_trace_formats *formats,
					const struct pd_trace_format *format);
void pd_tracepoint_free(struct pd_tracepoint *tracepoint);
/* NULL unless it has `count` fields, which are numbers in this machine's byte order and no
 * addresses. */
const struct pd_trace_field *pd_tracepoint_plain_fields(const struct pd_tracepoint *tracepoint,
							size_t count);
/* Appends to an event's details the lists of the fields that are addresses and texts. */
void pd_put_tracepoint_types(struct pd_buf *details, const struct pd_tracepoint *tracepoint);
/* Appends a tab and f.NAME=VALUE for each field that lies within the payload. */
void pd_put_tracepoint(struct pd_buf *out, const struct pd_tracepoint *tracepoint,
		       struct pd_text payload);
/* Appends the payload as its print format would print it or, failing that, as NAME=VALUE words. */
void pd_put_trace(struct pd_buf *out, struct pd_tracepoint *tracepoint, struct pd_text payload,
		  const struct pd_kernel_texts *kernel);
