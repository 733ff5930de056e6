#include "format/perfdata/task_records.h"

#include "format/perfdata/sample_decoder.h"
#include "model/path.h"

#include <sys/mman.h>

enum {
	OLD_PAGE_SIZE = 4096,
	HUGE_PAGES = 0x40000, /* MAP_HUGETLB, as most architectures number it */
};

static void announce(struct pd_task_records *tasks, const struct pd_record *record)
{
	*pd_recording_announce(tasks->recording, record->kind) = *record;
}

static void announce_exec(struct pd_task_records *tasks, const struct pd_record *cause)
{
	struct pd_record *exec = pd_recording_announce(tasks->recording, PD_EXEC);

	exec->time = cause->time;
	exec->cpu = cause->cpu;
	exec->pid = cause->pid;
	exec->tid = cause->tid;
}

static pd_name take_name(struct pd_task_records *tasks, struct pd_cursor *body)
{
	return pd_intern(tasks->recording->names, pd_text_within(body->at, body->left));
}

static bool take_comm(struct pd_task_records *tasks, unsigned misc, struct pd_cursor body,
		      struct pd_record *record)
{
	record->kind = PD_COMM;
	record->pid = (int32_t)pd_take_u32(&body);
	record->tid = (int32_t)pd_take_u32(&body);
	if (body.overrun)
		return false;
	record->comm = take_name(tasks, &body);
	if (misc & PERF_RECORD_MISC_COMM_EXEC)
		announce_exec(tasks, record);
	return true;
}

static void announce_inode(struct pd_task_records *tasks, pd_name path, struct pd_inode inode)
{
	struct pd_inode *last = PD_SLOT(tasks->inodes, path);

	if (!memcmp(last, &inode, sizeof(inode)))
		return;
	struct pd_record *record = pd_recording_announce(tasks->recording, PD_INODE);

	record->file.path = path;
	record->file.inode = *last = inode;
}

static void settle_user_mapping(struct pd_task_records *tasks, const struct pd_mmap_fields *fields,
				struct pd_record *record)
{
	struct pd_mmap *mmap = &record->mmap;
	struct pd_inode inode = pd_inode_of(fields);

	/* Until 2010 the kernel counted the offset in pages. */
	if (tasks->recording->is_first_format && mmap->offset % OLD_PAGE_SIZE)
		mmap->offset *= OLD_PAGE_SIZE;
	if (pd_path_is_anonymous(fields->path) || fields->flags & HUGE_PAGES) {
		if (fields->protection & PROT_EXEC) {
			mmap->path = pd_jit_path(tasks->recording->names, record->pid);
			mmap->offset = mmap->start;
		}
	} else if (pd_rebuilds_hold(&tasks->rebuilds, mmap->path, &inode)) {
		mmap->build_id = PD_BUILD_ID_GONE;
	} else {
		announce_inode(tasks, mmap->path, inode);
	}
}

static bool take_mapping(struct pd_task_records *tasks, struct perf_event_header header,
			 struct pd_cursor body, struct pd_record *record)
{
	struct pd_mmap_fields fields;
	enum pd_mode mode = pd_mode_of_misc(header.misc);

	if (!pd_take_mmap(header, body, &fields, record))
		return false;
	if (mode == PD_MODE_NONE)
		mode = record->pid == -1 || pd_path_is_kernel(fields.path) ? PD_MODE_KERNEL
									   : PD_MODE_USER;
	if (mode == PD_MODE_KERNEL && !pd_path_is_kernel_code(fields.path))
		return true;
	record->kind = PD_MMAP;
	record->mmap = (struct pd_mmap){
		fields.start, fields.length,   fields.offset,
		mode,         fields.build_id, pd_intern(tasks->recording->names, fields.path)
	};
	if (mode == PD_MODE_USER)
		settle_user_mapping(tasks, &fields, record);
	return true;
}

/* A loose kernel function is a mapping named after it, and its removal one of nothing. */
static bool take_kernel_symbol(struct pd_task_records *tasks, struct pd_cursor body,
			       struct pd_record *record)
{
	record->kind = PD_MMAP;
	record->mmap = (struct pd_mmap){ .start = pd_take_u64(&body), .mode = PD_MODE_KERNEL };
	record->mmap.length = pd_take_u32(&body);
	pd_take_u16(&body);
	bool is_removal = pd_take_u16(&body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;

	record->mmap.path = is_removal ? PD_UNKNOWN : take_name(tasks, &body);
	return !body.overrun;
}

static bool decode(struct pd_task_records *tasks, const struct pd_binary_origin *origin,
		   struct pd_record *record)
{
	struct perf_event_header header = pd_header_of(origin->bytes);
	struct pd_cursor body = pd_take_trailer(origin->event, origin->bytes, record);

	switch (header.type) {
	case PERF_RECORD_COMM:
		return take_comm(tasks, header.misc, body, record);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->kind = header.type == PERF_RECORD_FORK ? PD_FORK : PD_EXIT;
		return pd_take_family(body, record);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return take_mapping(tasks, header, body, record);
	case PERF_RECORD_KSYMBOL:
		return take_kernel_symbol(tasks, body, record);
	default:
		return pd_losses_take(&tasks->losses, origin, body, record);
	}
}

bool pd_task_records_take(struct pd_task_records *tasks, const struct pd_binary_origin *origin)
{
	struct pd_record record = pd_record_of(PD_OPAQUE);

	record.binary = origin;
	if (!decode(tasks, origin, &record))
		return false;
	announce(tasks, &record);
	/* A tool made this up for a process that was already running: it has no parent's maps. */
	if (record.kind == PD_FORK && record.pid == record.tid &&
	    pd_header_of(origin->bytes).misc & PERF_RECORD_MISC_FORK_EXEC)
		announce_exec(tasks, &record);
	return true;
}

void pd_task_records_release(struct pd_task_records *tasks)
{
	pd_rebuilds_release(&tasks->rebuilds);
	pd_losses_release(&tasks->losses);
	free(tasks->inodes.items);
}
