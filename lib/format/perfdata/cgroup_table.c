#include "format/perfdata/cgroup_table.h"

#include "base/cursor.h"
#include "base/escape.h"
#include "format/perfdata/format.h"
#include "model/extras.h"

void pd_cgroup_table_take(struct pd_cgroup_table *cgroups, struct pd_text record)
{
	struct pd_cursor body = pd_cursor_over(record, false);
	PD_LOCAL(pd_buf) path = { 0 };

	pd_take(&body, sizeof(struct perf_event_header));
	uint64_t id = pd_take_u64(&body);

	pd_put_escaped(&path, pd_take_string(&body), PD_ESCAPE_FIELD);
	if (!body.overrun && path.length)
		pd_map_set(&cgroups->places, id,
			   pd_keyset_add(&cgroups->paths, path.bytes, path.length) + 1);
}

void pd_cgroup_table_add_path(struct pd_cgroup_table *cgroups, struct pd_text id,
			      struct pd_sample *sample)
{
	uint64_t number = PD_LOAD(uint64_t, id.bytes);
	struct pd_buf *fields = &cgroups->fields;
	struct pd_extra own;

	if (pd_find_extra(sample->extras, PD_TEXT("cgroup_path"), &own) &&
	    pd_text_is(own.name, "cgroup_path"))
		return;
	/* perf record --off-cpu has the true one in the payload. */
	if (pd_find_extra(sample->extras, PD_TEXT("cgroup"), &own))
		pd_parse_decimal(own.value, &number);
	size_t place = pd_map_get(&cgroups->places, number);

	if (!place)
		return;
	fields->length = 0;
	pd_put_text(fields, sample->extras);
	pd_put_string(fields, fields->length ? "\tcgroup_path=" : "cgroup_path=");
	pd_put_text(fields, cgroups->paths.keys.items[place - 1]);
	pd_buf_room(fields, PD_SLACK);
	sample->extras = pd_buf_text(fields);
}

void pd_cgroup_table_release(struct pd_cgroup_table *cgroups)
{
	pd_keyset_release(&cgroups->paths);
	pd_map_release(&cgroups->places);
	pd_buf_release(&cgroups->fields);
}
