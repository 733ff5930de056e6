# pd.awk: names and helpers for awk programs that read pd's lines. Plain POSIX awk.
#
#   pd-resolve perf.data | awk -f pd.awk -f mine.awk
#   pd-resolve perf.data | gawk -i pd '!pd_is_sample() || pd_through("malloc")'
#
# gawk searches $AWKPATH for it. It sets FS and OFS to a tab, names the fields ($PERIOD, $SYMBOL...)
# and prints nothing. Values stay escaped, so they are safe to print, until you call pd_unescape.
# doc/recipes.md has more examples.

BEGIN {
	FS = OFS = "\t"
	# By default awk writes a computed number with six digits, which ruins times and periods.
	CONVFMT = OFMT = "%.17g"

	KIND = 1; TIME = 2; CPU = 3; PID = 4; TID = 5; EVENT = 6; PERIOD = 7; MODE = 8; IP = 9
	COMM = 10; PATH = 11; SYMBOL = 12; STACK = 13; STACK_PATHS = 14; STACK_IPS = 15; EXTRAS = 16
}

# Remove what an editor may have added: a byte-order mark, and a CR before each newline.
FNR == 1 { sub(/^\357\273\277/, "") }
/\r$/ { sub(/\r$/, "") }

function pd_is_sample() {
	return $KIND == "sample"
}

# How many samples this line stands for.
function pd_count() {
	return $EXTRAS ~ /^count=/ ? substr($EXTRAS, 7) + 0 : 1
}

# The number of the field that starts with NAME=, or else with f.NAME=. It is 0 if there is none.
function pd_find(name,    i, traced) {
	for (i = EXTRAS; i <= NF; i++) {
		if (index($i, name "=") == 1)
			return i
		if (!traced && index($i, "f." name "=") == 1)
			traced = i
	}
	return traced + 0
}

# The value of a name=value field, or "". It is a string: add 0 to compare it as a number.
function pd_get(name,    i) {
	i = pd_find(name)
	return i ? substr($i, index($i, "=") + 1) : ""
}

# Changes or adds a name=value field. The value must be escaped already.
function pd_set(name, value,    i) {
	if ((i = pd_find(name))) {
		$i = substr($i, 1, index($i, "=")) value
		return
	}
	for (i = NF + 1; name == "count" && i > EXTRAS; i--)
		$i = $(i - 1)
	$i = name "=" value
}

# Fills PD_BYTES (code to byte) and PD_CODES (byte to code). The bytes above 127 are spelled out
# because, in a UTF-8 locale, %c would give two bytes for each.
function pd_learn_bytes(    high, i) {
	if (1 in PD_BYTES)
		return
	split( \
		"\200 \201 \202 \203 \204 \205 \206 \207 \210 \211 \212 \213 \214 \215 \216 \217 " \
		"\220 \221 \222 \223 \224 \225 \226 \227 \230 \231 \232 \233 \234 \235 \236 \237 " \
		"\240 \241 \242 \243 \244 \245 \246 \247 \250 \251 \252 \253 \254 \255 \256 \257 " \
		"\260 \261 \262 \263 \264 \265 \266 \267 \270 \271 \272 \273 \274 \275 \276 \277 " \
		"\300 \301 \302 \303 \304 \305 \306 \307 \310 \311 \312 \313 \314 \315 \316 \317 " \
		"\320 \321 \322 \323 \324 \325 \326 \327 \330 \331 \332 \333 \334 \335 \336 \337 " \
		"\340 \341 \342 \343 \344 \345 \346 \347 \350 \351 \352 \353 \354 \355 \356 \357 " \
		"\360 \361 \362 \363 \364 \365 \366 \367 \370 \371 \372 \373 \374 \375 \376 \377", high, " ")
	for (i = 0; i < 256; i++)
		PD_CODES[PD_BYTES[i] = i < 128 ? sprintf("%c", i) : high[i - 127]] = i
}

# The length of the UTF-8 character that starts with chars[at], a byte above 127, or 0 if
# the bytes there are not valid UTF-8.
function pd_character_length(chars, at,    code, size, least, most, i, byte) {
	code = PD_CODES[chars[at]]
	size = code < 194 || code > 244 ? 0 : code < 224 ? 2 : code < 240 ? 3 : 4
	least = code == 224 ? 160 : code == 240 ? 144 : 128
	most = code == 237 ? 159 : code == 244 ? 143 : 191
	for (i = 1; i < size; i++) {
		byte = chars[at + i]
		if (!(byte in PD_CODES) || PD_CODES[byte] < least || PD_CODES[byte] > most)
			return 0
		least = 128; most = 191
	}
	return size
}

