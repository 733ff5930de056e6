#include "format/trace/field.h"

uint32_t pd_size_of_c_type(const char *type, uint32_t long_size)
{
	static const struct {
		char names[104];
		uint8_t size; /* 0: that of a long */
	} types[] = {
		{ "char,bool,_Bool,u8,s8,uint8_t,int8_t", 1 },
		{ "short,u16,s16,le16,be16,uint16_t,int16_t,umode_t", 2 },
		{ "u64,s64,le64,be64,uint64_t,int64_t,loff_t,sector_t,ktime_t,time64_t", 8 },
		{ "long,ulong,size_t,ssize_t,uintptr_t,cpumask_t", 0 },
		{ "int,unsigned,uint,enum,u32,s32,le32,be32,uint32_t,int32_t,pid_t,uid_t,gid_t,dev_t,gfp_t",
		  4 },
	};

	if (strchr(type, '*'))
		return long_size;
	if (strstr(type, "long long"))
		return 8;
	for (size_t i = 0; i < PD_COUNT(types); i++) {
		struct pd_text rest = { type, strcspn(type, "[") };

		for (struct pd_text word; (word = pd_take_word(&rest)).length;) {
			pd_take_prefix(&word, PD_TEXT("__"));
			if (pd_text_is_among(word, pd_text_of(types[i].names)))
				return types[i].size ?: long_size;
		}
	}
	return 0;
}
