#include "record/privilege.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HOST_USER_NAMESPACE 0xeffffffd /* its inode, which the kernel fixes */

static bool is_in_user_namespace(void)
{
	struct stat status;

	return !stat("/proc/self/ns/user", &status) && status.st_ino != HOST_USER_NAMESPACE;
}

bool pd_has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !is_in_user_namespace() && !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

bool pd_may_monitor(void)
{
	return pd_has_capability(CAP_PERFMON) || pd_has_capability(CAP_SYS_ADMIN);
}

const char *pd_run_with(void)
{
	if (is_in_user_namespace())
		return "run outside this user namespace, with";
	return geteuid() ? "run as root or with" : "have whatever started this process grant it";
}

const char *pd_as_root(void)
{
	return geteuid() ? "as root " : "";
}
