/*
 * moves HOW [LIBRARY]: runs `churn`, its own or the library's, from memory with no file.
 *
 * remap and fixed copy the page that it is in, and all copies its whole mapping. generate unloads
 * the library and puts other code there. It then prints a line, and churns for 0.1 s of CPU
 * time and on until its input ends.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum {
	PAGE = 4096,
	ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS,
};

__attribute__((noinline, aligned(PAGE), section("moved"))) void churn(long count)
{
	for (volatile long i = 0; i < count; i++)
		;
}
__asm__(".pushsection moved,\"ax\"\n.subsection 1\n.balign 4096\n.popsection");

static void find_mapping(char **start, size_t *size)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char *from, *to;

	while (fscanf(maps, "%p-%p%*[^\n]", &from, &to) == 2 && to <= *start)
		;
	*start = from;
	*size = to - from;
	fclose(maps);
}

int main(int argc, char **argv)
{
	void *library = argc > 2 ? dlopen(argv[2], RTLD_NOW) : NULL;
	void (*run)(long) = library ? dlsym(library, "churn") : churn;
	char *start = (char *)run;
	size_t size = PAGE, shift = 0;

	if (!strcmp(argv[1], "all"))
		find_mapping(&start, &size);
	if (!strcmp(argv[1], "generate"))
		shift = 16;
	char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0);

	memcpy(copy + shift, start, size - shift);
	if (shift && library)
		dlclose(library);
	if (!strcmp(argv[1], "fixed"))
		memcpy(mmap(start, size, PROT_READ | PROT_WRITE | PROT_EXEC, ANONYMOUS | MAP_FIXED,
			    -1, 0),
		       copy, size);
	else
		mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start);
	mprotect(start, size, PROT_READ | PROT_EXEC);
	run = (void (*)(long))((uintptr_t)run + shift);
	puts("moved");
	fflush(stdout);
	do
		run(30000000);
	while (clock() < CLOCKS_PER_SEC / 10 || !poll(&(struct pollfd){ 0, POLLIN, 0 }, 1, 0));
	return 0;
}
