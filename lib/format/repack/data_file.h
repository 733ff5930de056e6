/*
 * data_file: the perf.data being written. It has the code that copying and building records share.
 */
#pragma once

#include "format/format.h"
#include "format/perfdata/carried_fields.h"
#include "format/perfdata/compressor.h"

struct pd_data_file {
	struct pd_container *container;
	struct pd_output *output;
	struct pd_buf *out; /* where records go: `early` until the container has started */
	struct pd_buf early, batch;
	ZSTD_CCtx *compressor; /* or NULL */
	uint32_t start_flags;
	struct pd_carried_writer carried;
	struct pd_carried_fields fields;
	bool marks_rounds;
	uint64_t round_end;
	struct pd_names *names;
	struct pd_diag *diag;
};

/* The file must not move. It borrows the output and the names. */
void pd_data_file_init(struct pd_data_file *data, const struct pd_writing *writing);
void pd_data_file_release(struct pd_data_file *data);

/* Adds the event in a form that perf 6.1 accepts. */
void pd_data_file_add_event(struct pd_data_file *data, struct perf_event_attr attr,
			    const uint64_t *ids, size_t id_count, pd_name name);
/* Stores details for the event with this id. pd shows them instead of those from the attr. */
void pd_data_file_put_details(struct pd_data_file *data, uint64_t id, pd_name details);
bool pd_data_file_start(struct pd_data_file *data);

static inline bool pd_data_file_has_started(const struct pd_data_file *data)
{
	return data->out != &data->early;
}

/* A PD_INFO, PD_BUILD_ID or PD_DROPPED record. */
void pd_data_file_put_header(struct pd_data_file *data, const struct pd_record *record);
/* Writes the updates that give the next sample these fields. `attr` must stay at one address. */
void pd_data_file_put_fields(struct pd_data_file *data, const struct perf_event_attr *attr,
			     const struct pd_record *record, struct pd_text fields, uint64_t flags);
/* The sample's frames as the kernel writes a chain, in at most `room` bytes. */
void pd_put_chain(struct pd_buf *out, const struct pd_sample *sample, size_t room);
/* Call it after each record. */
bool pd_data_file_drain(struct pd_data_file *data);
bool pd_data_file_finish(struct pd_data_file *data, bool is_whole);
