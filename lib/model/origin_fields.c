#include "model/origin_fields.h"

#include "base/date.h"
#include "model/extras.h"
#include "model/machine/machine.h"

static struct pd_value of_name(pd_name name)
{
	return (struct pd_value){ name ? PD_HOLDS_NAME : PD_HOLDS_NOTHING, .number = name };
}

static struct pd_machine *machine_of(const struct pd_record *record)
{
	return record->input ? record->input->machine : NULL;
}

bool pd_date_of(const struct pd_record *record, uint64_t *date)
{
	struct pd_extra own;

	if (pd_find_extra(record->sample.extras, PD_TEXT("date"), &own) &&
	    pd_text_is(own.name, "date") && pd_text_ends(own.value, PD_TEXT("Z")) &&
	    !pd_parse_date(own.value, 0, date))
		return true;
	if (!machine_of(record) || record->time == PD_NO_TIME)
		return false;
	const struct pd_origin *origin = pd_machine_origin(machine_of(record));

	*date = record->time + origin->wall_clock_offset;
	return origin->has_wall_clock;
}

struct pd_value pd_get_date(const struct pd_record *record, struct pd_field_memory *memory)
{
	uint64_t date;

	if (!pd_date_of(record, &date))
		return of_name(PD_NONE);
	memory->spelling.length = 0;
	pd_put_date(&memory->spelling, date, true);
	return pd_value_spelled(pd_buf_text(&memory->spelling), PD_TYPE_TEXT);
}

struct pd_value pd_get_host(const struct pd_record *record, struct pd_field_memory *memory)
{
	(void)memory;
	return of_name(machine_of(record) ? pd_machine_origin(machine_of(record))->hostname
					  : PD_NONE);
}

struct pd_value pd_get_input(const struct pd_record *record, struct pd_field_memory *memory)
{
	(void)memory;
	/* A total stands for samples of any number of inputs. */
	return of_name(record->input && !record->sample.is_total ? record->input->path : PD_NONE);
}

struct pd_value pd_get_buildid(const struct pd_record *record, struct pd_field_memory *memory)
{
	const struct pd_sample *sample = &record->sample;
	struct pd_machine *machine = machine_of(record);

	if (sample->path == PD_UNKNOWN)
		return of_name(PD_UNKNOWN);
	if (!machine || !sample->has_ip)
		return of_name(PD_NONE);
	const struct pd_process *process =
		pd_machine_thread(machine, record->pid, record->tid)->process;
	const struct pd_space *space = pd_machine_space(machine, process, sample->mode);
	const struct pd_mapping *mapping = space ? pd_space_find(space, sample->ip) : NULL;

	if (!mapping)
		return of_name(PD_NONE);
	const struct pd_file *file = mapping->file;

	if (!file->build_id.length || pd_build_id_is_gone(&file->build_id) ||
	    file->path != sample->path)
		return of_name(PD_UNKNOWN);
	memory->spelling.length = 0;
	pd_put_hex_bytes(&memory->spelling, (struct pd_text){ (const char *)file->build_id.bytes,
							      file->build_id.length });
	return pd_value_spelled(pd_buf_text(&memory->spelling), PD_TYPE_TEXT);
}
