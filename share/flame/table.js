// table: the top functions of the event, or those of them that the search matches.

const ROWS_AT_ONCE = 100;
let tableRoom = ROWS_AT_ONCE, tableShows = [];

// A column has a `size` for each function's number, by which it sorts, and the two `texts` of its cell.
function tableColumns() {
	const { tree } = view, weightOf = (name, at) => weightAt(sumsOf(tree)[name], [at]);
	const ofShares = (name, size) => ({ name, size, texts: at => [share(size(at), measure(tree.whole)), amount(size(at))] });
	const ofChanges = name => {
		const size = at => sumsOf(tree)[name][VALUE][at] - sumsOf(tree)[name][OTHER][at];
		const texts = at => [(size(at) < 0 ? "-" : "+") + amount(Math.abs(size(at))), change(weightOf(name, at))];
		return { name: `${name} change`, size, texts };
	};
	if (isDiff)
		return ["own", "total"].map(ofChanges);
	const plain = ["own", "total"].map(name => ofShares(name, at => measure(weightOf(name, at))));
	return tree.hasWaits && view.widths === "all" ? [...plain, ofShares("waiting", at => waitingOf(weightOf("total", at)))] : plain;
}

function rankedFunctions(column) {
	const { total } = sumsOf(view.tree);
	const isListed = ({ frame, number: at }) => (total[VALUE][at] || total[OTHER][at]) && frame !== LEFT_OUT &&
		(frames[frame].kind !== COMMAND || settings.source !== "stream") && (found.byFrame?.[frame] ?? true);
	return [...functions.values()].filter(isListed).map(owner => ({ owner, size: column.size(owner.number) }))
		.sort((a, b) => b.size - a.size || byName(a.owner, b.owner)).map(({ owner }) => owner);
}

function fillTable() {
	const columns = tableColumns(), ranked = rankedFunctions(columns.find(({ name }) => name === view.order));
	const focused = page.table.contains(document.activeElement) && document.activeElement.id;
	page.table.replaceChildren();
	const table = add(page.table, "table"), heads = add(add(table, "thead"), "tr"), body = add(table, "tbody");
	add(heads, "th", {}, isPruned ? "function (of the frames kept)" : "function");
	for (const { name } of columns) {
		const head = add(heads, "th", name === view.order ? { "aria-sort": "descending" } : {});
		add(head, "button", { id: `by-${name.replace(" ", "-")}` }, name).onclick = () => show(() => { view.order = name; });
	}
	for (const owner of ranked.slice(0, tableRoom)) {
		const row = add(body, "tr");
		row.owner = owner;
		row.onclick = () => showFunction(owner);
		add(add(row, "td"), "button", { title: owner.name }, owner.name);
		for (const [first, second] of columns.map(({ texts }) => texts(owner.number)))
			add(add(row, "td", {}, `${first} `), "small", {}, second);
	}
	if (ranked.length > tableRoom)
		add(page.table, "button", { id: "more" }, `${number(ranked.length - tableRoom)} more`).onclick = () => {
			tableRoom += 5 * ROWS_AT_ONCE;
			fillTable();
		};
	if (focused)
		document.getElementById(focused)?.focus({ preventScroll: true });
}

function showTable() {
	page.table.hidden = !view.order;
	if (!view.order)
		return;
	if (tableShows[0] !== found || tableShows[1] !== view.order) { // `found` is new for each event and each measure too
		tableShows = [found, view.order];
		tableRoom = ROWS_AT_ONCE;
		fillTable();
	}
	for (const row of page.table.querySelectorAll("tbody tr"))
		row.classList.toggle("opened", row.owner === view.opened);
}

