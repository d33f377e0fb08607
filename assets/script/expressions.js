// Evaluates the expressions that report/expressions.py builds and documents.

const OPERATIONS = {
  join: (...lists) => [].concat(...lists),
  text: (...pieces) => pieces.join(""),
  add: (a, b) => a.map((value, i) => value + b[i]),
  transpose: (...columns) => columns[0].map((_, i) => columns.map((column) => column[i])),
  span(padding, ...columns) {
    const values = [].concat(...columns);
    if (!values.length) return [0, 1];
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const margin = high > low ? padding * (high - low) : Math.abs(low) / 100 || 1;
    return [low - margin, high + margin];
  },
  dots: (x, y) => x.map((_, i) => `M${x[i]},${y[i]}Z`).join(""),
  segments: (x0, y0, x1, y1) =>
    x0.map((_, i) => (x0[i] === x1[i] && y0[i] === y1[i] ? "" : `M${x0[i]},${y0[i]}L${x1[i]},${y1[i]}`)).join(""),
  arrowheads(x0, y0, x1, y1, xRange, yRange) {
    const [width, height] = [xRange[1] - xRange[0], yRange[1] - yRange[0]];
    const head = (_, i) => {
      const [u, v] = [(x1[i] - x0[i]) / width, (y1[i] - y0[i]) / height];
      if (!u && !v) return "";
      const share = Math.min(0.3, 0.022 / Math.hypot(u, v));
      const barb = (side) => `${x1[i] - share * (u + side * v) * width},${y1[i] - share * (v - side * u) * height}`;
      return `M${barb(0.45)}L${x1[i]},${y1[i]}L${barb(-0.45)}`;
    };
    return x0.map(head).join("");
  },
};

// A fresh copy of `tree` with no expression left in it. `read` collects the entries of `state` that it depends on.
function evaluate(tree, state, values, read = {}) {
  const known = new Map();
  const results = new WeakSet(); // of operations, which hold no expression and so need no second walk
  const finished = (result) => (typeof result === "object" && results.add(result), result);

  // These look at no more of their arguments than they need.
  const lazy = {
    named(name) {
      if (!known.has(name)) known.set(name, Object.hasOwn(state, name) ? (read[name] = state[name]) : top(values[name]));
      return known.get(name);
    },
    pick: (key, options) => top(options)[whole(key)],
    load: (...key) => part(key.map(whole).join("/")),
    rows(tables, which, limit, skip) {
      const [all, chosen, count, first] = [top(tables), whole(which), Number(whole(limit)), whole(skip)];
      const taken = (chosen === "all" ? all : [all[chosen]]).map(top);
      const column = (name) => [name, [].concat(...taken.map((table) => top(table[name]).slice(first, first + count)))];
      return Object.fromEntries(Object.keys(taken[0]).map(column));
    },
  };

  function top(node) {
    while (node?.$) {
      if (lazy[node.$]) node = lazy[node.$](...node.of);
      else return finished(OPERATIONS[node.$](...node.of.map(whole)));
    }
    return node;
  }

  function whole(node) {
    node = top(node);
    if (typeof node !== "object" || node === null) return node;
    if (Array.isArray(node)) return results.has(node) ? node.slice() : node.map(whole);
    return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, whole(value)]));
  }

  return whole(tree);
}
