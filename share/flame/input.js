// input: what the mouse, the keyboard and a finger do.

const READABLE = 80; // pixels
const FINGER = 12;

function zoomInto(node) {
	show(() => {
		zoomTo(node);
		view.selected = node;
	});
	scrollToSelected();
}

// It zooms out only if the node is not in view.
function select(node) {
	if (!node)
		return;
	view.selected = node.parent ? node : view.foci[0].root;
	if (boxOf(view.selected))
		showSelected();
	else
		show(() => zoomTo(node.parent), "walk");
	scrollToSelected();
}

// It zooms in just far enough that the match can be read.
function goToMatch(step) {
	const node = nextMatch(step);
	if (!node)
		return;
	show(() => {
		openFunction(null);
		zoomTo(node.path.find(({ weight }) => measure(node.weight) / measure(weight) * scene.span >= READABLE) ?? node);
		view.selected = node;
	}, "step");
	scrollToSelected();
}

function moveAcross(step) {
	const siblings = view.selected?.parent?.children.filter(hasWidth);
	select(siblings ? siblings[siblings.indexOf(view.selected) + step] : view.selected ?? view.foci[0]);
}

function moveAlong(direction) {
	const { selected, foci } = view;
	if (!selected)
		return select(foci[0]);
	if (selected.parent && directionOf(selected) !== direction)
		return select(selected.parent);
	const focus = foci.find(side => directionOf(side) === direction);
	if (!focus)
		return;
	const children = (selected.parent ? selected : focus.root).children.filter(hasWidth);
	const widest = children.reduce((a, b) => measure(b.weight) > measure(a.weight) ? b : a, children[0]);
	select(focus.path[selected.level + 1] ?? widest);
}

function zoomOut() {
	const focus = view.foci.find(({ root }) => root === view.selected?.root) ?? view.foci[0];
	if (focus.parent)
		show(() => zoomTo(focus.parent));
}

function openSelected() {
	if (!page.open.disabled)
		showFunction(frames[(view.selected ?? view.foci[0]).frame].owner);
}

function toggleTable() {
	show(() => { view.order = view.order ? "" : tableColumns()[0].name; });
}

function startSearch() {
	page.search.focus();
	page.search.select();
}

function reset() {
	show(() => {
		view.search = "";
		openFunction(null);
	});
	page.graph.focus();
}

const GRAPH_KEYS = new Map(Object.entries({
	ArrowLeft: () => moveAcross(-1),
	ArrowRight: () => moveAcross(1),
	ArrowUp: () => moveAlong(-1),
	ArrowDown: () => moveAlong(1),
	Enter: () => view.selected && zoomInto(view.selected),
	Backspace: zoomOut,
}));
const PAGE_KEYS = new Map(Object.entries({
	"/": startSearch,
	n: () => goToMatch(1),
	N: () => goToMatch(-1),
	o: openSelected,
	t: toggleTable,
}));

function actionOf({ key, target, ctrlKey, metaKey, altKey, shiftKey, isComposing }) {
	if (ctrlKey || metaKey || altKey || isComposing)
		return key === "f" && !altKey && startSearch;
	if (key === "Escape")
		return reset;
	if (target === page.search)
		return key === "Enter" && (() => goToMatch(shiftKey ? -1 : 1));
	if (target.matches("select"))
		return null;
	return PAGE_KEYS.get(key) ?? (!target.closest("button, #table") && GRAPH_KEYS.get(key));
}

function listenToPointers() {
	let pressed = null, isFinger = false;
	page.graph.onpointerdown = event => {
		isFinger = event.pointerType === "touch";
		pressed = boxAt(event, isFinger ? FINGER : 0);
	};
	page.graph.onclick = event => {
		if (!pressed || (!isFinger && boxAt(event)?.node !== pressed.node))
			return;
		if (isFinger && pressed.node !== view.selected)
			select(pressed.node);
		else
			zoomInto(pressed.node);
	};
	page.graph.onpointermove = event => {
		const box = event.pointerType !== "touch" && boxAt(event);
		page.graph.style.cursor = box ? "pointer" : "";
		if (box)
			showTip(box, event);
		else
			hideTip();
	};
	page.graph.onpointerleave = hideTip;
}

function listenToControls() {
	for (const name of ["event", "widths", "colours"])
		page[name].onchange = () => show(() => choose(name, page[name].value));
	page.functions.onclick = toggleTable;
	page.reset.onclick = () => showFunction(null);
	page.search.oninput = () => show(() => { view.search = page.search.value; }, "search");
	page.case.onclick = () => show(() => { view.ignoresCase = !view.ignoresCase; });
	page.previous.onclick = () => goToMatch(-1);
	page.next.onclick = () => goToMatch(1);
	page.open.onclick = openSelected;
	page.inside.onfocus = page.inside.onpointerdown = listNextBoxes;
	page.inside.onchange = () => {
		zoomInto(nextBoxes()[page.inside.selectedIndex - 1]);
		page.graph.focus();
	};
}

buildPage();
listenToPointers();
listenToControls();
addEventListener("keydown", event => {
	const action = actionOf(event);
	if (action) {
		event.preventDefault();
		action();
	}
});
addEventListener("popstate", () => {
	lastAction = "";
	readAddress();
	refresh();
});
readAddress();
refresh();

let graphSize = [page.graph.clientWidth, page.graph.clientHeight];
new ResizeObserver(() => {
	const [width, height] = graphSize;
	graphSize = [page.graph.clientWidth, page.graph.clientHeight];
	if (page.graph.className === "up" && graphSize[1] < height)
		page.graph.scrollTop += height - graphSize[1];
	if (graphSize[0] !== width && "fitsWindow" in settings && graphSize[0] !== scene.span + 2 * margin)
		requestAnimationFrame(refresh);
}).observe(page.graph);
