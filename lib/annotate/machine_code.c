#include "annotate/machine_code.h"

#include <inttypes.h>

static const struct pd_elf_file *code_file(const struct pd_hit_function *function)
{
	const struct pd_image *image = function->image;

	return image && image->build && function->address_kind == PD_ELF_ADDRESS
		       ? image->build->files.code
		       : NULL;
}

static const char *why_absent(const struct pd_hit_function *function)
{
	const struct pd_image *image = function->image;

	if (function->address_kind == PD_NO_ADDRESS)
		return "the input has no addresses; give pd-annotate the recording";
	if (!image)
		return "the input has no memory mapping for its file; give pd-annotate the "
		       "recording, or lines with their mmap lines";
	switch (image->kind) {
	case PD_FILE_KERNEL:
		return "no copy of the kernel's code was found; give one with --vmlinux, or "
		       "record with perf record --kcore";
	case PD_FILE_MODULE:
	case PD_FILE_KSYMBOL:
		return "no copy of the code that the kernel loaded was found; record with perf record --kcore";
	case PD_FILE_JIT:
		return "no jitdump was found for it; have the runtime write one, and record "
		       "with -k mono";
	default:
		return code_file(function) && image->trust <= PD_UNCHECKED && function->has_extent
			       ? "the file that was found does not contain its code; add the "
				 "whole file with pd-archive, or use --symfs"
			       : image->advice;
	}
}

static unsigned machine_named(struct pd_text arch)
{
	return pd_text_is(arch, "x86_64")                                 ? EM_X86_64
	       : pd_text_is(arch, "aarch64") || pd_text_is(arch, "arm64") ? EM_AARCH64
	       : arch.length == 4 && pd_text_ends(arch, PD_TEXT("86"))    ? EM_386
									  : EM_NONE;
}

struct pd_machine_code pd_machine_code_of(const struct pd_hit_function *function,
					  bool is_intel_syntax)
{
	struct pd_machine_code code = { .function = function };
	const struct pd_elf_file *file = code_file(function);
	struct pd_text bytes = function->copied_code;

	if (function->kcore.path && function->has_extent && function->image->trust == PD_CHECKED &&
	    pd_read_kcore(&function->kcore, function->image->symbols,
			  function->start - function->image->shift, function->size,
			  &code.from_kcore))
		bytes = pd_buf_text(&code.from_kcore);
	else if (file && function->has_extent && function->image->trust <= PD_UNCHECKED &&
		 pd_image_is_intact(function->image, PD_USE_NAMES))
		bytes = pd_code_from(pd_code_in(file, function->start), 0);
	if (!bytes.length) {
		code.why_not = why_absent(function);
		return code;
	}
	code.decoder = pd_decoder_new(
		file ? file->header.e_machine
		     : machine_named(pd_name_text(function->image->symbols->names, function->arch)),
		is_intel_syntax);
	if (code.decoder)
		code.bytes = (struct pd_text){ bytes.bytes, PD_MIN(bytes.length, function->size) };
	else
		code.why_not = "only x86 and AArch64 are decoded; give its addresses to objdump";
	return code;
}

void pd_machine_code_release(struct pd_machine_code *code)
{
	pd_decoder_cleanup(&code->decoder);
	pd_buf_release(&code->from_kcore);
	pd_map_release(&code->slots);
}

static struct pd_function function_at(const struct pd_hit_function *from, uint64_t address)
{
	struct pd_function function = { .name = PD_UNKNOWN, .valid = PD_VALID_EVERYWHERE };
	const struct pd_image *image = from->image;

	if (address - from->start < from->size)
		return (struct pd_function){ .name = from->symbol,
					     .offset = address - from->start };
	const struct pd_symbol *symbol =
		image->table ? pd_symtab_find(image->table, address, &function.valid) : NULL;

	if (symbol)
		pd_symtab_describe(image->table, symbol, address, image->symbols->names, &function);
	else if (from->address_kind == PD_ELF_ADDRESS)
		pd_elf_build_describe(image->build, address, image->symbols->names, &function);
	return function;
}

/* What the dynamic linker will put in a slot. */
static pd_name name_of_slot(const struct pd_machine_code *code, const GElf_Shdr *table,
			    const GElf_Rela *relocation)
{
	Elf *elf = code_file(code->function)->elf;
	Elf_Scn *symbols = elf_getscn(elf, table->sh_link);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!GELF_R_SYM(relocation->r_info)) {
		struct pd_function target = function_at(code->function, relocation->r_addend);

		return target.offset ? PD_UNKNOWN : target.name;
	}
	const char *name = gelf_getshdr(symbols, &header) &&
					   gelf_getsym(elf_getdata(symbols, NULL),
						       GELF_R_SYM(relocation->r_info), &symbol)
				   ? elf_strptr(elf, header.sh_link, symbol.st_name)
				   : NULL;

	return name ? pd_image_demangle(code->function->image, name) : PD_UNKNOWN;
}

/* Pointers elsewhere are variables, which may have changed. */
static void read_slots(struct pd_machine_code *code)
{
	const struct pd_elf_file *file = code_file(code->function);
	GElf_Shdr got, header;
	GElf_Rela relocation;

	code->has_read_slots = true;
	if (!file || !pd_elf_section_named(file, ".got", &got).length)
		return;
	for (Elf_Scn *section = NULL; (section = pd_elf_next_section(file, section, &header));) {
		Elf_Data *data = header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC
					 ? elf_getdata(section, NULL)
					 : NULL;

		for (int i = 0; gelf_getrela(data, i, &relocation); i++)
			if (relocation.r_offset - got.sh_addr < got.sh_size)
				pd_map_set(&code->slots, relocation.r_offset,
					   name_of_slot(code, &header, &relocation));
	}
}

static struct pd_function target_of(struct pd_machine_code *code, struct pd_decoded instruction)
{
	if (instruction.reference != PD_BRANCHES_THROUGH)
		return function_at(code->function, instruction.target);
	if (!code->has_read_slots)
		read_slots(code);
	return (struct pd_function){ .name = pd_map_get(&code->slots, instruction.target) };
}

size_t pd_put_instruction(struct pd_machine_code *code, size_t offset, struct pd_buf *text)
{
	struct pd_decoded instruction = pd_decode(code->decoder, pd_text_after(code->bytes, offset),
						  code->function->start + offset, text);

	if (!text || !instruction.reference)
		return instruction.length;
	struct pd_function target = target_of(code, instruction);

	if (instruction.reference != PD_BRANCHES_TO)
		pd_putf(text, "  # 0x%" PRIx64, instruction.target);
	if (target.offset && instruction.target - code->function->start < code->function->size) {
		pd_putf(text, " <+0x%" PRIx32 ">", target.offset);
	} else if (target.name > PD_UNKNOWN) {
		pd_put_string(text, " <");
		pd_put_text(text, pd_name_text(code->function->image->symbols->names, target.name));
		if (target.offset)
			pd_putf(text, "+0x%" PRIx32, target.offset);
		pd_put_char(text, '>');
	}
	return instruction.length;
}
