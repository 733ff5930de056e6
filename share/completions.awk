# Generates a command's bash and zsh completions from its --help, so that they stay up to date.
# usage: COMMAND --help | awk -v build=DIR -v name=COMMAND -v fields=NAMES -f completions.awk
# Each option must be on one line, so set ARGP_HELP_FMT=rmargin=999 for COMMAND.

BEGIN {
	values["pd-annotate --syntax"] = "att intel"
	values["pd-hist --call-graph"] = "caller callee"
	values["pd-record --call-graph"] = "fp lbr dwarf"
	values["pd-hist --percentage"] = "relative absolute"
	values["pd-buildids --with-hits"] = "stack ip"
	values["pd-filter --modes"] = "u k h gu gk"
	values["pd-hist --order"] = values["pd-diff --order"] = "period key"
	values["pd-hist --sort"] = values["pd-diff --sort"] = fields " parent"
	values["pd-cat --fields"] = values[name " --weight"] = values[name " --where"] = fields
	bash = build "/bash/" name
	zsh = build "/zsh/" name
	print "#compdef " name "\n_arguments -s -S \\" >zsh
}

function zsh_option(flag, takes, is_optional, about, choices,    action) {
	action = choices ? "(" choices ")" : takes ~ /FILE|DIR/ ? "_files" : " "
	gsub(/\[|\]|:|\\/, "\\\\&", about)
	gsub(/'/, "'\\''", about)
	if (takes)
		flag = flag (flag ~ /^--/ ? "=" : is_optional ? "" : "+") (is_optional ? "-" : "")
	printf "\t'*%s[%s]%s' \\\n", flag, about,
		takes ? (is_optional ? "::" : ":") tolower(takes) ":" action : "" >zsh
}

# The help of --format is a list, such as "table (the default), tsv or json".
function formats_in(about) {
	gsub(/ \(the default\)|,/, "", about)
	sub(/ or /, " ", about)
	return about
}

/^(  -[^ -]|      --)/ {
	about = $0
	sub(/^ +/, "", about)
	match(about, /^(-[^ ]+, )*-[^ ]+/)
	usage = substr(about, 1, RLENGTH)
	about = substr(about, RLENGTH + 1)
	sub(/^ +/, "", about)
	takes = match(usage, /=[A-Z]+/) ? substr(usage, RSTART + 1, RLENGTH - 1) : ""
	is_optional = usage ~ /\[=/
	sub(/\[?=.*/, "", usage)
	count = split(usage, flags, /, /)
	choices = flags[count] == "--format" ? formats_in(about) : values[name " " flags[count]]
	for (i = 1; i <= count; i++) {
		all = all " " flags[i]
		zsh_option(flags[i], takes, is_optional, about, choices)
		if (choices)
			cases = cases "\t" flags[i] ") words='" choices "' ;;\n"
	}
}

END {
	print "\t'*:" (name == "pd-record" ? ":command:_normal" : "file:_files") "'" >zsh
	function_name = "_" name
	gsub(/-/, "_", function_name)
	print function_name "() {" >bash
	print "\tlocal word=${COMP_WORDS[COMP_CWORD]#=} option=${COMP_WORDS[COMP_CWORD - 1]} words=" >bash
	print "\t[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}" >bash
	print "\tcase $option in\n" cases "\tesac" >bash
	print "\t[[ $word != -* ]] || words='" substr(all, 2) "'" >bash
	print "\t# After a comma, the next item of a list." >bash
	print "\tmapfile -t COMPREPLY < <(compgen -P \"${word%\"${word##*,}\"}\" -W \"$words\" -- \"${word##*,}\")" >bash
	print "}\ncomplete -o bashdefault -o default -F " function_name " " name >bash
}
