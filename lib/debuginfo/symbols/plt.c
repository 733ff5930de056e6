/*
 * Linkers lay PLTs out in many ways, and none records which entry is whose. So each entry is
 * decoded to find the GOT slot that it jumps through, and named by the relocation of that slot.
 */
#include "base/cursor.h"
#include "debuginfo/symbols/elf_symbols.h"

struct plt {
	const struct pd_elf_file *binary;
	const struct pd_symtab *symbols;
	struct pd_symtab *table;
	PD_VEC(GElf_Rela) relocations;
	struct pd_map by_slot; /* to 1 + an index in `relocations` */
	size_t first_lazy;     /* where .rela.plt starts in `relocations` */
	uint64_t got;          /* what %ebx holds on i386 */
};

static bool is_indirect(int machine, const GElf_Rela *relocation)
{
	unsigned type = GELF_R_TYPE(relocation->r_info);

	return (machine == EM_X86_64 && type == R_X86_64_IRELATIVE) ||
	       (machine == EM_AARCH64 && type == R_AARCH64_IRELATIVE);
}

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (!gelf_getrel(data, index, &plain))
		return gelf_getrela(data, index, relocation);
	*relocation = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

static void read_relocations(struct plt *plt)
{
	const struct pd_elf_file *binary = plt->binary;
	GElf_Rela relocation;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = pd_elf_next_section(binary, section, &header));) {
		if ((header.sh_type != SHT_RELA && header.sh_type != SHT_REL) ||
		    !(header.sh_flags & SHF_ALLOC))
			continue;

		bool is_lazy = strstr(pd_elf_section_name(binary, &header), ".plt");
		Elf_Data *data = elf_getdata(section, NULL);

		if (is_lazy)
			plt->first_lazy = plt->relocations.count;
		for (int i = 0; get_relocation(data, i, &relocation); i++) {
			if (!is_lazy && !GELF_R_SYM(relocation.r_info) &&
			    !is_indirect(binary->header.e_machine, &relocation))
				continue;
			PD_PUSH(plt->relocations, relocation);
			pd_map_set(&plt->by_slot, relocation.r_offset, plt->relocations.count);
		}
		/* Sections may overlap, but real ones do not: stop at what the file can hold. */
		if (plt->relocations.count > binary->bytes.length / sizeof(Elf32_Rel))
			return;
	}
}

static const GElf_Rela *relocation_of_slot(const struct plt *plt, uint64_t slot)
{
	if (plt->binary->header.e_ident[EI_CLASS] == ELFCLASS32)
		slot = (uint32_t)slot;

	uint64_t number = pd_map_get(&plt->by_slot, slot);

	return number ? &plt->relocations.items[number - 1] : NULL;
}

static const char *imported_name(const struct pd_elf_file *binary, size_t index)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(binary->dynsym, &header) ||
	    !gelf_getsym(elf_getdata(binary->dynsym, NULL), index, &symbol))
		return NULL;
	return elf_strptr(binary->elf, header.sh_link, symbol.st_name);
}

/* Of the aliases of an indirect function, the one that callers write: memcpy, not __new_memcpy. */
static const char *indirect_name(const struct pd_symtab *symbols, uint64_t address)
{
	const struct pd_symbol *found = pd_symtab_find(symbols, address, &PD_VALID_EVERYWHERE);
	const char *best = NULL;

	for (ptrdiff_t i = found ? found - symbols->symbols.items : -1;
	     i >= 0 && symbols->symbols.items[i].start == address; i--) {
		const char *name = symbols->strings.bytes + symbols->symbols.items[i].text;

		if (symbols->symbols.items[i].is_indirect &&
		    (!best || strspn(name, "_") < strspn(best, "_") ||
		     (strspn(name, "_") == strspn(best, "_") && strlen(name) > strlen(best))))
			best = name;
	}
	return best;
}

static void add_stub(struct plt *plt, uint64_t start, size_t size, const GElf_Rela *relocation)
{
	const char *name = is_indirect(plt->binary->header.e_machine, relocation)
				   ? indirect_name(plt->symbols, relocation->r_addend)
				   : imported_name(plt->binary, GELF_R_SYM(relocation->r_info));
	struct pd_symbol stub = { .start = start, .size = size, .is_stub = true };

	stub.text = name && *name
			    ? pd_symtab_keep_text(plt->table,
						  (struct pd_text){ name, strcspn(name, "@") })
			    : PD_NAMELESS;
	PD_PUSH(plt->table->symbols, stub);
}

static bool take_prefix(struct pd_cursor *code, struct pd_text prefix)
{
	if (!pd_text_starts((struct pd_text){ code->at, code->left }, prefix))
		return false;
	pd_take(code, prefix.length);
	return true;
}

