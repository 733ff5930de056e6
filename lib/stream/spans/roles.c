#include "stream/spans/roles.h"

#include "model/event.h"

static struct pd_call_role probed(struct pd_names *names, struct pd_text place,
				  struct pd_text function, bool is_return)
{
	struct pd_text whole = { place.bytes, function.bytes + function.length - place.bytes };

	return (struct pd_call_role){ function.length ? PD_PROBED_CALL : PD_NOT_A_CALL, is_return,
				      pd_intern(names, function), pd_intern(names, whole) };
}

/* A few tracepoints have the name of the kernel's function, not of the call. */
static struct pd_text usual_name(struct pd_text name)
{
	if (pd_text_is_among(name, PD_TEXT("newstat,newlstat,newfstat,newuname")))
		return pd_text_after(name, strlen("new"));
	return pd_text_is(name, "sendfile64") ? PD_TEXT("sendfile")
	       : pd_text_is(name, "umount")   ? PD_TEXT("umount2")
					      : name;
}

struct pd_call_role pd_call_role_of(struct pd_names *names, pd_name event)
{
	const struct pd_text ending = PD_TEXT("__return");
	struct pd_text rest = pd_name_text(names, event), group, name;

	if (!pd_text_split(&rest, ':', &group) || !rest.length)
		return (struct pd_call_role){ 0 };
	if (pd_text_is_among(group, PD_TEXT("uprobe,uretprobe"))) {
		struct pd_text path;

		pd_text_split(&rest, ':', &path);
		return rest.length ? probed(names, path, pd_event_without_modifiers(rest),
					    pd_text_is(group, "uretprobe"))
				   : (struct pd_call_role){ 0 };
	}
	/* Terms or modifiers may follow. Names end in a NUL. */
	name = (struct pd_text){ rest.bytes, strcspn(rest.bytes, "/:") };
	if (pd_text_is(group, "probe") || pd_text_starts(group, PD_TEXT("probe_"))) {
		bool is_return = pd_text_ends(name, ending);

		name.length -= is_return ? ending.length : 0;
		return probed(names, group, name, is_return);
	}
	bool is_return = pd_take_prefix(&name, PD_TEXT("sys_exit"));

	if (!is_return && !pd_take_prefix(&name, PD_TEXT("sys_enter")))
		return (struct pd_call_role){ 0 };
	if (pd_text_is(group, "raw_syscalls") && !name.length)
		return (struct pd_call_role){ .kind = PD_RAW_SYSTEM_CALL, .is_return = is_return };
	if (!pd_text_is(group, "syscalls") || !pd_take_prefix(&name, PD_TEXT("_")) || !name.length)
		return (struct pd_call_role){ 0 };
	return (struct pd_call_role){ .kind = PD_NAMED_SYSTEM_CALL,
				      .is_return = is_return,
				      .call = pd_intern(names, usual_name(name)) };
}
