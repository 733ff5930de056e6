#include "record/cgroup_paths.h"

#include <fts.h>
#include <sys/stat.h>

void pd_describe_cgroups(const struct pd_cgroups *cgroups, uint64_t sample_type,
			 struct pd_buf *records)
{
	bool is_version_1;
	PD_AUTO_FREE char *root = pd_find_cgroup_root(&is_version_1);
	FTS *tree = root ? fts_open((char *[]){ root, NULL },
				    FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL)
			 : NULL;
	struct stat status;

	for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (entry->fts_info != FTS_D || stat(entry->fts_path, &status))
			continue;
		struct pd_text path =
			pd_text_of(entry->fts_level ? entry->fts_path + strlen(root) : "/");

		if (!pd_cgroups_may_sample(cgroups, path))
			continue;
		size_t start = pd_begin_record(records, PERF_RECORD_CGROUP, 0);

		pd_put_u64(records, status.st_ino); /* which is its id */
		pd_put_record_string(records, path);
		pd_put_trailer(records, &(struct pd_stamp){ .sample_type = sample_type });
		pd_end_record(records, start);
	}
	if (tree)
		fts_close(tree);
}
