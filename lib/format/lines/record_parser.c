#include "format/lines/record_parser.h"

void pd_parse_header_line(struct pd_columns *columns, struct pd_record *record)
{
	record->time = PD_NO_TIME;
	record->cpu = record->pid = record->tid = PD_NO_ID;
	if (record->kind == PD_EVENT) {
		record->event.name = pd_column_name(columns, 2);
		record->event.details = pd_columns_from(columns, 3);
	} else if (record->kind == PD_BUILD_ID) {
		record->file.build_id = pd_column_build_id(columns, 2);
		record->file.mode = PD_MODE_NONE;
		record->file.path = pd_column_name(columns, 3);
	} else if (record->kind == PD_INODE) {
		record->file.inode.major = pd_column_count(columns, 2);
		record->file.inode.minor = pd_column_count(columns, 3);
		record->file.inode.number = pd_column_count(columns, 4);
		record->file.inode.generation = pd_column_count(columns, 5);
		record->file.path = pd_column_passing_name(columns, 6);
	} else if (record->kind == PD_DROPPED) {
		record->absent.event = pd_column_name(columns, 2);
		record->absent.samples = pd_column_count(columns, 3);
		record->absent.period = pd_column_count(columns, 4);
	}
}

static enum pd_run_state parse_run_state(struct pd_columns *columns, size_t number)
{
	for (enum pd_run_state state = 0; state < PD_RUN_STATES; state++)
		if (pd_text_equal(pd_column(columns, number), pd_run_state_word(state)))
			return state;
	return pd_column_fault(columns, number, "running, blocked or preempted");
}

static struct pd_launch parse_launch(struct pd_columns *columns, size_t first)
{
	struct pd_text rest = pd_columns_from(columns, first), field;
	struct pd_launch launch = { 0 };
	uint64_t ppid;

	for (size_t number = first; pd_text_split(&rest, '\t', &field); number++) {
		if (pd_take_prefix(&field, PD_TEXT("argv=")))
			launch.argv = pd_passing_name_in_line(columns, field);
		else if (!pd_take_prefix(&field, PD_TEXT("ppid=")))
			continue;
		else if (pd_parse_decimal(field, &ppid) && ppid <= INT32_MAX)
			launch.ppid = (int32_t)ppid;
		else
			pd_column_fault(columns, number, "ppid=NUMBER");
	}
	return launch;
}

void pd_parse_task_line(struct pd_columns *columns, struct pd_record *record)
{
	record->time = pd_column_time(columns, PD_COLUMN_TIME);
	pd_columns_get_ids(columns, record);
	if (record->kind == PD_COMM) {
		record->comm = pd_column_passing_name(columns, 6);
		record->launch = parse_launch(columns, 7);
	} else if (record->kind == PD_MMAP) {
		record->mmap.start = pd_column_hex(columns, 6);
		record->mmap.length = pd_column_hex(columns, 7);
		record->mmap.offset = pd_column_hex(columns, 8);
		record->mmap.mode = pd_column_mode(columns, 9);
		record->mmap.build_id = pd_column_build_id(columns, 10);
		record->mmap.path = pd_column_passing_name(columns, 11);
	} else if (record->kind == PD_FORK || record->kind == PD_EXIT) {
		record->parent.pid = pd_column_id(columns, 6);
		record->parent.tid = pd_column_id(columns, 7);
	} else if (record->kind == PD_LOST) {
		record->absent.event = pd_column_name(columns, 6);
		record->absent.samples = pd_column_count(columns, 7);
	} else if (record->kind == PD_SWITCH) {
		record->switched_to = parse_run_state(columns, 6);
	}
}
