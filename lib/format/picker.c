#include "format/picker.h"

#include "base/source.h"
#include "format/lines/columns.h"
#include "format/lines/writer.h"
#include "model/path.h"

enum {
	DSO = PD_COLUMN_EXTRAS + 1
};

static const struct {
	char name[12];
	uint8_t field;
	uint8_t needs;
} known[] = {
	{ "time", PD_COLUMN_TIME, 0 },
	{ "cpu", PD_COLUMN_CPU, 0 },
	{ "pid", PD_COLUMN_PID, 0 },
	{ "tid", PD_COLUMN_TID, 0 },
	{ "event", PD_COLUMN_EVENT, 0 },
	{ "period", PD_COLUMN_PERIOD, 0 },
	{ "mode", PD_COLUMN_MODE, 0 },
	{ "ip", PD_COLUMN_IP, 0 },
	{ "comm", PD_COLUMN_COMM, 0 },
	{ "path", PD_COLUMN_PATH, 0 },
	{ "dso", DSO, 0 },
	{ "symbol", PD_COLUMN_SYMBOL, PD_NEED_SYMBOL },
	{ "sym", PD_COLUMN_SYMBOL, PD_NEED_SYMBOL },
	{ "stack", PD_COLUMN_STACK, PD_NEED_SYMBOL | PD_NEED_NAMED_FRAMES },
	{ "stack_paths", PD_COLUMN_STACK_PATHS, PD_NEED_SYMBOL | PD_NEED_NAMED_FRAMES },
	{ "stack_ips", PD_COLUMN_STACK_IPS, PD_NEED_SYMBOL | PD_NEED_NAMED_FRAMES },
	{ "srcline", PD_COLUMN_EXTRAS, PD_NEED_SRCLINE },
};

struct pick {
	struct pd_text name;
	unsigned field;
	bool was_found;
};

struct pd_picker {
	struct pd_sink sink;
	struct pd_output *output;
	PD_VEC(struct pick) picks;
	bool has_samples;
	struct pd_buf line;
	struct pd_columns fields;
	PD_VEC(pd_name) dsos; /* by path */
	struct pd_names *names;
	struct pd_diag *diag;
};

static void add_pick(struct pd_picker *picker, struct pd_text name)
{
	struct pick pick = { name, PD_COLUMN_EXTRAS, false };
	unsigned needs = PD_NEED_EXTRAS | PD_NEED_FRAMES;

	for (size_t i = 0; i < PD_COUNT(known); i++) {
		if (pd_text_is(name, known[i].name)) {
			pick.field = known[i].field;
			needs = known[i].needs;
		}
	}
	picker->sink.needs |= needs;
	PD_PUSH(picker->picks, pick);
}

static struct pd_text dso_of(struct pd_picker *picker, pd_name path)
{
	pd_name *dso = PD_SLOT(picker->dsos, path);

	if (!*dso)
		*dso = pd_dso_of(picker->names, path);
	return pd_name_field(picker->names, *dso);
}

static struct pd_text extra_of(struct pd_picker *picker, struct pick *pick)
{

	struct pd_text value = PD_TEXT("1");

	if (!pd_find_extra(pd_columns_from(&picker->fields, PD_COLUMN_EXTRAS), pick->name,
			   &value) &&
	    !pd_text_is(pick->name, "count"))
		return PD_TEXT("-");
	pick->was_found = true;
	return value.length ? value : PD_TEXT("-");
}

static void split_line(struct pd_picker *picker, const struct pd_record *record)
{
	struct pd_buf *line = &picker->line;

	line->length = 0;
	pd_put_line(line, picker->names, record);
	line->length--;
	memset(pd_buf_room(line, PD_SLACK), 0, PD_SLACK);
	pd_columns_split(&picker->fields, pd_buf_text(line));
}

static bool put(struct pd_sink *sink, const struct pd_record *record)
{
	struct pd_picker *picker = (struct pd_picker *)sink;
	struct pd_buf *out = &picker->output->buf;

	if (record->kind != PD_SAMPLE)
		return true;
	picker->has_samples = true;
	split_line(picker, record);
	PD_EACH (pick, picker->picks) {
		pd_put_text(out, pick->field == DSO ? dso_of(picker, record->sample.path)
				 : pick->field == PD_COLUMN_EXTRAS
					 ? extra_of(picker, pick)
					 : pd_column(&picker->fields, pick->field));
		pd_put_char(out, '\t');
	}
	out->bytes[out->length - 1] = '\n';
	return pd_output_drain(picker->output);
}

static bool finish(struct pd_sink *sink)
{
	const struct pd_picker *picker = (struct pd_picker *)sink;

	PD_EACH (pick, picker->picks)
		if (picker->has_samples && pick->field == PD_COLUMN_EXTRAS && !pick->was_found)
			pd_say(picker->diag, PD_LOSS,
			       "-F: no sample has the field '%.*s'; pd-lines(5) lists the fields",
			       PD_TEXT_ARGS(pick->name));
	return true;
}

static void release(struct pd_sink *sink)
{
	struct pd_picker *picker = (struct pd_picker *)sink;

	free(picker->picks.items);
	pd_buf_release(&picker->line);
	free(picker->dsos.items);
}

struct pd_sink *pd_picker_new(const struct pd_writing *writing, const char *list)
{
	struct pd_picker *picker = PD_NEW(pd_picker);
	PD_AUTO(pd_sink) sink = &picker->sink;
	struct pd_text rest = pd_text_of(list), name;

	*sink = (struct pd_sink){ .needs = 0, .put = put, .finish = finish, .release = release };
	picker->output = writing->output;
	picker->names = writing->names;
	picker->diag = writing->output->diag;
	while (pd_text_split(&rest, ',', &name)) {
		if (!name.length) {
			pd_fail_usage(picker->diag, "-F: '%s' has an empty field name", list);
			return NULL;
		}
		add_pick(picker, name);
	}
	return PD_MOVE(sink);
}
