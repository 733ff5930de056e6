#include "debuginfo/variables.h"

#include "debuginfo/symbols/image.h"

enum {
	LARGEST_PAGE = 64 << 10
};

/* The mapping that holds the last of the segment's bytes from the file, if it is in its place. */
static const struct pd_mapping *mapping_of(const struct pd_space *space, pd_name path,
					   const GElf_Phdr *segment, uint64_t bias)
{
	uint64_t start = bias + segment->p_vaddr;
	const struct pd_mapping *last = pd_space_find(space, start + segment->p_filesz - 1);

	return last && last->file->path == path &&
			       last->start - last->offset == start - segment->p_offset
		       ? last
		       : NULL;
}

/* A file that is only read has one mapping for what a loader keeps apart. */
static bool is_loaded(const struct pd_elf_build *build, const struct pd_space *space, pd_name path,
		      uint64_t bias)
{
	const struct pd_mapping *code = NULL;

	PD_EACH (segment, build->segments) {
		const struct pd_mapping *mapping = mapping_of(space, path, segment, bias);

		if (segment->p_filesz && (!mapping || (segment->p_flags & PF_W && mapping == code)))
			return false;
		if (!(segment->p_flags & PF_W))
			code = mapping;
	}
	return true;
}

/*
 * No record tells of a library's unloading, and later memory may lie where its .bss did. So
 * memory with no file counts only if it starts on the page after the segment's bytes from the file.
 */
static bool holds(const struct pd_elf_build *build, uint64_t bias, const struct pd_mapping *mapping,
		  uint64_t address)
{
	PD_EACH (segment, build->segments) {
		uint64_t start = bias + segment->p_vaddr;

		if (address - start < segment->p_memsz)
			return mapping->file->kind == PD_FILE_USER ||
			       mapping->start - (start + segment->p_filesz) < LARGEST_PAGE;
	}
	return false;
}

/* `of_file` is the mapping at the address, or the one below it. */
static bool find_elf_address(const struct pd_elf_build *build, const struct pd_space *space,
			     const struct pd_mapping *of_file, uint64_t address,
			     uint64_t *elf_address)
{
	PD_EACH (segment, build->segments) {
		uint64_t bias =
			of_file->start - of_file->offset + segment->p_offset - segment->p_vaddr;

		*elf_address = address - bias;
		if (holds(build, bias, pd_space_find(space, address), address) &&
		    is_loaded(build, space, of_file->file->path, bias))
			return true;
	}
	return false;
}

const struct pd_mapping *pd_file_mapping_for_data(const struct pd_space *space, uint64_t address)
{
	const struct pd_mapping *mapping = pd_space_find(space, address);

	if (!mapping)
		return NULL;
	if (mapping->file->kind == PD_FILE_KERNEL || mapping->file->kind == PD_FILE_USER)
		return mapping;
	if (mapping->file->kind != PD_FILE_OTHER && mapping->file->kind != PD_FILE_JIT)
		return NULL;
	mapping = pd_space_find(space, mapping->start - 1);
	return mapping && mapping->file->kind == PD_FILE_USER ? mapping : NULL;
}

/* Its tables are copies, so the files are asked about only when those are made. */
static bool has_variables(struct pd_image *image)
{
	struct pd_elf_build *build = image->build;

	if (!build || !pd_image_may_be_read(image, PD_USE_NAMES))
		return false;
	if (build->variables.is_finished)
		return image->trust != PD_MISMATCHED;
	pd_elf_build_read_variables(build);
	return pd_image_is_intact(image, PD_USE_NAMES);
}

struct pd_datum pd_datum_at(struct pd_locator *locator, const struct pd_scope *scope,
			    uint64_t address, const struct pd_sought_file **doubted)
{
	const struct pd_mapping *mapping = pd_space_find(scope->space, address);
	const struct pd_mapping *of_file = pd_file_mapping_for_data(scope->space, address);
	struct pd_datum datum = { mapping ? mapping->file->path : PD_UNKNOWN, PD_UNKNOWN, 0 };

	*doubted = NULL;
	if (!of_file)
		return datum;
	const struct pd_location *location = pd_locate(locator, scope, of_file->start);
	struct pd_image *image = location->image;
	struct pd_elf_build *build = image->build;
	uint64_t elf_address = address + image->shift;

	if (!has_variables(image)) {
		/* Many a mapped file is no program. */
		if (image->kind == PD_FILE_USER &&
		    (of_file->file->build_id.length || image->trust == PD_MISMATCHED))
			*doubted = location->file;
		return datum;
	}
	if (image->kind == PD_FILE_USER &&
	    !find_elf_address(build, scope->space, of_file, address, &elf_address)) {
		*doubted = build->files.code ? NULL : location->file;
		return datum;
	}
	struct pd_function found = { .name = PD_UNKNOWN };
	const struct pd_symbol *symbol =
		pd_symtab_find(&build->variables, elf_address, &found.valid);

	if (symbol)
		pd_symtab_describe(&build->variables, symbol, elf_address, image->symbols->names,
				   &found);
	if (symbol ? image->trust != PD_CHECKED : !build->files.symbols)
		*doubted = location->file;
	return (struct pd_datum){ of_file->file->path, found.name, found.offset };
}
