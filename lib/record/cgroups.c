#include "record/cgroups.h"

#include "base/file.h"
#include "record/privilege.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

static void close_cgroup(struct pd_cgroup *cgroup)
{
	pd_close_at(&cgroup->fd);
	free(cgroup->path);
}

void pd_cgroups_release(struct pd_cgroups *cgroups)
{
	PD_EACH (cgroup, cgroups->all)
		close_cgroup(cgroup);
	free(cgroups->all.items);
}

static bool is_cgroup(const char *path)
{
	struct statfs filesystem;

	return !statfs(path, &filesystem) && (filesystem.f_type == CGROUP_SUPER_MAGIC ||
					      filesystem.f_type == CGROUP2_SUPER_MAGIC);
}

static bool open_cgroup(struct pd_cgroup *cgroup, const char *root, struct pd_text name,
			struct pd_diag *diag)
{
	PD_AUTO_FREE char *given = pd_format("%.*s", PD_TEXT_ARGS(name));
	PD_AUTO_FREE char *below_root = pd_format("%s/%s", root, given);
	const char *path = given[0] == '/' && is_cgroup(given) ? given : below_root;
	PD_AUTO_FREE char *real = realpath(path, NULL);

	if (!real || (cgroup->fd = open(real, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
		return pd_fail_errno(diag, "%s: cannot open the cgroup", path);
	struct pd_text below = pd_text_of(real);

	pd_take_prefix(&below, pd_text_of(root));
	cgroup->path = pd_format("%.*s/", PD_TEXT_ARGS(below));
	return true;
}

static bool holds(const struct pd_cgroups *cgroups, const char *path)
{
	PD_EACH (cgroup, cgroups->all)
		if (pd_text_starts(pd_text_of(path), pd_text_of(cgroup->path)))
			return true;
	return false;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct pd_cgroup *)a)->path, ((const struct pd_cgroup *)b)->path);
}

/* A cgroup includes those below it, whose work would else be sampled twice. */
static void drop_nested(struct pd_cgroups *cgroups)
{
	size_t count = cgroups->all.count;

	PD_SORT(cgroups->all, compare_paths);
	cgroups->all.count = 0;
	for (struct pd_cgroup *next = cgroups->all.items; count--; next++)
		if (holds(cgroups, next->path))
			close_cgroup(next);
		else
			cgroups->all.items[cgroups->all.count++] = *next;
}

char *pd_find_cgroup_root(bool *is_version_1)
{
	PD_LOCAL(pd_buf) mounts = { 0 };

	pd_read_value(&mounts, "/proc/self/mounts");
	char *root = pd_find_mount(pd_buf_text(&mounts), "cgroup", "perf_event");

	*is_version_1 = root;
	return root ?: pd_find_mount(pd_buf_text(&mounts), "cgroup2", NULL);
}

bool pd_cgroups_open(struct pd_cgroups *cgroups, const struct pd_recorder_options *options,
		     struct pd_diag *diag)
{
	PD_AUTO_FREE char *root = pd_find_cgroup_root(&cgroups->are_version_1);
	size_t event_count = options->events.all.count;
	bool has_empty_name = false;

	if (!root)
		return pd_fail(diag,
			       "-G: no cgroups are mounted; %srun: "
			       "mount -t cgroup2 none /sys/fs/cgroup",
			       pd_as_root());
	for (struct pd_text rest = pd_text_of(options->cgroups), name;
	     pd_text_split(&rest, ',', &name);) {
		struct pd_cgroup *cgroup = PD_SLOT(cgroups->all, cgroups->all.count);

		cgroup->fd = -1;
		name = pd_without_blanks(name);
		has_empty_name |= !name.length;
		if (name.length && !open_cgroup(cgroup, root, name, diag))
			return false;
	}
	size_t count = cgroups->all.count;

	cgroups->are_shared = count == 1 || event_count == 1 || options->off_cpu;
	cgroups->confine = !has_empty_name && (cgroups->are_shared || count == event_count);
	if (!cgroups->are_shared)
		return count <= event_count ||
		       pd_fail_usage(diag, "-G: more cgroups than events; give one event, "
					   "or one for each cgroup");
	if (has_empty_name)
		return count == 1 || pd_fail_usage(diag, "-G: a name in the list is empty");
	drop_nested(cgroups);
	return true;
}

int pd_cgroups_fd(const struct pd_cgroups *cgroups, size_t event, size_t turn)
{
	size_t index = cgroups->are_shared ? turn : event;

	return index < cgroups->all.count ? cgroups->all.items[index].fd : -1;
}

bool pd_cgroups_may_sample(const struct pd_cgroups *cgroups, struct pd_text path)
{
	if (!cgroups->confine)
		return true;
	PD_AUTO_FREE char *folder = pd_format("%.*s/", PD_TEXT_ARGS(path));

	PD_EACH (cgroup, cgroups->all)
		if (strstr(folder, cgroup->path))
			return true;
	return false;
}

struct pd_numbers pd_cgroups_list_threads(const struct pd_cgroups *cgroups)
{
	struct pd_numbers all = { 0 };

	for (size_t i = 0; cgroups->confine && i < cgroups->all.count; i++) {
		PD_LOCAL(pd_numbers) tids = pd_list_cgroup_threads(cgroups->all.items[i].fd);

		PD_EACH (tid, tids)
			PD_PUSH(all, *tid);
	}
	pd_numbers_sort(&all);
	return all;
}

enum pd_membership pd_cgroups_locate(const struct pd_cgroups *cgroups, int pid)
{
	PD_LOCAL(pd_buf) text = { 0 };

	if (!pd_read_value(&text, "/proc/%d/cgroup", pid))
		return PD_IS_GONE;
	/* NUMBER:CONTROLLERS:PATH, where version 2 has no controllers. */
	for (struct pd_text rest = pd_buf_text(&text), line; pd_text_split(&rest, '\n', &line);) {
		struct pd_text number, controllers;

		if (!pd_text_split(&line, ':', &number) ||
		    !pd_text_split(&line, ':', &controllers) || !line.bytes ||
		    !(cgroups->are_version_1 ? pd_text_is_among(PD_TEXT("perf_event"), controllers)
					     : !controllers.length))
			continue;
		PD_AUTO_FREE char *path = pd_format("%.*s/", PD_TEXT_ARGS(line));

		return holds(cgroups, path) ? PD_IS_INSIDE : PD_IS_OUTSIDE;
	}
	return PD_IS_OUTSIDE;
}
