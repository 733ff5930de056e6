#include "store/prune.h"

#include "base/clock.h"
#include "store/entry_names.h"
#include "store/folder.h"
#include "store/staging.h"
#include "store/twins.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	DEEPEST_FOLDER = 256,
	BLOCK_SIZE = 512, /* of st_blocks */
};

struct entry {
	char *name;
	struct pd_build_id id;
	uint64_t bytes, last_use;
	bool is_plain_file; /* as in old caches */
};

struct pruner {
	const char *root;
	int root_fd;
	PD_VEC(struct entry) entries;
	uint64_t bytes;
	struct pd_diag *diag;
};

static void pruner_release(struct pruner *pruner)
{
	PD_EACH (entry, pruner->entries)
		free(entry->name);
	free(pruner->entries.items);
}

static uint64_t last_use_of(const struct pruner *pruner, const struct entry *entry)
{
	PD_AUTO_FREE char *link = pd_link_name(&entry->id);
	struct stat status;

	if (fstatat(pruner->root_fd, link, &status, AT_SYMLINK_NOFOLLOW) &&
	    fstatat(pruner->root_fd, entry->name, &status, AT_SYMLINK_NOFOLLOW))
		return 0;
	return pd_nanoseconds_of(status.st_mtim.tv_sec == PD_ARCHIVED_TIME ? status.st_ctim
									   : status.st_mtim);
}

static bool is_linked(const struct pruner *pruner, const struct entry *entry)
{
	PD_AUTO_FREE char *link = pd_link_name(&entry->id);
	PD_AUTO_FREE char *target = pd_follow_link(pruner->root_fd, link);

	return target && !strcmp(target, entry->name);
}

/* Whether `name`, inside an entry, is a file of the cache's. */
static bool is_member(int entry_fd, const char *name, struct stat *status)
{
	return (pd_member_named(pd_text_of(name)) != PD_MEMBER_COUNT ||
		!strcmp(name, PD_PERF_PROBES)) &&
	       !fstatat(entry_fd, name, status, AT_SYMLINK_NOFOLLOW) && !S_ISDIR(status->st_mode);
}

/* False if it has no member. */
static bool measure_members(int parent_fd, const char *name, uint64_t *bytes)
{
	PD_LOCAL(pd_listing) files = pd_listing_open(parent_fd, name);
	struct stat status;
	bool has_member = false;

	for (const char *file; (file = pd_listing_next(&files));) {
		if (is_member(files.fd, file, &status)) {
			*bytes += (uint64_t)status.st_blocks * BLOCK_SIZE;
			has_member = true;
		}
	}
	return has_member;
}

/* perf leaves entries that no link leads to, so the whole tree is searched. */
static void find_entries(struct pruner *pruner, int parent_fd, const char *folder,
			 const char *prefix, int depth)
{
	PD_LOCAL(pd_listing) items = pd_listing_open(parent_fd, folder);
	struct stat status;

	if (!items.stream && errno != ENOENT)
		pd_say(pruner->diag, PD_LOSS, "%s/%s: not pruned: %m", pruner->root, prefix);
	for (const char *item; (item = pd_listing_next(&items));) {
		if ((!depth && item[0] == '.') ||
		    fstatat(items.fd, item, &status, AT_SYMLINK_NOFOLLOW))
			continue;
		PD_AUTO_FREE char *name = pd_format("%s%s%s", prefix, depth ? "/" : "", item);
		struct entry entry = { .name = name,
				       .bytes = (uint64_t)status.st_blocks * BLOCK_SIZE,
				       .is_plain_file = S_ISREG(status.st_mode) };
		bool is_folder = S_ISDIR(status.st_mode);

		if (is_folder && depth < DEEPEST_FOLDER)
			find_entries(pruner, items.fd, item, name, depth + 1);
		if (!depth || !(is_folder || entry.is_plain_file) ||
		    !pd_parse_entry_id(pd_text_of(item), &entry.id) ||
		    !(measure_members(items.fd, item, &entry.bytes) || is_linked(pruner, &entry)))
			continue;
		entry.last_use = last_use_of(pruner, &entry);
		entry.name = PD_MOVE(name);
		pruner->bytes += entry.bytes;
		PD_PUSH(pruner->entries, entry);
	}
}

/* Like rmdir -p. */
static void remove_empty_folders(int root_fd, const char *name)
{
	struct pd_text rest = pd_text_of(name);

	for (const char *slash; rest.length; rest.length = slash ? slash - name : 0) {
		slash = memrchr(name, '/', rest.length);
		const char *leaf = slash ? slash + 1 : name;
		PD_AUTO_FREE char *folder =
			pd_format("%.*s", (int)(name + rest.length - leaf), leaf);
		PD_AUTO_CLOSE int parent_fd = pd_open_folder(
			root_fd, slash ? (struct pd_text){ name, slash - name } : PD_TEXT("."),
			false);

		if (parent_fd >= 0 && unlinkat(parent_fd, folder, AT_REMOVEDIR) && errno != ENOENT)
			return;
	}
}

