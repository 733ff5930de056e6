/* The files that a search has found: the best for each use, and whether they still hold. */
#include "debuginfo/files/find.h"

void pd_found_release(struct pd_found *found)
{
	PD_EACH (binary, found->owned)
		pd_elf_file_free(*binary);
	free(found->owned.items);
	free(found->agreed_path);
	pd_paths_release(&found->places);
	*found = (struct pd_found){ 0 };
}

unsigned pd_worth_as_code(const struct pd_elf_file *binary)
{
	if (!binary || !binary->has_layout)
		return 0;
	return 1 + (binary->has_eh_frame || binary->dynsym) + 2 * binary->has_code +
	       4 * (binary->has_code && binary->has_mini_symtab);
}

static uint64_t symbol_count(const struct pd_elf_file *binary)
{
	GElf_Shdr header;

	return binary && gelf_getshdr(binary->symtab, &header) ? header.sh_size : 0;
}

void pd_found_adopt(struct pd_found *found, struct pd_elf_file *binary)
{
	if (binary->path)
		pd_paths_add_place(&found->places, "", binary->path);
	if (pd_worth_as_code(binary) > pd_worth_as_code(found->code))
		found->code = binary;
	if (symbol_count(binary) > symbol_count(found->symbols))
		found->symbols = binary;
	if (binary->has_dwarf && !found->debug)
		found->debug = binary;
	if (binary == found->code || binary == found->symbols || binary == found->debug)
		PD_PUSH(found->owned, binary);
	else
		pd_elf_file_free(binary);
}

const struct pd_elf_file *pd_found_changed(const struct pd_found *found)
{
	PD_EACH (binary, found->owned)
		if (pd_elf_file_has_changed(*binary))
			return *binary;
	return NULL;
}

bool pd_found_serves(const struct pd_found *found, const struct pd_wanted *wanted)
{
	const struct pd_origin *origin = wanted->sighting.origin;

	/* What ran in a later recording may be a twin that was not there yet. */
	return found->code && found->agreed_path && !strcmp(found->agreed_path, wanted->path) &&
	       !found->saw_twin && origin->is_regular_file &&
	       origin->written.tv_sec < found->searched_at &&
	       pd_fit_of(&wanted->sighting, found->code) != PD_MISFIT;
}
