/*
 * format: the perf.data constants that <linux/perf_event.h> lacks, and pd's own records.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#define PD_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" from a little-endian writer */
#define PD_MAGIC_V1 "PERFFILE"

enum {
	PD_WORD = sizeof(uint64_t), /* records and most of their fields are made of these */
	PD_PIPE_HEADER_SIZE = 16,
	PD_MAX_RECORD_SIZE = UINT16_MAX,
	/*
	 * perf needs an upper bound for CPU numbers. If the count is unknown, pd writes this, with
	 * 0 online.
	 */
	PD_UNKNOWN_CPU_COUNT = 4096,
	PD_PORTABLE_ATTR_SIZE = 128, /* the largest that perf 6.1 reads from a file */
};

struct pd_file_section {
	uint64_t offset, size;
};

struct pd_file_header {
	uint64_t magic;
	uint64_t size; /* of this header: the oldest end after `data`, or after `event_types` */
	uint64_t attr_entry_size;
	struct pd_file_section attrs, data, event_types;
	uint64_t features[4];
};

enum pd_record_type {
	PD_RECORD_CALLCHAIN_DEFERRED = 22,
	PD_RECORD_ATTR = 64, /* types from here up are made by tools, and have no trailer */
	PD_RECORD_EVENT_TYPE = 65,
	PD_RECORD_TRACING_DATA = 66,
	PD_RECORD_BUILD_ID = 67,
	PD_RECORD_FINISHED_ROUND = 68,
	PD_RECORD_AUXTRACE = 71,
	PD_RECORD_AUXTRACE_ERROR = 72,
	PD_RECORD_STAT = 76,
	PD_RECORD_EVENT_UPDATE = 78,
	PD_RECORD_TIME_CONV = 79,
	PD_RECORD_FEATURE = 80,
	PD_RECORD_COMPRESSED = 81,
	PD_RECORD_COMPRESSED2 = 83,
	PD_RECORD_LAST_KNOWN = 86,
};

static inline bool pd_is_kernel_type(uint32_t type)
{
	return type >= PERF_RECORD_MMAP && type <= PD_RECORD_CALLCHAIN_DEFERRED;
}

/*
 * The first word of the feature table of a file that pd is still writing. The second is the table's
 * size, and records follow. To perf it is an offset, so it has to be small.
 */
#define PD_OPEN_TABLE UINT64_C(68)

/* perf record --off-cpu ends with its sums of short sleeps, at made-up times from here on. */
#define PD_OFF_CPU_SUM_TIME (UINT64_MAX << 32)

/*
 * The offset that pd-record gives anonymous code which it found to differ from the file that was
 * mapped there before.
 */
#define PD_OFFSET_OF_NO_COPY (UINT64_MAX << 16)

/* Ends a chain whose user frames come later; a cookie follows it. */
#define PD_CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define PD_BRANCH_COUNTERS (1 << 19) /* in branch_sample_type */

enum pd_feature {
	PD_FEATURE_TRACING_DATA = 1,
	PD_FEATURE_BUILD_ID = 2,
	PD_FEATURE_HOSTNAME = 3,
	PD_FEATURE_OS_RELEASE = 4,
	PD_FEATURE_VERSION = 5,
	PD_FEATURE_ARCH = 6,
	PD_FEATURE_CPU_COUNT = 7,
	PD_FEATURE_CPU_DESCRIPTION = 8,
	PD_FEATURE_CPU_ID = 9,
	PD_FEATURE_TOTAL_MEMORY = 10,
	PD_FEATURE_COMMAND_LINE = 11,
	PD_FEATURE_EVENT_DESC = 12,
	PD_FEATURE_CPU_TOPOLOGY = 13,
	PD_FEATURE_GROUP_DESC = 17,
	PD_FEATURE_AUXTRACE = 18,
	PD_FEATURE_STAT = 19,
	PD_FEATURE_SAMPLE_TIME = 21,
	PD_FEATURE_CLOCK_RESOLUTION = 23,
	PD_FEATURE_DIRECTORY = 24,
	PD_FEATURE_COMPRESSED = 27,
	PD_FEATURE_CLOCK_DATA = 29,
	PD_FEATURE_LAST_PORTABLE = 31, /* the last that perf 6.1 knows */
	PD_FEATURE_SIMPLEPERF_NOTES = 129,
	PD_FEATURE_BITS = 256,
};

enum {
	PD_MISC_BUILD_ID_SIZE = 1 << 15,  /* a build-id entry gives its length */
	PD_MISC_DROPPED_BY_BPF = 1 << 15, /* on LOST_SAMPLES */
};

/*
 * An EVENT_UPDATE is a u64 kind, a u64 event id and a value. perf skips kinds that it does not
 * know, so ours travel in them, with id 0 (the first event), padded with zeros to a multiple of 8.
 */
enum pd_update_kind {
	PD_UPDATE_NAME = 2,
	/* The start mark, right after the attrs: u32 PD_BINARY_VERSION, u32 flags. */
	PD_UPDATE_START = 0x70640001,
	/* The end mark, with no value: the last record of a stream that is whole. */
	PD_UPDATE_END,
	/* As a #dropped line: u64 samples, u64 period, the event's name and a NUL. */
	PD_UPDATE_DROPPED,
	/* As an #info line that no feature can hold: key, NUL, value, NUL. */
	PD_UPDATE_INFO,
	/* What is known of the next sample; see carried.h. */
	PD_UPDATE_CARRIED,
	/* Its name=value fields; see carried_fields.h. */
	PD_UPDATE_FIELDS = 0x70640020,
	/* As an #event line's details, and a NUL, for the event with this id. */
	PD_UPDATE_DETAILS,
	/*
	 * The rest occur in joined files. This starts a part: u64 whether the previous part was
	 * complete, then a pd_kernel_disguise.
	 */
	PD_UPDATE_PART,
	/* u32 an id as it is written in this part, u32 the true one. */
	PD_UPDATE_ALIAS,
	/* As a #buildid line: u8 length, the id, the path and a NUL. */
	PD_UPDATE_BUILD_ID,
	/* u64 whether the next record stands in for this one, then an MMAP2 or KSYMBOL record. */
	PD_UPDATE_MAPPING,
};

enum {
	PD_BINARY_VERSION = 1,
	PD_START_IN_ORDER = 1 << 0, /* the records are not to be sorted by time */
	PD_START_JOINED = 1 << 8,   /* see joined.h */
};
