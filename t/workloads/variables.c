/* Touches a known number of pages of .data, .bss and memory that is no variable's. */
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096UL
#define ALIGNED __attribute__((aligned(PAGE)))

ALIGNED char filled[30 * PAGE] = { 1 };
ALIGNED char zeroed[40 * PAGE];
static ALIGNED char hidden[50 * PAGE];

static __attribute__((noinline)) void touch(volatile char *bytes, unsigned long pages)
{
	for (unsigned long page = 0; page < pages; page++)
		bytes[page * PAGE + 8] = 1;
}

int main(int argc, char **argv)
{
	touch(filled, 30);
	touch(zeroed, 40);
	touch(hidden, 50);
	if (argc < 2)
		return 0;
	void *library = dlopen(argv[1], RTLD_NOW);
	char *theirs = dlsym(library, "theirs");
	int fd = open(argv[1], O_RDONLY), access = PROT_READ | PROT_WRITE;
	off_t size = lseek(fd, 0, SEEK_END);

	touch(theirs, 20);
	touch(mmap(0, size, access, MAP_PRIVATE, fd, 0), size / PAGE);
	dlclose(library);
	touch(mmap(theirs + 10 * PAGE, 10 * PAGE, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 10);
	return 0;
}