# Undoes the escapes in a field or in one item of a stack.
function pd_unescape(field,    text, at, kind) {
	if (field == "-")
		return ""
	text = ""
	while ((at = index(field, "\\"))) {
		text = text substr(field, 1, at - 1)
		field = substr(field, at + 1)
		kind = substr(field, 1, 1)
		if (field ~ /^x[0-9a-fA-F][0-9a-fA-F]/) {
			pd_learn_bytes()
			text = text PD_BYTES[pd_hex(substr(field, 2, 2))]
			field = substr(field, 4)
		} else if (kind == "t" || kind == "n" || kind == "\\") {
			text = text (kind == "t" ? "\t" : kind == "n" ? "\n" : "\\")
			field = substr(field, 2)
		} else {
			text = text "\\"
		}
	}
	return text field
}

# Escapes any text, so that it can be a field or an item of a stack.
function pd_escape(text,    field, i, c, size, chars, count) {
	if (text == "" || text == "-")
		return text == "" ? "-" : "\\x2d"
	if (!("\t" in PD_ESCAPES)) {
		pd_learn_bytes()
		for (i = 0; i < 256; i++)
			if (i < 32 || i == 59 || i >= 127)
				PD_ESCAPES[PD_BYTES[i]] = sprintf("\\x%02x", i)
		PD_ESCAPES["\t"] = "\\t"; PD_ESCAPES["\n"] = "\\n"; PD_ESCAPES["\\"] = "\\\\"
	}
	# In a UTF-8 locale, gawk's substr corrupts invalid bytes. So use it only if this awk
	# cannot split at "".
	if ((count = split(text, chars, "")) < 2 && length(text) > 1)
		for (count = 0; count < length(text); count++)
			chars[count + 1] = substr(text, count + 1, 1)
	for (i = 1; i <= count; i++) {
		c = chars[i]
		if (!size && c in PD_ESCAPES && PD_CODES[c] > 127)
			size = pd_character_length(chars, i)
		field = field (!size && c in PD_ESCAPES ? PD_ESCAPES[c] : c)
		size -= size > 0
	}
	return field
}

# Fills names[1..depth], root first, and returns the depth. A sample with no call stack
# gets a stack of just its symbol.
function pd_stack(names) {
	if ($STACK != "-")
		return split($STACK, names, ";")
	split("", names)
	if ($SYMBOL == "-")
		return 0
	names[1] = $SYMBOL
	return 1
}

# Splits field 14 or 15. It gives no items if an edit has left the field and the stack with
# different lengths.
function pd_split_in_step(field, items,    depth, names) {
	depth = split(field == "-" ? "" : field, items, ";")
	return $STACK == "-" || depth == split($STACK, names, ";") ? depth : split("", items)
}

# Fills paths[1..depth] with each frame's path. Returns the depth, or 0 if the paths are not known.
function pd_stack_paths(paths,    depth, i) {
	depth = pd_split_in_step($STACK_PATHS, paths)
	for (i = 2; i <= depth; i++)
		if (paths[i] == "")
			paths[i] = paths[i - 1]
	return depth
}

# Does the same for each frame's address and mode. The addresses are strings, and that of an
# inlined function is "".
function pd_stack_ips(ips, modes,    depth, i, colon, mode) {
	depth = pd_split_in_step($STACK_IPS, ips)
	split("", modes)
	for (i = 1; i <= depth; i++) {
		if ((colon = index(ips[i], ":")))
			mode = substr(ips[i], 1, colon - 1)
		modes[i] = mode
		ips[i] = substr(ips[i], colon + 1)
	}
	return depth
}

# Whether the function of exactly this name is anywhere in the stack.
function pd_through(name,    names, i) {
	if ($STACK != "-" && !index(name, ";") && !index($STACK, "\\x") && !index(name, "\\x"))
		return index(";" $STACK ";", ";" name ";") > 0
	for (i = pd_stack(names); i; i--)
		if (pd_unescape(names[i]) == pd_unescape(name))
			return 1
	return 0
}

# The value of hex digits. It is exact only below 2^53, so not for kernel addresses.
function pd_hex(digits,    value, i) {
	digits = tolower(digits)
	sub(/^0x/, "", digits)
	for (i = 1; i <= length(digits); i++)
		value = value * 16 + index("0123456789abcdef", substr(digits, i, 1)) - 1
	return value + 0
}

# Returns -1, 0 or 1 if address a is below, equal to or above address b. All 64 bits count.
function pd_compare_hex(a, b) {
	a = tolower(a); sub(/^(0x)?0*/, "", a)
	b = tolower(b); sub(/^(0x)?0*/, "", b)
	if (length(a) != length(b))
		return length(a) < length(b) ? -1 : 1
	return ("x" a > "x" b) - ("x" a < "x" b)
}

# Formats a whole number with all its digits. Some awks limit printf's %d to 2^31.
function pd_integer(number) {
	return sprintf("%.0f", number)
}

# Formats seconds with nine decimals, as pd does.
function pd_seconds(number) {
	return sprintf("%.9f", number)
}
