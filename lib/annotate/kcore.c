#include "annotate/kcore.h"

#include "base/file.h"
#include "debuginfo/symbols/kernel_image.h"

#include <unistd.h>

enum {
	LARGEST_FUNCTION = 1 << 20
};

struct pd_kcore pd_kcore_of(struct pd_symbols *symbols, const struct pd_origin *origin)
{
	const struct pd_file *kernel = origin->kernel;
	const char *slash = origin->kallsyms ? strrchr(origin->kallsyms, '/') : NULL;
	PD_AUTO_FREE char *copy =
		slash ? pd_format("%.*s/kcore", (int)(slash - origin->kallsyms), origin->kallsyms)
		      : NULL;

	if (copy && !access(copy, R_OK))
		return (struct pd_kcore){ .path = pd_intern(symbols->names, pd_text_of(copy)) };
	if (!kernel || !kernel->anchor || !pd_this_host_runs_kernel(&symbols->host, origin))
		return (struct pd_kcore){ 0 };
	return (struct pd_kcore){ pd_intern(symbols->names, PD_TEXT("/proc/kcore")), kernel->anchor,
				  kernel->anchor_address };
}

/* -1 if no segment has all the bytes. */
static off_t offset_in(int fd, uint64_t address, size_t size)
{
	Elf *elf = elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	off_t offset = -1;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && size <= segment.p_filesz &&
		    address - segment.p_vaddr <= segment.p_filesz - size)
			offset = (off_t)(address - segment.p_vaddr + segment.p_offset);
	elf_end(elf);
	return offset;
}

bool pd_read_kcore(const struct pd_kcore *kcore, struct pd_symbols *symbols, uint64_t address,
		   size_t size, struct pd_buf *out)
{
	PD_AUTO_CLOSE int fd = pd_open_regular(pd_name_text(symbols->names, kcore->path).bytes, 0,
					       &(struct stat){ 0 });

	if (fd < 0 || size > LARGEST_FUNCTION ||
	    (kcore->anchor &&
	     !pd_running_kernel_has(symbols, kcore->anchor, kcore->anchor_address)))
		return false;
	off_t offset = offset_in(fd, address, size);

	if (offset < 0 || pread(fd, pd_buf_room(out, size), size, offset) != (ssize_t)size)
		return false;
	out->length += size;
	return true;
}
