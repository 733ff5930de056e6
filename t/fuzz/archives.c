/* The readers of build lists and of archives, and the rewriting of ELF files for --symbols-only. */
#include "fuzz.h"

#include "store/archive/extract.h"
#include "store/archive/slim_elf.h"
#include "store/entry_names.h"

static void check_entry_names(const struct pd_build_list *list)
{
	for (size_t i = 0; i < list->builds.count; i++) {
		const struct pd_build *build = &list->builds.items[i];
		PD_AUTO_FREE char *name = pd_entry_name(build->path, &build->id);

		if (name[0] == '.' || !pd_name_stays_inside(pd_text_of(name)))
			abort();
	}
}

static void read_list(struct pd_build_list *list, const char *path)
{
	struct pd_diag diag = { 0 };
	PD_AUTO(pd_source) source = NULL;

	if (pd_source_open(&source, path, &diag))
		pd_build_list_read(list, source);
}

static void rewrite(struct pd_text bytes)
{
	PD_AUTO(pd_elf_file) file = pd_elf_file_of(bytes);
	PD_LOCAL(pd_buf) copy = { 0 };

	if (file)
		pd_slim_copy(file, &copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *path = fuzz_file(bytes, size);
	PD_AUTO(pd_names) names = pd_names_new();
	PD_LOCAL(pd_build_list) list = { .names = names };
	struct pd_diag diag = { 0 };

	read_list(&list, path);
	pd_extract(&(struct pd_extraction){ .checks_only = true, .builds = &list }, path, &diag);
	pd_build_list_sort(&list);
	check_entry_names(&list);
	rewrite((struct pd_text){ (const char *)bytes, size });
	return 0;
}
