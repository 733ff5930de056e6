#include "debuginfo/files/find.h"

#include "base/file.h"
#include "debuginfo/files/debuginfod.h"
#include "model/path.h"
#include "store/content_id.h"
#include "store/elf_section.h"
#include "store/identity.h"
#include "store/twins.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"
#define DELETED " (deleted)"

struct search {
	const struct pd_finder *finder;
	struct pd_found *found;
	struct pd_sighting sighting;
	bool has_checksum; /* from a debug link: the only check for a build with no id */
	uint32_t checksum;
};

static bool check_folder(const char *option, const char *path, struct pd_diag *diag)
{
	struct stat status;

	if (path && stat(path, &status))
		return pd_fail_errno(diag, "%s %s", option, path);
	return !path || S_ISDIR(status.st_mode) ||
	       pd_fail(diag, "%s %s: not a directory", option, path);
}

bool pd_finder_new(struct pd_finder **made, const struct pd_symbol_options *options,
		   struct pd_diag *diag)
{
	PD_AUTO(pd_finder) finder = PD_NEW(pd_finder);

	finder->options = *options;
	finder->store = pd_store_root(options->buildid_dir);
	finder->symfs = options->symfs ? options->symfs : "";
	finder->diag = diag;
	if (!check_folder("--symfs", options->symfs, diag) ||
	    (options->debuginfod && !pd_debuginfod_new(&finder->debuginfod, diag)))
		return false;
	*made = PD_MOVE(finder);
	return true;
}

void pd_finder_free(struct pd_finder *finder)
{
	if (finder->debuginfod)
		pd_debuginfod_free(finder->debuginfod);
	free(finder->store);
	free(finder);
}

static bool is_wanted(const struct search *search, const struct pd_elf_file *binary)
{
	const struct pd_build_id *id = &search->found->build_id;

	if (id->length && (binary->build_id.length || !pd_is_content_id(id)))
		return pd_build_id_equal(&binary->build_id, id);
	if (id->length && !search->has_checksum && binary->path) {
		struct pd_build_id own = pd_elf_file_content_id(binary);

		return pd_build_id_equal(&own, id);
	}
	return search->has_checksum && crc32_z(0, (const Bytef *)binary->bytes.bytes,
					       binary->bytes.length) == search->checksum;
}

/* Takes over the path, which may be NULL. Gives the file only if it is of the wanted build. */
static struct pd_elf_file *open_checked(const struct search *search, char *candidate)
{
	PD_AUTO_FREE char *path = candidate;
	PD_AUTO(pd_elf_file) binary = path ? pd_elf_file_open(path) : NULL;

	if (binary && is_wanted(search, binary))
		return PD_MOVE(binary);
	if (binary) {
		search->found->saw_another_build = true;
		pd_say(search->finder->diag, PD_DETAIL,
		       "%s: skipped, as it is from a different build", path);
	} else if (path && errno != ENOENT && errno != ENOTDIR) {
		search->found->open_error = errno;
	}
	return NULL;
}

static bool has_checked_code(const struct pd_found *found)
{
	return found->code && found->code->fingerprint.layout;
}

static bool goes_with_the_rest(const struct search *search, const struct pd_elf_file *binary)
{
	const struct pd_found *found = search->found;

	return (has_checked_code(found) || pd_fit_of(&search->sighting, binary) != PD_MISFIT) &&
	       (!found->code || pd_addresses_agree(found->code, binary)) &&
	       (!found->symbols || pd_addresses_agree(found->symbols, binary));
}

/* Takes over a file that has the wanted build-id. */
static void offer(const struct search *search, struct pd_elf_file *binary)
{
	struct pd_found *found = search->found;

	if (!goes_with_the_rest(search, binary)) {
		found->saw_twin = true;
		pd_say(search->finder->diag, PD_DETAIL,
		       "%s: skipped, as it is a different file with the same build-id",
		       binary->path ?: "[vdso]");
		pd_elf_file_free(binary);
		return;
	}
	/* patchelf moves code within the file, but its symbols and DWARF still hold. */
	if (found->code &&
	    pd_hashes_clash(found->code->fingerprint.layout, binary->fingerprint.layout))
		binary->has_layout = binary->has_code = false;
	pd_found_adopt(found, binary);
}

