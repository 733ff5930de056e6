/*
 * writer: a sample in the text of `perf script -F comm,pid,tid,cpu,time,period,event,ip,sym,dso`.
 *
 * It is written for the tools that import that text, and departs from perf only where they would
 * drop a sample or a frame. The caller owns the struct, sets `names` and leaves the rest zero.
 */
#pragma once

#include "base/spellings.h"
#include "model/record.h"

struct pd_script_export {
	const struct pd_names *names;
	struct pd_spellings comms, paths;
};

void pd_put_script_sample(struct pd_buf *out, struct pd_script_export *script,
			  const struct pd_record *record);
void pd_script_export_release(struct pd_script_export *script);
