#include "stream/labeller.h"

#include "model/info.h"

void pd_labeller_start(struct pd_labeller *labeller, const char *path)
{
	labeller->stored.length = labeller->told = 0;
	labeller->has_any = labeller->given.count;
	labeller->untold_path = path;
}

bool pd_labeller_take_info(struct pd_labeller *labeller, const struct pd_record *record,
			   bool is_from_recorder)
{
	struct pd_text key = record->info.key;

	if (pd_text_is(key, PD_INFO_INPUT))
		labeller->untold_path = NULL;
	if (!pd_take_prefix(&key, PD_INFO_LABEL))
		return true;
	PD_EACH (label, labeller->given)
		if (pd_text_equal(key, pd_label_key(*label)))
			return false;
	/* Anywhere else the samples have them already, or were edited. */
	if (is_from_recorder && pd_is_label_key(key) && record->info.value.length &&
	    labeller->stored.length < PD_MAX_LABELS_SIZE) {
		pd_set_label(&labeller->stored, key, record->info.value);
		labeller->has_any = true;
	}
	return true;
}

struct pd_record *pd_labeller_next_info(struct pd_labeller *labeller)
{
	struct pd_record *record = &labeller->info;

	if (!labeller->untold_path && labeller->told == labeller->given.count)
		return NULL;
	*record = pd_record_of(PD_INFO);
	if (labeller->untold_path) {
		record->info.key = PD_TEXT(PD_INFO_INPUT);
		record->info.value = pd_text_of(PD_MOVE(labeller->untold_path));
		return record;
	}
	const char *label = labeller->given.items[labeller->told++];

	labeller->scratch.length = 0;
	pd_put_text(&labeller->scratch, PD_INFO_LABEL);
	pd_put_text(&labeller->scratch, pd_label_key(label));
	record->info.key = pd_buf_text(&labeller->scratch);
	record->info.value = pd_label_value(label);
	return record;
}

void pd_labeller_apply(struct pd_labeller *labeller, struct pd_record *record)
{
	struct pd_buf *fields = &labeller->scratch;

	fields->length = 0;
	pd_put_repeated(fields, '\t', !!record->sample.extras.length);
	pd_put_text(fields, record->sample.extras);
	pd_put_text(fields, pd_buf_text(&labeller->stored));
	PD_EACH (label, labeller->given)
		pd_set_label(fields, pd_label_key(*label), pd_label_value(*label));
	pd_buf_room(fields, PD_SLACK);
	record->sample.extras = pd_text_after(pd_buf_text(fields), 1);
	record->line = NULL;
}

void pd_labeller_release(struct pd_labeller *labeller)
{
	pd_buf_release(&labeller->stored);
	pd_buf_release(&labeller->scratch);
}
