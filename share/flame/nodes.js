// nodes: what boxes stand for. A node sums places of a call tree, and finds its children when first
// asked, so a view costs no more than it shows.

const byName = (a, b) => a.name < b.name ? -1 : Number(a.name > b.name);

class TreeNode {
	#children;

	constructor(tree, parent, frame, places) {
		Object.assign(this, { tree, parent, frame, places, name: frames[frame].name });
		this.root = parent?.root ?? this;
		this.level = parent ? parent.level + 1 : 0;
	}

	// With those that stand for what --min-width left out, which take up room.
	get children() {
		return this.#children ??= this.findChildren();
	}

	// From the root to this node.
	get path() {
		const nodes = [];
		for (let node = this; node; node = node.parent)
			nodes.push(node);
		return nodes.reverse();
	}

	// Pairs of a frame and the items that have it, or another frame of its function.
	static byFunction(items, frameOf) {
		const groups = new Map();
		for (const item of items) {
			const frame = frameOf(item), { owner } = frames[frame];
			(groups.get(owner) ?? groups.set(owner, [frame, []]).get(owner))[1].push(item);
		}
		return [...groups.values()];
	}
}

// Its children are what it calls.
class Callee extends TreeNode {
	constructor(tree, parent, frame, places) {
		super(tree, parent, frame, places);
		this.weight = weightAt(tree.total, places);
	}

	// That of an opened function includes its recursive calls, as in the table.
	get own() {
		const { tree, parent, frame } = this;
		return parent || frame === ALL ? weightAt(tree.own, this.places) : weightAt(sumsOf(tree).own, [frames[frame].owner.number]);
	}

	findChildren() {
		const { tree } = this, called = [];
		for (const place of this.places)
			for (let child = place + 1; child < tree.ends[place]; child = tree.ends[child])
				called.push(child);
		if (this.root.frame === ALL)
			return called.map(place => new Callee(tree, this, tree.frameOf[place], [place]));
		return TreeNode.byFunction(called, place => tree.frameOf[place])
			.map(([frame, places]) => new Callee(tree, this, frame, places)).sort(byName);
	}

	holdsMatch() {
		return this.places.some(place => found.atOrInside[place]);
	}
}

// Its children are what calls it. A share is a place, and the weight that went from there to the opened function.
class Caller extends TreeNode {
	constructor(tree, parent, frame, shares) {
		super(tree, parent, frame, shares.map(({ place }) => place));
		this.shares = shares;
		this.weight = tree.whole.map((_, part) => shares.reduce((sum, { weight }) => sum + weight[part], 0));
	}

	findChildren() {
		const { tree } = this;
		const shares = this.shares.map(({ place, weight }) => ({ place: tree.parents[place], weight }));
		return TreeNode.byFunction(shares.filter(({ place }) => place), ({ place }) => tree.frameOf[place])
			.map(([frame, group]) => new Caller(tree, this, frame, group)).sort(byName);
	}

	holdsMatch() {
		return this.places.some(place => found.atOrOutside[place]);
	}
}

function rootOf(tree) {
	return tree.root ??= new Callee(tree, null, ALL, [0]);
}

// A function's callees from each sample's outermost call of it, and its callers from the innermost:
// both then count a sample once, and recursion shows on both sides.
function rootsOfFunction(tree, owner) {
	const places = outermost(tree, 0, frame => frames[frame].owner === owner), shares = [], open = [];
	for (const start of places) {
		for (let place = start; place < tree.ends[start]; place++) {
			while (open.length && place >= tree.ends[open.at(-1).place])
				open.pop();
			if (frames[tree.frameOf[place]].owner === owner) {
				open.push({ place, weight: Array(PARTS).fill(0) });
				shares.push(open.at(-1));
			}
			for (let part = 0; part < PARTS; part++)
				open.at(-1).weight[part] += tree.own[part][place];
		}
	}
	const frame = tree.frameOf[places[0]];
	return places.length ? [new Callee(tree, null, frame, places), new Caller(tree, null, frame, shares)] : null;
}

function nodeAt(tree, place) {
	const places = [];
	for (; place; place = tree.parents[place])
		places.push(place);
	return places.reduceRight((node, next) => node.children.find(child => child.places[0] === next), rootOf(tree));
}

// A path as text. A step is a name, and also a kind if an earlier sibling has that name.
function stepsTo(node) {
	return node.path.slice(1).map(step => step.parent.children.find(({ name }) => name === step.name) === step
		? step.name : `${step.name}\n${frames[step.frame].kind}`);
}

// As far as the steps lead, since an address may be that of an older graph.
function follow(node, steps) {
	for (const step of steps) {
		const [name, kind] = step.split("\n");
		const next = node.children.find(child => child.frame !== LEFT_OUT && child.name === name &&
			(!kind || frames[child.frame].kind === Number(kind)));
		if (!next)
			break;
		node = next;
	}
	return node;
}