static bool remove_files(const struct pruner *pruner, const struct entry *entry)
{
	if (entry->is_plain_file)
		return !unlinkat(pruner->root_fd, entry->name, 0) || errno == ENOENT;

	PD_LOCAL(pd_listing) files = pd_listing_open(pruner->root_fd, entry->name);
	struct stat status;

	for (const char *file; (file = pd_listing_next(&files));)
		if (is_member(files.fd, file, &status) && unlinkat(files.fd, file, 0))
			return false;
	return true;
}

/* The link goes last, so that the next prune finishes what a killed one began. */
static bool remove_entry(const struct pruner *pruner, const struct entry *entry)
{
	PD_AUTO_FREE char *link = pd_link_name(&entry->id);

	if (!remove_files(pruner, entry)) {
		pd_say(pruner->diag, PD_LOSS, "%s/%s: cannot remove: %m", pruner->root,
		       entry->name);
		return false;
	}
	remove_empty_folders(pruner->root_fd, entry->name);
	if (is_linked(pruner, entry))
		unlinkat(pruner->root_fd, link, 0);
	return true;
}

static void remove_dangling_links(int links_fd, const char *folder, int root_fd)
{
	PD_LOCAL(pd_listing) links = pd_listing_open(links_fd, folder);
	struct pd_build_id rest;

	for (const char *link; (link = pd_listing_next(&links));) {
		PD_AUTO_FREE char *target = pd_follow_link(links.fd, link);

		if (target && pd_build_id_parse(pd_text_of(link), &rest) &&
		    faccessat(links.fd, link, F_OK, 0) && errno == ENOENT) {
			remove_empty_folders(root_fd, target);
			unlinkat(links.fd, link, 0);
		}
	}
	unlinkat(links_fd, folder, AT_REMOVEDIR);
}

static void tidy_links(int root_fd, const char *name)
{
	PD_LOCAL(pd_listing) folders = pd_listing_open(root_fd, name);

	for (const char *folder; (folder = pd_listing_next(&folders));)
		remove_dangling_links(folders.fd, folder, root_fd);
}

static void tidy(int root_fd)
{
	tidy_links(root_fd, PD_LINKS_FOLDER);
	tidy_links(root_fd, PD_TWINS_FOLDER);
	pd_staging_remove_orphans(root_fd);
}

static int compare_by_use(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return PD_ORDER(a->last_use, b->last_use) ?: strcmp(a->name, b->name);
}

static void remove_oldest(struct pruner *pruner, const struct pd_prune_options *options)
{
	uint64_t now = pd_clock_now(CLOCK_REALTIME);
	uint64_t oldest_kept = now - PD_MIN(now, options->max_nanoseconds);

	PD_SORT(pruner->entries, compare_by_use);
	PD_EACH (entry, pruner->entries) {
		if (pruner->bytes <= options->max_bytes && entry->last_use >= oldest_kept)
			break;
		/* Readers take no lock, so one may have used it since the search. */
		if (is_linked(pruner, entry) && last_use_of(pruner, entry) != entry->last_use)
			continue;
		if (!options->dry_run && !remove_entry(pruner, entry))
			continue;
		PD_AUTO_FREE char *path = pd_path_of_entry(pd_text_of(entry->name));

		pruner->bytes -= entry->bytes;
		pd_say(pruner->diag, PD_DETAIL, "%s/%s: %s %" PRIu64 " bytes", pruner->root,
		       entry->name, options->dry_run ? "would free" : "freed", entry->bytes);
		options->on_removal(options->context, &entry->id, pd_text_of(path));
	}
}

bool pd_store_prune(const char *root, const struct pd_prune_options *options, struct pd_diag *diag)
{
	if (root && access(root, F_OK) && errno == ENOENT) {
		pd_say(diag, PD_DETAIL, "%s: does not exist, so there is nothing to prune", root);
		return true;
	}
	PD_LOCAL(pd_store_lock) lock = pd_store_lock_take(root, false, diag);
	PD_LOCAL(pruner) pruner = { .root = root, .root_fd = lock.root_fd, .diag = diag };

	if (lock.root_fd < 0)
		return false;
	if (faccessat(lock.root_fd, PD_LINKS_FOLDER, F_OK, 0)) {
		pd_say(diag, PD_DETAIL, "%s: has no " PD_LINKS_FOLDER ", so nothing is pruned",
		       root);
	} else {
		find_entries(&pruner, lock.root_fd, ".", "", 0);
		remove_oldest(&pruner, options);
	}
	if (!options->dry_run)
		tidy(lock.root_fd);
	return true;
}