static void try(const struct search *search, char *candidate)
{
	struct pd_elf_file *binary = open_checked(search, candidate);

	if (binary)
		offer(search, binary);
}

static char *path_by_id(const struct pd_finder *finder, const struct pd_build_id *id)
{
	struct pd_build_id_hex hex = pd_build_id_hex(id);

	return pd_format("%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", finder->symfs, hex.text,
			 hex.text + 2);
}

static char *download(const struct search *search, enum pd_download what)
{
	if (!search->finder->debuginfod || !search->found->build_id.length ||
	    pd_is_content_id(&search->found->build_id))
		return NULL;
	return pd_debuginfod_fetch(search->finder->debuginfod, &search->found->build_id, what);
}

/* An upgrade may have put the same build back. */
static char *path_on_disk(const char *root, const struct pd_wanted *wanted)
{
	struct pd_text path = pd_text_of(wanted->path);

	if (pd_text_ends(path, PD_TEXT(DELETED)))
		path.length -= strlen(DELETED);
	return pd_format("%s%.*s", root, PD_TEXT_ARGS(path));
}

/* perf stores a hard link where it can. Then there is nothing to compare the stored file with. */
static bool is_link_to_only_copy(const struct pd_candidates *copies, const char *path)
{
	struct stat status;

	return copies->all.count == 1 && !stat(path, &status) &&
	       pd_is_same_file(&status, &copies->all.items->binary->status);
}

/* Those in the build-id directory come first, as they are less likely to be overwritten. */
static struct pd_candidates open_copies(const struct search *search, const struct pd_wanted *wanted)
{
	const struct pd_finder *finder = search->finder;
	PD_LOCAL(pd_stored_copies) stored =
		pd_store_copies(finder->store, &wanted->build_id, pd_text_of(wanted->path));
	struct pd_candidates copies = { 0 };
	struct pd_elf_file *binary;
	bool is_settled = false;

	PD_EACH (copy, stored.all) {
		if (!(binary = open_checked(search, PD_MOVE(copy->path))))
			continue;
		PD_PUSH(copies.all, (struct pd_candidate){ binary, copy->is_under_own_path
									   ? PD_STORED_FOR_ITS_PATH
									   : PD_ELSEWHERE });
		is_settled |= binary->has_code && pd_is_content_id(&wanted->build_id);
	}
	if (copies.all.count)
		pd_store_note_use(finder->store, &wanted->build_id);
	PD_AUTO_FREE char *path = path_on_disk(finder->symfs, wanted);

	if (wanted->path[0] == '/' && !is_settled && !is_link_to_only_copy(&copies, path) &&
	    (binary = open_checked(search, PD_MOVE(path))))
		PD_PUSH(copies.all, (struct pd_candidate){ binary, PD_AT_ITS_PATH });
	return copies;
}

/* The file that ran goes first, and all others must agree with it. */
static void try_copies(const struct search *search, const struct pd_wanted *wanted)
{
	PD_LOCAL(pd_candidates) copies = open_copies(search, wanted);
	struct pd_choice_of_twin choice = pd_choose_twin(&search->sighting, &copies);

	if (choice.best && !pd_found_any(search->found)) {
		struct pd_fingerprint best = choice.best->fingerprint;
		bool are_alike = true;

		search->found->likeness = choice.likeness;
		PD_EACH (copy, copies.all)
			if (!memcmp(&copy->binary->fingerprint, &best, sizeof(best)))
				offer(search, PD_MOVE(copy->binary));
			else if (copy->binary->fingerprint.layout)
				are_alike = false;
		if (are_alike)
			search->found->agreed_path = pd_format("%s", wanted->path);
	}
	PD_EACH (copy, copies.all)
		if (copy->binary)
			offer(search, PD_MOVE(copy->binary));
}

static int folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash - path : 0;
}

static void try_debug_link(struct search search, const char *root, const char *path)
{
	const struct pd_elf_file *code = search.found->code;
	const char *link = code ? dwelf_elf_gnu_debuglink(code->elf, &search.checksum) : NULL;
	int folder = folder_length(path);

	if (!link)
		return;
	search.has_checksum = true;
	try(&search, pd_format("%s%.*s/%s", root, folder, path, link));
	try(&search, pd_format("%s%.*s/.debug/%s", root, folder, path, link));
	try(&search, pd_format("%s" DEBUG_ROOT "%.*s/%s", root, folder, path, link));
}

