// pattern: JavaScript's regular expressions without backtracking, which can take years on one name.
// A pattern becomes states that are all followed at once. The browser still checks the syntax, and
// says which characters a class or an escape stands for.

class Refusal extends Error {}

const MOST_STATES = 5000, MOST_TOKENS = 1000;
const TOKEN = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[a-zA-Z]|[^])|\[(?:\\[^]|[^\]\\])*\]|\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|[^]/g;
const REPEAT = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})/;

// A state takes a character that it `accepts`, or goes on at once if its condition `holds`, or forks.
// A piece of a pattern is a function that makes its states, given the state that follows them.
function compile(source, flags, checkTime) {
	const tokens = source.match(TOKEN), END = {};
	let at = 0, count = 0, round = 0;

	function counted(state) {
		if (++count > MOST_STATES)
			throw new Refusal("the pattern is too large");
		return state;
	}

	function alternatives() {
		const options = [[]];
		for (let token; (token = tokens[at++]) && token !== ")";) {
			const pieces = options.at(-1), repeat = REPEAT.exec(token);
			if (token === "|")
				options.push([]);
			else
				pieces.push(repeat ? repeated(pieces.pop(), repeat) : token[0] === "(" ? group(token) : single(token));
		}
		return next => counted({ forks: options.map(pieces => pieces.reduceRight((rest, piece) => piece(rest), next)) });
	}

	function repeated(piece, [, sign, from, comma, to]) {
		const least = sign ? Number(sign === "+") : Number(from);
		const most = sign === "?" ? 1 : sign || (comma && !to) ? Infinity : Number(to || from);
		return next => {
			let state = next;
			if (most === Infinity) {
				state = counted({});
				state.forks = [piece(state), next];
			}
			for (let i = least; most < Infinity && i < most; i++)
				state = counted({ forks: [piece(state), next] });
			for (let i = 0; i < least; i++)
				state = piece(state);
			return state;
		};
	}

	function group(opening) {
		if (/^\(\?[a-z-]+:/.test(opening))
			throw new Refusal("flags in a pattern are not supported");
		const inside = alternatives();
		if (!/[=!]$/.test(opening))
			return inside;
		const start = inside(END), isWanted = opening.endsWith("=");
		const holds = opening.includes("<") ? (text, place) => run(start, text, 0, true, place) === isWanted
			: (text, place) => run(start, text, place, false) === isWanted;
		return next => counted({ holds, next });
	}

	function single(token) {
		if (/^\\[1-9k]/.test(token))
			throw new Refusal("back-references are not supported");
		const native = new RegExp(token, `${flags}y`), known = [];
		const holds = (text, place) => (native.lastIndex = place, native.test(text));
		const accepts = (text, place) => known[text.charCodeAt(place)] ??= holds(text, place);
		return next => counted(/^(\^|\$|\\[bB])$/.test(token) ? { holds, next } : { accepts, next });
	}

	// Whether a match starts at `from`, or with `mayStartLater` after it, and ends at `end` if that is given.
	function run(start, text, from, mayStartLater, end) {
		let pending = [start];
		for (let place = from; place <= (end ?? text.length) && pending.length; place++) {
			const after = mayStartLater ? [start] : [], now = ++round;
			if (now % 1024 === 0)
				checkTime();
			for (let state; (state = pending.pop());) {
				if (state === END && (end ?? place) === place)
					return true;
				if (state === END || state.round === now)
					continue;
				state.round = now;
				if (state.forks)
					pending.push(...state.forks);
				else if (state.holds?.(text, place))
					pending.push(state.next);
				else if (place < text.length && state.accepts?.(text, place))
					after.push(state.next);
			}
			pending = after;
		}
		return false;
	}

	if (tokens.length > MOST_TOKENS)
		throw new Refusal("the pattern is too large");
	const start = alternatives()(END);
	return text => run(start, text, 0, true);
}

// Gives a test of a name. Both throw a Refusal, whose message is for the reader.
function patternTest(source, ignoresCase) {
	const flags = ignoresCase ? "i" : "", deadline = performance.now() + 3000;
	let native;
	try {
		native = new RegExp(source, flags);
	} catch {
		throw new Refusal("no name has this text, and it is not a regular expression");
	}
	if (!/[*+?{(]/.test(source)) // nothing to go back to
		return name => native.test(name);
	return compile(source, flags, () => {
		if (performance.now() > deadline)
			throw new Refusal("the pattern takes too long");
	});
}

