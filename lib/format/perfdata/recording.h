/*
 * recording: what one perf.data says about itself: events, features and build-ids.
 *
 * The file's header and the records made by tools both add to it. Records for later stages are
 * queued in `announced`.
 */
#pragma once

#include "base/source.h"
#include "format/perfdata/carried_fields.h"
#include "format/perfdata/events.h"
#include "format/perfdata/joined.h"
#include "format/perfdata/tracepoint.h"

enum {
	PD_MAX_FEATURE_SIZE = 256 << 20
};

/* The original form of a record, so that the writer can copy it. */
struct pd_binary_origin {
	const struct pd_recording *recording;
	struct pd_text bytes;         /* in this machine's order; empty if it was derived */
	const struct pd_event *event; /* by which the bytes are laid out */
	bool has_carried_names;
	struct pd_text own_fields; /* those of its extras that were decoded from the bytes */
	uint64_t field_flags;      /* of those that were carried */
	size_t counter;            /* which in the read block a sample was made of */
};

struct pd_recording {
	struct pd_source *source;
	struct pd_names *names;
	bool swap;
	bool is_first_format; /* PERFFILE */
	bool has_records;     /* other than attrs */
	bool has_start_mark, has_end_mark, is_in_order;
	bool is_damaged;
	struct {
		uint64_t faulty_count;
		bool has_counts;
		uint64_t hardware_trace_bytes, trace_errors;
		uint64_t unknown_count, first_unknown_offset;
		uint32_t first_unknown_type;
	} skipped;

	struct pd_events events;
	size_t announced_events;
	struct pd_map name_uses;        /* how many events were announced under each name */
	struct pd_map simpleperf_names; /* of tracepoints, by config */
	struct pd_map tracepoint_names; /* by config, from an event_types table */
	struct pd_trace_formats formats;
	struct pd_text features[PD_FEATURE_BITS]; /* as written; NULL bytes if absent */
	struct pd_buf feature_pieces;             /* of the one being put together */
	struct pd_carried_reader carried;
	struct pd_carried_fields fields;
	struct pd_joined joined;
	bool *is_copied; /* for a writer to set: see PD_NEED_EXTRAS_UNLESS_COPIED */

	struct pd_keyset build_ids;
	struct pd_map listings; /* how often a header's table lists each path */
	bool lists_a_path_twice;

	PD_VEC(struct pd_record) announced;
	struct pd_binary_origin derived; /* the origin of announced records */
	struct pd_arena arena;
};

/* The recording must not move. It borrows its arguments. */
void pd_recording_init(struct pd_recording *recording, struct pd_source *source,
		       struct pd_names *names);
/* NULL, having failed the diag, past the limit on events. */
struct pd_event *pd_recording_add_event(struct pd_recording *recording, struct pd_text attr);
void pd_recording_name_event(struct pd_recording *recording, struct pd_event *event,
			     struct pd_text name, enum pd_name_source source);
/* An entry of an event_types table, or the body of a record 65. */
void pd_recording_add_event_type(struct pd_recording *recording, struct pd_text entry);
/* Fixes the names of new events and queues them. Their formats are parsed if `with_fields`. */
void pd_recording_announce_events(struct pd_recording *recording, bool with_fields);

struct pd_record *pd_recording_announce(struct pd_recording *recording, enum pd_kind kind);
/* The value is copied. */
struct pd_record *pd_recording_announce_info(struct pd_recording *recording, const char *key,
					     struct pd_text value);
/* Counts a loss. The first few are reported, as "a record of type N `why`". */
void pd_recording_skip(struct pd_recording *recording, uint64_t offset, uint32_t type,
		       const char *why);
void pd_recording_say_skipped(const struct pd_recording *recording);
void pd_recording_release(struct pd_recording *recording);