static void try_around(const struct search *search, const char *root, const char *path)
{
	int folder = folder_length(path);

	pd_paths_add_place(&search->found->places, root, path);
	try_debug_link(*search, root, path);
	try(search, pd_format("%s" DEBUG_ROOT "%s.debug", root, path));
	try(search, pd_format("%s" DEBUG_ROOT "%s", root, path));
	try(search, pd_format("%s%.*s/.debug%s", root, folder, path, path + folder));
	if (!strncmp(path, "/usr/lib/", strlen("/usr/lib/")))
		try(search, pd_format("%s" DEBUG_ROOT "%s", root, path + strlen("/usr")));
}

static void try_recorded_path(const struct search *search, const struct pd_wanted *wanted)
{
	PD_AUTO_FREE char *path = path_on_disk("", wanted);

	try_around(search, search->finder->symfs, path);
	if (!search->found->code && wanted->pid > 0 && !search->finder->options.symfs) {
		PD_AUTO_FREE char *root = pd_format("/proc/%" PRId32 "/root", wanted->pid);
		int open_error = search->found->open_error;

		try(search, pd_format("%s%s", root, path));
		try_around(search, root, path);
		search->found->open_error = open_error; /* the pid may be a stranger's by now */
	}
}

static void try_vmlinux(const struct search *search, const char *release)
{
	static const struct {
		char before[32], after[16];
	} places[] = {
		{ "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", "" },
		{ DEBUG_ROOT "/boot/vmlinux-", ".debug" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ DEBUG_ROOT "/lib/modules/", "/vmlinux" },
	};
	const struct pd_finder *finder = search->finder;
	struct utsname host = { 0 };

	uname(&host);
	if (finder->options.vmlinux)
		try(search, pd_format("%s", finder->options.vmlinux));
	try(search, pd_format("%s/boot/vmlinux", finder->symfs));
	for (size_t i = 0; i < PD_COUNT(places); i++)
		try(search, pd_format("%s%s%s%s", finder->symfs, places[i].before,
				      release ? release : host.release, places[i].after));
}

struct pd_elf_file *pd_own_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;
	/* The section headers come last. */
	return pd_elf_file_of((struct pd_text){
		(const char *)header, header->e_shoff + header->e_shnum * header->e_shentsize });
}

static void try_own_vdso(const struct search *search)
{
	PD_AUTO(pd_elf_file) vdso = pd_own_vdso();

	if (vdso && is_wanted(search, vdso))
		pd_found_adopt(search->found, PD_MOVE(vdso));
}

char *pd_find_kallsyms(const struct pd_finder *finder, const struct pd_build_id *id)
{
	struct pd_build_id running = pd_build_id_of_running_kernel();

	if (pd_store_has(finder->store, id, PD_MEMBER_KALLSYMS))
		return pd_store_path(finder->store, id, PD_MEMBER_KALLSYMS);
	return pd_build_id_equal(id, &running) ? pd_format("/proc/kallsyms") : NULL;
}

static void try_servers(const struct search *search, bool is_kernel)
{
	struct pd_found *found = search->found;
	/* A vmlinux is hundreds of megabytes, and a table names as much. */
	PD_AUTO_FREE char *table =
		is_kernel ? pd_find_kallsyms(search->finder, &found->build_id) : NULL;

	if (!is_kernel && pd_worth_as_code(found->code) < 2)
		try(search, download(search, PD_EXECUTABLE));
	if (!table && !found->symbols)
		try(search, download(search, PD_DEBUG_FILE));
}

/* Without the file that ran, there is little to check a debug file against. */
static bool may_be_a_twins(const struct search *search)
{
	const struct pd_found *found = search->found;

	return !has_checked_code(found) &&
	       (found->saw_twin ||
		(found->symbols && pd_short_fingerprint_rules_out(search->sighting.fingerprint,
								  found->symbols->fingerprint)));
}

static void forget_twin(struct pd_found *found)
{
	struct pd_found none = { .build_id = found->build_id,
				 .saw_another_build = true,
				 .saw_twin = true,
				 .likeness = found->likeness };

	pd_found_release(found);
	*found = none;
}

