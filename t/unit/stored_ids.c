/* stored_ids FILE: prints the file's content id and short fingerprint, as recordings hold them. */
#include "check.h"
#include "store/content_id.h"
#include "store/fingerprint.h"
#include "store/identity.h"

#include <fcntl.h>
#include <inttypes.h>

int main(int argc, char **argv)
{
	int fd = open(argv[argc - 1], O_RDONLY | O_CLOEXEC);
	PD_AUTO_ELF Elf *elf = pd_elf_begin(fd, ELF_C_READ);
	struct pd_build_id id = pd_content_id_of_fd(fd);

	CHECK(elf);
	printf("%s %06" PRIx32 "\n", pd_build_id_hex(&id).text,
	       pd_fingerprint_shorten(pd_fingerprint_of(elf)));
	return 0;
}
