/*
 * json: a sample as one JSON object on one line, with the names and values of its line's fields.
 *
 * The caller owns the struct, sets `names` and leaves the rest zero.
 */
#pragma once

#include "base/spellings.h"
#include "model/record.h"

struct pd_json_export {
	const struct pd_names *names;
	struct pd_spellings strings;
};

void pd_put_json_sample(struct pd_buf *out, struct pd_json_export *json,
			const struct pd_record *record);
void pd_json_export_release(struct pd_json_export *json);
