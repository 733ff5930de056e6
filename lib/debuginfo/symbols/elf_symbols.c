#include "debuginfo/symbols/elf_symbols.h"

#include "store/elf_section.h"

struct section {
	uint64_t start, size;
	bool is_loaded;
	bool has_labels;
};

struct reader {
	const struct pd_elf_file *binary;
	struct pd_symtab *table;
	PD_VEC(struct section) sections;
	struct pd_symtab unshown; /* symbols that name nothing, but end the label before them */
};

static struct section describe(const struct pd_elf_file *binary, const GElf_Shdr *header)
{
	const char *name = pd_elf_section_name(binary, header);

	return (struct section){
		.start = header->sh_addr,
		.size = header->sh_size,
		.is_loaded = (header->sh_flags & SHF_ALLOC) && binary->header.e_type != ET_REL,
		.has_labels = strstr(name, "text") || strstr(name, "data"),
	};
}

/*
 * The kernel puts a module's code sections one after another, but for those that it frees after
 * start-up. It sizes a PLT as it loads, so nothing can be placed behind one.
 */
static void lay_out_module(struct reader *reader)
{
	const struct pd_elf_file *binary = reader->binary;
	uint64_t end = 0;
	GElf_Shdr header;

	if (binary->header.e_machine == EM_S390) /* its PLT comes first, and has no section */
		return;
	for (Elf_Scn *scn = NULL; (scn = pd_elf_next_section(binary, scn, &header));) {
		const char *name = pd_elf_section_name(binary, &header);
		struct section *section = PD_SLOT(reader->sections, elf_ndxscn(scn));

		if (!strncmp(name, ".plt", 4))
			return;
		if (!(header.sh_flags & SHF_ALLOC) || !(header.sh_flags & SHF_EXECINSTR) ||
		    !strncmp(name, ".init", 5))
			continue;
		section->start = end + -end % PD_MAX(header.sh_addralign, 1);
		section->is_loaded = true;
		end = section->start + section->size;
	}
}

static bool has_counted_type(const GElf_Sym *symbol, const struct section *section)
{
	int visibility = GELF_ST_VISIBILITY(symbol->st_other);

	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return true;
	case STT_NOTYPE:
		return section->has_labels && visibility != STV_HIDDEN &&
		       visibility != STV_INTERNAL;
	default:
		return false;
	}
}

/* Such as $x and $d.1, which tell a disassembler code from data. */
static bool is_mapping_symbol(int machine, const char *name)
{
	if ((machine != EM_ARM && machine != EM_AARCH64 && machine != EM_RISCV) || name[0] != '$')
		return false;
	return name[1] && strchr("adtx", name[1]) &&
	       (!name[2] || name[2] == '.' || machine == EM_RISCV);
}

static enum pd_binding binding_of(const GElf_Sym *symbol)
{
	int binding = GELF_ST_BIND(symbol->st_info);

	return binding == STB_WEAK ? PD_WEAK : binding == STB_GLOBAL ? PD_GLOBAL : PD_LOCAL_BINDING;
}

static void add_symbol(struct reader *reader, const GElf_Sym *symbol, uint32_t text)
{
	const GElf_Ehdr *file = &reader->binary->header;

	if (symbol->st_shndx >= PD_MIN(reader->sections.count, SHN_LORESERVE))
		return;

	const struct section *section = &reader->sections.items[symbol->st_shndx];
	const char *name = reader->table->strings.bytes + text;
	uint64_t start = symbol->st_value + (file->e_type == ET_REL ? section->start : 0);

	if (!section->is_loaded || !*name || is_mapping_symbol(file->e_machine, name))
		return;
	if (!has_counted_type(symbol, section)) {
		if (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && name[0] != '.')
			PD_PUSH(reader->unshown.symbols, (struct pd_symbol){ .start = start });
		return;
	}
	if (file->e_machine == EM_ARM && GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
		start &= ~UINT64_C(1); /* the Thumb bit */

	/* A label stops with its section: _init must not swallow the PLT. */
	uint64_t into = start - section->start;
	uint64_t size =
		symbol->st_size ? symbol->st_size : section->size - PD_MIN(into, section->size);

	PD_PUSH(reader->table->symbols,
		(struct pd_symbol){ .start = start,
				    .size = PD_MIN(size, UINT32_MAX),
				    .text = text,
				    .binding = binding_of(symbol),
				    .is_label = !symbol->st_size,
				    .is_indirect =
					    GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC });
}

/* By hand, because libelf cannot read a table that is compressed with zstd. */
static bool take_symbol(struct pd_cursor *cursor, bool is_64, GElf_Sym *symbol)
{
	symbol->st_name = pd_take_u32(cursor);
	if (!is_64) {
		symbol->st_value = pd_take_u32(cursor);
		symbol->st_size = pd_take_u32(cursor);
	}
	symbol->st_info = pd_take_u8(cursor);
	symbol->st_other = pd_take_u8(cursor);
	symbol->st_shndx = pd_take_u16(cursor);
	if (is_64) {
		symbol->st_value = pd_take_u64(cursor);
		symbol->st_size = pd_take_u64(cursor);
	}
	return !cursor->overrun;
}

static void add_section(struct reader *reader, Elf_Scn *section)
{
	Elf *elf = reader->binary->elf;
	GElf_Shdr header;
	GElf_Sym symbol = { 0 };

	if (!gelf_getshdr(section, &header))
		return;

	PD_LOCAL(pd_section) symbols = pd_section_read(elf, section);
	PD_LOCAL(pd_section) strings = pd_section_read(elf, elf_getscn(elf, header.sh_link));
	struct pd_cursor cursor = pd_elf_cursor(elf, symbols.bytes);
	struct pd_symtab *table = reader->table;
	size_t first_text = table->strings.length;
	bool is_64 = gelf_getclass(elf) == ELFCLASS64;

	if (strings.bytes.length >= PD_NAMELESS - first_text)
		return;
	pd_buf_room(&table->strings, strings.bytes.length + 1);
	pd_elf_file_copy_part(reader->binary, strings.bytes, &table->strings);
	pd_put_char(&table->strings, 0);
	PD_RESERVE(table->symbols,
		   table->symbols.count +
			   symbols.bytes.length / (is_64 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)));
	while (take_symbol(&cursor, is_64, &symbol))
		if (symbol.st_name < strings.bytes.length)
			add_symbol(reader, &symbol, first_text + symbol.st_name);
}

void pd_add_elf_symbols(struct pd_symtab *table, const struct pd_elf_file *binary)
{
	struct reader reader = { .binary = binary, .table = table };
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = pd_elf_next_section(binary, section, &header));)
		*PD_SLOT(reader.sections, elf_ndxscn(section)) = describe(binary, &header);
	if (binary->header.e_type == ET_REL)
		lay_out_module(&reader);
	add_section(&reader, binary->symtab);
	add_section(&reader, binary->dynsym);
	pd_symtab_finish(&reader.unshown);
	pd_symtab_end_labels(table, &reader.unshown);
	pd_symtab_release(&reader.unshown);
	free(reader.sections.items);
}