/* [endbr] [mov $N,%r11d] [bnd] jmp *SLOT, or the lazy half of a split entry: [endbr] push $N. */
static const GElf_Rela *decode_x86(const struct plt *plt, struct pd_cursor code, uint64_t address)
{
	bool is_64 = plt->binary->header.e_machine == EM_X86_64;
	const char *start = code.at;

	take_prefix(&code, is_64 ? PD_TEXT("\xf3\x0f\x1e\xfa") : PD_TEXT("\xf3\x0f\x1e\xfb"));
	if (take_prefix(&code, PD_TEXT("\x68"))) {
		uint64_t index = pd_take_u32(&code) / (is_64 ? 1 : sizeof(Elf32_Rel));

		index += plt->first_lazy;
		return index < plt->relocations.count ? &plt->relocations.items[index] : NULL;
	}
	if (take_prefix(&code, PD_TEXT("\x41\xbb")))
		pd_take_u32(&code);
	take_prefix(&code, PD_TEXT("\xf2"));
	if (!is_64 && take_prefix(&code, PD_TEXT("\xff\xa3")))
		return relocation_of_slot(plt, plt->got + pd_take_u32(&code));
	if (!take_prefix(&code, PD_TEXT("\xff\x25")))
		return NULL;

	int32_t operand = (int32_t)pd_take_u32(&code);

	return relocation_of_slot(plt, (is_64 ? address + (code.at - start) : 0) + operand);
}

/* [bti c] adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static const GElf_Rela *decode_aarch64(const struct plt *plt, struct pd_cursor code,
				       uint64_t address)
{
	if (take_prefix(&code, PD_TEXT("\x5f\x24\x03\xd5")))
		address += 4;

	uint32_t adrp = pd_take_u32(&code), ldr = pd_take_u32(&code);
	uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);

	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return NULL;
	pages = (pages ^ 0x100000) - 0x100000;
	return relocation_of_slot(plt, (((address >> 12) + pages) << 12) + (ldr >> 10 & 0xfff) * 8);
}

/* add ip, pc, HIGH; add ip, ip, MIDDLE; ldr pc, [ip, LOW]! */
static const GElf_Rela *decode_arm(const struct plt *plt, struct pd_cursor code, uint64_t address)
{
	uint32_t high = pd_take_u32(&code), middle = pd_take_u32(&code), low = pd_take_u32(&code);

	if (high >> 8 != 0xe28fc6 || middle >> 8 != 0xe28cca || low >> 12 != 0xe5bcf)
		return NULL;
	return relocation_of_slot(plt, address + 8 + ((high & 0xff) << 20) +
					       ((middle & 0xff) << 12) + (low & 0xfff));
}

static const GElf_Rela *decode(const struct plt *plt, struct pd_text code, uint64_t address)
{
	/* Instructions are little-endian whatever the data is. */
	struct pd_cursor cursor = pd_cursor_over(code, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);

	switch (plt->binary->header.e_machine) {
	case EM_X86_64:
	case EM_386:
		return decode_x86(plt, cursor, address);
	case EM_AARCH64:
		return decode_aarch64(plt, cursor, address);
	case EM_ARM:
		return decode_arm(plt, cursor, address);
	default:
		return NULL;
	}
}

/* An entry reaches to the next one, and what precedes the first is named after the section. */
static void add_section(struct plt *plt, const GElf_Shdr *header, const char *name)
{
	int machine = plt->binary->header.e_machine;
	size_t step = machine == EM_X86_64 || machine == EM_386 ? 8 : 4, longest = 24;
	struct pd_text code = pd_elf_section_bytes(plt->binary, header);
	const GElf_Rela *open = NULL;
	size_t opened = 0;

	for (size_t at = 0; at < code.length; at += step) {
		const GElf_Rela *found = decode(plt, pd_text_after(code, at), header->sh_addr + at);

		if (!found || found == open)
			continue;
		if (open)
			add_stub(plt, header->sh_addr + opened, PD_MIN(at - opened, longest), open);
		else if (at)
			PD_PUSH(plt->table->symbols,
				(struct pd_symbol){ .start = header->sh_addr,
						    .size = at,
						    .text = pd_symtab_keep_text(
							    plt->table, pd_text_of(name)) });
		open = found;
		opened = at;
	}
	if (open)
		add_stub(plt, header->sh_addr + opened, PD_MIN(code.length - opened, longest),
			 open);
}

void pd_add_plt_stubs(struct pd_symtab *table, const struct pd_elf_file *binary,
		      const struct pd_symtab *symbols)
{
	static const char sections[][10] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	struct plt plt = { .binary = binary, .symbols = symbols, .table = table };
	GElf_Shdr header;

	if (pd_elf_section_named(binary, ".got.plt", &header).length ||
	    pd_elf_section_named(binary, ".got", &header).length)
		plt.got = header.sh_addr;
	read_relocations(&plt);
	for (size_t i = 0; i < PD_COUNT(sections); i++)
		if (pd_elf_section_named(binary, sections[i], &header).length)
			add_section(&plt, &header, sections[i]);
	free(plt.relocations.items);
	pd_map_release(&plt.by_slot);
}
