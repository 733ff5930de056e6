/*
 * record: the one type that flows from stage to stage. Each kind is one kind of line.
 *
 * A record, and all it points to, is borrowed until the next one is read.
 */
#pragma once

#include "base/build_id.h"
#include "model/sample.h"
#include "model/waiting.h"

#define PD_NO_TIME UINT64_MAX
#define PD_NO_ID INT32_MIN /* a cpu, pid or tid that was not recorded */

enum pd_kind {
	PD_SAMPLE,
	PD_START, /* the first of every input: forget all processes */
	PD_END,   /* ends an input, unless it was truncated or damaged */
	PD_INFO,
	PD_EVENT,
	PD_BUILD_ID,
	PD_INODE,
	PD_DROPPED,
	PD_COMM, /* this kind and those after it have a time and a task, as samples do */
	PD_EXEC, /* `pid` starts on a new address space */
	PD_MMAP,
	PD_FORK,
	PD_EXIT,
	PD_LOST,
	PD_SWITCH, /* the thread came onto a CPU, or left it */
	PD_OPAQUE, /* a perf.data record that has no line; only its bytes can be passed on */
};

/* The file that a path referred to when it was mapped. It is used if no build-id was recorded. */
struct pd_inode {
	uint32_t major, minor;
	uint64_t number;     /* 0: not known */
	uint64_t generation; /* with no number: pd-record's fingerprint of the file, or 0 */
};

/* Compares two inodes of one device. A record made from /proc has no generation. */
static inline bool pd_inode_differs(const struct pd_inode *a, const struct pd_inode *b)
{
	return a->number != b->number ||
	       (a->generation && b->generation && a->generation != b->generation);
}

struct pd_mmap {
	uint64_t start, length, offset;
	enum pd_mode mode;
	struct pd_build_id build_id;
	pd_name path;
	/* For anonymous code, when read from perf.data: */
	bool may_be_copy; /* may be a copy of the file that it replaces */
	bool was_moved;   /* was moved here by mremap */
};

/* Samples of one event that are not in the stream: filtered out, or lost by the kernel. */
struct pd_absent {
	pd_name event;
	uint64_t samples;
	uint64_t period; /* PD_DROPPED only */
};

/* How a process was started. Each is 0 if it is not known. */
struct pd_launch {
	int32_t ppid;
	pd_name argv;
};

/* The input that a record came from, as of that record. */
struct pd_input {
	const char *name;              /* for messages */
	pd_name path;                  /* as the first command was given it */
	struct pd_machine *machine;    /* borrowed until the record after the next PD_START */
	PD_VEC(pd_name) event_details; /* by event: the text of its PD_EVENT record */
};

struct pd_record {
	enum pd_kind kind;
	int32_t cpu, pid, tid;
	uint64_t time;
	const struct pd_input *input; /* set by stream/inputs.h */
	struct pd_sample sample;
	union {
		struct {
			bool was_moved; /* a first #pd line that was not first, as after shuf */
		} start;
		struct {
			struct pd_text key, value; /* not escaped */
		} info;
		struct {
			pd_name name;
			struct pd_text details; /* name=value fields, escaped and tab-separated */
		} event;
		struct {
			pd_name path;
			struct pd_build_id build_id; /* PD_BUILD_ID */
			uint8_t mode;                /* PD_BUILD_ID, from perf.data */
			struct pd_inode inode;       /* PD_INODE: for the mappings that follow */
		} file;
		struct {
			int32_t pid, tid;
		} parent; /* PD_FORK, PD_EXIT */
		struct {
			pd_name comm;
			struct pd_launch launch;
		};
		struct pd_mmap mmap;
		struct pd_absent absent; /* PD_DROPPED, PD_LOST */
		enum pd_run_state switched_to;
	};

	/* Its original form, so that a writer of that format can copy it. NULL if pd created it. */
	const struct pd_text *line; /* also NULL once the sample has been completed */
	struct pd_text line_head;   /* a sample's fields 1 to 9, which completing it leaves alone */
	const struct pd_binary_origin *binary;
	bool is_edited;           /* `binary` then supplies only what a record has no member for */
	struct pd_places *places; /* of a sample, with PD_NEED_PLACES; else NULL */
	const struct pd_branch *branch;         /* that the sample stands for, or NULL */
	const struct pd_frame_numbers *numbers; /* in a lane, in place of named frames; or NULL */
	const struct pd_bunch *bunch; /* that it was read in, while it has its `line`; or NULL */
};

enum {
	PD_LARGEST_BUNCH = 24
};

/*
 * Samples that a reader has parsed at once, and gives one after another. A stage may look at those
 * to come, so that its cache misses overlap. Their symbols may not be set yet.
 */
struct pd_bunch {
	uint64_t serial; /* differs from that of the bunch before */
	size_t count;
	struct pd_record records[PD_LARGEST_BUNCH];
};

/* The details of a sample's event. PD_NONE if the input has given none. */
static inline pd_name pd_details_of_event(const struct pd_record *record)
{
	pd_name event = record->sample.event;

	return event < record->input->event_details.count
		       ? record->input->event_details.items[event]
		       : PD_NONE;
}

/* A copy that may be changed. Writers encode it afresh instead of copying its original form. */
static inline struct pd_record pd_record_to_edit(const struct pd_record *record)
{
	struct pd_record copy = *record;

	copy.line = NULL;
	copy.line_head = (struct pd_text){ 0 };
	copy.is_edited = true;
	return copy;
}

/* A record with no time and no task. */
static inline struct pd_record pd_record_of(enum pd_kind kind)
{
	return (struct pd_record){
		.kind = kind, .cpu = PD_NO_ID, .pid = PD_NO_ID, .tid = PD_NO_ID, .time = PD_NO_TIME
	};
}
