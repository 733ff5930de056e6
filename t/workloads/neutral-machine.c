/* Preloaded into the recorder, so that the stored samples describe no real machine. */
#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

int uname(struct utsname *system)
{
	*system = (struct utsname){ "Linux", "sample", "6.1.0", "#1", "x86_64", "" };
	return 0;
}

int sysinfo(struct sysinfo *memory)
{
	*memory = (struct sysinfo){ .totalram = 1 << 30, .mem_unit = 1 };
	return 0;
}

/* Hides the vdso, whose build-id would name the kernel. */
unsigned long getauxval(unsigned long type)
{
	unsigned long (*real)(unsigned long) = dlsym(RTLD_NEXT, "getauxval");

	return type == AT_SYSINFO_EHDR ? 0 : real(type);
}
