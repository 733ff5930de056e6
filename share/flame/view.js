// view: what is being looked at, which the address holds too.

const view = {
	event: null,
	tree: null,
	opened: null, // the function whose callers and callees are shown
	foci: [], // the node that is zoomed into; with an opened function, one for its callees and one for its callers
	selected: null,
	search: "",
	ignoresCase: false,
	widths: "",
	colours: "",
	order: "", // the column that sorts the table, which is closed if there is none
};

const MEASURES = {
	all: weight => weight[VALUE],
	after: weight => weight[VALUE],
	before: weight => weight[OTHER],
	running: weight => weight[VALUE] - waitingOf(weight),
	waiting: waitingOf,
};

function measure(weight) {
	return MEASURES[view.widths](weight);
}

function widthChoices() {
	return isDiff ? ["after", "before"] : view.tree.hasWaits ? ["all", "running", "waiting"] : ["all"];
}

function hasWidth(node) {
	return node.frame !== LEFT_OUT && measure(node.weight) > 0;
}

function openFunction(owner) {
	const roots = owner && rootsOfFunction(view.tree, owner);
	view.opened = roots ? owner : null;
	view.foci = roots || [rootOf(view.tree)];
	view.selected = roots ? roots[0] : null;
}

function zoomTo(node) {
	view.foci = view.foci.map(focus => focus.root === node.root ? node : node.parent ? focus : focus.root);
}

function addressFields() {
	const fields = new URLSearchParams();
	const put = (name, value, usual = "") => value !== usual && fields.append(name, value);
	put("event", view.event.name, events[0].name);
	put("function", view.opened?.key ?? "");
	view.foci.forEach((focus, side) => stepsTo(focus).forEach(step => fields.append(side ? "caller" : "zoom", step)));
	put("search", view.search);
	put("case", view.ignoresCase ? "any" : "");
	put("widths", view.widths, widthChoices()[0]);
	put("colours", view.colours, [...COLOURINGS.keys()][0]);
	put("table", view.order);
	return fields;
}

// Anyone may have written the address, so each field only chooses among what the file has.
function takeFields(fields) {
	const among = (name, choices) => choices.includes(fields.get(name)) ? fields.get(name) : choices[0];
	view.event = events.find(({ name }) => name === fields.get("event")) ?? events[0];
	view.tree = treeOf(view.event);
	view.search = fields.get("search") ?? "";
	view.ignoresCase = fields.get("case") === "any";
	view.widths = among("widths", widthChoices());
	view.colours = among("colours", [...COLOURINGS.keys()]);
	view.order = among("table", ["", ...tableColumns().map(({ name }) => name)]);
	const owner = functions.get(fields.get("function"));
	openFunction(owner?.name && owner.frame !== ALL ? owner : null);
	view.foci = view.foci.map((root, side) => follow(root, fields.getAll(side ? "caller" : "zoom")).path.findLast(hasWidth) ?? root);
	if (view.foci[0].parent)
		view.selected = view.foci[0];
}

function readAddress() {
	takeFields(new URLSearchParams(location.hash.slice(1)));
}

// Changes what the rest depends on, and keeps as much of the rest as still applies.
function choose(name, value) {
	const fields = addressFields();
	fields.set(name, value);
	takeFields(fields);
}

let lastAction = "";

// A run of one named action, such as typing a search, is one step for Back.
function writeAddress(action) {
	const fragment = String(addressFields());
	if (fragment === location.hash.slice(1))
		return;
	try {
		history[action && action === lastAction ? "replaceState" : "pushState"](null, "", `#${fragment}`);
	} catch {
		// Some frames may not change their address, and the graph works without.
	}
	lastAction = action;
}

