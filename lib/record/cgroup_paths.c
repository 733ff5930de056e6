#include "record/cgroup_paths.h"

#include "record/procfs.h"

#include <fts.h>
#include <sys/stat.h>

void pd_describe_cgroups(uint64_t sample_type, struct pd_buf *records)
{
	PD_LOCAL(pd_buf) mounts = { 0 };

	pd_read_value(&mounts, "/proc/self/mounts");
	PD_AUTO_FREE char *root = pd_find_mount(pd_buf_text(&mounts), "cgroup", "perf_event")
					  ?: pd_find_mount(pd_buf_text(&mounts), "cgroup2", NULL);
	FTS *tree = root ? fts_open((char *[]){ root, NULL },
				    FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL)
			 : NULL;
	struct stat status;

	for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (entry->fts_info != FTS_D || stat(entry->fts_path, &status))
			continue;
		size_t start = pd_begin_record(records, PERF_RECORD_CGROUP, 0);

		pd_put_u64(records, status.st_ino); /* which is its id */
		pd_put_record_string(
			records,
			pd_text_of(entry->fts_level ? entry->fts_path + strlen(root) : "/"));
		pd_put_trailer(records, &(struct pd_stamp){ .sample_type = sample_type });
		pd_end_record(records, start);
	}
	if (tree)
		fts_close(tree);
}