pd_fingerprints pd_find_twins(const struct pd_finder *finder, const struct pd_wanted *wanted)
{
	struct pd_finder silent = *finder;
	PD_LOCAL(pd_found) found = { .build_id = wanted->build_id };
	pd_fingerprints twins = { 0 };

	if (pd_is_content_id(&wanted->build_id))
		return twins;
	silent.diag = &(struct pd_diag){ 0 };
	PD_LOCAL(pd_candidates) copies =
		open_copies(&(struct search){ .finder = &silent, .found = &found }, wanted);

	PD_EACH (copy, copies.all) {
		uint32_t fingerprint = pd_fingerprint_shorten(copy->binary->fingerprint);
		bool is_new = fingerprint;

		PD_EACH (known, twins)
			is_new &= pd_short_fingerprints_clash(*known, fingerprint);
		if (is_new)
			PD_PUSH(twins, fingerprint);
	}
	return twins;
}

void pd_find(const struct pd_finder *finder, const struct pd_wanted *wanted, struct pd_found *found)
{
	const struct search search = { .finder = finder,
				       .found = found,
				       .sighting = wanted->sighting };
	bool is_kernel = !wanted->is_user && pd_path_is_kernel(pd_text_of(wanted->path));

	found->build_id = wanted->build_id;
	found->searched_at = time(NULL);
	if (pd_build_id_is_gone(&wanted->build_id))
		return;
	if (!wanted->build_id.length) {
		try_debug_link(search, finder->symfs, wanted->path);
		return;
	}
	try_copies(&search, wanted);
	try(&search, path_by_id(finder, &found->build_id));
	if (wanted->path[0] == '/')
		try_recorded_path(&search, wanted);
	else if (!strncmp(wanted->path, "[vdso", strlen("[vdso")))
		try_own_vdso(&search);
	if (is_kernel)
		try_vmlinux(&search, wanted->release);
	if (finder->debuginfod)
		try_servers(&search, is_kernel);
	if (found->likeness == PD_DIFFERENT || may_be_a_twins(&search))
		forget_twin(found);
}

static struct pd_elf_file *open_supplement(const struct pd_finder *finder,
					   const struct pd_paths *places, struct pd_build_id id,
					   const char *name)
{
	struct pd_found found = { .build_id = id };
	struct pd_elf_file *binary;
	PD_LOCAL(pd_paths) beside = pd_paths_with_targets(places);
	PD_LOCAL(pd_paths) linked = { 0 };
	const struct search search = { .finder = finder, .found = &found };

	binary = open_checked(&search,
			      pd_store_path(finder->store, &found.build_id, PD_MEMBER_DEBUG));
	if (binary)
		pd_store_note_use(finder->store, &found.build_id);
	if (!binary)
		binary = open_checked(&search, path_by_id(finder, &found.build_id));
	pd_paths_add_linked(&linked, &beside, finder->symfs, name);
	for (size_t i = 0; !binary && i < linked.all.count; i++)
		binary = open_checked(&search, pd_format("%s", linked.all.items[i]));
	return binary ? binary : open_checked(&search, download(&search, PD_DEBUG_FILE));
}

static struct pd_elf_file *find_supplement(const struct pd_finder *finder,
					   const struct pd_found *found)
{
	PD_LOCAL(pd_section) gnu = pd_section_read_named(found->debug->elf, "gnu_debugaltlink");
	PD_LOCAL(pd_section) standard = pd_section_read_named(found->debug->elf, "debug_sup");
	struct pd_debug_sup link = pd_debug_sup_parse(standard.bytes);
	struct pd_text id = gnu.bytes;

	if (id.length && pd_text_split(&id, 0, &link.path))
		link.id = pd_build_id_of(id.bytes, id.length);
	return link.id.length ? open_supplement(finder, &found->places, link.id, link.path.bytes)
			      : NULL;
}

void pd_find_dwarf(const struct pd_finder *finder, struct pd_found *found)
{
	const struct search search = { .finder = finder, .found = found };

	if (found->is_completed || !pd_found_any(found))
		return;
	found->is_completed = true;
	if (!found->debug)
		try(&search, download(&search, PD_DEBUG_FILE));
	if (found->debug && (found->supplement = find_supplement(finder, found)))
		PD_PUSH(found->owned, found->supplement);
}
